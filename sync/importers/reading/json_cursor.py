"""A cursor over JSON text of any size, which holds one value in memory at a time.

The standard decoder parses each value. Event parsers such as yajl stop for good at the first
fault, and an import has to go on to the entries after a damaged one.
"""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from vault.model.limits import NESTING_LEVELS

ENTRY_CHARS = 64 * 1024 * 1024
_CHUNK_CHARS = 1024 * 1024
_LONGEST_TOKEN = 64
# JSON that was pasted from a chat comes in a code fence, and sometimes with a comment above it.
_SPACE = re.compile(r"(?:[\s\ufeff]++|```\w*+|(?://|#)[^\n]*+)*+")
_OBJECT_START = re.compile(r'\{\s{0,40}"')
_DECODER = json.JSONDecoder(strict=False)
_ENTRY_KEYS = frozenset({"mapping", "chat_messages", "memory", "content_hash", "prompt_template"})
"""After damage, an object with one of these keys is the next entry and not a part of the last."""

TOO_LARGE = f"is over the limit of {ENTRY_CHARS >> 20} MiB for one entry"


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


class Cursor:
    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream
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
                    raise Damage(TOO_LARGE) from None
                if not self._read_more():
                    raise Damage("is cut short or not valid JSON") from None
            except (ValueError, RecursionError) as error:
                raise _damage(error) from None
            else:
                # A number at the buffer's end may go on in the next chunk.
                if end < len(self._buffer) - _LONGEST_TOKEN or not self._read_more():
                    return value, end

    def elements(self) -> Iterator[tuple[int, Any]]:
        """Each value of the array whose `[` was just taken, or its `Damage`, with its line."""
        while not self.take("]"):
            if not self.peek():
                yield self.line, Damage("is missing, because the file ends too early")
                return
            line = self.line
            try:
                yield line, self.value()
            except Damage as damage:
                yield line, damage
                if not self._find_next_entry():
                    return
            self.take(",")

    def member_names(self) -> Iterator[str]:
        """Each key of the object whose `{` was just taken. The caller consumes the value."""
        while not self.take("}"):
            key = self.value()
            if not isinstance(key, str) or not self.take(":"):
                raise Damage("is not valid JSON")
            yield key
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
            if self._is_at_entry():
                return True

    def _is_at_entry(self) -> bool:
        try:
            return not _ENTRY_KEYS.isdisjoint(self._decode()[0])
        except Damage:
            return False
