"""`memvault backup`, as the owner types it."""

import io
import json
import shutil
import subprocess
import tarfile
from pathlib import Path

from memvault.documents import Documents, put, value_of
from tests.compatibility.make_fixtures import FIXTURES
from tests.support.programs import require
from vault.keys.recovery import new_recovery_code, recovery_identity

FILES = ("anthropic-memory", "default")


def test_the_recovery_code_alone_restores_a_lost_vault(make_vault, tmp_path):
    lost, new, folder = make_vault(), make_vault(create=False), tmp_path / "usb disk/备份"
    assert "backup set" in lost.run("backup", "now").stderr
    refused = lost.run("backup", "set", folder, MEMVAULT_PASSPHRASE=None)
    assert "passphrase" in refused.stderr and not folder.exists()
    assert len(lost.cli("backup", "set", folder)["items"]) == 1
    rule = lost.owner.remember("Never deploy on Fridays", kind="constraint")
    Documents(lost.agent("scout", "kite")).write([put(FILES, "a", b"\0\xff", "bytes")])

    file = lost.cli("backup", "now", MEMVAULT_PASSPHRASE=None)["file"]
    status = lost.owner.call("status")
    assert status["last_backup_at"] and status["backup_folder"] == str(folder)
    assert not any("backup" in warning for warning in status["warnings"])
    assert b"Fridays" not in Path(file).read_bytes()

    for typed, cause in (("", "Give the"), (new_recovery_code(), "does not open this backup")):
        refused = new.run("backup", "restore", file, "--yes", input=typed)
        assert refused.returncode == 1 and cause in refused.stderr and not new.home.has_vault
    as_kept = f"\ufeffMy vault\r\nRecovery code: {lost.recovery_code.lower()}\r\n"
    restored = new.cli("backup", "restore", folder, "--yes", input=as_kept)
    assert (restored["added"], restored["documents"]) == (1, 1) and restored["recovery_code"]
    assert [(r["id"], r["status"]) for r in new.records()] == [(rule["id"], "confirmed")]
    assert [value_of(it) for it in Documents(new.agent("scout", "kite")).scan(FILES)] == [b"\0\xff"]


def test_a_vault_of_the_first_release_backs_up_to_the_code_that_it_showed(make_vault, tmp_path):
    expected = json.loads((FIXTURES / "v1/expected.json").read_text())
    vault = make_vault(create=False)
    shutil.copytree(FIXTURES / "v1/vault", vault.home.folder)
    vault.environment["MEMVAULT_PASSPHRASE"] = expected["passphrase"]
    vault.start()
    (backup,) = vault.cli("backup", "set", tmp_path / "backups")["items"]

    (tmp_path / "key").write_text(recovery_identity(expected["recovery_code"]))
    tar = subprocess.check_output([require("age"), "-d", "-i", tmp_path / "key", backup["file"]])
    with tarfile.open(fileobj=io.BytesIO(tar)) as opened:
        ids = {json.loads(line)["id"] for line in opened.extractfile("memories.jsonl")}
    assert ids == {record["id"] for record in expected["records"]}


def test_a_folder_that_cannot_hold_backups_is_refused(blank_vault, tmp_path):
    (tmp_path / "file").touch()
    for folder, cause in (
        (tmp_path / "file", "is a file"),
        (tmp_path / "file/below", "cannot be written in"),
        (blank_vault.home.folder / "backups", "the vault's own folder"),
    ):
        assert cause in blank_vault.run("backup", "set", folder).stderr
    assert blank_vault.owner.call("backup.status")["enabled"] is False
