"""The owner's methods for the daemon, the vault's keys, its health and its search model."""

from typing import NotRequired, TypedDict

from vault.protocol import Rpc


class Counts(TypedDict, total=False):
    """Empty while the vault is locked."""

    records: int
    policy: int
    profile: int
    project: int
    episode: int
    working: int
    waiting: int
    projects: int
    agents: int


class IndexInfo(TypedDict):
    pending: int | None
    model: str | None
    notice: NotRequired[str | None]


class SyncState(TypedDict):
    state: str
    folder: str | None
    last_sync_at: str | None


class SyncSummary(SyncState):
    device_names: dict[str, str]


class OpenStatus(TypedDict, total=False):
    """The part of the status that only an open vault has."""

    last_write_at: str | None
    last_backup_at: str | None
    backup_folder: str | None
    sync: SyncSummary
    mirrors: list[str]
    following: list[str]
    idle_minutes: int


class ReplicaStatus(OpenStatus):
    warnings: list[str]


class VaultStatus(ReplicaStatus):
    locked: bool
    locked_by_owner: bool
    asks_passphrase: bool
    socket: str
    tcp_port: int | None
    pid: int
    version: str
    home: str
    has_passphrase: bool
    has_keyring: bool
    paused: bool | None
    counts: Counts
    index: IndexInfo


class Locked(TypedDict):
    locked: bool


class Changed(Locked):
    version: int


class Stopping(TypedDict):
    pid: int


class HasPassphrase(TypedDict):
    has_passphrase: bool


class HasKeyring(TypedDict):
    has_keyring: bool


class DatabaseKey(TypedDict):
    key: str


class ProblemInfo(TypedDict):
    code: str
    message: str
    fix: str
    record: NotRequired[str | None]
    file: NotRequired[str]


class Checked(TypedDict):
    ok: bool
    problems: list[ProblemInfo]


class Salvage(TypedDict, total=False):
    """Only `salvaged` is there, unless it is true."""

    salvaged: bool
    kept: int
    held: list[str]
    lost: list[str]
    incomplete_tables: list[str]
    original: str


class Repaired(Checked, Salvage):
    pass


class ModelStatus(TypedDict):
    name: str
    available: bool
    pending: int
    notice: str | None
    cache: str


STATUS = Rpc[VaultStatus]("status")
UNLOCK = Rpc[Locked]("unlock")
LOCK = Rpc[Locked]("lock")
RECOVER = Rpc[Locked]("recover")
STOP = Rpc[Stopping]("stop")
WAIT = Rpc[Changed]("wait")
PASSPHRASE_SET = Rpc[HasPassphrase]("passphrase.set")
KEY_KEYRING = Rpc[HasKeyring]("key.keyring")
KEY_EXPORT = Rpc[DatabaseKey]("key.export")
CHECK = Rpc[Checked]("check")
REPAIR = Rpc[Repaired]("repair")
MODEL_STATUS = Rpc[ModelStatus]("model.status")
MODEL_USE = Rpc[ModelStatus]("model.use")
