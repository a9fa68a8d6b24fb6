"""The tar inside a bundle. Members are read where they lie, and nothing is ever extracted."""

import io
import re
import tarfile
from collections.abc import Iterable, Iterator, Mapping

from vault.model.errors import VaultError
from vault.model.text import one_line

BUNDLE_BYTES = 2 << 30
MEMBERS = 100_000

_SAFE_NAME = re.compile(r"[A-Za-z0-9_][\w.-]*(/[A-Za-z0-9_][\w.-]*)*", re.ASCII)


def pack(members: Iterable[tuple[str, int, Iterable[bytes]]], modified: int) -> Iterator[bytes]:
    """From each member's name, size and chunks. Uncompressed, so that `tar x` reads a pipe."""
    for name, size, chunks in members:
        header = tarfile.TarInfo(name)
        header.size, header.mtime, header.mode = size, modified, 0o600
        yield header.tobuf(tarfile.USTAR_FORMAT)
        yield from chunks
        yield bytes(-size % tarfile.BLOCKSIZE)
    yield bytes(tarfile.RECORDSIZE)


def unpack(archive: bytes) -> dict[str, memoryview]:
    members: dict[str, memoryview] = {}
    try:
        with tarfile.open(fileobj=io.BytesIO(archive), mode="r:") as tar:
            for count, header in enumerate(tar, 1):
                if count > MEMBERS:
                    raise refusal(f"has more than {MEMBERS:,} files", "too_large")
                if name := _checked_name(header, members):
                    members[name] = _content(archive, header)
    except (tarfile.TarError, ValueError, OverflowError, RecursionError, MemoryError):
        cause = "is truncated or damaged inside" if members else "does not hold a plain, whole tar"
        raise refusal(cause) from None
    return members


def refusal(cause: str, code: str = "invalid") -> VaultError:
    return VaultError(
        code,
        f"The bundle {cause}. Nothing was changed. Export it again from its source.",
        "bad_bundle",
    )


def _checked_name(header: tarfile.TarInfo, seen: Mapping[str, object]) -> str | None:
    """None for a folder."""
    name = header.name.removeprefix("./")
    shown = repr(one_line(header.name, 80))
    if header.isdir() and name in ("", "."):
        return None
    if not _SAFE_NAME.fullmatch(name):
        raise refusal(f"holds {shown}, an unsafe path that could escape its folder")
    if header.isdir():
        return None
    if header.type not in (tarfile.REGTYPE, tarfile.AREGTYPE) or header.issparse():
        raise refusal(f"holds {shown}, which is a link, a device or a sparse file")
    if name in seen:
        raise refusal(f"holds {shown} twice")
    return name


def _content(archive: bytes, header: tarfile.TarInfo) -> memoryview:
    end = header.offset_data + header.size
    if header.size > BUNDLE_BYTES:
        raise refusal("holds a file that is over the limit of 2 GiB", "too_large")
    if header.size < 0 or end > len(archive):
        raise refusal(f"is truncated inside {one_line(header.name, 80)!r}")
    return memoryview(archive)[header.offset_data : end]
