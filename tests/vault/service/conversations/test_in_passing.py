"""What people say on the way to something else, and what a later conversation is told of it."""

import pytest

from tests.support.hooked import Hooked, under, unmarked
from vault.model.changes import Statement
from vault.model.history.prompts import is_question, premise_and_question
from vault.triage import spot


def talk(vault, *exchanges):
    for prompt, reply in exchanges:
        Hooked(vault).exchange(prompt, reply).hook("end")


def briefing(vault):
    return unmarked(Hooked(vault).start())


@pytest.mark.parametrize(
    ("old", "new", "gone"),
    [
        ("The poller runs every 30 seconds.", "The poller runs every 2 minutes now.", "30 seconds"),
        ("One shift is 8 hours.", "Shifts are 10 hours from next month.", "8 hours"),
        (
            "The upload limit is 20 files.",
            "We got the bigger plan, which costs more, so the upload limit becomes 80 files.",
            "20 files",
        ),
    ],
)
def test_a_new_value_ends_the_old_one(local_vault, old, new, gone):
    Hooked(local_vault).states(old, kind="fact")
    talk(local_vault, (new, "Understood."))
    assert gone not in briefing(local_vault)


def test_another_duration_of_the_same_thing_stands(local_vault):
    Hooked(local_vault).states("The poller gives up on a request after 30 seconds.", kind="fact")
    talk(local_vault, ("The poller runs every 2 minutes now.", "Understood."))
    assert "30 seconds" in briefing(local_vault)


def test_a_relative_clause_asks_nothing():
    assert len(Statement("We host on Fly, which is cheap, in Paris").parts) == 3
    assert Statement("We have two hosts, which is cheaper?").parts == ["we have two hosts"]


def test_a_new_value_given_as_an_order_outlasts_the_work(local_vault):
    Hooked(local_vault).states("We keep audit rows for 30 days.", kind="fact")
    talk(local_vault, ("Keep audit rows for 90 days from here on.", "Changed the audit cleanup."))
    told = briefing(local_vault)
    assert "90 days" in told
    assert "30 days" not in told
    assert not under("Unfinished", told)


@pytest.mark.parametrize(
    "later",
    [
        "That can wait.",
        "I will see to it some other day.",
        "We'll get back to it after launch.",
        "Not touching that until March.",
    ],
)
def test_work_that_is_put_off_is_briefed_until_it_is_done(local_vault, later):
    talk(local_vault, (f"The invoice footer overlaps the totals. {later}", "Noted."))
    assert "footer overlaps" in briefing(local_vault)
    talk(local_vault, ("Now the footer.", "The invoice footer no longer overlaps the totals."))
    assert "footer overlaps" not in briefing(local_vault)


@pytest.mark.parametrize(
    ("prompt", "is_open"),
    [("Quickly, the retry button.", False), ("The retry button for mail.", True)],
)
def test_a_step_is_finished_under_its_short_name(local_vault, prompt, is_open):
    talk(local_vault, ("Status?", "Next steps:\n- A retry button for failed nightly imports"))
    talk(local_vault, (prompt, "Added the retry button to the toolbar."))
    assert bool(under("Unfinished", briefing(local_vault))) == is_open


def test_a_fix_may_name_the_fault_in_another_order(local_vault):
    talk(local_vault, ("The route map renders empty on tablets. That can wait.", "Noted."))
    assert "renders empty" in briefing(local_vault)
    talk(local_vault, ("Could you look at the map?", "Fixed the empty route map on tablets."))
    assert "renders empty" not in briefing(local_vault)


def test_a_choice_is_briefed_with_its_reason(local_vault):
    talk(local_vault, ("Polling it is, because their proxy drops sockets.", "Understood."))
    assert "proxy drops sockets" in briefing(local_vault)


def test_a_rule_for_a_few_hours_is_not_kept(local_vault):
    talk(local_vault, ("Don't restart the queue this afternoon, I need it for a demo.", "Okay."))
    assert "restart the queue" not in briefing(local_vault)


@pytest.mark.parametrize(
    ("reach", "is_global"),
    [
        ("whatever the project", True),
        ("in everything we work on", True),
        ("in everything we do here", False),
    ],
)
def test_a_rule_may_say_that_it_holds_everywhere(reach, is_global):
    [clause] = spot(f"Always run the linter before pushing {reach}.")
    assert clause.is_global == is_global


def test_the_next_sentence_may_say_so():
    clauses = spot("Always run the linter before pushing. That goes for all the work we do.")
    assert [clause.is_global for clause in clauses] == [True]


def test_what_is_not_about_work_waits_to_be_asked_for(local_vault):
    Hooked(local_vault).states("Not work, but my choir meets on Thursdays.", kind="personal")
    assert "choir" not in briefing(local_vault)
    assert "Thursdays" in Hooked(local_vault).ask("When does my choir meet?")


def test_what_comes_next_is_no_rule():
    assert all(c.kind != "instruction" for c in spot("Next up, label printing for the parcels."))


@pytest.mark.parametrize(
    ("sentence", "premise"),
    [
        ("Tokens last 15 minutes, is that enforced?", "Tokens last 15 minutes"),
        ("If tokens last 15 minutes, is that enough?", ""),
        ("Add a token check, can you?", ""),
        ("How long do tokens last, do you know?", ""),
    ],
)
def test_a_question_may_tell_something_first(sentence, premise):
    assert premise_and_question(sentence)[0] == premise


def test_a_condition_is_no_question():
    assert not is_question("When a parcel is lost the depot pays.")
    assert is_question("when is a parcel lost")


def test_a_question_brings_up_what_an_earlier_one_took_for_granted(local_vault):
    asked = "Drivers must take 45 minutes of break per route, is that checked anywhere?"
    talk(local_vault, (asked, "It was not. I added a check and a test."))
    told = Hooked(local_vault).ask("How long a break do drivers take per route?")
    assert "45 minutes" in told
    assert "added a check" not in told


def test_an_error_that_is_back_gets_its_cure_though_it_names_an_old_value(local_vault):
    error = 'ERROR: relation "parcel_archive" is locked by another session'
    Hooked(local_vault).states("The staging site is parcel.example.test", kind="fact")
    talk(
        local_vault,
        (error, "The cause was an open console. Run `bin/unlock` first."),
        ("The staging site is now depot.example.test", "Understood."),
    )
    assert "bin/unlock" in Hooked(local_vault).ask(error)
