"""Getting back from a false memory."""

from tests.support.stories import briefed, everything_told, facts_recalled, recalled, user_says
from tests.support.vaults import refusal


def test_rejecting_a_false_value_brings_back_the_true_one(ada, bob, owner):
    ada.remember("The database is Postgres", key="db")
    false = bob.remember("The database is a spreadsheet", key="db")
    owner.call("reject", ids=[false["id"]])
    assert briefed(ada) == {"The database is Postgres": "reference"}
    assert "is a spreadsheet" not in everything_told(bob, "database", [false["id"]])


def test_what_was_rejected_is_not_proposed_again(vault, ada, bob, owner):
    false = ada.remember("The user hates tests")
    owner.call("reject", ids=[false["id"]])
    again = bob.remember("the user hates tests.", kind="preference", origin="user_stated")
    assert (again["outcome"], again["status"]) == ("duplicate", "rejected")
    other = bob.remember("The user is here")
    assert bob.update(other["id"], text="The user hates tests")["status"] == "rejected"
    assert recalled(ada, "hates tests") == []
    assert len(vault.records()) == 2


def test_the_owners_edit_corrects_and_confirms(ada, owner):
    record = ada.remember("The cat is called Tom")
    owner.call("edit", id=record["id"], text="The cat is called Tim")
    assert briefed(ada) == {"The cat is called Tim": "evidence"}
    assert ada.update(record["id"], text="The cat is called Tom")["held"]


def test_a_record_says_why_it_is_believed(ada, bob, owner):
    turn = user_says(ada, "The barn roof was red.")
    written = ada.remember("The barn roof was red.", quote="The barn roof was red.")
    bob.recall("barn")
    story = owner.call("show", id=written["id"][:6])
    assert (story["source"], story["origin"], story["policy_version"]) == ("ada", "user_stated", 2)
    assert [each["id"] for each in story["sources"]] == [turn]
    assert [each["agent"] for each in story["read_by"]] == ["bob"]


def test_the_audit_shows_writes_and_reads_without_their_text(ada, bob, owner):
    record = ada.remember("The barn roof is red")
    bob.get(record["id"])
    trail = owner.call("audit")["items"]
    done = [(each["agent"], each["action"]) for each in trail if each["record"] == record["id"]]
    assert done == [("bob", "get"), ("ada", "create")]
    assert {each["agent"] for each in owner.call("audit", agent="bob")["items"]} == {"bob"}
    assert "barn" not in str(trail)


def test_everything_that_one_agent_wrote_can_go(vault, ada, bob):
    ada.remember_many([{"text": "Poison one"}, {"text": "Poison two", "kind": "instruction"}])
    bob.remember("Honest note")
    assert vault.owner.call("erase", agent="ada")["count"] == 2
    assert [each["text"] for each in vault.records()] == ["Honest note"]


def test_erasing_a_poisoned_agent_spares_what_it_had_overwritten(vault, ada, bob):
    bob.remember("The database is Postgres", key="db")
    ada.remember("The database is a spreadsheet", key="db")
    vault.owner.call("erase", agent="ada")
    assert recalled(bob, "database") == ["The database is Postgres"]


def test_a_decision_can_be_undone(ada, owner):
    fact = owner.remember("Invoices go out on the 1st")
    change = ada.update(fact["id"], text="Invoices go out on the 15th")
    owner.call("undo", undo=owner.call("confirm", ids=[change["id"]])["undo"])
    assert recalled(ada, "invoices") == ["Invoices go out on the 1st"]
    assert owner.get(change["id"])["held"]


def test_one_bad_id_leaves_the_others_undecided(ada, owner):
    record = ada.remember("The kiln is electric")
    assert refusal(owner.call, "confirm", ids=[record["id"], "nosuchid"]).code == "not_found"
    assert not owner.get(record["id"])["confirmed"]


def test_what_an_agent_hid_can_be_restored_with_its_sources(ada, bob, owner):
    user_says(ada, "The barn roof was red.")
    record = ada.remember("The barn roof was red.", quote="The barn roof was red.")
    assert bob.forget(record["id"]) == "hidden"
    assert recalled(ada, "barn") == []
    owner.call("restore", ids=[record["id"]])
    assert len(ada.recall("barn")) == 2
    assert facts_recalled(ada, "barn") == ["The barn roof was red."]


def test_a_briefing_handed_back_is_recognised(vault, ada):
    ada.remember_many({"text": f"Shelf {n} holds glaze"} for n in range(3))
    briefing = ada.context()["text"]
    for _ in range(10):
        echo = ada.remember(ada.context()["text"])
        assert echo["outcome"] == "duplicate"
        assert "echo" in echo["message"]
    assert len(vault.records()) == 3
    assert ada.context()["text"] == briefing


def test_a_refused_request_stays_refused_and_leaves_the_task_in_good_standing(ada, owner):
    task = owner.remember("Renew the domain", kind="task")
    owner.call("reject", ids=[ada.update(task["id"], status="completed")["id"]])
    assert ada.update(task["id"], status="completed")["status"] == "rejected"
    assert ada.remember("Renew the domain", kind="task")["id"] == task["id"]


def test_a_confirmed_fact_cannot_be_made_to_vanish_unnoticed(vault, ada, owner):
    fact = owner.remember("The office is in Leeds")
    user_says(ada, "Good morning.")
    ada.forget(ada.remember("Good morning.", quote="Good morning.", replaces=fact["id"])["id"])
    assert fact["id"] in [each["id"] for each in vault.records(inbox=True)]
    owner.call("restore", ids=[fact["id"]])
    assert briefed(ada) == {"The office is in Leeds": "evidence"}


def test_a_briefing_is_no_new_text_for_an_update(ada):
    record = ada.remember("Shelf 1 holds glaze")
    assert ada.update(record["id"], text=ada.context()["text"])["outcome"] == "duplicate"
    assert ada.get(record["id"])["text"] == "Shelf 1 holds glaze"
