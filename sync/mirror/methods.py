"""The owner's methods for mirrors."""

import os
from pathlib import Path

from pydantic import Field

from sync.mirror.protocol import MIRROR_START, MIRROR_STATUS, MIRROR_STOP, MirrorInfo
from sync.mirror.worker import Mirrors
from sync.plain.mirror_pages import Scopes
from vault.model.errors import VaultError
from vault.protocol import Items
from vault.server.params import Params, Text
from vault.server.registry import Api, Call
from vault.service.access.projects import enter_project

API = Api()


class Start(Params):
    folder: Text
    projects: list[Text] = Field(default_factory=list)
    with_global: bool = True


class Stop(Params):
    folder: Text
    delete_files: bool = False


@API.for_owner(MIRROR_START, gate="Mirroring")
def start(call: Call, params: Start) -> MirrorInfo:
    folder = _real_folder(params.folder)
    if folder.is_relative_to(call.vault.home.folder.resolve()):
        raise VaultError(
            "invalid", "The vault's own folder holds nothing unencrypted. Choose another folder."
        )
    nearest = next(each for each in (folder, *folder.parents) if os.path.exists(each))
    if not nearest.is_dir():
        raise VaultError("invalid", f"{nearest} is a file. Name a folder for the mirror.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise VaultError("invalid", f"You cannot write in {nearest}. Choose another folder.")
    names = [enter_project(call.vault, each).name for each in params.projects]
    if None in names:
        raise VaultError("invalid", "That folder has no project. Name the project instead.")
    scopes = Scopes(tuple(sorted(set(filter(None, names)))) or None, params.with_global)
    return call.vault.replica(Mirrors).add(call.caller, folder, scopes)


@API.for_owner(MIRROR_STOP)
def stop(call: Call, params: Stop) -> MirrorInfo:
    folder = _real_folder(params.folder)
    return call.vault.replica(Mirrors).remove(call.caller, folder, delete_files=params.delete_files)


@API.for_owner(MIRROR_STATUS)
def status(call: Call, params: Params) -> Items[MirrorInfo]:
    return {"items": call.vault.replica(Mirrors).describe()}


def _real_folder(folder: str) -> Path:
    if not os.path.isabs(folder):
        raise VaultError("invalid", "`folder` must be an absolute path.")
    return Path(os.path.realpath(folder))
