"""Markdown as front matter and blocks: bullets, paragraphs, table rows and code."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from sync.importers.items import Unreadable
from vault.model.limits import NESTING_LEVELS
from vault.model.secret_patterns import MASK
from vault.model.secrets import find_secrets

BULLETS = "•◦▪▫●○■□‣⁃∙·–—−→➤►▶✓✔\uf0b7\uf0a7"

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_FRONT_FIELD = re.compile(r"^[ \t]*+([\w-]++):[ \t]*+(.*(?:\n[ \t]*+- .*)*+)$", re.MULTILINE)
_WHOLE_FENCE = re.compile(
    r"(\s*+(?:# .*+\s++)?)(`{3,}+|~{3,}+)(?:markdown|mdc?|instructions|\w*rules|te?xt)?[ \t]*+"
    r"(\n(?s:.*)\n)\2\s*+"
)
_FENCE = re.compile(r"\s*(```|~~~)")
_OTHER_BULLET = re.compile(rf"^([ \t]*)[{BULLETS}]\s*(?=\S)")
_BOX = re.compile(r"\[([ xX/-])\]\s+|([☐☑☒✅])\s*")
_BOLD_LINE = re.compile(r"(\*\*|__)([^*_\n]{1,60}[^*_\n.!?:]):?\1:?")
_CODE_SPAN = re.compile(r"`[^`]*`")
_BOLD_LEVEL = 7
_MOST_LINES = 100_000
_PARSER = (
    MarkdownIt("commonmark", {"html": False, "maxNesting": 2 * NESTING_LEVELS + 4})
    .enable("table")
    .disable(["code", "reference", "inline"])
)


@dataclass(slots=True, kw_only=True)
class Block:
    style: Literal["bullet", "paragraph", "row", "code"]
    text: str
    line: int
    headings: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    """The bullets that it is nested in."""
    done: bool | None = None
    """The state of its task box, if it has one."""
    has_children: bool = False


@dataclass
class Note:
    body: str
    first_line: int = 1
    front: dict[str, Any] = field(default_factory=dict)
    comments: dict[int, str] = field(default_factory=dict)
    """HTML comments by line. No reader of the note sees them, so `body` leaves them out."""

    @classmethod
    def parse(cls, text: str) -> "Note":
        if text.count("\n") > _MOST_LINES:
            raise Unreadable(f"is over the limit of {_MOST_LINES:,} lines for a note. Split it.")
        text = _mask_across_lines(text)
        text = _unfenced(text)
        match = _FRONT_MATTER.match(text)
        front = _front_matter(match[1] or "") if match else None
        note = cls("")
        if match and front is not None:
            note.front, note.first_line = front, match[0].count("\n") + 1
            text = _unfenced(text[match.end() :])
        note.body = "\n".join(_visible_lines(text, note.first_line, note.comments))
        return note

    @cached_property
    def lines(self) -> list[str]:
        return self.body.split("\n")

    @cached_property
    def blocks(self) -> list[Block]:
        return _Outline(self.first_line).read(_PARSER.parse(self.body))


def _mask_across_lines(text: str) -> str:
    """A private key would pass for ordinary lines once the text is taken apart."""
    for found in reversed(find_secrets(text)):
        if breaks := text.count("\n", found.start, found.end):
            text = text[: found.start] + MASK + "\n" * breaks + text[found.end :]
    return text


def _unfenced(text: str) -> str:
    """A document that was copied from a chat is often still inside its code fence."""
    match = _WHOLE_FENCE.fullmatch(text)
    if match is None:
        return text
    # If the first fence inside could close it, these are several blocks of code.
    inner = re.search(rf"^{match[2]}(.*)", match[3], re.MULTILINE)
    is_labelled = text[match.end(2) : match.start(3)].strip() != ""
    return text if inner and not (is_labelled or inner[1].strip()) else match[1] + match[3]


def _front_matter(text: str) -> dict[str, Any] | None:
    try:
        # The base loader leaves dates and numbers as they were written, and builds no objects.
        front = yaml.load(text, yaml.BaseLoader) if text.strip() else {}
    except (yaml.YAMLError, RecursionError):
        # Models often write a value with a colon and no quotes, which is not YAML.
        front = dict(_FRONT_FIELD.findall(text)) or None
    if not isinstance(front, dict):
        return None
    return {str(key).lower(): value for key, value in front.items()}


def _visible_lines(text: str, first_line: int, comments: dict[int, str]) -> list[str]:
    lines, fenced, commented = [], False, False
    last_close = first_line + text.count("\n", 0, max(text.rfind("-->"), 0))
    for number, line in enumerate(text.split("\n"), first_line):
        if not commented and _FENCE.match(line):
            fenced = not fenced
        if not fenced:
            line = f"<!--{line}" if commented else line
            commented = False
            # Blanking code spans keeps positions, and keeps a comment quoted in one.
            while (start := _blank_code(line).find("<!--")) >= 0:
                comment, closed, rest = line[start + 4 :].partition("-->")
                if not closed and number >= last_close:
                    break
                comments[number] = comments.get(number, "") + comment
                line, commented = line[:start] + rest, not closed
            line = _OTHER_BULLET.sub(r"\1- ", line)
        lines.append(line.rstrip())
    return lines


def _blank_code(line: str) -> str:
    return _CODE_SPAN.sub(lambda span: " " * len(span[0]), line) if "<!--" in line else line


class _Outline:
    """Follows the parser's tokens, keeping track of the open headings and bullets."""

    def __init__(self, first_line: int) -> None:
        self._first_line = first_line
        self._blocks: list[Block] = []
        self._headings: dict[int, str] = {}
        self._bullets: list[Block] = []
        self._columns: list[str] = []
        self._cells: list[str] = []

    def read(self, tokens: list[Token]) -> list[Block]:
        line = self._first_line
        for index, token in enumerate(tokens):
            line = self._first_line + token.map[0] if token.map else line
            if token.level > 2 * NESTING_LEVELS:
                raise Unreadable(
                    f"is nested past the limit of {NESTING_LEVELS} levels on line {line}."
                )
            if token.type == "list_item_open":
                if self._bullets:
                    self._bullets[-1].has_children = True
                self._bullets.append(self._add("bullet", "", line))
            elif token.type == "list_item_close":
                self._bullets.pop()
            elif token.type == "fence":
                code = f"{token.markup}{token.info}\n{token.content.rstrip()}\n{token.markup}"
                self._text("code", code, line)
            elif token.type == "inline":
                self._inline(tokens[index - 1], token.content.strip(), line)
            elif token.type == "table_open":
                self._columns = []
            elif token.type == "tr_close" and self._cells:
                pairs = zip(self._columns, self._cells, strict=False)
                cells = (f"{name}: {cell}" if name else cell for name, cell in pairs if cell)
                self._add("row", "; ".join(cells), line)
                self._cells = []
        return [block for block in self._blocks if block.text]

    def _inline(self, opener: Token, text: str, line: int) -> None:
        bold = _BOLD_LINE.fullmatch(text.partition("\n")[0])
        # A rule straight under a sentence is meant as a divider, and makes no heading of it.
        divided = opener.markup == "-" and ("\n" in text or len(text) > 60 or text.endswith("."))
        if opener.type == "th_open":
            self._columns.append(text)
        elif opener.type == "td_open":
            self._cells.append(text)
        elif opener.type == "heading_open" and not divided and not self._bullets:
            self._heading(int(opener.tag[1]), text)
        elif bold and not self._bullets:
            self._heading(_BOLD_LEVEL, bold[2])
            self._text("paragraph", text.partition("\n")[2], line + 1)
        else:
            self._text("paragraph", text, line)

    def _heading(self, level: int, text: str) -> None:
        self._headings = {at: title for at, title in self._headings.items() if at < level}
        self._headings[level] = text.strip("*_: ")

    def _text(self, style: Literal["paragraph", "code"], text: str, line: int) -> None:
        if not self._bullets:
            self._add(style, text, line)
            return
        bullet = self._bullets[-1]
        if not bullet.text and (box := _BOX.match(text)):
            bullet.done = (box[1] or box[2]) not in " /☐"
            text = text[box.end() :]
        bullet.text = f"{bullet.text}\n{text}".strip()

    def _add(
        self, style: Literal["bullet", "paragraph", "row", "code"], text: str, line: int
    ) -> Block:
        block = Block(
            style=style,
            text=text,
            line=line,
            headings=tuple(self._headings.values()),
            parents=tuple(bullet.text for bullet in self._bullets),
        )
        self._blocks.append(block)
        return block
