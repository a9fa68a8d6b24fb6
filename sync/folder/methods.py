"""The owner's `sync.*` methods."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from sync.folder.protocol import (
    SYNC_CODE,
    SYNC_INIT,
    SYNC_JOIN,
    SYNC_LEAVE,
    SYNC_NOW,
    SYNC_REMOVE_DEVICE,
    SYNC_STATUS,
    DeviceRemoved,
    PairingCode,
    Synced,
    SyncLeft,
    SyncStarted,
    SyncStatus,
)
from sync.folder.worker import FolderSync
from vault.model.errors import VaultError
from vault.protocol import T
from vault.server.params import Label, Params, Text
from vault.server.registry import Api, Call

if TYPE_CHECKING:
    from sync.folder.engine import Engine

API = Api()


class InitParams(Params):
    folder: Text
    name: Label | None = None


class JoinParams(InitParams):
    code: Text


class DeviceParams(Params):
    device: Label


@API.for_owner(SYNC_INIT, gate="Starting sync")
def init(call: Call, params: InitParams) -> SyncStarted:
    folder = _absolute(params.folder)
    counts, status = _with_status(call, lambda e: e.start(call.caller, folder, params.name))
    return {**status, **counts, **code(call, params)}


@API.for_owner(SYNC_JOIN, gate="Pairing")
def join(call: Call, params: JoinParams) -> Synced:
    folder = _absolute(params.folder)
    counts, status = _with_status(
        call, lambda e: e.join(call.caller, folder, params.code, params.name)
    )
    return {**status, **counts}


@API.for_owner(SYNC_CODE, gate="Showing the pairing code")
def code(call: Call, params: Params) -> PairingCode:
    return call.vault.replica(FolderSync).run(lambda engine: engine.code())


@API.for_owner(SYNC_NOW)
def now(call: Call, params: Params) -> Synced:
    counts, status = _with_status(call, lambda engine: engine.now())
    return {**status, **counts}


@API.for_owner(SYNC_STATUS)
def status(call: Call, params: Params) -> SyncStatus:
    return call.vault.replica(FolderSync).report(fresh=True)


@API.for_owner(SYNC_REMOVE_DEVICE, gate="Removing a device")
def remove_device(call: Call, params: DeviceParams) -> DeviceRemoved:
    removal, status = _with_status(call, lambda e: e.remove_device(call.caller, params.device))
    return {**status, **removal}


@API.for_owner(SYNC_LEAVE, gate="Turning sync off")
def leave(call: Call, params: Params) -> SyncLeft:
    folder, status = _with_status(call, lambda engine: engine.leave(call.caller))
    return {**status, "left": folder}


def _with_status(call: Call, job: Callable[["Engine"], T]) -> tuple[T, SyncStatus]:
    worker = call.vault.replica(FolderSync)
    return worker.run(job), worker.report()


def _absolute(folder: str) -> Path:
    if not os.path.isabs(folder):
        raise VaultError("invalid", "`folder` must be an absolute path.")
    return Path(os.path.normpath(folder))
