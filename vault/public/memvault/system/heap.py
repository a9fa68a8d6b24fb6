"""Keep the daemon's size near what it uses. Only glibc needs this; elsewhere it does nothing."""

import ctypes
import sys
import time

_M_ARENA_MAX = -8

_libc = ctypes.CDLL(None) if sys.platform == "linux" else None


def share_one_heap() -> None:
    """glibc gives threads heaps of their own, and each keeps the most that it ever needed."""
    if mallopt := getattr(_libc, "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)


class HeapTrimmer:
    """Gives freed pages back: by itself, glibc keeps all that lie below one still in use."""

    def __init__(self, work_seconds: float = 2.0) -> None:
        self._work_seconds = work_seconds
        self._trimmed_at = time.process_time()

    def trim_after_work(self) -> None:
        """Counts processor time, so that an idle daemon does nothing."""
        if time.process_time() - self._trimmed_at < self._work_seconds:
            return
        if malloc_trim := getattr(_libc, "malloc_trim", None):
            malloc_trim(ctypes.c_size_t(0))
        self._trimmed_at = time.process_time()
