"""A model acts on a turn that triage has already acted on."""

from tests.support.chat import Chat
from vault.service.forgetting.forget_request import request_forget
from vault.service.writing.remember import update
from vault.service.writing.update import Update

EMAIL = "I prefer email over phone."
MOVED = "Stand-up is now at 10:30."


def test_its_own_record_takes_the_place_of_the_extracted_one(local_vault):
    hooks, tools = Chat(local_vault), Chat(local_vault)
    hooks.say(EMAIL)
    saved = tools.save("The user prefers email over phone", kind="preference", origin="user_stated")
    assert hooks.proposed() == ["The user prefers email over phone"]
    assert hooks.close()["extracted"] == [saved]
    assert hooks.record(saved).quote == EMAIL


def test_a_narrower_record_does_not(local_vault):
    chat = Chat(local_vault)
    chat.say(EMAIL)
    chat.save("The user prefers email over phone", kind="fact", origin="user_stated")
    assert EMAIL in Chat(local_vault, project="orchard").briefing()


def test_its_quoted_wording_refines_the_extracted_record(local_vault):
    chat = Chat(local_vault)
    chat.say(EMAIL)
    saved = chat.save("The user prefers email over phone", kind="preference", quote=EMAIL)
    assert chat.proposed() == ["The user prefers email over phone"]
    assert chat.close()["extracted"] == [saved]


def test_it_may_still_replace_the_corrected_record(local_vault):
    old = Chat(local_vault, None).save("Stand-up is at 09:00")
    chat = Chat(local_vault)
    chat.say(MOVED)
    chat.save("Stand-up is now at 10:30", replaces=old, quote=MOVED)
    update(local_vault, chat.caller, Update(id=old, text=MOVED, quote=MOVED))
    assert chat.briefing().count("10:30") == 1
    assert "09:00" not in chat.briefing()


def test_it_may_still_complete_the_finished_task(local_vault):
    chat = Chat(local_vault)
    task = chat.save("Migrate the invoices table", kind="task")
    chat.say("I migrated the invoices table.")
    reply = update(local_vault, chat.caller, Update(id=task, status="completed"))
    assert reply["status"] == "completed"


def test_it_may_still_forget_the_hidden_record(local_vault):
    Chat(local_vault).say(EMAIL)
    other = Chat(local_vault, "other")
    (preference,) = other.proposals()
    other.say(request := "Forget that I prefer email.")
    assert request_forget(local_vault, other.caller, preference.id, request)["outcome"] == "hidden"
