"""The vault's files change hands under a running daemon, as a restore or a sync tool does it."""

import shutil
from contextlib import closing

import pytest

from memvault.system.cloud import syncing_tool
from tests.support.local import open_local_vault
from tests.support.pages import decrypted_pages
from tests.support.vaults import refusal
from tests.sync.vaults import OWNER, remember, texts
from vault.model.errors import VaultError


def texts_in(vault):
    return sorted(record["text"] for record in vault.records())


@pytest.mark.parametrize("is_asked_again", [True, False])
def test_a_copy_renamed_over_the_database_undoes_nothing(vault, tmp_path, is_asked_again):
    forgotten = vault.owner.remember("The key is under the zanzibar pot")["id"]
    shutil.copy(vault.home.database, tmp_path / "copy")
    vault.owner.call("erase", ids=[forgotten])
    vault.owner.remember("The glaze is green")

    (tmp_path / "copy").replace(vault.home.database)
    if is_asked_again:
        vault.owner.remember("The kiln cools for nine hours")
        vault.kill()
    vault.restart()

    later = ["The kiln cools for nine hours"] if is_asked_again else []
    assert texts_in(vault) == ["The glaze is green", *later]
    assert b"zanzibar" not in decrypted_pages(vault)
    assert vault.owner.call("check")["ok"]
    (kept,) = vault.home.originals.glob("*/vault.db")
    assert any(str(kept.parent) in each for each in vault.owner.call("status")["warnings"])


def test_a_deleted_log_loses_nothing_and_a_moved_database_is_whole(vault, tmp_path):
    vault.owner.remember("The glaze is green")
    (vault.home.folder / "vault.db-wal").unlink()
    vault.owner.remember("The kiln cools for nine hours")
    vault.kill()
    vault.start()
    vault.owner.remember("The clay is from Devon")

    vault.home.database.rename(tmp_path / "moved")
    assert refusal(vault.owner.remember, "The wheel is new").reason == "missing_database"
    vault.stop()
    for left in vault.home.folder.glob("vault.db-*"):
        left.unlink()
    (tmp_path / "moved").rename(vault.home.database)
    vault.start()
    assert len(texts_in(vault)) == 3


def test_a_daemon_whose_folder_was_swapped_answers_nothing_more_and_ends(vault, tmp_path):
    vault.owner.remember("The glaze is green")
    shutil.copytree(vault.home.folder, tmp_path / "copy", ignore=shutil.ignore_patterns("*.sock"))
    vault.home.folder.rename(tmp_path / "old")
    (tmp_path / "copy").rename(vault.home.folder)

    for call in (lambda: vault.owner.remember("The wheel is new"), vault.records):
        assert refusal(call).code == "unavailable"
    assert vault.process.wait(60) == 0
    vault.start()
    assert texts_in(vault) == ["The glaze is green"]


def test_a_write_under_way_when_the_folder_goes_is_not_acknowledged(local_vault, tmp_path):
    remember(local_vault, "The glaze is green")
    with pytest.raises(VaultError, match="moved or replaced"), local_vault.change(OWNER) as change:
        change.note("lock")
        local_vault.home.folder.rename(tmp_path / "moved")
    local_vault.close()
    with closing(open_local_vault(tmp_path / "moved")) as moved:
        assert texts(moved) == ["The glaze is green"]


def test_init_and_doctor_warn_of_a_synced_folder(make_vault, tmp_path):
    (tmp_path / ".stfolder").mkdir()
    vault = make_vault(create=False)
    assert "Syncthing" in vault.run("init", "--no-keyring", "--no-model").stderr
    assert "synced_folder" in vault.run("doctor", "--json").stdout


@pytest.mark.parametrize(
    ("folder", "marker", "tool"),
    [
        ("Dropbox (Personal)/vault", None, "Dropbox"),
        ("Library/Mobile Documents/com~apple~CloudDocs/vault", None, "iCloud Drive"),
        ("OneDrive - Pottery Ltd/a/vault", None, "OneDrive"),
        ("Sync/deep/vault", "Sync/.stfolder", "Syncthing"),
        ("home/.local/share/memvault", "home/.dropbox", None),
        ("code/dropbox-client/vault", None, None),
    ],
)
def test_a_synced_folder_is_known_by_its_name_or_marker(tmp_path, folder, marker, tool):
    if marker:
        (tmp_path / marker).mkdir(parents=True)
    assert syncing_tool(tmp_path / folder) == tool
