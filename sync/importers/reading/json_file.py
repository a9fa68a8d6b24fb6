"""A JSON or JSONL document: enough of its shape to tell the format, and its entries as a stream."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any, Literal

from sync.importers.items import Skip, Unreadable
from sync.importers.reading.documents import Document
from sync.importers.reading.json_cursor import ENTRY_CHARS, TOO_LARGE, Cursor, Damage, parse
from sync.importers.reading.layouts import JSON_SUFFIXES
from vault.model.secrets import mask_secrets

Object = dict[str, Any]

_SAMPLE_ENTRIES = 5
_SAMPLE_LINES = 200
_NOT_A_RECORD = ("```", "//", "#")
_JSON_START = re.compile(
    r'\s*(```\w*\s*)?(\{\s*["}]|\[\s*[{"]|\[[\s\[\]\d,.]*$|"(\\n|\s)*\{(\\n|\s)*\\")'
)
_OBJECT_LINE = re.compile(r'^\{".*\}[ \t]*$', re.MULTILINE)


def as_text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ""


def as_word(value: Any) -> str:
    """A keyword such as a role or a type, in whatever case it was written."""
    return as_text(value).lower()


def as_id(value: Any) -> str:
    return str(value).strip() if isinstance(value, str | int) else ""


def as_object(value: Any) -> Object:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def objects(value: Any) -> list[Object]:
    return [entry for entry in as_list(value) if isinstance(entry, dict)]


def joined_text(content: Any, *types: str) -> str:
    """The text of a message whose content is a string, or blocks of which `types` are visible."""
    if isinstance(content, str):
        return content.strip()
    texts = (as_text(block.get("text")) for block in objects(content) if block.get("type") in types)
    return "\n\n".join(filter(None, texts))


def looks_like_json(document: Document) -> bool:
    return document.suffix in JSON_SUFFIXES or _JSON_START.match(document.head) is not None


@dataclass(frozen=True, slots=True)
class Entry:
    place: str
    value: Object


class JsonFile:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.top: Object = {}
        """The members of a top-level object, with each array cut to its first entries."""
        self._inner: str | None = None
        self._damage: Skip | None = None
        self.layout = self._find_layout()
        if self.layout == "lines":
            self.top = {}
        self.samples = [self.top] if self.layout == "object" else self._first_entries()
        """The first objects of an array or of JSONL, or else `top` alone."""

    def has(self, *keys: str) -> bool:
        return any(all(key in sample for key in keys) for sample in self.samples)

    def entries(self, key: str | None = None) -> Iterator[Entry | Skip]:
        """The objects of the file, or of the array under a top-level `key`."""
        with self._open() as stream:
            cursor = Cursor(stream)
            if self.layout == "lines":
                for number, value in _lines(stream):
                    yield _entry(f"line {number}", value)
            elif self.layout == "array":
                cursor.take("[")
                yield from _array(cursor)
                if cursor.peek():
                    yield Skip(f"line {cursor.line}", "follows the end of the JSON", damaged=True)
            elif key is None:
                try:
                    yield _entry("entry 1", cursor.value())
                except Damage as damage:
                    yield self._damage or _entry("entry 1", damage)
            else:
                yield from _member(cursor, key)

    def unknown(self) -> Unreadable:
        """Why no format claims this file."""
        if self._damage and not (self.layout == "lines" and self.samples):
            return Unreadable(
                f"is damaged: {self._damage.place} {self._damage.reason}. Export it again."
            )
        keys = ", ".join(mask_secrets(key)[:30] for key in islice(next(iter(self.samples), {}), 6))
        shape = f"with the keys {keys}" if keys else "with no entries that are objects"
        return Unreadable(
            f"is JSON of an unknown shape, {shape}. `memvault import --help` lists the formats."
        )

    def _open(self) -> IO[str]:
        return self.document.open() if self._inner is None else io.StringIO(self._inner)

    def _find_layout(self) -> Literal["array", "object", "lines"]:
        with self._open() as stream:
            cursor = Cursor(stream)
            try:
                if cursor.peek() == '"' and self._inner is None and not self._has_object_lines():
                    self._inner = cursor.value()  # Letta sometimes encodes its JSON twice.
                    return self._find_layout()
                if cursor.take("["):
                    is_closed = self.document.head.lstrip().partition("\n")[0].rstrip()[-1:] == "]"
                    return "lines" if is_closed and self._has_object_lines() else "array"
                if not cursor.take("{"):
                    return "lines"
                self._read_top(cursor)
                return "lines" if cursor.peek() else "object"
            except Damage as damage:
                self._damage = Skip(f"line {cursor.line}", str(damage), damaged=True)
                return "lines" if self._has_object_lines() else "object"

    def _has_object_lines(self) -> bool:
        return _OBJECT_LINE.search(self.document.head.lstrip().partition("\n")[2]) is not None

    def _read_top(self, cursor: Cursor) -> None:
        for key in cursor.member_names():
            if not cursor.take("["):
                self.top[key] = cursor.value()
                continue
            self.top[key] = []
            for _, value in cursor.elements():
                if len(self.top[key]) < _SAMPLE_ENTRIES:
                    self.top[key].append(value)

    def _first_entries(self) -> list[Object]:
        samples = []
        count = _SAMPLE_LINES if self.layout == "lines" else _SAMPLE_ENTRIES
        for entry in islice(self.entries(), _SAMPLE_LINES):
            if isinstance(entry, Entry):
                samples.append(entry.value)
            elif entry.reason != _NOT_AN_OBJECT:
                self._damage = self._damage or entry
            if len(samples) == count:
                break
        return samples


_NOT_AN_OBJECT = "is not a JSON object"


def _entry(place: str, value: Any) -> Entry | Skip:
    if isinstance(value, dict):
        return Entry(place, value)
    return Skip(place, str(value) if isinstance(value, Damage) else _NOT_AN_OBJECT, damaged=True)


def _array(cursor: Cursor) -> Iterator[Entry | Skip]:
    for number, (line, value) in enumerate(cursor.elements(), 1):
        at_line = f" at line {line}" if isinstance(value, Damage) else ""
        yield _entry(f"entry {number}{at_line}", value)


def _member(cursor: Cursor, wanted: str) -> Iterator[Entry | Skip]:
    cursor.take("{")
    try:
        for key in cursor.member_names():
            if not cursor.take("["):
                cursor.value()
            elif key == wanted:
                yield from _array(cursor)
                return
            else:
                for _ in cursor.elements():
                    pass
    except Damage as damage:
        yield _entry(f"line {cursor.line}", damage)


def _lines(stream: IO[str]) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(iter(lambda: stream.readline(ENTRY_CHARS), ""), 1):
        if len(line) == ENTRY_CHARS and not line.endswith("\n"):
            while line and not line.endswith("\n"):
                line = stream.readline(ENTRY_CHARS)
            yield number, Damage(TOO_LARGE)
        elif (line := line.strip("\ufeff\x00\x1a \t\n,")) and not line.startswith(_NOT_A_RECORD):
            try:
                yield number, parse(line)
            except Damage as damage:
                yield number, damage
