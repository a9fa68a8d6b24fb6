"""A conversation that is made temporary from inside it."""

import json

import pytest

from tests.support.vaults import PASSPHRASE
from tests.vault.agents.support import Session, context_in
from tests.vault.agents.test_tool_hook import CLIENTS, NO_FORCE, PUSH, decision
from vault.agents.hooks.tool_input import OUR_TOOLS
from vault.agents.mcp.tools import TOOLS
from vault.model.temporary import NOTICE

PRIVATE_CHAT = {"session_key": "agent:main:main"}


@pytest.fixture
def vault(blank_vault):
    blank_vault.owner.remember("I prefer metric units", kind="preference")
    return blank_vault


@pytest.mark.parametrize("client", CLIENTS)
def test_the_switch_holds_for_its_conversation_and_no_other(vault, tmp_path, client):
    vault.add_agent(client)
    talk, other = Session(vault, client, tmp_path), Session(vault, client, tmp_path)
    assert NOTICE in talk.prompt("memvault off. About my neighbour", **PRIVATE_CHAT)
    assert talk.prompt("Which units do I prefer?", **PRIVATE_CHAT) == ""
    assert context_in(talk.send("start", source="resume", **PRIVATE_CHAT)).startswith(NOTICE)
    assert "metric" in other.prompt("How long is the wall?", **PRIVATE_CHAT)
    assert [turn["text"] for turn in vault.records(kind="turn")] == ["How long is the wall?"]


def test_the_person_sees_it_and_it_works_while_the_vault_is_locked(vault, tmp_path):
    vault.add_agent("codex")
    talk = Session(vault, "codex", tmp_path)
    vault.owner.call("lock")
    assert NOTICE in talk.send("prompt", prompt="memvault off")["systemMessage"]
    vault.owner.call("unlock", passphrase=PASSPHRASE)
    talk.prompt("My neighbour keeps bees")
    talk.reply("Bees are good neighbours.")
    assert vault.records(kind="turn") == []


def test_the_hook_knows_our_tools_from_those_of_a_server_with_a_like_name(vault, tmp_path):
    assert set(OUR_TOOLS) == set(TOOLS)
    vault.add_agent("claude-code")
    vault.owner.remember("Never force-push", **NO_FORCE)
    talk = Session(vault, "claude-code", tmp_path)
    assert decision(talk.tool("mcp__memvault-dev__shell", PUSH)) == "deny"


def test_memory_tools_are_refused_there_and_rules_still_bind(vault, tmp_path):
    vault.add_agent("claude-code")
    vault.owner.remember("Never force-push", **NO_FORCE)
    talk, save = Session(vault, "claude-code", tmp_path), {"text": "Bees"}
    assert talk.tool("mcp__memvault__remember", save) == {}
    talk.prompt("memvault off")
    assert decision(talk.tool("mcp__memvault__remember", save)) == "deny"
    stopped = talk.tool("Bash", PUSH)
    assert decision(stopped) == "deny" and "force-push" not in json.dumps(stopped)
