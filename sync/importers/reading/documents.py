"""One file to read, wherever it lies: on disk, in a zip, or pasted."""

import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import IO

from sync.importers.items import Unreadable
from sync.importers.reading.text import HEAD_BYTES, decoded, encoding_of

NOTE_CHARS = 32 * 1024 * 1024
"""Notes and tables are read whole. JSON is streamed, and has no such limit."""

_PASTE_DEBRIS = re.compile(r"[\ufeff\x00\x1a]|\x1b\[[\d;]*m")

Listing = Callable[[PurePosixPath], frozenset[str]]
"""The names in a folder, in lower case."""


class _Counted(io.RawIOBase):
    """Tells its document how far it has been read, for progress."""

    def __init__(self, stream: IO[bytes], document: "Document") -> None:
        self._stream = stream
        self._document = document
        document.position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        self._document.position += len(data)
        return len(data)

    def close(self) -> None:
        self._stream.close()
        super().close()


@dataclass
class Document:
    label: str
    """How reports and records name it: its path from what the owner picked."""
    path: PurePosixPath
    """Its whole path. A zip counts as a folder."""
    size: int
    open_bytes: Callable[[], IO[bytes]]
    names_in: Listing = lambda folder: frozenset()
    modified_at: int | None = None
    on_disk: bool = False
    position: int = 0

    @property
    def name(self) -> str:
        return self.path.name.lower()

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @cached_property
    def head_bytes(self) -> bytes:
        with self.open_bytes() as stream:
            return stream.read(HEAD_BYTES)

    @cached_property
    def encoding(self) -> str:
        return encoding_of(self.head_bytes)

    @cached_property
    def head(self) -> str:
        return decoded(io.BytesIO(self.head_bytes), self.encoding).read().lstrip("\ufeff")

    def open(self) -> IO[str]:
        encoding = self.encoding
        return decoded(io.BufferedReader(_Counted(self.open_bytes(), self), HEAD_BYTES), encoding)

    def read(self) -> str:
        with self.open() as stream:
            text = stream.read(NOTE_CHARS + 1)
        if len(text) > NOTE_CHARS:
            raise Unreadable(
                f"is over the limit of {NOTE_CHARS >> 20} MiB for one note or table. "
                "Split it into smaller files."
            )
        return _PASTE_DEBRIS.sub("", text).replace("\u00a0", " ")
