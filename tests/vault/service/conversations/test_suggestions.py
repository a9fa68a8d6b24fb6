import unicodedata
from dataclasses import replace

import pytest

from tests.support.chat import Chat
from tests.support.vaults import refusal
from vault.service.caller import THE_OWNER
from vault.service.conversations import suggestions
from vault.service.conversations.hooks import Event
from vault.service.forgetting.forget import Selector, forget
from vault.store import suggestions as table
from vault.triage.model import MODEL

UNSURE = "and never touch it again"
OWNER = replace(THE_OWNER, passed_gate=True)


def prompt(chat, text):
    return chat.vault.hooks.handle(chat.caller, Event(moment="prompt", text=text)).context


def test_an_unsure_prompt_gets_a_note_and_is_never_briefed(local_vault):
    chat = Chat(local_vault)
    assert "memvault note" not in prompt(chat, "run the tests")
    assert "memvault note" not in prompt(chat, "I live in Porto.")
    assert "memvault note" in prompt(chat, UNSURE)
    assert chat.proposed() == ["I live in Porto."]
    assert "touch" not in Chat(local_vault, "other").briefing()
    (turn,) = chat.close()["suggested"]
    assert chat.record(turn).text == UNSURE


def test_an_agent_settles_it_by_saving_from_the_turn(local_vault):
    chat = Chat(local_vault)
    chat.say(UNSURE)
    chat.save("Never touch the generated client.", kind="constraint", quote=UNSURE)
    assert chat.close()["suggested"] == []
    assert suggestions.for_review(local_vault) == []


def test_the_owner_accepts_or_dismisses_it(local_vault):
    chat = Chat(local_vault)
    turn = chat.say("Prefiero el té al café.")
    chat.say(UNSURE)
    listed = {found.text: found.number for found in suggestions.for_review(local_vault, "kite")}
    record = suggestions.accept(local_vault, OWNER, listed["Prefiero el té al café."])
    assert (record.status, record.derived_from) == ("confirmed", (turn,))
    suggestions.dismiss(local_vault, OWNER, listed[UNSURE])
    assert suggestions.for_review(local_vault) == []
    assert refusal(suggestions.dismiss, local_vault, OWNER, listed[UNSURE]).code == "not_found"


def test_it_lapses_and_goes_with_its_turn(local_vault):
    turn = Chat(local_vault).say(UNSURE)
    assert len(suggestions.for_review(local_vault)) == 1
    now = local_vault.now()
    local_vault.now = lambda: now + suggestions.LIFETIME + 1
    assert suggestions.for_review(local_vault) == []
    forget(local_vault, OWNER, Selector(ids=(turn,)))
    with local_vault.database.read() as connection:
        assert not table.has_any(connection, turn)


@pytest.mark.parametrize(
    "text",
    ["word " * 13_000, "ERROR 12:00:01 failed\n" * 2900, "x = {'a': 1}\n" * 4900, "é漢😀. " * 5000],
    ids=["paste", "log", "code", "mixed"],
)
def test_a_huge_prompt_is_stored_and_scored_outside_the_write_lock(local_vault, monkeypatch, text):
    score = MODEL.score

    def unlocked_score(clause):
        assert not local_vault.database.writer_lock._is_owned()
        return score(clause)

    monkeypatch.setattr(MODEL, "score", unlocked_score)
    chat = Chat(local_vault)
    turn = chat.say(f"I live in Porto.\n{text}")
    assert chat.record(turn).text.startswith("I live in Porto.")
    assert chat.proposed() == ["I live in Porto."]


def test_a_stack_of_combining_marks_is_never_normalised_whole(local_vault, monkeypatch):
    """That takes quadratic time: seconds, for a prompt of this size."""
    normalize, lengths = unicodedata.normalize, []

    def measured(form, text):
        lengths.append(len(text))
        return normalize(form, text)

    monkeypatch.setattr(unicodedata, "normalize", measured)
    chat, text = Chat(local_vault), "e" + "\u0301\u0323" * 16_000
    assert chat.record(chat.say(text)).text == text
    assert 0 < max(lengths) < 200
