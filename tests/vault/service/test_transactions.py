"""What a transaction guarantees, whatever its caller forgets."""

from contextlib import suppress

from vault.model.draft import Draft
from vault.model.errors import VaultError
from vault.service.caller import THE_OWNER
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
    assert local_vault.directory.excluded == {"kiln": False}
