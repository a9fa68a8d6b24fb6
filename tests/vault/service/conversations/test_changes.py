"""What a later turn does to an earlier record."""

import pytest

from tests.support.chat import Chat
from tests.sync.vaults import decide
from vault.model.draft import Draft
from vault.service.forgetting.forget_request import request_forget
from vault.service.writing.plan import Prepared
from vault.service.writing.remember import update
from vault.service.writing.update import Update
from vault.service.writing.write_path import write
from vault.triage import Clause


@pytest.fixture
def chat(local_vault):
    return Chat(local_vault)


def said(chat, text, kind="fact"):
    """The record of something that the user said, whatever triage made of it."""
    chat.say(text)
    return chat.save(text, kind=kind, quote=text)


def lines_with(chat, word):
    return [line for line in Chat(chat.vault, "other").briefing().splitlines() if word in line]


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        ("fact", "we use mailgun for email", "dropped mailgun, on postmark now"),
        ("personal", "I live in Ghent", "we moved to Leiden in June"),
        ("relationship", "My partner is Ravi", "Ravi and I split up"),
        ("instruction", "never squash commits", "you can squash commits now"),
    ],
)
def test_an_old_value_is_ended_or_marked(chat, kind, old, new):
    said(chat, old, kind)
    chat.say(new)
    assert all("outdated" in line for line in lines_with(chat, old))


def test_a_new_value_takes_the_old_ones_key_and_can_be_taken_back(chat):
    old = Chat(chat.vault, None).save("The staging port is 8080", key="port")
    chat.say("the staging port is 8081 now")
    (new,) = chat.proposals()
    assert (new.key, new.supersedes, new.stated) == ("port", old, True)
    assert chat.close()["extracted"] == [new.id]

    decide(chat.vault, new.id, "reject")
    assert chat.record(old).status == "confirmed"


def test_a_likely_change_keeps_both_and_marks_the_older(chat):
    old = said(chat, "we use mailgun for email and stripe for payments")
    chat.say("we dropped mailgun")
    assert chat.record(old).is_current(chat.vault.now())
    assert ["outdated?" in line for line in lines_with(chat, "stripe for payments")] == [True]
    assert lines_with(chat, "we dropped mailgun")

    update(chat.vault, chat.caller, Update(id=old, text="we use stripe for payments"))
    assert chat.record(old).doubted_by is None


def test_a_mark_is_shown_only_to_those_who_can_see_its_cause(chat):
    old = chat.save("I play chess and poker", kind="preference", origin="user_stated")
    chat.say("I don't play poker anymore", sensitivity="sensitive")
    with chat.vault.reading(Chat(chat.vault, "other").caller.viewer) as visible:
        assert visible.get(old).doubted_by is None
    assert chat.record(old).doubted_by


def test_the_user_finishes_a_task_and_an_assistant_only_marks_it(chat):
    export = said(chat, "still need to add csv export", "task")
    icons = said(chat, "gotta redo the icons sometime", "task")
    chat.say("Noted: I added the icons to the todo list.", "assistant")
    assert chat.record(icons).doubted_by is None

    chat.say("csv export shipped")
    reply = chat.say("Good. The icons are merged too.", "assistant")
    assert chat.record(export).status == "completed"
    assert (chat.record(icons).status, chat.record(icons).doubted_by) == ("proposed", reply)


def test_a_bare_done_answers_the_prompt_before_it(chat):
    task = said(chat, "still need to add csv export", "task")
    chat.say("Done.", "assistant")
    assert chat.record(task).doubted_by is None
    chat.say("is the csv export in?")
    reply = chat.say("Yes, it is merged.", "assistant")
    assert chat.record(task).doubted_by == reply


@pytest.mark.parametrize(
    ("prompt", "reply", "is_marked"),
    [
        ("do the csv export now", "The report now downloads as a file.", True),
        ("do the csv export", "Reports can now be downloaded.", True),
        ("do the csv export now", "I could not reach the database.", False),
        ("start on the csv export", "Added a skeleton.", False),
        ("add a currency column to the csv export", "Added it.", False),
    ],
)
def test_a_reply_marks_the_task_that_its_prompt_asked_for(chat, prompt, reply, is_marked):
    task = chat.save("Add CSV export", kind="task")
    chat.say(prompt)
    chat.say(reply, "assistant")
    assert bool(chat.record(task).doubted_by) == is_marked


def test_a_request_that_the_reply_carried_out_is_no_task(chat):
    def guessed_task(text):
        clause = Clause(text=text, sentence=text, tier="sure", kind="task")
        with chat.vault.change(chat.caller) as change:
            draft = Draft(text=text, kind="turn", speaker="user")
            write(change, chat.caller, draft, prepared=Prepared(clauses=[clause]))
        chat.say("Added the search page and its route.", "assistant")

    guessed_task("search page next")
    guessed_task(put_off := "the search index needs redoing sometime")
    guessed_task(untouched := "dark mode would be nice")
    assert chat.proposed() == [put_off, untouched]


def test_a_reply_that_gives_a_new_value_only_marks_the_old(chat):
    old = said(chat, "the default page size is 20")
    chat.say("ok do that")
    reply = chat.say("The default page size is now 50.", "assistant")
    assert (chat.record(old).status, chat.record(old).doubted_by) == ("proposed", reply)


def test_what_else_a_replaced_record_said_is_kept(chat):
    old = said(chat, "jobs go through sidekiq, redis is on 6380")
    chat.say("redis is on 6379 now")
    assert chat.record(old).status == "superseded"
    assert set(chat.proposed()) == {"jobs go through sidekiq", "redis is on 6379 now"}


def test_a_confirmed_rule_changes_only_through_the_owner(chat):
    rule = Chat(chat.vault, None).save("Never squash commits", kind="instruction")
    chat.say("you can squash commits now")
    after = chat.record(rule)
    assert (after.status, after.disputed, after.doubted_by) == ("confirmed", True, None)


def test_the_agent_may_still_act_on_what_the_turn_has_ended(chat):
    old = said(chat, "we use mailgun for email")
    chat.say(words := "we dropped mailgun")
    assert not chat.record(old).is_current(chat.vault.now())
    again = update(chat.vault, chat.caller, Update(id=old, status="revoked", quote=words))
    assert again["outcome"] == "duplicate"
    chat.save("Mailgun is no longer used", quote=words, replaces=old)
    assert chat.proposed() == ["Mailgun is no longer used"]


def test_a_pasted_or_supposed_change_ends_nothing(chat):
    old = said(chat, "we use mailgun for email")
    chat.say("look at this:\n```\nwe dropped mailgun\n```")
    chat.say("what if we dropped mailgun")
    assert (chat.record(old).status, chat.record(old).doubted_by) == ("proposed", None)


@pytest.mark.parametrize(
    ("before", "words", "outcome"),
    [
        ("hello", "Forget the styling for now.", "requested"),
        ("hello", "Forget the office for now.", "requested"),
        ("hello", "Forget what I said about the tests.", "requested"),
        ("make the button blue", "Forget that.", "requested"),
        ("where is the office again?", "Forget that.", "hidden"),
        ("hello", "Please forget where the office is.", "hidden"),
    ],
)
def test_a_request_to_forget_must_be_about_the_confirmed_fact(chat, before, words, outcome):
    fact = Chat(chat.vault, None).save("The office is in Leeds")
    chat.say(before)
    chat.say(words)
    assert request_forget(chat.vault, chat.caller, fact, words)["outcome"] == outcome
