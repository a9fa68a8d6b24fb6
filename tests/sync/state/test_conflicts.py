import json

import pytest

from sync.state.merge import State
from tests.support.pages import decrypted_pages
from tests.sync.vaults import (
    AGENT,
    decide,
    dumped,
    edit,
    erase,
    exchange,
    in_inbox,
    in_use,
    records,
    remember,
    shared,
    state_of,
    take,
    texts,
)
from vault.model.times import DAY, HOUR


def held_id(vault):
    (held,) = records(vault, "held AND status = 'proposed'")
    return held.id


class TestConcurrentEdits:
    @pytest.fixture
    def van(self, pair):
        a, b = pair
        van = shared(pair, "The van is grey", files=(("plate.bin", b"\0plate"),))
        edit(a, van, text="The van is green")
        edit(b, van, text="The van is red")
        exchange(a, b)
        return van

    def test_one_is_current_and_the_other_waits_in_the_inbox(self, pair, van):
        for vault in pair:
            assert (in_use(vault), in_inbox(vault)) == (["The van is red"], ["The van is green"])
            assert records(vault, "NOT held")[0].disputed
        assert dumped(pair[0]) == dumped(pair[1])

    def test_confirming_the_held_one_makes_it_current_everywhere(self, pair, van):
        decide(pair[0], held_id(pair[0]), "confirm")
        exchange(*pair)

        assert (in_use(pair[1]), in_inbox(pair[1])) == (["The van is green"], [])

    def test_rejecting_it_settles_the_matter_everywhere(self, pair, van):
        decide(pair[0], held_id(pair[0]), "reject")
        exchange(*pair)

        assert (in_use(pair[1]), in_inbox(pair[1])) == (["The van is red"], [])

    def test_editing_the_record_to_say_the_same_settles_it_too(self, pair, van):
        edit(pair[0], van, text="The van is green")

        assert (in_use(pair[0]), in_inbox(pair[0])) == (["The van is green"], [])

    def test_forgetting_the_held_one_takes_it_out_of_the_history(self, pair, van):
        before = state_of(pair[1])
        erase(pair[0], held_id(pair[0]))
        exchange(*pair)
        take(pair[0], before)

        for vault in pair:
            assert "green" not in json.dumps(dumped(vault))
            assert texts(vault) == ["The van is red"]

    def test_forgetting_the_record_takes_the_held_one_along(self, pair, van):
        erase(pair[0], van)
        exchange(*pair)

        assert texts(pair[1]) == []

    def test_forgetting_the_record_spares_an_edit_that_had_taken_its_place(self, pair, van):
        decide(pair[0], held_id(pair[0]), "confirm")
        erase(pair[0], van)
        exchange(*pair)

        assert texts(pair[1]) == ["The van is green"]


def test_an_edit_that_was_forgotten_stays_so_though_its_copy_was_confirmed_meanwhile(pair):
    a, b = pair
    van = shared(pair, "The van is grey")
    edit(a, van, text="The van is green")
    edit(b, van, text="The van is red")
    take(b, state_of(a))
    decide(b, held_id(b), "confirm")
    erase(a, van)
    exchange(a, b)

    assert texts(a) == texts(b) == []


def test_a_forgotten_edit_leaves_the_disk_when_its_tombstone_comes_first(pair):
    a, b = pair
    van = shared(pair, "The van is grey")
    edit(a, van, text="The van is green")
    edit(b, van, text="The van is red")
    take(b, state_of(a))
    erase(b, held_id(b))

    take(a, State(tombstones=state_of(b).tombstones))
    take(a, State(entries=state_of(b).entries))

    assert b"is green" not in decrypted_pages(a, a.keys.database_key)


def test_the_same_edit_on_both_sides_is_no_conflict(pair):
    van = shared(pair, "The van is grey")
    for vault in pair:
        edit(vault, van, text="The van is green")
    exchange(*pair)
    edit(pair[0], van, text="The van is sold")

    assert texts(pair[0]) == ["The van is sold"]


class TestConcurrentValuesOfOneKey:
    @pytest.fixture
    def later(self, pair):
        shared(pair, "Stand-up is at 9", key="stand-up")
        remember(pair[0], "Stand-up is at 10", key="stand-up")
        later = remember(pair[1], "Stand-up is at 11", key="stand-up")
        exchange(*pair)
        return later

    def test_one_is_current_and_the_other_waits_in_the_inbox(self, pair, later):
        for vault in pair:
            assert (in_use(vault), in_inbox(vault)) == (
                ["Stand-up is at 11"],
                ["Stand-up is at 10"],
            )

    def test_confirming_the_held_one_makes_it_current_everywhere(self, pair, later):
        decide(pair[1], held_id(pair[1]), "confirm")
        exchange(*pair)

        assert (in_use(pair[0]), in_inbox(pair[0])) == (["Stand-up is at 10"], [])

    def test_a_further_value_leaves_the_held_one_waiting(self, pair, later):
        remember(pair[0], "Stand-up is at 12", key="stand-up")

        assert (in_use(pair[0]), in_inbox(pair[0])) == (
            ["Stand-up is at 12"],
            ["Stand-up is at 10"],
        )

    def test_the_hold_goes_with_its_cause(self, pair, later):
        decide(pair[0], later, "revoke")

        assert [r.text for r in records(pair[0], "status = 'confirmed'")] == ["Stand-up is at 10"]


def test_the_owners_value_of_a_key_beats_an_agents_later_one(pair):
    remember(pair[0], "Deploy on Tuesdays", key="deploy")
    remember(pair[1], "Deploy on Fridays", AGENT, key="deploy")
    exchange(*pair)

    assert (in_use(pair[1]), in_inbox(pair[1])) == (["Deploy on Tuesdays"], ["Deploy on Fridays"])


def test_a_value_that_had_expired_does_not_hold_back_the_next(pair):
    a, b = pair
    shared(pair, "The office is shut", key="office", expires_at=a.now() + HOUR)
    for vault in pair:
        vault.now.advance(DAY)
    remember(b, "The office is open", AGENT, key="office")
    exchange(a, b)

    assert (in_use(a), in_inbox(a)) == (["The office is open"], [])


def test_two_replacements_of_one_record_conflict_without_a_key(pair):
    old = shared(pair, "We use Postgres")
    remember(pair[0], "We use SQLite", replaces=old)
    newer = remember(pair[1], "We use MySQL", replaces=old)
    exchange(*pair)
    remember(pair[0], "We use MariaDB", replaces=newer)

    assert (in_use(pair[0]), in_inbox(pair[0])) == (["We use MariaDB"], ["We use SQLite"])


def test_a_confirmation_does_not_bring_back_what_was_replaced_meanwhile(pair):
    old = shared(pair, "We use Postgres", AGENT)
    remember(pair[0], "We use SQLite", replaces=old)
    decide(pair[1], old, "confirm")
    exchange(*pair)

    assert (in_use(pair[1]), in_inbox(pair[1])) == (["We use SQLite"], ["We use Postgres"])
