"""The owner's `sync.*` methods."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from sync.folder.worker import FolderSync
from vault.model.errors import VaultError
from vault.model.presentation import Json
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


@API.for_owner("sync.init", gate="Starting sync")
def init(call: Call, params: InitParams) -> Json:
    folder = _absolute(params.folder)
    return _with_status(call, lambda engine: engine.start(call.caller, folder, params.name))


@API.for_owner("sync.join", gate="Pairing")
def join(call: Call, params: JoinParams) -> Json:
    folder = _absolute(params.folder)
    return _with_status(call, lambda e: e.join(call.caller, folder, params.code, params.name))


@API.for_owner("sync.code", gate="Showing the pairing code")
def code(call: Call, params: Params) -> Json:
    return call.vault.replica(FolderSync).run(lambda engine: engine.code())


@API.for_owner("sync.now")
def now(call: Call, params: Params) -> Json:
    return _with_status(call, lambda engine: engine.now())


@API.for_owner("sync.status")
def status(call: Call, params: Params) -> Json:
    return call.vault.replica(FolderSync).report(fresh=True)


@API.for_owner("sync.remove_device", gate="Removing a device")
def remove_device(call: Call, params: DeviceParams) -> Json:
    return _with_status(call, lambda engine: engine.remove_device(call.caller, params.device))


@API.for_owner("sync.leave", gate="Turning sync off")
def leave(call: Call, params: Params) -> Json:
    return _with_status(call, lambda engine: engine.leave(call.caller))


def _with_status(call: Call, job: Callable[["Engine"], Json]) -> Json:
    worker = call.vault.replica(FolderSync)
    result = worker.run(job)
    return worker.report() | result


def _absolute(folder: str) -> Path:
    if not os.path.isabs(folder):
        raise VaultError("invalid", "`folder` must be an absolute path.")
    return Path(os.path.normpath(folder))
