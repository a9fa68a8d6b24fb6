import json
import subprocess
from dataclasses import replace
from itertools import permutations

from sync.state.merge import State
from sync.state.projects import follow_projects
from sync.state.records import Entry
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
    shared,
    state_of,
    take,
    texts,
)
from vault.model.times import DAY
from vault.service.access import projects
from vault.store import events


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

        assert texts(a) == texts(b) == ["Likes tea", "[Forgotten.] I like tea."]

    def test_a_summary_that_was_cut_with_its_turn_or_made_since_loses_no_more(self, pair):
        a, b = pair
        turn = shared(pair, "I moved to Leeds. I like tea.", kind="turn", speaker="user")
        shared(pair, "Moved to Leeds. Drinks tea.", kind="summary", derived_from=(turn,))
        erase(a, remember(a, "Lives in Leeds", derived_from=(turn,)))
        remember(a, "Talked about drinks", kind="summary", derived_from=(turn,))
        kept = texts(a)
        exchange(a, b)

        assert texts(a) == texts(b) == kept and len(kept) == 3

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
            assert events.where(connection, "device = ?", a.ledger.device) == [second]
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
        assert list(b.directory.projects) == ["new"]

    def test_a_new_project_under_the_old_name_stays_apart(self, pair):
        a, b = pair
        shared(pair, "Before", OWNER.in_project("old"))
        projects.rename_project(a, OWNER, "old", "new")
        remember(a, "A fresh start", OWNER.in_project("old"))
        self.follow(b, a)

        assert texts(b, "project = 'old'") == ["A fresh start"]
