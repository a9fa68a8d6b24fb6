"""Copilot CLI, VS Code and OpenClaw as their hooks see them, and who gets whose grant."""

import json

import pytest

from tests.vault.agents.support import RawBridge, Session, context_in

PREFERENCE = "I prefer metric units"
IN_EDITOR = {"VSCODE_PID": "7"}
IN_CLI = {"COPILOT_CLI": "1"}


@pytest.fixture(scope="module")
def vault(shared_vault):
    for client in ("claude-code", "copilot", "vscode", "openclaw"):
        shared_vault.add_agent(client)
    shared_vault.owner.remember(PREFERENCE, kind="preference")
    shared_vault.owner.remember("The studio opens at nine", sensitivity="public")
    return shared_vault


@pytest.mark.parametrize(
    ("client", "variables", "fields"),
    [
        ("claude-code", {"DEVIN_PROJECT_DIR": "/work"}, {}),
        ("claude-code", IN_EDITOR, {"timestamp": "2031-04-09T10:00:00Z"}),
        ("copilot", IN_EDITOR, {}),
        ("vscode", IN_EDITOR | IN_CLI, {}),
    ],
)
def test_a_client_that_runs_anothers_hooks_gets_nothing(vault, tmp_path, client, variables, fields):
    talk = Session(vault, client, tmp_path, **variables)
    assert talk.send("start", **fields) == talk.send("prompt", prompt="Hello", **fields) == {}
    assert vault.records(kind="turn", conversation=talk.id) == []


@pytest.mark.parametrize(
    ("client", "variables", "field"),
    [
        ("claude-code", IN_EDITOR, "hookSpecificOutput"),
        ("copilot", IN_EDITOR | IN_CLI, "additionalContext"),
        ("vscode", IN_EDITOR, "hookSpecificOutput"),
    ],
)
def test_its_own_client_is_briefed_in_an_editor_too(vault, tmp_path, client, variables, field):
    assert PREFERENCE in str(Session(vault, client, tmp_path, **variables).send("start")[field])


def test_the_reply_is_read_from_the_log_and_an_old_one_is_not(vault, tmp_path):
    def stop_after(*events):
        with log.open("a") as lines:
            for kind, content, *more in events:
                print(
                    json.dumps({"type": kind, "data": {"content": content}, **dict(more)}),
                    file=lines,
                )
        talk.send("reply", transcript_path=str(log))
        return [turn["text"] for turn in vault.records(kind="turn", conversation=talk.id)]

    log, talk = tmp_path / "events.jsonl", Session(vault, "vscode", tmp_path)
    assert stop_after(("assistant.message", "An old answer."), ("user.message", "And now?")) == []
    subagent = ("assistant.message", "A sub-agent's report.", ("agentId", "a"))
    assert stop_after(("assistant.message", "It is cool."), subagent) == ["It is cool."]


@pytest.mark.parametrize(
    ("place", "is_private"),
    [
        ({"session_key": "agent:main:main"}, True),
        ({"session_key": "agent:main:telegram:direct:7"}, True),
        ({"session_key": "agent:main:telegram:group:-100:topic:4"}, False),
        ({"session_key": "agent:main:discord:channel:1:thread:2"}, False),
        ({"session_key": "agent:main:subagent:1"}, False),
        ({"session_key": "agent:main:main", "is_group": True}, False),
        ({}, False),
    ],
)
def test_only_a_chat_known_to_be_one_to_one_is_private(vault, tmp_path, place, is_private):
    talk = Session(vault, "openclaw", tmp_path)
    briefing = context_in(talk.send("start", **place))
    assert "opens at nine" in briefing and (PREFERENCE in briefing) == is_private
    answer = talk.tool("memvault__recall", {"query": "units", "private_pass": "copied"}, **place)
    assert bool(answer["arguments"]["private_pass"]) == is_private


def test_the_plugins_hook_stands_down_beside_connect_and_doctor_sees_what_is_due(vault, tmp_path):
    def is_due():
        return "old_hooks" in vault.run("doctor", "--json").stdout

    plugin = Session(vault, "claude-code", tmp_path)
    plugin.command.append("--plugin")
    assert PREFERENCE in plugin.start()
    vault.cli("connect", "claude-code", "--yes")
    assert plugin.start() == ""
    with RawBridge(vault, "claude-code", "--plugin") as server:
        assert server.ask("tools/list")["tools"] == [] and "instructions" not in server.greeting

    file = vault.user_home / ".claude" / "settings.json"
    settings = json.loads(file.read_text())
    del settings["hooks"]["PreToolUse"], settings["hooks"]["SubagentStart"]
    file.write_text(json.dumps(settings))
    assert is_due()
    added = vault.cli("connect", "claude-code", "--yes")["changes"]
    assert [change["key"] for change in added] == ["hooks.PreToolUse", "hooks.SubagentStart"]
    assert not is_due()
