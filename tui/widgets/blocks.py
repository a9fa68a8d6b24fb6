"""Pieces of a page of text. Each is a function from a width to the lines that fill it."""

from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest

from textual.content import Content

from tui.display import ACCENT, MUTED, key_hint, plain

Block = Callable[[int], list[Content]]
Words = Content | str
"""A bare string is plain text too, never markup."""

_NOTHING = Content()
_NARROWEST_COLUMN = 24


def gap(width: int) -> list[Content]:
    return [_NOTHING]


def paragraph(words: Words, style: str = "") -> Block:
    content = words if isinstance(words, Content) else plain(words, style)
    return lambda width: content.wrap(max(width, 2)) or [_NOTHING]


def heading(title: str, style: str = ACCENT) -> Block:
    return paragraph(title, f"bold {style}")


def stack(blocks: Iterable[Block]) -> Block:
    kept = list(blocks)
    return lambda width: [each for block in kept for each in block(width)]


def section(title: str, blocks: Sequence[Block], style: str = ACCENT) -> Block:
    """Takes no room when there is nothing to put in it."""
    return stack([gap, heading(title, style), *blocks] if blocks else [])


def hanging(first: Content, body: Block, rest: Content | None = None) -> Block:
    """`first` stands before the first line, and `rest` (or blanks) before the others."""
    margin = rest or Content.blank(first.cell_length)

    def draw(width: int) -> list[Content]:
        lines = body(width - first.cell_length)
        return [(margin if number else first) + each for number, each in enumerate(lines)]

    return draw


def bullet(words: Words, mark: str = "•", style: str = MUTED) -> Block:
    return hanging(Content.styled(f"{mark} ", style), paragraph(words))


def barred(body: Block, style: str = "$rule") -> Block:
    bar = Content.styled("│ ", style)
    return hanging(bar, body, bar)


def fields(pairs: Iterable[tuple[Words, Words | None]]) -> Block:
    """Labels and their values, in two columns. A label with no value is left out."""
    rows = [
        (label if isinstance(label, Content) else plain(label, MUTED), value)
        for label, value in pairs
        if value
    ]
    widest = min(26, max((label.cell_length for label, _ in rows), default=0))
    return stack(
        hanging(label.truncate(widest, ellipsis=True, pad=True) + "  ", paragraph(value))
        for label, value in rows
    )


def columns(left: Block, right: Block) -> Block:
    def draw(width: int) -> list[Content]:
        half = (width - 2) // 2
        if half < _NARROWEST_COLUMN:
            return [*left(width), _NOTHING, *right(width)]
        pairs = zip_longest(left(half), right(half), fillvalue=_NOTHING)
        return [one.truncate(half, pad=True) + "  " + other for one, other in pairs]

    return draw


def centred(body: Block, most: int = 56) -> Block:
    def draw(width: int) -> list[Content]:
        lines = [each.rstrip() for each in body(min(width - 2, most))]
        return [each.pad_left((width - each.cell_length) // 2) for each in lines]

    return draw


def empty_state(title: str, advice: str = "", *keys: tuple[str, str]) -> Block:
    """What belongs here, and the keys that put it here."""
    parts = [paragraph(title, "bold")]
    if advice:
        parts.append(paragraph(advice, MUTED))
    if keys:
        parts.append(paragraph(Content("    ").join(key_hint(*each) for each in keys)))
    return centred(stack(parts))
