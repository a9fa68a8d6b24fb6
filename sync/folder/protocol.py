"""The `sync.*` methods, and what they return."""

from typing import TypedDict

from vault.protocol import Rpc
from vault.protocol.daemon import ProblemInfo, SyncState


class DeviceInfo(TypedDict):
    id: str
    name: str
    this: bool
    removed: bool
    needs_upgrade: bool
    joined_at: str
    last_seen_at: str | None


class FolderView(SyncState):
    """How the last round left things."""

    enabled: bool
    devices: list[DeviceInfo]
    segments: int
    problems: list[ProblemInfo]


class SyncStatus(FolderView):
    device: str
    unpublished: int
    conflicts: int


class Moved(TypedDict):
    sent: int
    added: int
    updated: int
    erased: int


class PairingCode(TypedDict):
    code: str


class DeviceRemoval(PairingCode):
    removed: str
    name: str
    rotate: list[str]


class Synced(SyncStatus, Moved):
    pass


class SyncStarted(Synced, PairingCode):
    pass


class DeviceRemoved(SyncStatus, DeviceRemoval):
    pass


class SyncLeft(SyncStatus):
    left: str


SYNC_INIT = Rpc[SyncStarted]("sync.init")
SYNC_JOIN = Rpc[Synced]("sync.join")
SYNC_CODE = Rpc[PairingCode]("sync.code")
SYNC_NOW = Rpc[Synced]("sync.now")
SYNC_STATUS = Rpc[SyncStatus]("sync.status")
SYNC_REMOVE_DEVICE = Rpc[DeviceRemoved]("sync.remove_device")
SYNC_LEAVE = Rpc[SyncLeft]("sync.leave")
