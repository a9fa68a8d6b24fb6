"""Sensitivity follows the subject."""

import pytest

from tests.support.chat import Chat
from tests.support.vaults import refusal
from tests.sync.vaults import OWNER, edit, remember
from vault.service.caller import THE_OWNER, THE_VAULT
from vault.service.privacy import spreading
from vault.service.privacy.subjects import mark
from vault.service.reading.search import Query, search
from vault.service.upkeep.upgrade import upgrade_records
from vault.store.meta import set_value


def seen_by_others(vault):
    with vault.reading(Chat(vault, "ordinary").caller.viewer) as visible:
        return [record.text for record in visible.where("TRUE ORDER BY number")]


def test_the_reply_later_turns_and_the_summary_are_sensitive_too(local_vault):
    chat = Chat(local_vault)
    chat.say("I have asthma.")
    chat.say("Cold air can set it off, so warm up first.", "assistant")
    chat.say("How long should that take?")
    chat.say("Ten minutes.", "assistant")
    chat.say("Why does the parser drop the last line?")
    chat.say("The loop stops one short.", "assistant")
    chat.say("I use the inhaler twice a day.")
    chat.say("Tell the nurse so.", "assistant")
    chat.close("We talked about running in winter, and fixed a loop.")
    assert seen_by_others(local_vault) == [
        "Why does the parser drop the last line?",
        "The loop stops one short.",
    ]


@pytest.mark.parametrize(
    "reply",
    ["With your asthma, take the bus.", "Since you're pregnant, skip it.", "You earn $90k."],
)
def test_the_second_person_counts(local_vault, reply):
    Chat(local_vault).say(reply, "assistant")
    assert seen_by_others(local_vault) == []


@pytest.mark.parametrize(
    ("text", "is_sensitive"),
    [
        ("Log lines must hide the user's IBAN", False),
        ("The icon has a stroke width of 2px", False),
        ("If the user has diabetes, the field is required", False),
        ("Validate your SSN in the signup endpoint", False),
        ("The user has diabetes and is writing a parser", True),
        ("Do not put my salary in the config", True),
        ("The user's IBAN is DE02120300000000202051, for the script", True),
    ],
)
def test_technical_sentences_do_not_count(local_vault, text, is_sensitive):
    chat = Chat(local_vault)
    assert chat.record(chat.save(text)).held == is_sensitive


def test_marking_a_fact_afterwards_reaches_what_is_around_it(local_vault):
    words = "The buyer of the studio is Halvorsen Holdings."
    monday, tuesday = Chat(local_vault), Chat(local_vault)
    monday.say(words)
    fact = monday.save(words, quote=words)
    monday.say("Congratulations on the sale.", "assistant")
    monday.close("A sale came up.")
    tuesday.say("Halvorsen Holdings is the buyer of your studio, as I recall.", "assistant")
    tuesday.say("The tap drips.", "assistant")
    edit(local_vault, fact, sensitivity="sensitive")
    Chat(local_vault).say("Your studio's buyer, Halvorsen Holdings, may ask.", "assistant")
    assert seen_by_others(local_vault) == ["The tap drips."]


def test_a_lesson_saved_through_another_connection_follows_the_conversation(local_vault):
    Chat(local_vault).say("I have eczema.")
    tools = Chat(local_vault)
    tools.save("Oat cream calmed the eczema", kind="lesson")
    tools.save("The build failed for a missing header", kind="lesson")
    assert seen_by_others(local_vault) == ["The build failed for a missing header"]


def test_a_fact_saved_through_another_connection_follows_the_conversation(local_vault):
    Chat(local_vault).say("I have asthma.")
    tools = Chat(local_vault)
    tools.save("Keeps an inhaler in the van")
    tools.save("The van is grey")
    assert seen_by_others(local_vault) == ["The van is grey"]


def test_a_short_question_about_oneself_carries_the_subject_on(local_vault):
    chat = Chat(local_vault)
    chat.say("I am being sued by my landlord.")
    chat.say("You have six weeks to answer.", "assistant")
    chat.say("what should i bring")
    chat.say("The lease.", "assistant")
    chat.say("Name a good pasta for pesto")
    assert seen_by_others(local_vault) == ["Name a good pasta for pesto"]


def test_work_after_a_sensitive_aside_is_not_pulled_in(local_vault):
    chat = Chat(local_vault)
    chat.say("I had my chemo yesterday. Anyway, fix the failing test.")
    chat.say("Rest well. I added an await in login.py.", "assistant")
    work = ["is it green now?", "It is."]
    chat.say(work[0]), chat.say(work[1], "assistant")
    assert seen_by_others(local_vault) == work


def test_the_owner_marks_a_subject_for_now_and_for_later(local_vault):
    chat = Chat(local_vault)
    chat.say("When does Project Falcon close?")
    chat.say("In March.", "assistant")
    remember(local_vault, "The project plan is on the wall")
    assert mark(local_vault, THE_OWNER, about="project falcon")["count"] == 2
    Chat(local_vault).say("The FALCON project slipped.", "assistant")
    assert seen_by_others(local_vault) == ["The project plan is on the wall"]

    lift = {"about": "project falcon", "sensitive": False}
    assert refusal(mark, local_vault, THE_OWNER, **lift).reason == "passphrase_required"
    mark(local_vault, OWNER, **lift)
    Chat(local_vault).say("Project Falcon is public.", "assistant")
    assert len(seen_by_others(local_vault)) == 4


def test_the_owner_marks_a_conversation_for_now_and_for_later(local_vault):
    chat = Chat(local_vault)
    chat.say("What colour suits the hall?")
    mark(local_vault, THE_OWNER, conversation=chat.name)
    chat.say("Fix the failing test in parser.py.")
    assert seen_by_others(local_vault) == []
    assert refusal(mark, local_vault, THE_OWNER, conversation="nothing").code == "not_found"


def test_the_upgrade_marks_stored_replies_and_summaries(local_vault, monkeypatch):
    with monkeypatch.context() as as_released:
        as_released.setattr(spreading, "inherits", lambda *_: False)
        as_released.setattr(spreading, "follow_marks", lambda _: None)
        chat = Chat(local_vault)
        chat.say("I have asthma.")
        chat.say("Warm up first.", "assistant")
        chat.close("We talked about running.")
    assert seen_by_others(local_vault) == ["Warm up first.", "We talked about running."]
    with local_vault.change(THE_VAULT) as change:
        set_value(change.connection, "record_upgrade_due", True)
    upgrade_records(local_vault)
    assert seen_by_others(local_vault) == []


def test_an_agent_without_the_profile_is_not_given_it_in_turns(local_vault):
    chat, words = Chat(local_vault), "My daughter Ines plays the cello."
    chat.say(words), chat.save(words, kind="relationship", quote=words)
    chat.say("So your daughter Ines plays cello.", "assistant")
    chat.say("The cello sample is in assets.", "assistant")
    blind = Chat(local_vault, "blind", profile=False)
    found = search(local_vault, blind.caller.viewer, Query(text="cello"))
    assert [record.text for record, _ in found] == ["The cello sample is in assets."]
    assert "Ines" not in blind.briefing("Who plays the cello?")
