import json
import subprocess
from dataclasses import replace
from itertools import permutations

import pytest

from sync.state import snapshot
from sync.state.merge import State
from sync.state.projects import follow_projects
from sync.state.records import Entry
from tests.support.pages import decrypted_pages
from tests.sync.vaults import (
    AGENT,
    OWNER,
    Vaults,
    decide,
    dumped,
    edit,
    erase,
    exchange,
    findings,
    in_inbox,
    in_use,
    records,
    remember,
    state_of,
    take,
    texts,
)
from vault.model.times import DAY, HOUR
from vault.service.access import projects


@pytest.fixture
def pair(vaults):
    one, other = vaults.new(), vaults.new()
    yield one, other
    exchange(one, other)
    exchange(one, other)
    assert dumped(one) == dumped(other)
    assert findings(one) == findings(other) == []


def shared(pair, text, *arguments, **fields):
    made = remember(pair[0], text, *arguments, **fields)
    exchange(*pair)
    return made


def held_id(vault):
    (held,) = records(vault, "held AND status = 'proposed'")
    return held.id


def test_it_reports_what_it_added_updated_and_skipped(pair):
    a, b = pair
    same, edited, forgotten = (shared(pair, text) for text in ("same", "edited", "forgotten"))
    edit(a, edited, text="edited again")
    new = remember(a, "new")
    erase(b, forgotten)

    outcome = take(b, state_of(a))

    assert (outcome.added, outcome.updated) == ([new], [edited])
    assert dict(outcome.skipped) == {same: "unchanged", forgotten: "forgotten"}


def test_an_edit_here_and_a_decision_there_are_both_kept(pair):
    a, b = pair
    task = shared(pair, "Paint the van", kind="task")
    edit(a, task, text="Paint the van green")
    decide(b, task, "complete")
    exchange(a, b)

    assert [(r.text, r.status) for r in records(a)] == [("Paint the van green", "completed")]


def test_an_edit_after_a_sync_wins_whatever_the_clocks_say(pair):
    a, b = pair
    b.now.advance(-400 * DAY)
    van = shared(pair, "The van is grey")
    edit(b, van, text="The van is red")
    exchange(a, b)

    assert texts(a) == ["The van is red"]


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


def test_every_order_of_arrival_gives_the_same_records(vaults, blanks, tmp_path):
    a, b, c = vaults.new(), vaults.new(), vaults.new()
    van = remember(a, "The van is grey")
    exchange(a, b), exchange(a, c)
    edit(a, van, text="The van is green")
    remember(a, "Lunch is at noon", key="lunch")
    early = state_of(a)
    edit(b, van, text="The van is red")
    lunch = remember(b, "Lunch is at one", key="lunch")
    edit(a, van, text="The van is dark green")
    edit(c, van, text="The van is blue")
    take(c, State(entries=[e for e in state_of(b).entries if e.record.id == lunch]))
    decide(c, lunch, "revoke")

    results = set()
    for number, order in enumerate(permutations([early, *map(state_of, (a, b, c))])):
        with Vaults(blanks, tmp_path / f"order{number}") as more:
            fresh = more.new()
            for state in (*order, order[0]):
                take(fresh, replace(state, events=[]))
            results.add(json.dumps(dumped(fresh)))
            assert in_use(fresh) == ["Lunch is at noon", "The van is blue"]
            assert in_inbox(fresh) == ["The van is dark green", "The van is red"]
    assert len(results) == 1


class TestForgetting:
    def test_a_tombstone_beats_a_later_edit(self, pair):
        trial = shared(pair, "The trial ends in May")
        erase(pair[0], trial)
        edit(pair[1], trial, text="The trial ends in June")
        exchange(*pair)

        assert texts(pair[0]) == texts(pair[1]) == []

    def test_it_takes_what_was_derived_or_proposed_in_the_meantime(self, pair):
        a, b = pair
        trial = shared(pair, "The trial ends in May")
        erase(a, trial)
        derived = remember(b, "Renew before May", derived_from=(trial,))
        remember(b, "Budget for the renewal", derived_from=(derived,))
        remember(b, "The trial ends in late May", AGENT, replaces=trial)
        remember(b, "Unrelated")
        exchange(a, b)

        assert texts(a) == texts(b) == ["Unrelated"]

    def test_a_forgotten_turn_takes_its_summary_and_spares_its_other_facts(self, pair):
        a, b = pair
        turn = shared(pair, "I moved to Leeds. I like tea.", kind="turn", speaker="user")
        erase(a, remember(a, "Lives in Leeds", derived_from=(turn,)))
        remember(b, "Talked about moving", kind="summary", derived_from=(turn,))
        remember(b, "Likes tea", derived_from=(turn,))
        exchange(a, b)

        assert texts(a) == texts(b) == ["Likes tea"]

    def test_undoing_an_import_takes_nothing_else(self, pair):
        a, b = pair
        imported = shared(pair, "From an import")
        erase(a, imported, fingerprint=False)
        remember(b, "Built on it", derived_from=(imported,))
        exchange(a, b)

        assert texts(a) == ["Built on it"]

    def test_the_other_vault_recognises_the_forgotten_text(self, pair):
        a, b = pair
        erase(a, remember(a, "The trial ends in May"))
        exchange(a, b)
        remember(b, "The trial ends in May", AGENT)

        assert in_inbox(b) == ["The trial ends in May"]


class TestWhatIsNotTaken:
    def altered(self, vault, **fields):
        remember(vault, "Something")
        return State(entries=[Entry(replace(state_of(vault).entries[0].record, **fields))])

    def test_scratch(self, vaults):
        outcome = take(vaults.new(), self.altered(vaults.new(), kind="scratch"))

        assert [why for _, why in outcome.skipped] == ["scratch"]

    def test_a_credential_is_masked(self, vaults):
        vault, token = vaults.new(), "ghp_" + "a1B2c3D4e5F6" * 3
        state = self.altered(vaults.new(), text=f"Push with {token}")
        take(vault, state)

        assert texts(vault) == ["Push with [masked]"]
        assert take(vault, state).updated == []

    def test_a_record_whose_attachment_is_missing_or_altered(self, vaults):
        a, b = vaults.new(), vaults.new()
        made = remember(a, "With a file", files=(("plan.txt", b"the plan"),))

        for content in (None, b"another plan"):
            outcome = take(b, state_of(a), lambda _, content=content: content)
            assert outcome.skipped == [(made, "missing_attachment")]
        assert take(b, state_of(a), lambda _: b"the plan").added == [made]

    def test_an_event_that_its_device_did_not_sign(self, vaults):
        a, b = vaults.new(), vaults.new()
        remember(a, "One"), remember(a, "Two")
        state = state_of(a)
        first, second = state.events

        outcome = take(b, replace(state, events=[first._replace(actor="someone"), second]))

        assert outcome.forged_events == 1
        with b.database.read() as connection:
            assert snapshot.events(connection, "device = ?", a.ledger.device) == [second]
        assert findings(b) == []


class TestProjects:
    def clone(self, folder, remote="https://example.org/acme/shop.git"):
        subprocess.run(["git", "init", "-q", folder], check=True)
        subprocess.run(["git", "-C", folder, "remote", "add", "origin", remote], check=True)
        return str(folder)

    def follow(self, vault, other):
        follow_projects(vault, OWNER, take(vault, state_of(other)).relinked)

    def test_a_clone_elsewhere_finds_its_project_and_no_path_travels(self, pair, tmp_path):
        a, b = pair
        projects.enter_project(a, self.clone(tmp_path / "shop"))
        exchange(a, b)

        assert list(b.directory.identities) == ["remote:example.org/acme/shop"]
        assert projects.enter_project(b, self.clone(tmp_path / "checkout")).name == "shop"

    def test_two_names_for_one_repository_become_one_project(self, pair, tmp_path):
        folders = [self.clone(tmp_path / name) for name in ("shop", "checkout")]
        for vault, folder in zip(pair, folders, strict=True):
            name = projects.enter_project(vault, folder).name
            remember(vault, f"Noted in {name}", OWNER.in_project(name))
        self.follow(*pair)
        self.follow(*reversed(pair))

        for vault, folder in zip(pair, folders, strict=True):
            assert projects.enter_project(vault, folder).name == "checkout"
            assert [each.project for each in records(vault)] == ["checkout", "checkout"]

    def test_a_rename_takes_along_what_was_written_meanwhile(self, pair):
        a, b = pair
        shared(pair, "Before", OWNER.in_project("old"))
        projects.rename_project(a, OWNER, "old", "new")
        remember(b, "Meanwhile", OWNER.in_project("old"))
        self.follow(b, a)

        assert [each.project for each in records(b)] == ["new", "new"]
        assert list(b.directory.excluded) == ["new"]

    def test_a_new_project_under_the_old_name_stays_apart(self, pair):
        a, b = pair
        shared(pair, "Before", OWNER.in_project("old"))
        projects.rename_project(a, OWNER, "old", "new")
        remember(a, "A fresh start", OWNER.in_project("old"))
        self.follow(b, a)

        assert texts(b, "project = 'old'") == ["A fresh start"]
