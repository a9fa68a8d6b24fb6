import json
import os
import sys
import time

import psutil
import pytest

from vault.keys.commands import OUTPUT_BYTES, Command, run
from vault.model.errors import VaultError

VALUE = "walnut-" + "4Tq9zLw2Xc7Vb"


def python(code, *arguments, timeout=60, folder="/"):
    return Command(
        arguments=(sys.executable, "-I", "-S", "-c", code, *arguments),
        variable="TOKEN",
        folder=folder,
        search_path=os.defpath,
        timeout=timeout,
    )


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_the_command_gets_the_value_and_nothing_else_of_ours(monkeypatch):
    monkeypatch.setenv("MEMVAULT_PASSPHRASE", "four plain words here")
    output = run(python("import os, json; print(json.dumps(dict(os.environ)))"), VALUE)
    environment = json.loads(output.stdout)
    assert environment["TOKEN"] == "[masked]"
    assert {name for name in environment if not name.startswith("__CF")} <= {
        *("TOKEN", "PATH", "LANG", "HOME", "USER", "LOGNAME")
    }


def test_arguments_meet_no_shell():
    output = run(python("import sys; sys.exit(sys.argv[1])", "$TOKEN; `date` é"), VALUE)
    assert (output.exit_code, output.stderr) == (1, "$TOKEN; `date` é\n")


def test_a_talkative_command_finishes_and_is_cut():
    output = run(python("print('x' * 1_000_000)"), VALUE)
    assert (output.exit_code, output.truncated, len(output.stdout)) == (0, True, OUTPUT_BYTES)


def test_a_flood_is_stopped_before_the_deadline():
    output = run(python("while True: print('x' * 100_000)"), VALUE)
    assert (output.exit_code, output.truncated, output.timed_out) == (-9, True, False)


@pytest.mark.parametrize("first", ["pass", "os.close(1); os.close(2)"])
def test_a_slow_command_is_stopped_at_the_deadline(first):
    output = run(python(f"import os, time; {first}; time.sleep(600)", timeout=0.3), VALUE)
    assert (output.exit_code, output.timed_out) == (-9, True)


def test_a_child_left_behind_is_stopped_with_the_command():
    output = run(
        python("import os, time; c = os.fork(); print(c) if c else time.sleep(600)"), VALUE
    )
    assert (output.exit_code, output.timed_out) == (0, False)
    deadline = time.monotonic() + 20
    while is_running(int(output.stdout)):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_command_that_cannot_start_is_a_clear_error(tmp_path):
    with pytest.raises(VaultError, match="could not be started"):
        run(python("pass", folder=str(tmp_path / "gone")), VALUE)
