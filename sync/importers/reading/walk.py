"""Finding the documents in a file, a folder or a zip. Nothing is unpacked to disk."""

import io
import os
import stat
import sys
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from sync.importers.items import Skip, Unreadable
from sync.importers.reading.documents import Document, Listing
from vault.model.limits import NESTING_LEVELS

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ZIP_LEVELS = 3
ZIP_MEMBERS = 200_000
ZIP_FOLDER_DEPTH = 32
ZIP_EXPANSION = 500
"""Real exports unpack to 5 to 30 times their size."""
_ALWAYS_UNPACKED_BYTES = 4 * 1024 * 1024
_SMALL_BYTES = 32 * 1024 * 1024
_TOO_DENSE = (
    f"unpacks to more than the limit of {ZIP_EXPANSION} times its size. "
    "If you trust it, unpack it and import what it holds."
)

READ_ERRORS = (
    OSError,
    EOFError,
    zipfile.BadZipFile,
    zlib.error,
    zstd.ZstdError,
    NotImplementedError,
    UnicodeError,
)

Parts = tuple[str, ...]
Found = Iterator[Document | Skip]
Wanted = Callable[[PurePosixPath, bool, Listing], bool]
"""Whether to open a path, given whether it is a folder."""


def reason_for(error: Exception) -> str:
    if isinstance(error, Unreadable):
        return str(error)
    if isinstance(error, UnicodeError):
        return "is not in the encoding that `--encoding` names. Try it without."
    if isinstance(error, OSError) and error.strerror:
        return f"cannot be read: {error.strerror}. Check its path and permissions."
    return "is a damaged or incomplete zip or .zst, or lies in one. Get a whole copy."


def pasted(data: bytes) -> Document:
    return Document("standard input", PurePosixPath("-"), len(data), partial(io.BytesIO, data))


def on_disk(path: Path, label: str, names_in: Listing | None = None) -> Document:
    status = path.stat()
    return Document(
        label,
        PurePosixPath(path.as_posix()),
        status.st_size,
        lambda: path.open("rb"),
        names_in or cache(_names_on_disk),
        modified_at=status.st_mtime_ns // 1000,
        on_disk=True,
    )


def is_zip(document: Document) -> bool:
    return document.head_bytes.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def decompressed(document: Document) -> Document:
    """Codex packs a rollout with Zstandard once it has been idle for a week."""
    if not document.head_bytes.startswith(b"\x28\xb5\x2f\xfd"):
        return document
    with document.open_bytes() as stream:
        packed = stream.read()

    def unpack() -> IO[bytes]:
        return cast(IO[bytes], zstd.ZstdFile(io.BytesIO(packed)))

    with unpack() as stream:
        size = stream.seek(max(_ALWAYS_UNPACKED_BYTES, document.size * ZIP_EXPANSION))
        if stream.read(1):
            raise Unreadable(_TOO_DENSE)
    path = document.path.with_suffix("") if document.suffix == ".zst" else document.path
    return replace(document, path=path, size=size, open_bytes=unpack)


def _names_on_disk(folder: PurePosixPath) -> frozenset[str]:
    try:
        return frozenset(name.lower() for name in os.listdir(folder))
    except OSError:
        return frozenset()


def _reading_order(name: str) -> tuple[bool, str]:
    # A Claude.ai export names its projects in one file, which the others refer to.
    return not name.lower().startswith("projects"), name


class Walker:
    """Lists documents, and keeps the zips that they lie in open until `stack` closes."""

    def __init__(self, stack: ExitStack, is_wanted: Wanted) -> None:
        self._is_wanted = is_wanted
        self._stack = stack
        self._names_on_disk = cache(_names_on_disk)
        self._allowance = 0

    def folder(self, root: Path, folder: Path | None = None) -> Found:
        folder = folder or root
        here = PurePosixPath(folder.as_posix())
        for name in sorted(os.listdir(folder), key=_reading_order):
            path = folder / name
            label = path.relative_to(root).as_posix()
            try:
                if not self._is_wanted(here / name, path.is_dir(), self._names_on_disk):
                    continue
                if path.is_symlink():
                    yield Skip("", "is a link. Import what it points to by name.", file=label)
                elif path.is_dir():
                    if label.count("/") >= NESTING_LEVELS:
                        raise Unreadable(f"lies more than {NESTING_LEVELS} folders deep.")
                    yield from self.folder(root, path)
                elif path.is_file():
                    document = on_disk(path, label, self._names_on_disk)
                    yield from self.zip(document) if document.suffix == ".zip" else [document]
            except (Unreadable, *READ_ERRORS) as error:
                yield Skip("", reason_for(error), damaged=True, file=label)

    def zip(self, document: Document, level: int = 1) -> Found:
        archive = self._open(document, level)
        members = {
            _member_parts(info): info
            for info in archive.infolist()
            if info.filename[-1:] not in ("", "/", "\\")
        }
        names: dict[Parts, set[str]] = defaultdict(set)
        for member in members:
            for depth, name in enumerate(member):
                names[member[:depth]].add(name.lower())
            if len(members) + len(names) > ZIP_MEMBERS or len(member) > ZIP_FOLDER_DEPTH:
                raise Unreadable(
                    f"is over the limit of {ZIP_MEMBERS:,} files and folders, "
                    f"{ZIP_FOLDER_DEPTH} levels deep. Unpack it, and import the part that you need."
                )
        listings = {document.path.parts + key: frozenset(found) for key, found in names.items()}

        def names_in(folder: PurePosixPath) -> frozenset[str]:
            return listings.get(folder.parts, frozenset())

        @cache
        def is_wanted(parts: Parts, is_folder: bool) -> bool:
            return not parts or (
                is_wanted(parts[:-1], True)
                and self._is_wanted(document.path.joinpath(*parts), is_folder, names_in)
            )

        if "[content_types].xml" in names_in(document.path):
            raise Unreadable("is an Office document. Save it as CSV or plain text first.")
        wanted = [member for member in members if member and is_wanted(member, False)]
        wanted.sort(key=lambda member: list(map(_reading_order, member)))
        # zipfile never gives more than a member's declared size, so this bounds what is read.
        self._allowance -= sum(members[member].file_size for member in wanted)
        if self._allowance < 0:
            raise Unreadable(_TOO_DENSE)
        for member in wanted:
            info, label = members[member], "/".join((document.label, *member))
            opener = partial(_open_member, archive, info)
            path = document.path.joinpath(*member)
            inner = Document(label, path, info.file_size, opener, names_in)
            try:
                _check_member(info)
                yield from self.zip(inner, level + 1) if inner.suffix == ".zip" else [inner]
            except (Unreadable, *READ_ERRORS) as error:
                yield Skip("", reason_for(error), damaged=True, file=label)

    def _open(self, document: Document, level: int) -> zipfile.ZipFile:
        if level > ZIP_LEVELS:
            raise Unreadable(f"lies in more than the limit of {ZIP_LEVELS} zips. Unpack it first.")
        if level == 1:
            self._allowance = max(_ALWAYS_UNPACKED_BYTES, document.size * ZIP_EXPANSION)
        stream = self._stack.enter_context(document.open_bytes())
        if level > 1 and document.size <= _SMALL_BYTES:
            stream = io.BytesIO(stream.read())  # Seeking back in a zip unpacks it all over again.
        with _damage_as_bad_zip():
            return self._stack.enter_context(zipfile.ZipFile(stream))


@contextmanager
def _damage_as_bad_zip() -> Iterator[None]:
    """zipfile lets a garbled name or offset escape as an error of another kind."""
    try:
        yield
    except (ValueError, OverflowError) as error:
        raise zipfile.BadZipFile from error


def _open_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    with _damage_as_bad_zip():
        return archive.open(info)


def _member_parts(info: zipfile.ZipInfo) -> Parts:
    parts = info.filename.replace("\\", "/").split("/")
    return tuple(part for part in parts if part not in ("", ".", ".."))


def _check_member(info: zipfile.ZipInfo) -> None:
    if stat.S_ISLNK(info.external_attr >> 16):
        raise Unreadable("is a link, and links in a zip are not followed.")
    if info.flag_bits & 1:
        raise Unreadable("is protected by a password. Unpack the zip, then import the folder.")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable("is packed in an unusual way. Unpack the zip, then import the folder.")
