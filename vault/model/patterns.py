"""Keeps the cost of the vault's many regular expressions off the paths where someone waits."""

import re
from collections.abc import Callable
from functools import wraps
from hashlib import blake2b
from typing import Any, TypeVar, cast

Found = TypeVar("Found")

_SCANS_KEPT = 256
_WORTH_KEEPING = 100


class _Pending:
    def __init__(self, source: str, flags: int) -> None:
        self.pattern, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)
        return value


def pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """Like `re.compile`, but on first use. Compiling them all would delay the first briefing."""
    return cast(re.Pattern[str], _Pending(source, flags))


def scanned_once(scan: Callable[[str], tuple[Found, ...]]) -> Callable[[str], tuple[Found, ...]]:
    """Several steps of one write scan the same text. `scan` must return positions, not words.

    `lru_cache` would keep the text itself in memory, after it is masked or forgotten.
    """
    recent: dict[bytes, tuple[Found, ...]] = {}

    @wraps(scan)
    def cached(text: str) -> tuple[Found, ...]:
        if len(text) < _WORTH_KEEPING:
            return scan(text)
        digest = blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
        if (found := recent.get(digest)) is None:
            if len(recent) >= _SCANS_KEPT:
                recent.clear()
            found = recent[digest] = scan(text)
        return found

    return cached
