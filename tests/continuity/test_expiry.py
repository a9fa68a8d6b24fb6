import time
from datetime import UTC, datetime

from tests.support.stories import briefed, moment, recalled, user_says


def test_a_record_expires_when_read_without_any_sweep(ada, vault):
    record = ada.remember("The door code works until noon", expires_at=moment(seconds=2))
    before = moment()
    deadline = datetime.fromisoformat(vault.records()[0]["expires_at"])
    time.sleep(max(0, (deadline - datetime.now(UTC)).total_seconds()) + 0.01)
    assert recalled(ada, "door code") == []
    assert briefed(ada, "door code") == {}
    assert ada.get(record["id"])["status"] == "expired"
    assert [each["id"] for each in vault.records(status="expired")] == [record["id"]]
    assert vault.records(status="proposed") == []
    assert recalled(ada, "door code", as_of=before) == ["The door code works until noon"]


def test_an_expired_rule_binds_no_one(ada, owner):
    owner.remember("No deploys this week", kind="constraint", expires_at=moment(seconds=-1))
    assert briefed(ada) == briefed(ada, action="deploy") == {}


def test_an_expired_record_is_no_duplicate_of_a_fresh_one(ada):
    ada.remember("The lift is out of order", expires_at=moment(seconds=-1))
    assert ada.remember("The lift is out of order")["outcome"] == "created"


def test_saying_it_again_with_an_expiry_sets_the_expiry(ada):
    ada.remember("The lift is out of order")
    again = ada.remember("The lift is out of order", expires_at="2090-01-01T00:00:00Z")
    assert [each["id"] for each in ada.recall("lift")] == [again["id"]]
    assert ada.get(again["id"])["expires_at"] == "2090-01-01T00:00:00Z"


def test_guesses_and_held_proposals_lapse_but_what_the_user_stated_does_not(ada, owner):
    guess = ada.remember("The user may like jazz", kind="preference")
    rule = ada.remember("Answer in French", kind="instruction")
    stated = ada.remember("Answer briefly", kind="instruction", origin="user_stated")
    for lapsing in (guess, rule):
        record = owner.get(lapsing["id"])
        created, expires = (datetime.fromisoformat(record[t]) for t in ("created_at", "expires_at"))
        assert (expires - created).days == 30
    assert owner.get(stated["id"])["expires_at"] is None
    owner.call("confirm", ids=[guess["id"]])
    assert owner.get(guess["id"])["expires_at"] is None


def test_the_owner_can_restore_what_expired(ada, owner):
    record = ada.remember("Parking is on level 3", expires_at=moment(seconds=-1))
    owner.call("restore", ids=[record["id"]])
    assert briefed(ada) == {"Parking is on level 3": "evidence"}


def test_an_agent_cannot_expire_a_confirmed_record(ada, owner):
    rule = owner.remember("Never deploy on Friday", kind="constraint")
    assert ada.update(rule["id"], expires_at=moment(seconds=-1))["held"]
    assert ada.update(rule["id"], status="expired")["held"]
    assert briefed(ada) == {"Never deploy on Friday": "constraint"}


def test_a_guess_stops_lapsing_once_the_user_says_it(ada):
    guess = ada.remember("The user may like jazz", kind="preference")
    words = "Jazz was playing and it was lovely."
    user_says(ada, words)
    ada.update(guess["id"], text=words, quote=words)
    assert ada.get(guess["id"])["expires_at"] is None
