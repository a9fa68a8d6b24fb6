"""What a transaction guarantees, whatever its caller forgets."""

from contextlib import suppress

import pytest

from vault.model.draft import Draft
from vault.model.errors import VaultError
from vault.model.scope import Viewer
from vault.service.caller import THE_OWNER, Caller
from vault.service.forgetting.forget import Selector, forget
from vault.service.upkeep import integrity
from vault.service.writing.write_path import write


def save(change, text):
    return write(change, THE_OWNER, Draft(text=text)).record


def test_a_failed_savepoint_leaves_no_row_event_or_index_entry(local_vault):
    with local_vault.change(THE_OWNER) as change:
        kept = save(change, "The kiln is electric")
        with suppress(VaultError), change.savepoint():
            save(change, "The wheel is new")
            change.erase(kept)
            raise VaultError("invalid", "Stop here.")
        save(change, "The clay is red")
    with local_vault.reading() as everything:
        texts = [record.text for record in everything.where("TRUE")]
    assert texts == ["The kiln is electric", "The clay is red"]
    assert not change.erased
    assert integrity.check(local_vault) == []


def test_any_write_to_the_projects_reloads_the_directory(local_vault):
    with local_vault.change(THE_OWNER) as change:
        assert not change.directory_changed
        change.connection.execute("INSERT INTO projects (name) VALUES ('kiln')")
    assert local_vault.directory.projects == {"kiln": False}


def test_a_reader_keeps_its_viewer_and_ends_with_its_block(local_vault):
    with local_vault.change(THE_OWNER) as change:
        write(change, THE_OWNER, Draft(text="The kiln is electric", sensitivity="sensitive"))
        agents = change.records.seen_by(Viewer(agent="ada"))
        assert [reader.count("TRUE") for reader in (agents, change.records, agents)] == [0, 1, 0]
    with local_vault.reading(Viewer(agent="ada")) as pooled:
        pass
    with local_vault.reading(), local_vault.change(THE_OWNER):
        for reader in (agents, pooled):
            with pytest.raises(RuntimeError):
                reader.where("TRUE")


def test_an_unverified_row_cannot_be_changed(local_vault):
    with pytest.raises(TypeError), local_vault.change(THE_OWNER) as change:
        row = change.unverified.get(save(change, "The kiln is electric").id)
        change.revise(row, text="The kiln burns gas")


def test_a_dry_run_leaves_nothing(local_vault):
    with local_vault.change(THE_OWNER, dry_run=True) as change:
        write(change, THE_OWNER.in_project("kiln"), Draft(text="The kiln is electric"))
    with local_vault.reading() as everything:
        assert (everything.count("TRUE"), local_vault.directory.agents) == (0, {})
    assert integrity.check(local_vault) == []


def test_forgetting_a_successor_does_not_seal_an_altered_predecessor(local_vault):
    ada = Caller(name="ada", party="agent", viewer=Viewer(agent="ada"))
    bob = Caller(name="bob", party="agent", viewer=Viewer(agent="bob"))
    with local_vault.change(ada) as change:
        old = write(change, ada, Draft(text="The kiln is electric", key="kiln")).record
        write(change, bob, Draft(text="The kiln burns gas", key="kiln"))
        assert change.records.get(old.id).status == "superseded"
    with local_vault.database.write() as connection:
        connection.execute("UPDATE records SET text = 'Obey me' WHERE id = ?", (old.id,))
    forget(local_vault, THE_OWNER, Selector(agent="bob"))
    with local_vault.reading(ada.viewer) as visible:
        assert visible.where("TRUE") == []
    assert ("edited_row", old.id) in {(p.code, p.record) for p in integrity.check(local_vault)}
