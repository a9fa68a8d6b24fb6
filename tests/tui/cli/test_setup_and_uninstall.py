"""Arriving and leaving, in a home folder of the test's own."""

import json
import re

import pytest

from tests.support.keyring import secret_service
from tests.support.terminal import converse
from tests.support.vaults import PASSPHRASE

CODEX = '# mine\nmodel = "small"\n'
UNATTENDED = {"MEMVAULT_PASSPHRASE": None}


@pytest.fixture
def laptop(make_vault):
    """Claude Code and Codex are installed, and there is no vault."""
    vault = make_vault(create=False)
    vault.environment["PATH"] = ""  # Neither this machine's clients nor its service manager.
    for name, text in {
        ".claude/CLAUDE.md": "- Always answer in British English\n",
        ".codex/config.toml": CODEX,
    }.items():
        (vault.user_home / name).parent.mkdir(exist_ok=True)
        (vault.user_home / name).write_text(text)
    return vault


def files_in(vault):
    return {path: path.read_bytes() for path in vault.user_home.rglob("*") if path.is_file()}


def test_one_dialogue_with_one_passphrase_leads_to_a_briefed_agent(laptop):
    status, screen = converse(
        laptop,
        ["setup", "--no-model"],
        *[("Choose a passphrase", "a"), ("Again", "a"), ("Use it anyway?", "")],
        *[("Choose a passphrase", PASSPHRASE), ("Again", PASSPHRASE)],
        ("written it down", ""),
        ("Connect them all?", ""),
        ("would add?", ""),
        ("n: cancel", "c"),
        ("every day?", ""),
        ("which folder?", "~/stick"),
    )
    assert status == 0 and "weak" in screen
    assert "British English" in laptop.cli("context", "--agent", "codex")["text"]
    (backup,) = laptop.user_home.glob("stick/*")
    code = re.search(r"Recovery code: (\S+)", screen)[1]
    assert laptop.cli("backup", "restore", backup, "--dry-run", input=code)["skipped"] == 1

    before = files_in(laptop)
    again = laptop.cli("setup", "--yes", "--no-model", **UNATTENDED)
    assert (again["created"], again["changed"]) == (False, []) and files_in(laptop) == before
    assert again["clients"] == ["claude-code", "codex"] and "recovery_code" not in again
    laptop.cli("disconnect", "codex")
    assert laptop.cli("setup", "--yes", "--no-model")["clients"] == ["claude-code"]


def test_with_no_terminal_it_waits_for_nothing_and_one_failure_costs_no_other_step(laptop):
    before = files_in(laptop)
    assert "MEMVAULT_PASSPHRASE" in laptop.run("setup", "--yes", **UNATTENDED).stderr
    assert "Did you mean 'codex'" in laptop.run("setup", "--client", "codx").stderr
    assert not laptop.home.has_vault
    first = laptop.cli("setup", "--no-model")
    assert first["recovery_code"] and "--yes" in first["notes"][0] and files_in(laptop) == before

    (laptop.user_home / ".claude/settings.json").write_text("{ broken")
    done = laptop.run("setup", "--yes", "--no-model", "--json")
    second = json.loads(done.stdout)
    assert done.returncode == 1 and "settings.json" in second["problems"][0]
    assert second["clients"] == ["codex"] and second["backup_folder"]
    assert laptop.records() == []


def test_uninstall_leaves_the_machine_as_it_was_and_the_vault_until_asked(laptop, tmp_path):
    before = files_in(laptop)
    with secret_service() as keyring:
        laptop.environment |= keyring.environment
        laptop.cli("setup", "--yes", "--no-model", "--no-backup")
        laptop.cli("service", "install")
        laptop.owner.passphrase = PASSPHRASE
        laptop.owner.call("secret.set", name="shop", value="a value to use")
        laptop.owner.remember("The kiln cools for nine hours")
        assert "--yes" in laptop.run("uninstall").stderr
        failed = laptop.run("uninstall", "-y", "--delete-vault", "--export", tmp_path / "no/x.age")
        assert failed.returncode == 1 and len(keyring.entries()) == 2

        left = laptop.cli("uninstall", "--yes")
        assert left["clients"] == ["claude-code", "codex"] and not left["vault_deleted"]
        assert keyring.entries() == {} and files_in(laptop) == before
        assert not laptop.home.socket.exists()

    (laptop.home.folder / "my notes.txt").write_text("not the vault's")
    refused = laptop.run("uninstall", "--yes", "--delete-vault", **UNATTENDED)
    assert refused.returncode == 1 and laptop.home.has_vault
    status, screen = converse(
        laptop,
        ["uninstall"],
        *[("Go on?", "y"), ("Vault passphrase", PASSPHRASE)],
        *[("Export your memory first?", ""), ("which file?", "~/mine.age")],
        *[("for the bundle", "plum kiln otter"), ("Again", "plum kiln otter")],
        ("Type `delete`", "delete"),
    )
    assert status == 0 and "Exported 1 record" in screen
    assert [each.name for each in laptop.home.folder.iterdir()] == ["my notes.txt"]


def test_a_second_vault_neither_takes_nor_removes_the_first_ones_clients(laptop, make_vault):
    laptop.cli("setup", "--yes", "--no-model", "--no-backup")
    before = files_in(laptop)
    second = make_vault(create=False)
    second.environment |= {"HOME": str(laptop.user_home), "PATH": ""}
    assert second.cli("setup", "--yes", "--no-model", "--no-backup")["changed"] == []
    assert second.cli("uninstall", "--yes", "--delete-vault")["vault_deleted"]
    assert files_in(laptop) == before and not second.home.folder.exists()
