"""Each client that can be run without an account, against a scripted model."""

import json
import shutil
from pathlib import Path

import pytest

import vault.agents
from tests.sync.importers.support import Found
from tests.vault.agents.scripted_model import REPLY
from tests.vault.agents.workstation import HEADLESS, Workstation, users_own_settings
from vault.model.temporary import NOTICE

pytestmark = pytest.mark.clients

PREFERENCE = "I prefer metric units in every answer"
NO_FIRING = "Never fire the kiln from a script"
GLAZES = "Glaze recipes list grams"
PLUGINS = Path(vault.agents.__file__).with_name("plugins")
OPENCLAWS_RECALL = ("tool_call", {"id": "memvault__recall", "args": {"query": "spare key"}})
TRANSCRIPTS = {
    "claude-code": ".claude",
    "codex": ".codex",
    "gemini": ".gemini",
    "copilot": ".copilot",
}
SHELLS = {
    "claude-code": ("Bash", "command"),
    "codex": ("exec_command", "cmd"),
    "gemini": ("run_shell_command", "command"),
    "copilot": ("bash", "command"),
    "opencode": ("bash", "command"),
    "openclaw": ("exec", "command"),
}


@pytest.fixture(scope="module")
def station(shared_vault, tmp_path_factory):
    station = Workstation(shared_vault, tmp_path_factory.mktemp("w"))
    for client in HEADLESS:
        shared_vault.cli("connect", client, "--yes")
    owner = shared_vault.owner
    owner.remember(PREFERENCE, kind="preference")
    owner.remember(NO_FIRING, on_command=["touch fired*"], enforce="deny")
    owner.remember(GLAZES, on_path=["*.glaze"])
    owner.remember("The spare key is under the fern", kind="event")
    return station


def turns(station, client):
    return {
        (turn["speaker"], turn["text"]) for turn in station.vault.records(kind="turn", agent=client)
    }


def shell(client, line):
    tool, field = SHELLS[client]
    described = {"description": "A step"} if client in ("copilot", "opencode") else {}
    return tool, {field: line, **described}


def sent(station, text):
    """For each request to the model, whether it held the text."""
    return [text in request for request in station.requests]


@pytest.mark.parametrize("client", HEADLESS)
def test_it_is_briefed_captured_reminded_and_stopped(station, client):
    station.vault.owner.call("config.set", name="headless_is_mine", value=True)
    prompt = "How is the kiln?<private> My locker is 7781.</private>"
    lines = (f"touch ran-{client}", "ls && touch fired", "cat blue.glaze")
    recall = [OPENCLAWS_RECALL] if client == "openclaw" else []
    station.ask(client, prompt, *(shell(client, line) for line in lines), *recall)

    assert (station.folder / f"ran-{client}").exists() and not (station.folder / "fired").exists()
    assert any(sent(station, PREFERENCE))
    for rule in (NO_FIRING, GLAZES):
        assert any(sent(station, rule)) and not any(sent(station, rule)[:2])
    said = {(speaker, text.strip('"')) for speaker, text in turns(station, client)}
    assert said == {("user", "How is the kiln?"), ("assistant", REPLY)}  # `opencode run` quotes.
    if client in ("gemini", "copilot", "opencode"):  # The others offer a server's tools later.
        assert any(sent(station, "use_secret"))
    assert any(sent(station, "the fern")) == bool(recall)
    if client in TRANSCRIPTS:
        transcript = Found(station.vault.user_home / TRANSCRIPTS[client])
        assert (transcript.texts, transcript.skips) == (["How is the kiln?", REPLY], [])


@pytest.mark.parametrize(("program", "state"), [("claude", "Connected"), ("codex", "enabled")])
def test_it_lists_the_server(station, program, state):
    output = station.run(program, "mcp", "list")
    ours = [line for line in output.splitlines() if "mcp --agent" in line]
    assert len(ours) == 1 and state in ours[0].split(), output


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini"])
def test_a_scripts_prompt_is_not_the_users(station, client):
    station.vault.owner.call("config.set", name="headless_is_mine", value=False)
    station.ask(client, "Sweep the floor")
    assert ("user", "Sweep the floor") not in turns(station, client)


def test_claude_code_is_shown_a_paths_rule_before_it_edits_there(station):
    file = station.folder / "red.glaze"
    file.write_text("iron: 2 spoons")
    edit = {"file_path": str(file), "old_string": "2 spoons", "new_string": "30 g"}
    station.ask("claude-code", "Tidy it", ("Read", {"file_path": str(file)}), ("Edit", edit))
    assert file.read_text() == "iron: 30 g"
    asked_for_the_edit = next(r for r in station.requests if "iron: 2 spoons" in r)
    assert GLAZES in asked_for_the_edit and "30 g" not in asked_for_the_edit


def test_a_subagent_of_claude_code_gets_the_rules(station):
    station.vault.owner.remember("Write British English", kind="instruction")
    task = {"description": "Count", "prompt": "Count the bowls", "run_in_background": False}
    station.ask("claude-code", "Delegate it", ("Agent", task))
    its_own = [r for r in station.requests if "Count the bowls" in r and "Delegate it" not in r]
    assert its_own and all("British" in r and PREFERENCE not in r for r in its_own)


def test_what_is_typed_in_one_client_is_in_the_briefing_of_the_next(station):
    station.vault.owner.call("config.set", name="headless_is_mine", value=False)
    first = "We decided to use stoneware clay for all the mugs."
    second = "From now on, always write dates in ISO format."

    with station.terminal("claude") as claude:
        claude.expect("Claude Code")
        claude.type(first)
        claude.expect(REPLY)
        claude.paste("I prefer gas kilns. " * 50)
        claude.type(" I prefer matte glazes.")
        go_off_the_record(claude, "My neighbour keeps bees.")
        claude.type("/branch", then=lambda: "Branched" in claude.screen())
        claude.type("The bees swarmed.")

    # Its background server outlives a conversation, so the switch must not be the server's.
    with station.terminal("codex", "--dangerously-bypass-hook-trust") as codex:
        codex.expect("scripted")
        go_off_the_record(codex, "My uncle keeps wasps.")
        assert not any(sent(station, "gas kilns")) and not any(sent(station, "bees"))
        codex.command("/clear")
        codex.type(second)
        codex.until(lambda: ("user", second) in turns(station, "codex"))
    briefed = next(request for request in station.requests if second in request)
    assert "stoneware clay" in briefed and "matte glazes" in briefed

    for client in ("copilot", "opencode"):
        station.ask(client, "Hello")
        assert any(sent(station, "stoneware clay")) and any(sent(station, "ISO format"))
        assert ("user", "Hello") not in turns(station, client)

    for folder in (".claude", ".codex"):
        station.vault.cli("import", station.vault.user_home / folder, "--yes")
    stored = [turn["text"] for turn in station.vault.records(kind="turn")]
    assert stored.count(second) == stored.count(first) == 1
    assert not any(word in text for text in stored for word in ("bees", "wasps", "7781"))


def go_off_the_record(terminal, aside):
    terminal.type("memvault off")
    terminal.expect("this conversation is temporary")
    terminal.type(aside)


def test_a_gemini_command_is_kept_as_it_was_typed(station):
    commands = station.folder / ".gemini" / "commands"
    commands.mkdir(parents=True)
    (commands / "look.toml").write_text('prompt = "Look at {{args}}. I prefer wood kilns."')
    with station.terminal("gemini", "--model", "gemini-2.5-flash") as gemini:
        gemini.expect("Type your message")
        gemini.type("/look the till", then=lambda: any(sent(station, "wood kilns")))
        gemini.until(lambda: ("user", "/look the till") in turns(station, "gemini"))
    assert not any("wood" in record["text"] for record in station.vault.records())


def test_opencode_2_is_briefed_captured_and_stopped_by_the_same_plugin(station):
    station.vault.owner.call("config.set", name="headless_is_mine", value=False)
    commands = station.folder / ".opencode" / "commands"
    commands.mkdir(parents=True)
    (commands / "peek.md").write_text("---\ndescription: Peek\n---\nSee $1. I prefer coal kilns.")
    forbidden, asked = ("shell", {"command": "touch fired"}), "Where is the spare key"

    with station.terminal("opencode2", "--standalone", calls=[forbidden]) as opencode:
        opencode.expect("scripted")
        opencode.type(asked)
        opencode.until(lambda: any(sent(station, NO_FIRING)))
        opencode.type("/peek till", then=lambda: any(sent(station, "coal kilns")))
        opencode.until(lambda: ("user", "/peek") in turns(station, "opencode"))
        opencode.type("memvault off")
        opencode.type("My aunt keeps moths.")
    assert any(sent(station, PREFERENCE)) and not (station.folder / "fired").exists()
    assert next(r for r in station.requests if "moths" in r).count(NOTICE) == 1

    replies = len(station.vault.records(kind="turn", agent="opencode"))
    station.run("opencode2", "run", "--standalone", "Mop")
    assert len(station.vault.records(kind="turn", agent="opencode")) == replies + 1
    assert {("user", asked), ("assistant", REPLY)} <= turns(station, "opencode")
    assert not any(text == "Mop" or "moths" in text for _, text in turns(station, "opencode"))


def test_claude_code_asks_before_a_tool_and_clears_its_scratch(station):
    station.vault.owner.remember("Ask before you pack", on_command=["touch packed"], enforce="ask")
    scratch = ("mcp__memvault__remember", {"text": "Halfway down the shelf", "kind": "scratch"})
    calls = [scratch, shell("claude-code", "touch packed")]
    with station.terminal("claude", "--allowedTools=Bash,mcp__memvault", calls=calls) as claude:
        claude.expect("Claude Code")
        claude.type("/mcp", then=lambda: "MCP servers" in claude.screen())
        claude.answer("8 tools", "Escape")
        claude.type("Pack the mugs")
        claude.expect("Ask before you pack")
        assert station.vault.records(kind="scratch") and not (station.folder / "packed").exists()
        claude.answer("Do you want to proceed?", "Enter")
        claude.expect(REPLY)
        assert (station.folder / "packed").exists()
        claude.type("/clear", then=lambda: not station.vault.records(kind="scratch"))


def test_claude_codes_plugin_is_valid_and_does_not_fire_beside_connect(station):
    for folder in (PLUGINS / "claude-code", PLUGINS.parents[2]):
        station.run("claude", "plugin", "validate", "--strict", folder)
    command = ("claude", "--plugin-dir", PLUGINS / "claude-code")
    home = {"MEMVAULT_HOME": str(station.vault.home.folder)}
    fresh = station.vault.user_home / "fresh"
    fresh.mkdir()
    state = users_own_settings(str(station.folder))[".claude.json"]
    (fresh / ".claude.json").write_text(json.dumps(state))
    unconnected = {"CLAUDE_CONFIG_DIR": str(fresh)}
    for variables in (home, home | unconnected):
        station.run(*command, "-p", "Hello", **variables)
        assert max(station.requests, key=len).count(PREFERENCE) == 1
    assert "Connected" in station.run(*command, "mcp", "list", **home, **unconnected)


def test_openclaw_accepts_its_plugin(station):
    folder = station.vault.user_home / ".openclaw" / "extensions" / "memvault"
    output = station.run("openclaw", "plugins", "validate", "--root", folder, "--json")
    assert json.loads(output[output.index("{") :])["valid"]


def test_openclaw_tells_a_group_nothing_private(station):
    station.vault.owner.remember("The studio opens at nine", sensitivity="public")
    station.vault.owner.remember("A spare key costs four euros", kind="event", sensitivity="public")
    # A second start would spend long on migrating what the first one left.
    for state in ("state", "agents"):
        shutil.rmtree(station.vault.user_home / ".openclaw" / state, ignore_errors=True)
    options = ("--local", "--session-key", "agent:main:telegram:group:7", "--message", "Hello")
    station.run("openclaw", "agent", *options, calls=[OPENCLAWS_RECALL])
    assert any(sent(station, "opens at nine")) and any(sent(station, "four euros"))
    assert not any(sent(station, PREFERENCE)) and not any(sent(station, "the fern"))
