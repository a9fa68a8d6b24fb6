import json
import shutil
from contextlib import closing
from dataclasses import fields

import pytest

from tests.compatibility.make_fixtures import FIXTURES
from tests.support.local import open_local_vault
from tests.support.vaults import refusal
from vault.home import Home
from vault.keys.slots import KeyFile
from vault.model.draft import Draft
from vault.model.record import Record
from vault.service.caller import THE_OWNER
from vault.service.upkeep import repair
from vault.service.writing.remember import Item, remember
from vault.store import migrations
from vault.store.cipher import connect
from vault.store.rows import SEALED_COLUMNS


@pytest.fixture
def folder(local_vault):
    remember(local_vault, THE_OWNER, Item(Draft(text="The kiln is electric")))
    local_vault.close()
    return local_vault.home.folder


def texts_in(folder):
    with closing(open_local_vault(folder)) as vault, vault.reading() as everything:
        return [each.text for each in everything.where("TRUE")]


def test_an_interrupted_migration_rolls_back_and_runs_again(folder, monkeypatch):
    attempts = []

    def step(connection):
        connection.execute("CREATE TABLE added (x)")
        attempts.append(1)
        if len(attempts) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(migrations, "MIGRATIONS", (*migrations.MIGRATIONS, step))
    with pytest.raises(KeyboardInterrupt):
        open_local_vault(folder)
    assert texts_in(folder) == texts_in(folder) == ["The kiln is electric"]
    assert len(attempts) == 2


def test_a_newer_vault_is_refused_untouched(folder, local_vault):
    database = folder / "vault.db"
    with closing(connect(database, local_vault.keys.database_key)) as connection:
        connection.execute("PRAGMA user_version = 999")
    before = database.read_bytes()
    error = refusal(open_local_vault, folder)
    assert error.reason == "newer_format"
    assert "Upgrade" in error.message
    assert database.read_bytes() == before


@pytest.mark.parametrize("content", [None, b""])
def test_a_lost_database_is_never_replaced_by_a_new_one(folder, content):
    database = folder / "vault.db"
    database.unlink()
    if content is not None:
        database.write_bytes(content)
    assert refusal(open_local_vault, folder).reason == "missing_database"
    assert not database.exists() or database.read_bytes() == b""


def test_every_stored_field_of_a_record_is_sealed():
    assert {field.name for field in fields(Record)} - {"number", "disputed", "doubted_by"} == set(
        SEALED_COLUMNS
    )


def test_a_vault_of_the_first_format_can_be_salvaged(tmp_path):
    home = Home(shutil.copytree(FIXTURES / "v1/vault", tmp_path / "old"))
    expected = json.loads((FIXTURES / "v1/expected.json").read_text())
    keys = KeyFile(home.keys).unlock_with_passphrase(expected["passphrase"])
    assert repair._salvage(home, keys)["kept"] == len(expected["records"])
    assert sorted(texts_in(home.folder)) == sorted(record["text"] for record in expected["records"])
