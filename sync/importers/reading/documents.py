"""One file to read, wherever it lies: on disk, in a zip, or pasted."""

import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import IO

from sync.importers.items import Unreadable
from sync.importers.reading.text import encoding_of

NOTE_SUFFIXES = frozenset({".md", ".markdown", ".mdx", ".mdc"})
JSON_SUFFIXES = frozenset({".json", ".jsonl", ".ndjson", ".af"})
TABLE_SUFFIXES = frozenset({".csv", ".tsv"})

HEAD_BYTES = 64 * 1024
NOTE_CHARS = 32 * 1024 * 1024
"""Notes and tables are read whole. JSON is streamed, and has no such limit."""
TEXT_LINES = 1_000_000

_PASTE_DEBRIS = re.compile(r"[\ufeff\x00\x1a]|\x1b\[[\d;]*m")
_TERMINAL_COLOUR = re.compile(rb"\x1b\[[\d;]*m")

Listing = Callable[[PurePosixPath], frozenset[str]]
"""The names in a folder, in lower case."""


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
    chosen_encoding: str | None = None
    _stream: IO[bytes] | None = None

    @property
    def position(self) -> int:
        """How far it has been read, for progress."""
        return self._stream.tell() if self._stream and not self._stream.closed else 0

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
        with self.open_bytes() as stream:
            return self.chosen_encoding or encoding_of(
                _TERMINAL_COLOUR.sub(b"", stream.read(NOTE_CHARS))
            )

    @cached_property
    def head(self) -> str:
        with self.open() as stream:
            return stream.read(HEAD_BYTES).lstrip("\ufeff")

    def open(self) -> IO[str]:
        """Lines end at LF, CRLF or CR, and never at U+2028, which JSON allows inside a string."""
        encoding, self._stream = self.encoding, self.open_bytes()
        return io.TextIOWrapper(self._stream, encoding, errors="replace")

    def read(self) -> str:
        with self.open() as stream:
            text = stream.read(NOTE_CHARS + 1)
        if len(text) > NOTE_CHARS or text.count("\n") > TEXT_LINES:
            raise Unreadable(
                f"is over the limit of {NOTE_CHARS >> 20} MiB or {TEXT_LINES:,} lines for one "
                "note or table. Split it into smaller files."
            )
        return _PASTE_DEBRIS.sub("", text).replace("\u00a0", " ")
