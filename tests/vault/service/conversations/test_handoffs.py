from tests.support.chat import Chat
from vault.service.conversations.replies import refresh_handoff
from vault.service.forgetting.forget import Selector, forget
from vault.service.writing.remember import update
from vault.service.writing.update import Update

INVOICES = "We still need to migrate the invoices table."


def hand_over(chat):
    return refresh_handoff(chat.vault, chat.caller)


def test_nothing_open_means_no_handoff(local_vault):
    chat = Chat(local_vault)
    chat.say("I prefer tabs.")
    assert hand_over(chat) is None


def test_one_handoff_lists_this_conversations_open_work(local_vault):
    chat = Chat(local_vault)
    chat.save(INVOICES, kind="task")
    first = hand_over(chat)
    Chat(local_vault).save("Rotate the disks", kind="task")
    Chat(local_vault).say("TODO: work of a parallel conversation")
    chat.say("The schema is in place. I still need to update the fixtures.", speaker="assistant")
    assert hand_over(chat) == first
    assert chat.record(first).text.splitlines() == [
        f"Open work: {INVOICES}",
        "Open work: Rotate the disks",
        "The assistant noted: I still need to update the fixtures.",
    ]


def test_it_follows_its_tasks_to_their_end(local_vault):
    chat, other = Chat(local_vault), Chat(local_vault, "other")
    tasks = [chat.save(text, kind="task") for text in ("Migrate invoices", "Rotate the disks")]
    handoff = hand_over(chat)
    update(local_vault, other.caller, Update(id=tasks[0], status="completed"))
    assert chat.record(handoff).text == "Open work: Rotate the disks"
    update(local_vault, other.caller, Update(id=tasks[1], status="completed"))
    assert "Unfinished" not in other.briefing()
    assert hand_over(chat) is None
    # Its first revision still has the first task's words.
    forget(local_vault, Chat(local_vault, None).caller, Selector(ids=(tasks[0],)))
    assert chat.record(handoff) is None


def test_a_parked_topic_is_resumed_and_finished_in_another_client(local_vault):
    chat, other = Chat(local_vault), Chat(local_vault, "other")
    chat.save("Billing: schema drafted", kind="handoff", key="billing")
    chat.close()
    assert "schema drafted" in other.briefing()
    parked = other.save("Billing: only the tests remain", kind="handoff", key="billing")
    assert other.proposed() == ["Billing: only the tests remain"]
    update(local_vault, chat.caller, Update(id=parked, status="completed"))
    assert "Billing" not in other.briefing()
