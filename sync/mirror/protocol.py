"""The `mirror.*` methods, and what they return."""

from typing import TypedDict

from vault.protocol import Items, Rpc

MirrorInfo = TypedDict(
    "MirrorInfo",
    {
        "folder": str,
        "projects": list[str] | None,
        "global": bool,
        "files": list[str],
        "records": int,
        "problems": list[str],
    },
)

MIRROR_START = Rpc[MirrorInfo]("mirror.start")
MIRROR_STOP = Rpc[MirrorInfo]("mirror.stop")
MIRROR_STATUS = Rpc[Items[MirrorInfo]]("mirror.status")
