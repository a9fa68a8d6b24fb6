"""The owner's methods for the daemon and the vault's keys."""

import os

from pydantic import Field

from vault import __version__
from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.model.times import format_optional
from vault.server.params import Params
from vault.server.registry import Api, Call, Control
from vault.service.reading import audit, browse
from vault.service.upkeep import integrity
from vault.service.upkeep.repair import repair_vault
from vault.service.vault import Vault

API = Api()


class Recover(Params):
    code: str
    new_passphrase: str


class NewPassphrase(Params):
    new_passphrase: str | None = None
    """None removes it."""


class Keyring(Params):
    enabled: bool


class Wait(Params):
    version: int = -1
    timeout: float = Field(25, ge=0, le=300)


@API.for_control("status")
def status(call: Control, params: Params) -> Json:
    lockable = call.lockable
    base = {
        "locked": True,
        "locked_by_owner": lockable.locked_by_owner,
        "socket": str(lockable.home.socket),
        "tcp_port": lockable.tcp_port,
        "pid": os.getpid(),
        "version": __version__,
        "home": str(lockable.home.folder),
        "has_passphrase": lockable.key_file.has_passphrase,
        "has_keyring": lockable.key_file.has_keyring,
        "paused": None,
        "counts": {},
        "index": {"pending": None, "model": None},
        "warnings": [],
    }
    if lockable.is_locked and lockable.failure is None:
        return base
    with lockable.borrow() as vault:
        return {**base, "locked": False, **_open_status(vault)}


@API.for_control("unlock")
def unlock(call: Control, params: Params) -> Json:
    call.lockable.unlock(call.passphrase)
    return {"locked": False}


@API.for_control("lock")
def lock(call: Control, params: Params) -> Json:
    call.lockable.lock()
    return {"locked": True}


@API.for_control("recover")
def recover(call: Control, params: Recover) -> Json:
    call.lockable.recover(params.code, params.new_passphrase)
    return {"locked": False}


@API.for_control("stop")
def stop(call: Control, params: Params) -> Json:
    call.shut_down()
    return {"pid": os.getpid()}


@API.for_control("wait")
def wait(call: Control, params: Wait) -> Json:
    """Returns when anything has changed since `version`, or after `timeout` seconds."""
    version = call.lockable.wait_for_change(params.version, params.timeout)
    return {"version": version, "locked": call.lockable.is_locked}


@API.for_owner("passphrase.set", gate="Changing the passphrase")
def set_passphrase(call: Call, params: NewPassphrase) -> Json:
    call.vault.key_file.set_passphrase(call.vault.keys, params.new_passphrase)
    _note(call, "change_passphrase")
    return {"has_passphrase": params.new_passphrase is not None}


@API.for_owner("key.keyring", gate="Changing where the key is kept")
def set_keyring(call: Call, params: Keyring) -> Json:
    call.vault.key_file.set_keyring(call.vault.keys, params.enabled)
    _note(call, "change_keyring")
    return {"has_keyring": params.enabled}


@API.for_owner("key.export", gate="Exporting the key")
def export_key(call: Call, params: Params) -> Json:
    try:
        _note(call, "export_key")
    except VaultError as error:
        # A vault that can no longer be written is when its owner needs the key most.
        if error.code != "unavailable":
            raise
    return {"key": call.vault.keys.database_key}


@API.for_owner("check")
def check(call: Call, params: Params) -> Json:
    problems = integrity.check(call.vault)
    return {"ok": not problems, "problems": [each._asdict() for each in problems]}


@API.for_control("repair")
def repair(call: Control, params: Params) -> Json:
    return repair_vault(call.lockable, call.passphrase)


def _open_status(vault: Vault) -> Json:
    index = vault.index.status()
    status: Json = {
        "paused": vault.settings.paused,
        "counts": browse.counts(vault),
        "index": index,
        "last_write_at": format_optional(audit.last_write_at(vault)),
    }
    warnings = [index["notice"]] if index["notice"] else []
    for replica in vault.replicas:
        more = replica.status()
        warnings += more.get("warnings", [])
        status |= more
    return {**status, "warnings": warnings}


def _note(call: Call, action: str) -> None:
    with call.vault.change(call.caller) as change:
        change.note(action)
