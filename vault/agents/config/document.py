"""What the editors of JSON and TOML files have in common."""

from abc import ABC, abstractmethod
from copy import deepcopy
from typing import Any

Key = tuple[str | int, ...]
"""The way from a document's root to one value: names in objects, positions in lists."""


class UneditableError(Exception):
    """Why a file has to be left alone."""


class Document(ABC):
    """A configuration file's text, changed in one place at a time.

    After each change the text is parsed again and compared with what was meant, so a fault in an
    editor ends in a refusal and never in a damaged file.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.data = self._parse(text)

    def get(self, key: Key) -> Any:
        """The value at `key`, or None."""
        value: Any = self.data
        for part in key:
            if isinstance(part, str):
                value = value.get(part) if isinstance(value, dict) else None
            else:
                value = value[part] if isinstance(value, list) and part < len(value) else None
        return value

    def set(self, key: Key, value: Any) -> None:
        """Create missing parents too. The position just past a list's end appends to it."""
        while len(key) > 1 and self.get(key[:-1]) is None:
            key, value = key[:-1], ({key[-1]: value} if isinstance(key[-1], str) else [value])
        expected = deepcopy(self.data)
        parent = _parent_in(expected, key)
        if key[-1] == len(parent):
            parent.append(value)
        else:
            parent[key[-1]] = value
        self._accept(self._with(key, value), expected)

    def remove(self, key: Key) -> None:
        text = self._without(key)
        del self.get(key[:-1])[key[-1]]
        self._accept(text, self.data)

    def _accept(self, text: str, expected: Any) -> None:
        data = self._parse(text)
        if self._meaning(data) != self._meaning(expected):
            raise UneditableError("its layout cannot be edited safely")
        self.text, self.data = text, data

    def _meaning(self, data: Any) -> Any:
        return data

    @abstractmethod
    def _parse(self, text: str) -> Any: ...

    @abstractmethod
    def _with(self, key: Key, value: Any) -> str: ...

    @abstractmethod
    def _without(self, key: Key) -> str: ...


def _parent_in(data: Any, key: Key) -> Any:
    for depth, part in enumerate(key):
        if depth:
            data = data[key[depth - 1]]
        if not (isinstance(data, dict) if isinstance(part, str) else isinstance(data, list)):
            shape = "an object" if isinstance(part, str) else "a list"
            raise UneditableError(f"`{dotted(key[:depth])}` is not {shape}")
    return data


def dotted(key: Key) -> str:
    return ".".join(part for part in key if isinstance(part, str))
