"""Printing for people. Stored text is only ever `Text`, never markup or escape codes."""

import sys
from collections.abc import Iterable, Sequence
from datetime import datetime

from rich.console import Console
from rich.table import Table
from rich.text import Text

from memvault.types import Record
from tui.matches import from_first_match, spans_of
from tui.wording import excerpt, status_word
from vault.model.briefing import SHORT_ID
from vault.model.text import one_line, printable

_LEAD = 150
"""Characters shown before a match that lies deep in a text."""


def console(*, stderr: bool = False) -> Console:
    plain = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not plain.is_terminal:
        plain.width = 200
    return plain


def safe(value: object, style: str = "") -> Text:
    return Text(printable("" if value is None else str(value)), style=style)


def local_time(stamp: str | None, *, seconds: bool = False) -> str:
    if stamp is None:
        return ""
    try:
        moment = datetime.fromisoformat(stamp).astimezone()
    except (OverflowError, ValueError):
        return stamp
    return moment.strftime("%Y-%m-%d %H:%M:%S" if seconds else "%Y-%m-%d %H:%M")


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str, *, stderr: bool = False
) -> None:
    """The last column wraps. In a pipe each row is one line, with tabs and no headings."""
    if _is_piped(stderr):
        _print_lines(rows, empty, stderr)
        return
    table = Table(box=None, pad_edge=False, header_style="dim")
    for position, heading in enumerate(headings):
        table.add_column(heading, no_wrap=position < len(headings) - 1, overflow="fold")
    for row in rows:
        table.add_row(*map(safe, row))
    console(stderr=stderr).print(table if table.row_count else safe(empty))


def print_records(
    records: Sequence[Record], empty: str, *, stderr: bool = False, found: Sequence[str] = ()
) -> None:
    """A line of text for each, with `found` highlighted, and its origin. In a pipe, one line."""
    if _is_piped(stderr):
        _print_lines(((r["id"][:SHORT_ID], *_about(r), _said(r)) for r in records), empty, stderr)
        return
    out = console(stderr=stderr)
    if not records:
        out.print(safe(empty))
        return
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True, style="cyan")
    table.add_column(overflow="fold")
    for record in records:
        text = safe(one_line(from_first_match(_said(record), found, _LEAD), 600))
        for span in spans_of(text.plain, found):
            text.stylize("bold underline", *span)
        text.append("\n").append(safe(" · ".join(_about(record)), "dim"))
        table.add_row(safe(record["id"][:SHORT_ID]), text)
    out.print(table)


def print_fields(fields: Iterable[tuple[str, object]]) -> None:
    given = [(name, value) for name, value in fields if value not in (None, "", [])]
    if _is_piped(stderr=False):
        _print_lines(given, "", stderr=False)
        return
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for name, value in given:
        table.add_row(safe(name), safe(value))
    console().print(table)


def _said(record: Record) -> str:
    return f"{record['speaker']}: {excerpt(record)}" if record["speaker"] else excerpt(record)


def _about(record: Record) -> list[str]:
    where, when = record["project"] or "global", local_time(record["occurred_at"])
    why = [str(reason)] if (reason := record.get("why")) else []
    return [record["kind"], status_word(record), where, record["source"], when, *why]


def _is_piped(stderr: bool) -> bool:
    return not (sys.stderr if stderr else sys.stdout).isatty()


def _print_lines(rows: Iterable[Sequence[object]], empty: str, stderr: bool) -> None:
    cells = ([" ".join(safe(cell).plain.split()) for cell in row] for row in rows)
    if text := "\n".join("\t".join(row).rstrip() for row in cells) or printable(empty):
        print(text, file=sys.stderr if stderr else sys.stdout)
