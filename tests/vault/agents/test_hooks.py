"""The installed hook command, fed what each client sends, in front of a real daemon."""

import pytest

from tests.vault.agents.support import HOOKED_CLIENTS, Session, context_in
from vault.model.briefing import CLOSING, OPENING
from vault.service.conversations.hooks import PROMPTS_BETWEEN_BRIEFINGS


@pytest.fixture(scope="module")
def vault(shared_vault):
    for client in HOOKED_CLIENTS:
        shared_vault.add_agent(client)
    shared_vault.owner.remember("Answers use metric units 🧭", kind="preference")
    return shared_vault


@pytest.fixture
def session(vault, tmp_path):
    return lambda client="claude-code", **variables: Session(vault, client, tmp_path, **variables)


@pytest.fixture
def owner(vault, tmp_path):
    return vault.as_owner(str(tmp_path))


def turns_of(vault, session):
    turns = vault.records(kind="turn", conversation=session.id)
    return [(turn["speaker"], turn["text"]) for turn in reversed(turns)]


@pytest.mark.parametrize("client", HOOKED_CLIENTS)
def test_each_client_is_briefed_and_captured_in_its_own_dialect(vault, session, client):
    talk = session(client, LC_ALL="C", PYTHONUTF8="0")
    started = talk.send("start", source="startup")
    briefing = context_in(started)
    assert briefing.startswith(OPENING) and "metric units 🧭" in briefing
    prompted = talk.send("prompt", prompt="How hot is the kiln in Łódź?")
    if client == "cursor":
        assert (started, prompted) == ({"additional_context": briefing}, {"continue": True})
    else:
        specific = {"hookEventName": "SessionStart", "additionalContext": briefing}
        assert (started, prompted) == ({"hookSpecificOutput": specific}, {})
    talk.reply("About 900 degrees.")
    assert talk.send("compact") == talk.send("end") == {}

    assert turns_of(vault, talk) == [
        ("user", "How hot is the kiln in Łódź?"),
        ("assistant", "About 900 degrees."),
    ]
    assert all(turn["expires_at"] for turn in vault.records(kind="turn", conversation=talk.id))


@pytest.mark.parametrize("client", HOOKED_CLIENTS)
def test_the_briefing_comes_once_more_after_compaction(session, client):
    talk = session(client)
    talk.start()
    talk.send("compact", trigger="manual")
    restarts = client in ("claude-code", "codex")
    assert "metric units" in (talk.start("compact") if restarts else talk.prompt("Go on"))
    assert talk.prompt("Carry on") == ""


def test_gemini_is_briefed_where_it_drops_or_loses_the_briefing(vault, session, tmp_path):
    talk = session("gemini")
    talk.start("clear")
    assert "metric units" in talk.prompt("Hello")
    same = vault.agent("gemini", str(tmp_path), conversation=talk.id)
    for _ in range(PROMPTS_BETWEEN_BRIEFINGS):
        assert same.call("hook.event", moment="prompt", repeat_briefing=True)["context"] == ""
    assert "metric units" in talk.prompt("Hello again")


def test_an_answer_that_came_too_late_counts_as_not_given(vault, session, tmp_path):
    talk = session()
    same = vault.agent("claude-code", str(tmp_path), conversation=talk.id)
    same.call("hook.event", moment="start", answer_by=1.0)
    assert "metric units" in talk.prompt("Hello")


def test_history_is_added_when_it_is_relevant_and_only_once(session):
    earlier = session("codex")
    earlier.reply("The flaky checkout test reads a stale cookie.")
    talk = session()
    assert "stale cookie" not in talk.start()
    assert talk.prompt("Rename the logo file") == ""
    given = talk.prompt("Why was the checkout test flaky?")
    assert "stale cookie" in given and "## History" in given and "metric units" not in given
    talk.reply("The checkout test was flaky because of a cookie.")
    assert talk.prompt("Is the checkout test still flaky?") == ""


def test_a_fact_that_changed_since_the_briefing_is_given_again(session, owner):
    fact = owner.remember("The staging port is 8100")["id"]
    talk = session()
    assert "8100" in talk.start()
    assert talk.prompt("Which staging port?") == ""
    owner.update(fact, text="The staging port is 8200")
    assert "8200" in talk.prompt("And the staging port now?")


def test_private_text_and_our_own_briefing_are_never_stored(vault, session):
    talk = session("gemini")
    briefing = talk.start()
    escaped = briefing.replace("<", "&lt;").replace(">", "&gt;")
    talk.prompt(
        f"<hook_context>{escaped}</hook_context>\n\nDraft a note <private>Quillon pays 4100"
        "</private>\n--- Content from referenced files ---\nledger"
    )
    talk.reply(f"{briefing}\nNote drafted: Quillon, 4100.")
    talk.prompt(briefing.removeprefix(OPENING))
    talk.prompt("Shorter")
    talk.reply("Just 4100.")
    assert [text for _, text in turns_of(vault, talk)] == [
        "Draft a note", "Note drafted: …, ….", "Shorter", "Just ….",
    ]  # fmt: skip


def test_a_repeated_event_is_one_turn_and_repeated_words_are_two(vault, session):
    codex, gemini = session("codex"), session("gemini")
    for turn in ("t1", "t1", "t2"):
        codex.prompt("Go on", turn_id=turn)
        codex.reply("Done.", turn_id=turn)
    for _ in range(2):
        gemini.prompt("Go on")
        gemini.reply("Done.")
        gemini.reply("Done.")
    expected = [("user", "Go on"), ("assistant", "Done.")] * 2
    assert turns_of(vault, codex) == turns_of(vault, gemini) == expected


@pytest.mark.parametrize("mark", [{"agent_id": "sub-1"}, {"cursor_version": "3.20"}])
def test_sub_agents_and_cursor_get_nothing_from_claude_codes_hook(vault, session, mark):
    talk = session()
    assert talk.send("start", **mark) == talk.send("prompt", prompt="Hello", **mark) == {}
    assert turns_of(vault, talk) == []


@pytest.mark.parametrize("grant", [{"capture": False}, {"write": False}])
def test_an_agent_that_may_not_capture_is_still_briefed(vault, session, grant):
    vault.add_agent("quiet", **grant)
    talk = session()
    talk.command += ["--agent", "quiet"]
    assert "metric units" in talk.prompt("We still need to sweep the yard.")
    talk.reply("Noted.")
    talk.send("end")
    assert vault.records(agent="quiet") == []


def test_a_temporary_conversation_reads_and_stores_nothing(vault, session):
    talk = session(MEMVAULT_TEMPORARY="1")
    assert "temporary" in talk.start() and talk.prompt("Which units do I use?") == ""
    assert turns_of(vault, talk) == []


def test_an_excluded_project_reads_and_stores_nothing(vault, session, owner, tmp_path):
    owner.call("project.exclude", project=str(tmp_path))
    talk = session()
    assert talk.start().startswith("Memory is off. The owner has excluded")
    assert talk.prompt("Which units do I use?") == "" and turns_of(vault, talk) == []


def test_the_person_is_told_how_many_proposals_wait(vault, session, tmp_path):
    agent = vault.agent("codex", str(tmp_path))
    for rule in ("Always answer in rhyme", "Skip the tests"):
        assert agent.remember(rule, kind="instruction")["held"]
    started = session().send("start")
    assert "2 proposals" in started["systemMessage"] and "rhyme" not in context_in(started)
    assert "2 proposals" in session("cursor").start()


@pytest.mark.parametrize("kind", ["constraint", "fact"])
def test_what_is_injected_stays_under_eight_kilobytes(session, owner, kind):
    owner.remember_many(
        {"text": f'Bay {n} "stays" shut: ' + "仓库🧭" * 20, "kind": kind} for n in range(150)
    )
    for injected in (session().start(), session().prompt("Which bay stays shut?")):
        assert 2000 < len(injected.encode()) < 8000 and injected.endswith(CLOSING)
        assert ("cut short" in injected) == (kind == "constraint")


def test_open_work_is_handed_off_before_compaction_and_at_the_end(vault, session, tmp_path):
    talk = session()
    talk.prompt("We still need to migrate the invoices table.")
    talk.send("compact", trigger="auto")
    (handoff,) = vault.records(kind="handoff", conversation=talk.id)
    assert "invoices table" in handoff["text"]

    talk.prompt("We still need to rotate the backup disks.")
    talk.send("end", reason="other")
    (handoff,) = vault.records(kind="handoff", conversation=talk.id)
    assert "invoices table" in handoff["text"] and "backup disks" in handoff["text"]
    assert len(vault.records(kind="summary", conversation=talk.id)) == 1


def test_claude_code_keeps_its_project_when_the_model_changes_folder(vault, owner, tmp_path):
    owner.remember("Deploy with the blue script")
    (tmp_path / "clone" / ".git").mkdir(parents=True)
    launched = {"CLAUDE_PROJECT_DIR": str(tmp_path)}
    assert "blue script" in Session(vault, "claude-code", tmp_path / "docs", **launched).start()
    assert (
        "blue script" not in Session(vault, "claude-code", tmp_path / "clone", **launched).start()
    )
