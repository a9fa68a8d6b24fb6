import pytest

from vault.model.record import Record
from vault.model.triage import triage
from vault.model.triage.references import (
    change_hints,
    changed_record,
    completion_reports,
    finished_task,
    forget_requests,
    forgotten_records,
    points_back,
)


def record(text, kind="preference"):
    return Record(
        id=text, text=text, kind=kind, origin="user_stated", source="a", status="proposed",
        created_at=0, occurred_at=0, policy_version=1,
    )  # fmt: skip


def changed(sentence, *records):
    (candidate,) = triage(sentence)
    target = changed_record(candidate, records)
    return target and target.text


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I prefer afternoon meetings.", "Actually, mornings work better now"),
        ("Afternoons work best for me", "Actually, mornings work better now"),
        ("The user prefers meetings in the afternoon", "Actually, mornings work better now."),
        ("I prefer email over phone", "Actually, I prefer phone over email."),
        ("I prefer tabs", "I prefer spaces now."),
        ("I prefer afternoon meetings.", "Actually, mornings work best now"),
        ("I prefer Vim for editing", "Actually, I prefer Emacs for editing."),
        ("I love coffee", "I don't like coffee anymore."),
        ("I live in Porto", "I moved to Leeds."),
        ("My account ID is 4471", "Sorry, my account ID is 4417."),
        ("The staging port is 8080", "No, the staging port is 8081."),
        ("Stand-up is at 09:00", "Stand-up is now at 10:30"),
        ("We decided to use Redis", "Let's use Valkey instead of Redis."),
    ],
)
def test_a_correction_finds_what_it_corrects(old, new):
    assert changed(new, record("I like jazz"), record(old), record("My manager is Ana")) == old
    assert any(hint in old.lower() for hint in change_hints(triage(new)[0]))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I prefer afternoon meetings.", "I prefer morning meetings."),
        ("I prefer afternoon meetings.", "Actually, I love morning runs."),
        ("The production port is 443", "No, the staging port is 8081."),
        ("The launch is in Porto", "Actually, the launch is on Friday."),
        ("I love coffee", "Actually, I hate coffee shops."),
        ("I prefer trains, even slow ones", "Actually, mornings work better now"),
        ("I don't drink red wine", "Actually, I don't drink white wine."),
        ("I avoid night trains", "Actually, mornings work better now"),
        ("I prefer Vim", "Actually, I prefer trains."),
        ("I like trains best", "Actually, I like Emacs best."),
    ],
)
def test_nothing_is_replaced_without_evidence(old, new):
    assert changed(new, record(old)) is None


def test_a_tie_and_a_rule_are_left_to_the_owner():
    change = "Actually, mornings work better now"
    assert not changed(change, record("I prefer evening gym"), record("I prefer night trains"))
    assert not changed(change, record("Meet in the afternoon", "instruction"))


@pytest.mark.parametrize(
    ("turn", "is_done"),
    [
        ("The invoices migration is done.", True),
        ("I migrated the invoices table.", True),
        ("Good news! We finished migrating the invoices table this morning.", True),
        ("I migrated the orders table.", False),
        ("I started migrating the invoices table.", False),
        ("The invoices migration is not done.", False),
        ("Is the invoices migration done?", False),
        ("Tell me when the invoices migration is done.", False),
        ("The invoices report is done.", False),
    ],
)
def test_a_task_is_finished_only_when_the_user_says_so(turn, is_done):
    task = record("We still need to migrate the invoices table", "task")
    assert any(finished_task(report, [task]) for report in completion_reports(turn)) == is_done


def test_a_request_to_forget_points_back_or_names_its_records():
    records = [record("I prefer tabs"), record("I prefer email"), record("My account ID is 4471")]
    assert forget_requests("Oops. Please forget what I just said.") == [
        "Please forget what I just said."
    ]
    assert points_back("Oops, forget what I just said.", "Oops, forget what I just said.")
    assert not points_back("Forget that.", "I live in Porto. Forget that.")
    assert not points_back("Forget that I prefer tabs", "Forget that I prefer tabs")
    assert forgotten_records("Forget that I prefer tabs", records) == records[:1]
    assert forgotten_records("Forget my account ID, please", records) == records[2:]
    assert forgotten_records("Forget the email", records) == []
