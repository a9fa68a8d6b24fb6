import platform
import subprocess
import sys

import pytest

FREE_ALL_BUT_THE_LAST_AND_TRIM = """
import psutil
from memvault.system import heap

trimmer = heap.HeapTrimmer(work_seconds={work_seconds})
blocks = [bytearray(b"x") * 50_000 for _ in range(1000)]
del blocks[:-1]
before = psutil.Process().memory_info().rss
trimmer.trim_after_work()
print((before - psutil.Process().memory_info().rss) // 1_000_000)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc keeps freed pages")
@pytest.mark.parametrize(("work_seconds", "is_given_back"), [(0, True), (3600, False)])
def test_freed_pages_are_given_back_only_after_work(work_seconds, is_given_back):
    script = FREE_ALL_BUT_THE_LAST_AND_TRIM.format(work_seconds=work_seconds)
    megabytes = int(subprocess.check_output([sys.executable, "-c", script]))
    assert (megabytes > 25) == is_given_back
