"""Edit TOML, and keep its comments and layout."""

import re
import tomllib
from collections.abc import MutableMapping
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Table

from vault.agents.config.document import Document, Key, UneditableError, dotted


class TomlDocument(Document):
    def _parse(self, text: str) -> Any:
        try:
            return tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise UneditableError(f"it is not valid TOML ({error})") from None

    def _meaning(self, data: Any) -> Any:
        """A table that only its children declared goes with the last of them."""
        if not isinstance(data, dict):
            return data
        meanings = {name: self._meaning(value) for name, value in data.items()}
        return {name: value for name, value in meanings.items() if value != {}}

    def _with(self, key: Key, value: Any) -> str:
        if isinstance(value, dict):
            # A new table goes last, where it cannot come between a comment and its subject.
            nested = value
            for name in reversed(key):
                nested = {name: nested}
            newline = "\r\n" if "\r\n" in self.text else "\n"
            table = tomlkit.dumps(nested).replace("\n", newline)
            text = self.text + (newline if self.text else "") + table
            with suppress(UneditableError):  # An inline table cannot be extended that way.
                self._parse(text)
                return text
        document, parent = self._open(key[:-1])
        if isinstance(value, dict):
            inline = tomlkit.inline_table()
            inline.update(value)
            value = inline
        parent[key[-1]] = value
        return document.as_string()

    def _without(self, key: Key) -> str:
        document, parent = self._open(key[:-1])
        header = re.compile(
            rf"(?:\r?\n)?\[{re.escape(dotted(key))}(?:\.[\w-]+)*\][ \t]*(?:\r?\n|\Z)"
        )
        if not header.search(self.text):
            del parent[key[-1]]
            return document.as_string()
        # tomlkit counts the comments above the next table as part of this one, and would drop them.
        _remove_values(parent[key[-1]])
        return header.sub("", document.as_string())

    def _open(self, key: Key) -> tuple[tomlkit.TOMLDocument, Any]:
        try:
            document = tomlkit.parse(self.text)
        except TOMLKitError as error:
            raise UneditableError(f"its layout cannot be edited safely ({error})") from None
        table: Any = document
        for name in key:
            table = table[name]
        return document, table


def _remove_values(table: MutableMapping[str, Any]) -> None:
    for name, value in list(table.items()):
        if isinstance(value, Table) and not value.is_super_table():
            _remove_values(value)
        else:
            del table[name]
