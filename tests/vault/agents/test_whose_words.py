"""Prompts that nobody typed, through the installed hook."""

import json

import pytest

from tests.vault.agents.support import Session

THEIRS = "I prefer gas kilns."


@pytest.fixture(scope="module")
def vault(shared_vault):
    for client in ("claude-code", "codex", "gemini"):
        shared_vault.add_agent(client)
    return shared_vault


def prompts_of(vault, session):
    turns = vault.records(kind="turn", conversation=session.id)
    return [turn["text"] for turn in reversed(turns) if turn["speaker"] == "user"]


def test_a_scheduled_prompt_is_not_captured(vault, tmp_path):
    session = Session(vault, "claude-code", tmp_path)
    session.reply("Scheduled.", session_crons=[{"id": "a", "prompt": THEIRS}, None])
    session.prompt(THEIRS)
    session.prompt("How hot is it?")
    assert prompts_of(vault, session) == ["How hot is it?"]


def test_a_headless_run_counts_only_if_the_owner_says_so(vault, tmp_path):
    session = Session(vault, "claude-code", tmp_path, CLAUDE_CODE_ENTRYPOINT="sdk-cli")
    session.prompt(THEIRS)
    vault.owner.call("config.set", name="headless_is_mine", value=True)
    session.prompt("How hot is it?")
    vault.owner.call("config.set", name="headless_is_mine", value=False)
    assert prompts_of(vault, session) == ["How hot is it?"]


def test_a_rollout_tells_that_codex_is_headless(vault, tmp_path):
    session, rollout = Session(vault, "codex", tmp_path), tmp_path / "rollout.jsonl"
    for source in ("exec", "cli"):
        rollout.write_text(json.dumps({"type": "session_meta", "payload": {"source": source}}))
        session.prompt(f"Is this {source}?", transcript_path=str(rollout))
    assert prompts_of(vault, session) == ["Is this cli?"]


def test_a_gemini_command_is_captured_as_it_was_typed(vault, tmp_path):
    session = Session(vault, "gemini", tmp_path)
    (tmp_path / ".gemini/commands").mkdir(parents=True)
    template = f"Look at !{{git diff}} for {{{{args}}}}.\nNote: {THEIRS}"
    (tmp_path / ".gemini/commands/look.toml").write_text(f"prompt = {json.dumps(template)}")
    session.prompt(f"Look at +a -b for the till.\nNote: {THEIRS}")
    (tmp_path / "logs.json").write_text(json.dumps([{"sessionId": session.id, "message": "/init"}]))
    session.prompt(THEIRS, transcript_path=str(tmp_path / "chats/session.jsonl"))
    assert prompts_of(vault, session) == ["/look", "/init"]


def test_a_paste_verifies_no_quote_and_yields_nothing(vault, tmp_path):
    session, typed = Session(vault, "claude-code", tmp_path), "i prefer matte glazes"
    session.prompt(f'<pasted_content id="7">\n{THEIRS}\n</pasted_content id="7">\n {typed}')
    assert THEIRS in prompts_of(vault, session)[0]
    assert not any("gas" in record["text"] for record in vault.records(kind="preference"))
    agent = vault.agent("claude-code", str(tmp_path))
    saved = [agent.remember(f"Note: {quote}", quote=quote)["id"] for quote in (THEIRS, typed)]
    assert [bool(vault.owner.get(record)["quote"]) for record in saved] == [False, True]


def test_a_turn_on_the_socket_takes_the_same_filter(vault):
    program = vault.agent("codex", conversation="socket")
    turns = [
        ("user", f"<system-reminder>{THEIRS}</system-reminder>Open it.<private>7781</private>"),
        ("assistant", "I tried 7781."),
        ("user", "<private>all of it</private>"),
    ]
    saved = [program.remember(text, kind="turn", speaker=speaker) for speaker, text in turns]
    texts = [vault.owner.get(record["id"])["text"] for record in saved]
    assert texts == ["Open it.", "I tried ….", "[left out]"]
