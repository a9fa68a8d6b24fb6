from contextlib import closing

from tests.faults.kills import WORK, Victim


def test_a_kill_at_any_moment_breaks_no_promise(tmp_path):
    with closing(Victim(tmp_path, seed=1)) as victim:
        for work in WORK * 3:
            victim.survive(work)
        assert victim.tally["acknowledged writes"] >= 18
        assert victim.tally["acknowledged forgets"] >= 3
        assert victim.tally["killed in mid-request"] > 0
