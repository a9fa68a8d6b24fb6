"""The owner's methods for the daemon and the vault's keys."""

import os

from pydantic import Field

from memvault.system.transport import address_in
from vault import __version__
from vault.model.errors import VaultError
from vault.model.times import format_optional
from vault.protocol.daemon import (
    CHECK,
    KEY_EXPORT,
    KEY_KEYRING,
    LOCK,
    PASSPHRASE_SET,
    RECOVER,
    REPAIR,
    STATUS,
    STOP,
    UNLOCK,
    WAIT,
    Changed,
    Checked,
    DatabaseKey,
    HasKeyring,
    HasPassphrase,
    Locked,
    Repaired,
    Stopping,
    VaultStatus,
)
from vault.server.params import Params
from vault.server.registry import Api, Call, Control
from vault.service.reading import audit, browse
from vault.service.upkeep import integrity
from vault.service.upkeep.repair import repair_vault
from vault.service.vault import Vault
from vault.triage.model import MODEL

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


@API.for_control(STATUS)
def status(call: Control, params: Params) -> VaultStatus:
    lockable = call.lockable
    base: VaultStatus = {
        "locked": True,
        "locked_by_owner": lockable.locked_by_owner,
        "asks_passphrase": lockable.asks_passphrase,
        "socket": address_in(str(lockable.home.socket)),
        "tcp_port": lockable.tcp_port,
        "pid": os.getpid(),
        "version": __version__,
        "home": str(lockable.home.folder),
        "has_passphrase": lockable.key_file.has_passphrase,
        "has_keyring": lockable.key_file.has_keyring,
        "paused": None,
        "counts": {},
        "index": {"pending": None, "model": None},
        "warnings": lockable.set_aside_warnings(),
    }
    if lockable.is_locked and lockable.failure is None:
        return base
    with lockable.borrow() as vault:
        return _open_status(vault, base)


@API.for_control(UNLOCK)
def unlock(call: Control, params: Params) -> Locked:
    call.lockable.unlock(call.passphrase)
    return {"locked": False}


@API.for_control(LOCK)
def lock(call: Control, params: Params) -> Locked:
    call.lockable.lock()
    return {"locked": True}


@API.for_control(RECOVER)
def recover(call: Control, params: Recover) -> Locked:
    call.lockable.recover(params.code, params.new_passphrase)
    return {"locked": False}


@API.for_control(STOP)
def stop(call: Control, params: Params) -> Stopping:
    call.shut_down()
    return {"pid": os.getpid()}


@API.for_control(WAIT)
def wait(call: Control, params: Wait) -> Changed:
    """Returns when anything has changed since `version`, or after `timeout` seconds."""
    version = call.lockable.wait_for_change(params.version, params.timeout)
    return {"version": version, "locked": call.lockable.is_locked}


@API.for_owner(PASSPHRASE_SET, gate="Changing the passphrase")
def set_passphrase(call: Call, params: NewPassphrase) -> HasPassphrase:
    call.vault.key_file.set_passphrase(call.vault.keys, params.new_passphrase)
    _note(call, "change_passphrase")
    return {"has_passphrase": params.new_passphrase is not None}


@API.for_owner(KEY_KEYRING, gate="Changing where the key is kept")
def set_keyring(call: Call, params: Keyring) -> HasKeyring:
    call.vault.key_file.set_keyring(call.vault.keys, params.enabled)
    _note(call, "change_keyring")
    return {"has_keyring": params.enabled}


@API.for_owner(KEY_EXPORT, gate="Exporting the key")
def export_key(call: Call, params: Params) -> DatabaseKey:
    try:
        _note(call, "export_key")
    except VaultError as error:
        # A vault that can no longer be written is when its owner needs the key most.
        if error.code != "unavailable":
            raise
    return {"key": call.vault.keys.database_key}


@API.for_owner(CHECK)
def check(call: Call, params: Params) -> Checked:
    problems = integrity.check(call.vault)
    return {"ok": not problems, "problems": [problem.as_json() for problem in problems]}


@API.for_control(REPAIR)
def repair(call: Control, params: Params) -> Repaired:
    return repair_vault(call.lockable, call.passphrase)


def _open_status(vault: Vault, base: VaultStatus) -> VaultStatus:
    index = vault.index.status()
    status: VaultStatus = {
        **base,
        "locked": False,
        "idle_minutes": vault.settings.idle_minutes,
        "warnings": base["warnings"] + ([index["notice"]] if index["notice"] else []),
        "paused": vault.settings.paused,
        "counts": browse.counts(vault),
        "index": {"pending": index["pending"], "model": index["model"], "notice": index["notice"]},
        "last_write_at": format_optional(audit.last_write_at(vault)),
    }
    if MODEL.problem:
        status["warnings"].append(
            f"The triage model did not load ({MODEL.problem}), so only what you ask to have "
            "remembered is kept. Install memvault again."
        )
    for replica in vault.replicas:
        more = replica.status()
        status = {**status, **more, "warnings": status["warnings"] + more["warnings"]}
    return status


def _note(call: Call, action: str) -> None:
    with call.vault.change(call.caller) as change:
        change.note(action)
