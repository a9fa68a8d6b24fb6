import json
import subprocess
import sys

from tests.support.vaults import MEMVAULT, clean_environment, wait_for


def environment(folder):
    for name in ("home", "tmp"):
        (folder / name).mkdir()
    own = {"MEMVAULT_HOME": str(folder / "mine"), "MEMVAULT_PASSPHRASE": "my own"}
    return clean_environment(folder / "home") | own | {"TMPDIR": str(folder / "tmp")}


def files_in(folder):
    return sorted(str(each.relative_to(folder)) for each in folder.rglob("*"))


def test_the_tour_shows_the_vaults_own_answers_and_leaves_nothing_behind(tmp_path):
    command = [MEMVAULT, "demo", "--json"]
    done = subprocess.run(command, env=environment(tmp_path), input=b"", capture_output=True)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    briefing, history, scope, inbox, approval, forgetting = (
        "\n".join(step["lines"]) for step in result["tour"]
    )
    assert "Postgres 17" in briefing
    assert "SQLite" not in briefing
    assert "Three weeks ago: Orders are stored in SQLite" in history
    assert 'deal-finder asks for "sister" in lisbon-trip: nothing' in scope
    assert "SunnyStays" in inbox
    assert "180.00 EUR for an upgrade: refused, 66.60 EUR left" in approval
    assert "0 still mention it" in forgetting
    assert result["counts"]["waiting"] == 4
    assert files_in(tmp_path) == ["home", "tmp"]


def test_a_demo_that_is_killed_still_takes_its_daemon_and_its_vault_away(tmp_path):
    script = (
        "from tui.demo.sandbox import demo_vault\nwith demo_vault(): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-c", script], env=environment(tmp_path), **pipes
    ) as demo:
        assert demo.stdout.readline() == b"\n"
        assert any(each.endswith("vault.db") for each in files_in(tmp_path))
        demo.kill()
    wait_for(lambda: files_in(tmp_path) == ["home", "tmp"])
