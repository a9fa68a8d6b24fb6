"""The key commands as a user runs them, with a real Secret Service and with none."""

import json
import re
from contextlib import closing

import pytest

from tests.support.keyring import secret_service
from tests.support.patched import start_patched
from tests.support.vaults import PASSPHRASE
from vault import __version__
from vault.keys.slots import KeyFile
from vault.store.cipher import connect

NOTE = "The kiln cools for nine hours"
UNATTENDED = {"MEMVAULT_PASSPHRASE": None}
SCRUBBED = UNATTENDED | dict.fromkeys(
    ("DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "PYTHON_KEYRING_BACKEND", "LANG")
)


@pytest.fixture(scope="module")
def keyring():
    with secret_service() as service:
        yield service


@pytest.fixture
def new_vault(make_vault):
    return make_vault(create=False)


@pytest.fixture
def desktop(new_vault, keyring):
    new_vault.environment |= keyring.environment
    return new_vault


def failure(vault, *arguments, **options):
    done = vault.run(*arguments, **options)
    assert done.returncode != 0 and "Traceback" not in done.stderr
    return done.stderr


def texts(vault):
    return [each["text"] for each in vault.records()]


def test_the_keyring_unlocks_a_daemon_started_with_a_scrubbed_environment(desktop):
    assert desktop.cli("init", "--no-model")["has_keyring"]
    desktop.cli("remember", NOTE, **SCRUBBED)
    desktop.cli("lock")
    desktop.stop()
    assert desktop.cli("status")["locked"]
    desktop.cli("unlock", **SCRUBBED)
    assert texts(desktop) == [NOTE]


def test_the_keyring_lets_a_scrubbed_client_replace_an_old_daemon(desktop):
    desktop.cli("init", "--no-model")
    start_patched(desktop, "import vault; vault.__version__ = '1.0.0'")
    status = desktop.cli("status", **SCRUBBED)
    assert (status["version"], status["locked"]) == (__version__, False)


def test_the_owner_can_have_unlock_always_ask(desktop):
    desktop.cli("init", "--no-model")
    desktop.cli("config", "set", "unlock_asks", "yes")
    assert "passphrase" in failure(desktop, "config", "set", "unlock_asks", "no", **UNATTENDED)
    for _ in range(2):  # Locking again must not drop the choice.
        desktop.owner.call("lock")
    desktop.stop()
    assert "ask for its passphrase" in failure(desktop, "unlock", **UNATTENDED)
    assert desktop.cli("unlock") == {"locked": False}


def test_a_deleted_entry_loses_nothing_and_is_restored(desktop, keyring):
    desktop.cli("init", "--no-model")
    desktop.cli("remember", NOTE)
    desktop.stop()
    key_file = KeyFile(desktop.home.keys)
    keyring.delete(key_file.vault_id)
    before = key_file.path.read_bytes()

    assert "deleted or changed" in failure(desktop, "unlock", **UNATTENDED)
    assert "already a vault" in failure(desktop, "init", "--no-model")
    assert key_file.path.read_bytes() == before

    desktop.cli("unlock")
    desktop.owner.call("lock")
    desktop.cli("unlock", **UNATTENDED)
    assert texts(desktop) == [NOTE]


def test_a_vault_with_no_passphrase_has_only_its_keyring_and_its_code(desktop, keyring):
    done = desktop.run("init", "--no-model", "--no-passphrase", "--json")
    assert "agent with a shell" in done.stderr
    desktop.cli("lock")
    desktop.cli("unlock")
    desktop.cli("lock")
    with keyring.locked():
        assert re.search("keyring is locked.*memvault recover", failure(desktop, "unlock"))
        desktop.cli("recover", input=json.loads(done.stdout)["recovery_code"])
    assert desktop.owner.call("status")["has_passphrase"]


def test_with_no_keyring_the_passphrase_is_required(new_vault):
    assert "passphrase" in failure(new_vault, "init", "--no-model", **UNATTENDED)
    assert "neither" in failure(new_vault, "init", "--no-model", "--no-passphrase")
    assert not new_vault.home.has_vault
    assert not new_vault.cli("init", "--no-model")["has_keyring"]
    assert "MEMVAULT_PASSPHRASE" in failure(new_vault, "unlock", **UNATTENDED)
    assert "Wrong passphrase" in failure(new_vault, "unlock", MEMVAULT_PASSPHRASE="guess")
    new_vault.cli("unlock")
    assert "no secure OS keyring" in failure(new_vault, "secret", "set", "mail", input="value")


def test_the_passphrase_is_changed_and_then_recovered(vault):
    vault.owner.remember(NOTE)
    assert "Wrong" in failure(vault, "passphrase", input="second", MEMVAULT_PASSPHRASE="guess")
    vault.cli("passphrase", input="second\n")
    vault.owner.call("lock", passphrase=None)
    assert "Wrong passphrase" in failure(vault, "unlock")
    vault.cli("unlock", MEMVAULT_PASSPHRASE="second")

    assert "not a recovery code" in failure(vault, "recover", input=vault.recovery_code[:-1])
    by_hand = vault.recovery_code.lower().replace("-", " ")
    vault.cli("recover", input=f"{by_hand}\n{PASSPHRASE}\n", **UNATTENDED)
    vault.restart()
    assert texts(vault) == [NOTE]


def test_the_exported_key_opens_the_database(vault):
    vault.owner.remember(NOTE)
    assert "--yes" in failure(vault, "key", "export")
    assert "passphrase" in failure(vault, "key", "export", "--yes", **UNATTENDED)
    key = vault.cli("key", "export", "--yes")["key"]
    vault.stop()
    with closing(connect(vault.home.database, key)) as connection:
        assert connection.execute("SELECT text FROM records").fetchall() == [(NOTE,)]


def test_a_lost_key_file_never_leads_to_a_new_key(vault):
    vault.stop()
    vault.home.keys.unlink()
    before = vault.home.database.read_bytes()
    assert "already a vault" in failure(vault, "init", "--no-model")
    assert "keys.json" in failure(vault, "unlock")
    assert not vault.home.keys.exists() and vault.home.database.read_bytes() == before
