from contextlib import closing

import pytest

from tests.faults.kills import WORK, Victim

pytestmark = pytest.mark.slow


def test_a_kill_at_any_moment_breaks_no_promise(tmp_path):
    with closing(Victim(tmp_path, seed=1)) as victim:
        for work in WORK * 2:
            victim.survive(work)
        assert victim.tally["acknowledged writes"] >= 12
        assert victim.tally["acknowledged forgets"] >= 2
        assert victim.tally["acknowledged cuts"] >= 2
        assert victim.tally["acknowledged documents"] >= 6
        assert victim.tally["killed in mid-migration"] > 0
        assert victim.tally["killed in mid-request"] > 0
