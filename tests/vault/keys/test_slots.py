import json
import stat
import unicodedata
from pathlib import Path

import pytest

from vault.keys import slots
from vault.keys.recovery import new_recovery_code, recovery_recipient
from vault.keys.slots import KeyFile, VaultKeys
from vault.model.errors import VaultError

PASSPHRASE = "crème brûlée à Łódź"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    key_file = KeyFile(tmp_path_factory.mktemp("keys") / "keys.json")
    keys, code = key_file.create(PASSPHRASE, use_keyring=False)
    return key_file.path, keys, code


@pytest.fixture
def vault(original, tmp_path):
    path, keys, code = original
    (tmp_path / "keys.json").write_bytes(path.read_bytes())
    return KeyFile(tmp_path / "keys.json"), keys, code


def reason_for(call, *arguments):
    with pytest.raises(VaultError) as caught:
        call(*arguments)
    return caught.value.reason


def edit(key_file, **changes):
    key_file.path.write_text(json.dumps(json.loads(key_file.path.read_text()) | changes))


def test_keys_are_independent_and_never_printed():
    keys = VaultKeys()
    derived = {keys.master, bytes.fromhex(keys.database_key), keys.derive("database")}
    assert [len(key) for key in derived] == [32, 32, 32]
    assert repr(keys) == "VaultKeys()"


def test_the_file_is_private_and_holds_no_secret(original):
    path, keys, code = original
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    for secret in (keys.master.hex(), keys.database_key, code, PASSPHRASE):
        assert secret not in path.read_text()


@pytest.mark.parametrize(
    "typed",
    [
        unicodedata.normalize("NFD", PASSPHRASE),
        PASSPHRASE.encode().decode("ascii", "surrogateescape"),
    ],
    ids=["decomposed", "ascii locale"],
)
def test_the_passphrase_unlocks_however_it_was_typed(vault, typed):
    key_file, keys, _ = vault
    assert key_file.unlock_with_passphrase(typed) == keys


def test_wrong_secrets_are_refused(vault):
    key_file, _, _ = vault
    assert reason_for(key_file.unlock_with_passphrase, "") == "wrong_passphrase"
    other_code = new_recovery_code()
    assert reason_for(key_file.unlock_with_recovery_code, other_code) == "wrong_recovery_code"
    assert reason_for(key_file.unlock_with_keyring) == "no_keyring"


def test_only_the_right_passphrase_is_verified_without_stretching(vault, monkeypatch):
    key_file, _, _ = vault
    stretched, stretch = [], slots.stretch
    monkeypatch.setattr(
        slots, "stretch", lambda text, how: stretched.append(text) or stretch(text, how)
    )
    guesses = [PASSPHRASE, PASSPHRASE, "wrong", "wrong", PASSPHRASE]
    assert list(map(key_file.verify_passphrase, guesses)) == [True, True, False, False, True]
    assert stretched == [PASSPHRASE, "wrong", "wrong"]


def test_a_passphrase_changed_elsewhere_stops_passing_at_once(vault):
    key_file, keys, code = vault
    assert key_file.verify_passphrase(PASSPHRASE)
    KeyFile(key_file.path).set_passphrase(keys, "another one")
    assert not key_file.verify_passphrase(PASSPHRASE)
    assert key_file.unlock_with_passphrase("another one") == keys
    assert key_file.unlock_with_recovery_code(code) == keys


def test_a_key_is_never_made_over_an_existing_one(vault):
    key_file, _, _ = vault
    before = key_file.path.read_bytes()
    assert reason_for(key_file.create, "another one", False) == "vault_exists"
    assert key_file.path.read_bytes() == before


@pytest.mark.parametrize("passphrase", [None, "", "  ", "\ud800"])
def test_a_vault_that_nothing_would_unlock_is_not_made(tmp_path, passphrase):
    key_file = KeyFile(tmp_path / "keys.json")
    with pytest.raises(VaultError) as caught:
        key_file.create(passphrase, use_keyring=False)
    assert (caught.value.code, key_file.exists()) == ("invalid", False)


@pytest.mark.parametrize("content", [b"", b"[]", b"null", b'{"version": 1}', b"\xff", b"[" * 5000])
def test_a_damaged_file_is_refused_and_left_alone(vault, content):
    key_file, _, _ = vault
    key_file.path.write_bytes(content)
    assert reason_for(key_file.unlock_with_passphrase, PASSPHRASE) == "key_file_damaged"
    assert key_file.path.read_bytes() == content


def test_a_newer_file_is_refused(vault):
    key_file, keys, _ = vault
    edit(key_file, version=2)
    assert reason_for(key_file.set_passphrase, keys, "another one") == "newer_format"


def test_removing_the_passphrase_slot_does_not_open_the_gate(vault):
    key_file, keys, code = vault
    key_file.unlock_with_passphrase(PASSPHRASE)
    edit(key_file, passphrase=None)
    assert reason_for(lambda: key_file.has_passphrase) == "key_file_damaged"
    key_file.set_passphrase(key_file.unlock_with_recovery_code(code), "another one")
    assert key_file.unlock_with_passphrase("another one") == keys


def test_another_vaults_file_does_not_pass_the_gate(vault):
    key_file, _, _ = vault
    key_file.unlock_with_passphrase(PASSPHRASE)
    key_file.path.unlink()
    KeyFile(key_file.path).create("another one", use_keyring=False)
    assert reason_for(key_file.verify_passphrase, "another one") == "key_file_damaged"


def test_a_changed_recovery_recipient_is_noticed_and_mended_by_recovery(vault):
    key_file, keys, code = vault
    recovery = json.loads(key_file.path.read_text())["recovery"]
    edit(key_file, recovery=recovery | {"recipient": recovery_recipient(new_recovery_code())})
    assert reason_for(key_file.unlock_with_passphrase, PASSPHRASE) == "key_file_damaged"
    assert key_file.unlock_with_recovery_code(code) == keys
    assert key_file.recovery_recipient == recovery_recipient(code)


def test_a_file_of_the_first_format_still_gives_the_same_keys():
    key_file = KeyFile(Path(__file__).with_name("fixtures") / "keys-v1.json")
    code = "-".join(("5P8H", "WMTF", "D5Z3", "EQ7N", "K5SN", "ZVW5", "BVY8", "GNZP"))
    keys = key_file.unlock_with_passphrase(PASSPHRASE)
    assert recovery_recipient(code) == key_file.recovery_recipient
    assert key_file.unlock_with_recovery_code(code) == keys
    assert (keys.database_key[:8], keys.derive("sample").hex()[:8]) == ("f54c4369", "d89ef037")
