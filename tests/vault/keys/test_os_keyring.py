import threading
import time

import pytest

from vault.keys.os_keyring import OsKeyring, is_usable
from vault.keys.slots import KeyFile
from vault.model.errors import VaultError


def refusal(call, *arguments):
    with pytest.raises(VaultError) as caught:
        call(*arguments)
    return caught.value.code, caught.value.reason


@pytest.fixture
def key_file(tmp_path):
    return KeyFile(tmp_path / "keys.json")


def test_two_vaults_keep_their_entries_apart(service, tmp_path):
    first, second = OsKeyring("first", tmp_path), OsKeyring("second", tmp_path)
    first.set("mail", "één")
    second.set("mail", "twee")
    second.delete("mail")
    second.delete("mail")
    assert (first.get("mail"), second.get("mail")) == ("één", None)


def test_the_keyring_unlocks_the_vault_without_holding_its_key(service, key_file):
    keys, _ = key_file.create(None, use_keyring=True)
    assert is_usable()
    assert KeyFile(key_file.path).unlock_with_keyring() == keys
    assert not {keys.master.hex(), keys.database_key} & set(service.entries().values())


def test_the_bus_is_found_again_in_a_scrubbed_environment(service, key_file, monkeypatch):
    keys, _ = key_file.create(None, use_keyring=True)
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS")
    assert key_file.unlock_with_keyring() == keys


def test_the_per_user_bus_is_tried_when_the_remembered_one_is_gone(
    service, key_file, monkeypatch, tmp_path
):
    keys, _ = key_file.create(None, use_keyring=True)
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS")
    (tmp_path / "session-bus").write_text(f"unix:path={tmp_path}/gone")
    assert refusal(key_file.unlock_with_keyring) == ("unavailable", "keyring_absent")
    (tmp_path / "bus").symlink_to(service.address.removeprefix("unix:path=").split(",")[0])
    assert key_file.unlock_with_keyring() == keys


def test_locked_absent_and_missing_are_three_errors(service, key_file):
    keys, _ = key_file.create(None, use_keyring=True)
    before = key_file.path.read_bytes()
    with service.locked():
        assert refusal(key_file.unlock_with_keyring) == ("locked", "keyring_locked")
        assert not is_usable()
    with service.stopped():
        assert refusal(key_file.unlock_with_keyring) == ("unavailable", "keyring_absent")
    assert key_file.unlock_with_keyring() == keys
    service.delete(key_file.vault_id)
    assert refusal(key_file.unlock_with_keyring) == ("locked", "keyring_entry_missing")
    assert key_file.path.read_bytes() == before
    key_file.set_keyring(keys, True)
    assert key_file.unlock_with_keyring() == keys


@pytest.mark.parametrize("seconds", [0, 0.5], ids=["before it connects", "while it waits"])
def test_a_frozen_keyring_meets_the_deadline_and_leaves_no_thread(service, tmp_path, seconds):
    with service.frozen():
        keyring = OsKeyring("vault", tmp_path, deadline=seconds)
        assert refusal(keyring.get, "mail") == ("unavailable", "keyring_timeout")
        deadline = time.monotonic() + 20
        while any(thread.name == "keyring" for thread in threading.enumerate()):
            assert time.monotonic() < deadline
            time.sleep(0.01)


@pytest.mark.parametrize(
    "backend",
    ["keyring.backends.null.Keyring", "keyring.backends.fail.Keyring", "no.such.Keyring"],
)
def test_a_backend_that_is_not_known_to_be_secure_is_refused(
    service, tmp_path, monkeypatch, backend
):
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", backend)
    assert refusal(OsKeyring("vault", tmp_path).set, "a", "b") == ("unavailable", "keyring_absent")


def test_with_no_keyring_a_passphrase_is_required(key_file):
    assert not is_usable()
    assert refusal(key_file.create, None, True) == ("unavailable", "keyring_absent")
    assert not key_file.exists()
    key_file.create("four plain words here", use_keyring=True)
    assert (key_file.has_passphrase, key_file.has_keyring) == (True, False)


def test_the_last_everyday_slot_cannot_be_removed(service, key_file):
    keys, _ = key_file.create(None, use_keyring=True)
    assert refusal(key_file.set_keyring, keys, False) == ("invalid", "no_way_in")
    key_file.set_passphrase(keys, "four plain words here")
    key_file.set_keyring(keys, False)
    assert not any(key_file.vault_id in name for name in service.entries())
    assert refusal(key_file.set_passphrase, keys, None) == ("invalid", "no_way_in")
