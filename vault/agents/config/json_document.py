"""Edit JSON, with or without comments, and keep every byte that the edit does not concern."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import json5

from vault.agents.config.document import Document, Key, UneditableError

Syntax = Literal["json", "jsonc", "json5"]

_STRING = r""" "(?:[^"\\]|\\.)*+" | '(?:[^'\\]|\\.)*+' """
_COMMENT = r" //[^\r\n]* | /\*.*?\*/ "
_FLAGS = re.VERBOSE | re.DOTALL
_TOKEN = re.compile(rf"({_COMMENT}) | {_STRING} | [][{{}}:,] | [^][{{}}:,\s/]+", _FLAGS)


@dataclass
class _Node:
    """Where a value lies. `start` is at its name, if it has one."""

    start: int
    value_start: int
    end: int
    name: str | None = None
    comma: int | None = None
    children: list["_Node"] = field(default_factory=list)


class JsonDocument(Document):
    def __init__(self, text: str, syntax: Syntax) -> None:
        self._syntax = syntax
        self._newline = "\r\n" if "\r\n" in text else "\n"
        if not text.strip() or (syntax != "json" and next(_tokens(text), None) is None):
            text += self._newline if text and not text.endswith("\n") else ""
            text += "{}" + self._newline
        super().__init__(text)

    def _parse(self, text: str) -> Any:
        try:
            if self._syntax == "json5":
                data = json5.loads(text)
            else:
                data = json.loads(_as_plain_json(text) if self._syntax == "jsonc" else text)
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            raise UneditableError(f"it is not valid JSON ({error.msg}: {place})") from None
        except (ValueError, RecursionError) as error:
            raise UneditableError(f"it is not valid {self._syntax.upper()} ({error})") from None
        if not isinstance(data, dict):
            raise UneditableError("it does not hold a JSON object")
        return data

    def _with(self, key: Key, value: Any) -> str:
        text, parent = self.text, self._find(key[:-1])
        inline = "\n" not in text[parent.value_start : parent.end] and bool(parent.children)
        if old := _child(parent, key[-1]):
            was_inline = "\n" not in text[old.value_start : old.end]
            written = self._dump(value, None if was_inline else self._indent_at(old.start))
            return text[: old.value_start] + written + text[old.end :]

        outer = self._indent_at(parent.start)
        last = parent.children[-1] if parent.children else None
        indent = self._indent_at(last.start) if last else outer + self._indent_step()
        member = f"{json.dumps(key[-1])}: " if isinstance(key[-1], str) else ""
        member += self._dump(value, None if inline else indent)
        member = " " + member if inline else self._newline + indent + member
        # After any comment that ends the container, which belongs to what is already there.
        at = len(text[: parent.end - 1].rstrip())
        if last is None:
            closer_has_own_line = "\n" in text[at : parent.end]
            member += "" if closer_has_own_line else self._newline + outer
            return text[:at] + member + text[at:]
        if last.comma is not None:
            return text[:at] + member + "," + text[at:]
        return text[: last.end] + "," + text[last.end : at] + member + text[at:]

    def _without(self, key: Key) -> str:
        text, parent, node = self.text, self._find(key[:-1]), self._find(key)
        before, after = text[: node.start], text[node.end :]
        if node.comma is not None:
            after = text[node.end : node.comma] + text[node.comma + 1 :]
        elif len(parent.children) > 1 and (comma := parent.children[-2].comma) is not None:
            before = text[:comma] + text[comma + 1 : node.start]
        if len(before.rstrip()) == parent.value_start + 1 and after.lstrip()[0] in "]}":
            return before.rstrip() + after.lstrip()
        # A line break may end a comment, so one has to stay on either side.
        return (before.rstrip() if after[0] in "\r\n" else before.rstrip(" \t")) + after

    def _find(self, key: Key) -> _Node:
        tokens = _tokens(self.text)
        node = _read_value(next(tokens), tokens)
        for part in key:
            child = _child(node, part)
            if child is None:
                raise UneditableError("its layout cannot be edited safely")
            node = child
        return node

    def _dump(self, value: Any, indent: str | None) -> str:
        if indent is None:
            return json.dumps(value, ensure_ascii=False)
        text = json.dumps(value, ensure_ascii=False, indent=self._indent_step())
        return text.replace("\n", self._newline + indent)

    def _indent_at(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _indent_step(self) -> str:
        first = re.search(r"^[ \t]+(?=[\"'\w])", self.text, re.MULTILINE)
        return first[0] if first else "  "


def _tokens(text: str) -> Iterator[re.Match[str]]:
    return (token for token in _TOKEN.finditer(text) if not token[1])


def _as_plain_json(text: str) -> str:
    """Blank out comments and trailing commas, so that an error keeps its line and column."""
    text = _TOKEN.sub(lambda token: re.sub(r".", " ", token[0]) if token[1] else token[0], text)
    trailing_comma = re.compile(rf"{_STRING} | [\[{{]\s*, | (,)(?=\s*[\]}}])", _FLAGS)
    return trailing_comma.sub(lambda found: " " if found[1] else found[0], text)


def _read_value(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Node:
    """The text has been parsed already, so only positions are of interest here."""
    node = _Node(first.start(), first.start(), first.end())
    if first[0] not in ("{", "["):
        return node
    while (token := next(tokens))[0] not in ("}", "]"):
        if token[0] == ",":
            node.children[-1].comma = token.start()
        elif first[0] == "[":
            node.children.append(_read_value(token, tokens))
        else:
            next(tokens)  # The colon.
            child = _read_value(next(tokens), tokens)
            child.start, child.name = token.start(), _name(token[0])
            node.children.append(child)
    node.end = token.end()
    return node


def _name(token: str) -> str:
    if "\\" in token:
        return str(next(iter(json5.loads(f"{{{token}:0}}"))))
    return token[1:-1] if token[0] in "\"'" else token


def _child(parent: _Node, part: str | int) -> _Node | None:
    if isinstance(part, int):
        return parent.children[part] if part < len(parent.children) else None
    # Of two members with one name, parsers keep the last.
    return next((child for child in reversed(parent.children) if child.name == part), None)
