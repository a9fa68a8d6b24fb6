"""Whatever is wrong, a hook ends by itself with status 0 and an answer that blocks nothing.

How soon it ends is measured in tests/bench/hooks.py.
"""

import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.vaults import wait_for
from tests.vault.agents.support import HOOKED_CLIENTS, MOMENTS, Session, context_in


def assert_every_hook_carries_on(vault, folder, cause):
    def run(job):
        client, moment = job
        output = Session(vault, client, folder).send(moment, prompt="Hello", text="Hello")
        if moment == "start":
            notice = context_in(output)
            assert notice.startswith("Memory is off") and "unavailable" in notice
            assert "\n" not in notice and (cause in notice or "in time" in notice)
            assert client == "cursor" or output["systemMessage"] == notice
        else:
            assert output == ({"continue": True} if job == ("cursor", "prompt") else {})

    clients = (*HOOKED_CLIENTS, "claude-code")
    with ThreadPoolExecutor(13) as pool:
        list(pool.map(run, [(client, moment) for client in clients for moment in MOMENTS]))


def test_hooks_carry_on_with_the_daemon_frozen_locked_or_stopped(vault, tmp_path):
    for client in HOOKED_CLIENTS:
        vault.add_agent(client)
    vault.owner.remember("Answers use metric units", kind="preference")

    vault.process.send_signal(signal.SIGSTOP)
    assert_every_hook_carries_on(vault, tmp_path, "in time")
    vault.process.send_signal(signal.SIGCONT)

    vault.owner.call("lock")
    assert_every_hook_carries_on(vault, tmp_path, "memvault unlock")

    vault.stop()
    assert_every_hook_carries_on(vault, tmp_path, "memvault unlock")

    talk = Session(vault, "claude-code", tmp_path)
    wait_for(lambda: "memvault unlock" in talk.start())
    vault.cli("unlock")
    assert "metric units" in talk.prompt("Hello")


@pytest.fixture
def nowhere(make_vault):
    return make_vault(create=False)


def test_with_no_vault_the_start_hook_says_how_to_make_one_and_makes_nothing(nowhere, tmp_path):
    assert "memvault init" in Session(nowhere, "codex", tmp_path).start()
    assert not nowhere.home.folder.exists()


@pytest.mark.parametrize(
    "payload",
    [
        b"",
        b"{not json}",
        b"[{}]",
        b"\xff\xfe{}",
        b'{"a":' * 100_000 + b"}",
        b'{"hook_event_name": ["Stop"]}',
        b'{"hook_event_name": "PostToolUse", "tool_response": "output"}',
        b'{"hook_event_name": "UserPromptSubmit", "prompt": 7, "cwd": null, "session_id": {}}',
    ],
    ids=lambda payload: repr(payload[:30]),
)
def test_input_that_means_nothing_gets_an_empty_answer(nowhere, tmp_path, payload):
    assert Session(nowhere, "claude-code", tmp_path).send_bytes(payload) == {}


def test_byte_order_marks_are_skipped(nowhere, tmp_path):
    talk = Session(nowhere, "cursor", tmp_path)
    assert talk.send_bytes(("\ufeff" * 2 + talk.payload("prompt")).encode()) == {"continue": True}


@pytest.mark.parametrize("arguments", [[], ["emacs"], ["codex", "--nonsense"]])
def test_a_usage_error_does_not_reject_the_prompt(nowhere, arguments):
    done = nowhere.run("hook", *arguments)
    assert (done.returncode, done.stdout) == (0, "{}\n") and "usage" in done.stderr


@pytest.mark.parametrize("sent", ["", '{"hook_event_name": "Stop"}'])
def test_a_client_that_never_closes_the_input_is_not_waited_for(nowhere, tmp_path, sent):
    talk = Session(nowhere, "codex", tmp_path)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(talk.command, env=talk.environment, **pipes) as hook:
        hook.stdin.write(sent.encode())
        hook.stdin.flush()
        assert hook.wait(30) == 0 and json.loads(hook.stdout.read()) == {}


def test_a_hook_loads_nothing_slow():
    listing = "import sys, vault.agents.hooks.commands, vault.model.spoken; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", listing], text=True).split()
    slow = {"mcp", "pydantic", "typer", "rich", "argparse", "dataclasses", "subprocess", "logging"}
    assert "memvault.client" in loaded and not slow & set(loaded)
