"""A JSON or JSONL file of any size: its shape, to tell the format, and its entries as a stream.

The standard decoder parses one value at a time. An event parser such as ijson stops for good at
the first fault, and an import has to go on to the entries after a damaged one.
"""

import inspect
import io
import itertools
import json
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any, Literal, NamedTuple

from sync.importers.items import Skip, Unreadable
from sync.importers.reading.documents import JSON_SUFFIXES, Document
from sync.importers.reading.json_values import Object, objects
from vault.model.limits import NESTING_LEVELS
from vault.model.secrets import mask_secrets

ENTRY_CHARS = 64 * 1024 * 1024
_CHUNK_CHARS = 1024 * 1024
_LONGEST_TOKEN = 64
# JSON that was pasted from a chat comes in a code fence, and sometimes with a comment above it.
_SPACE = re.compile(r"(?:[\s\ufeff]++|```\w*+|(?://|#)[^\n]*+)*+")
_OBJECT_START = re.compile(r'\{\s{0,40}"')
_DECODER = json.JSONDecoder(strict=False)
_TOO_LARGE = f"is over the limit of {ENTRY_CHARS >> 20} MiB for one entry"
_NOT_AN_OBJECT = "is not a JSON object"
_SAMPLE_ENTRIES = 5
_SAMPLE_LINES = 200
_MOST_SKIPS = 100_000
_NOT_A_RECORD = ("```", "//", "#")
_JSON_START = re.compile(
    r'\s*(```\w*\s*)?(\{\s*["}]|\[\s*[{"]|\[[\s\[\]\d,.]*$|"(\\n|\s)*\{(\\n|\s)*\\")'
)
_OBJECT_LINE = re.compile(r'^\{".*\}[ \t]*$', re.MULTILINE)


class Damage(Exception):
    """The message completes "this entry ..."."""


def parse(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        raise _damage(error) from None


def _damage(error: Exception) -> Damage:
    if isinstance(error, RecursionError):
        return Damage(f"is nested past the limit of {NESTING_LEVELS} levels")
    return Damage("is not valid JSON")


def looks_like_json(document: Document) -> bool:
    return document.suffix in JSON_SUFFIXES or _JSON_START.match(document.head) is not None


class Entry(NamedTuple):
    place: str
    value: Object


class _Cursor:
    def __init__(self, stream: IO[str], entry_keys: frozenset[str]) -> None:
        self._stream = stream
        self._entry_keys = entry_keys
        self._buffer = ""
        self._at = 0
        self._line = 1
        self._counted = 0

    @property
    def line(self) -> int:
        self._line += self._buffer.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def _read_more(self) -> bool:
        more = self._stream.read(max(_CHUNK_CHARS, len(self._buffer) - self._at))
        if more:
            self._line = self.line
            self._buffer = self._buffer[self._at :] + more
            self._at = self._counted = 0
        return bool(more)

    def peek(self) -> str:
        """The next character that is not a space; nothing at the end."""
        while True:
            space = _SPACE.match(self._buffer, self._at)
            self._at = space.end() if space else self._at
            if self._at < len(self._buffer) or not self._read_more():
                return self._buffer[self._at : self._at + 1]

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self._at += found
        return found

    def value(self) -> Any:
        self.peek()
        value, self._at = self._decode()
        return value

    def _decode(self) -> tuple[Any, int]:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                near_end = error.pos > len(self._buffer) - _LONGEST_TOKEN
                if not near_end and not error.msg.startswith("Unterminated"):
                    raise _damage(error) from None
                if len(self._buffer) - self._at > ENTRY_CHARS:
                    raise Damage(_TOO_LARGE) from None
                if not self._read_more():
                    raise Damage("is cut short or not valid JSON") from None
            except (ValueError, RecursionError) as error:
                raise _damage(error) from None
            else:
                # A number at the buffer's end may go on in the next chunk.
                if end < len(self._buffer) - _LONGEST_TOKEN or not self._read_more():
                    return value, end

    def elements(self) -> Iterator[tuple[str, Any]]:
        """The place and value, or `Damage`, of each entry of the array whose `[` was just taken."""
        for number in itertools.count(1):
            if self.take("]"):
                return
            line = self.line
            try:
                yield f"entry {number}", self.value()
            except Damage as damage:
                yield f"entry {number} at line {line}", damage
                if not self._find_next_entry():
                    return
            self.take(",")

    def members(self) -> Iterator[tuple[str, Any]]:
        """The members of the object whose `{` was just taken. An array comes as its `elements`."""
        while not self.take("}"):
            name = self.value()
            if not isinstance(name, str) or not self.take(":"):
                raise Damage("is not valid JSON")
            if self.take("["):
                yield name, (elements := self.elements())
                deque(elements, maxlen=0)  # Pass over those that the caller did not want.
            else:
                yield name, self.value()
            self.take(",")

    def _find_next_entry(self) -> bool:
        while True:
            start = _OBJECT_START.search(self._buffer, self._at + 1)
            if start is None:
                self._at = max(self._at, len(self._buffer) - _LONGEST_TOKEN)
                if not self._read_more():
                    self._at = len(self._buffer)
                    return False
                continue
            self._at = start.start()
            with suppress(Damage):
                if not self._entry_keys.isdisjoint(self._decode()[0]):
                    return True


class JsonFile:
    def __init__(self, document: Document, entry_keys: frozenset[str] = frozenset()) -> None:
        self.document = document
        self.top: Object = {}
        """The members of a top-level object, with each array cut to its first entries."""
        self.skips: dict[str, Skip] = {}
        """The entries that could not be read so far."""
        self._entry_keys = entry_keys
        self._inner: str | None = None
        self.layout = self._find_layout()
        if self.layout == "lines":
            self.top = {}
        count = _SAMPLE_LINES if self.layout == "lines" else _SAMPLE_ENTRIES
        first = (entry.value for entry in itertools.islice(self.entries(), count))
        self.samples = [self.top] if self.layout == "object" else list(first)
        """The first objects of an array or of JSONL, or else `top` alone."""

    def first(self, key: str | None = None) -> list[Object]:
        """The samples, or those of the array under `key` if the file wraps its entries so."""
        return objects(self.top[key]) if key and key in self.top else self.samples

    def has(self, *keys: str) -> bool:
        return any(all(key in sample for key in keys) for sample in self.samples)

    def entries(self, key: str | None = None) -> Iterator[Entry]:
        """The objects of the file, or of the array under `key` if the file wraps them so."""
        with self._open() as stream:
            for place, value in self._values(stream, key):
                if isinstance(value, dict):
                    yield Entry(place, value)
                elif len(self.skips) < _MOST_SKIPS:
                    reason = str(value) if isinstance(value, Damage) else _NOT_AN_OBJECT
                    self.skips[place] = Skip(place, reason, damaged=True)
                else:
                    raise Unreadable(f"has over {_MOST_SKIPS:,} entries that cannot be read.")

    def unknown(self) -> Unreadable:
        """Why no format claims this file."""
        damage = next((skip for skip in self.skips.values() if skip.reason != _NOT_AN_OBJECT), None)
        if damage and not (self.layout == "lines" and self.samples):
            return Unreadable(f"is damaged: {damage.place} {damage.reason}. Export it again.")
        keys = ", ".join(
            mask_secrets(key)[:30] for key in itertools.islice(next(iter(self.samples), {}), 6)
        )
        shape = f"with the keys {keys}" if keys else "with no entries that are objects"
        return Unreadable(
            f"is JSON of an unknown shape, {shape}. `memvault import --help` lists the formats."
        )

    def _open(self) -> IO[str]:
        return self.document.open() if self._inner is None else io.StringIO(self._inner)

    def _values(self, stream: IO[str], key: str | None) -> Iterator[tuple[str, Any]]:
        cursor = _Cursor(stream, self._entry_keys)
        try:
            if self.layout == "lines":
                yield from _lines(stream)
            elif cursor.take("["):
                yield from cursor.elements()
                if cursor.peek():
                    raise Damage("follows the end of the JSON")
            elif key in self.top and cursor.take("{"):
                arrays = (value for name, value in cursor.members() if name == key)
                yield from next(filter(inspect.isgenerator, arrays), ())
            else:
                yield "entry 1", cursor.value()
        except Damage as damage:
            yield f"line {cursor.line}", damage

    def _find_layout(self) -> Literal["array", "object", "lines"]:
        with self._open() as stream:
            cursor = _Cursor(stream, self._entry_keys)
            try:
                if cursor.peek() == '"' and self._inner is None and not self._has_object_lines():
                    self._inner = cursor.value()  # Letta sometimes encodes its JSON twice.
                    return self._find_layout()
                if cursor.take("["):
                    is_closed = self.document.head.lstrip().partition("\n")[0].rstrip()[-1:] == "]"
                    return "lines" if is_closed and self._has_object_lines() else "array"
                if not cursor.take("{"):
                    return "lines"
                for name, value in cursor.members():
                    is_array = inspect.isgenerator(value)
                    first = (
                        (entry for _, entry in itertools.islice(value, _SAMPLE_ENTRIES))
                        if is_array
                        else ()
                    )
                    self.top[name] = list(first) if is_array else value
                return "lines" if cursor.peek() else "object"
            except Damage as damage:
                if self._has_object_lines():
                    return "lines"
                place = f"line {cursor.line}"
                self.skips[place] = Skip(place, str(damage), damaged=True)
                return "object"

    def _has_object_lines(self) -> bool:
        return _OBJECT_LINE.search(self.document.head.lstrip().partition("\n")[2]) is not None


def _lines(stream: IO[str]) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(iter(lambda: stream.readline(ENTRY_CHARS), ""), 1):
        if len(line) == ENTRY_CHARS and not line.endswith("\n"):
            while line and not line.endswith("\n"):
                line = stream.readline(ENTRY_CHARS)
            yield f"line {number}", Damage(_TOO_LARGE)
        elif (line := line.strip("\ufeff\x00\x1a \t\n,")) and not line.startswith(_NOT_A_RECORD):
            try:
                yield f"line {number}", parse(line)
            except Damage as damage:
                yield f"line {number}", damage
