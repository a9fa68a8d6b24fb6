"""Printing for people. Stored text is only ever `Text`, never markup or escape codes."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from rich.console import Console
from rich.table import Table
from rich.text import Text

from memvault.types import Record
from tui.wording import excerpt, status_word
from vault.model.briefing import SHORT_ID
from vault.model.text import one_line, printable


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
    """The last column wraps. The others stay on one line."""
    table = Table(box=None, pad_edge=False, header_style="dim")
    for position, heading in enumerate(headings):
        table.add_column(heading, no_wrap=position < len(headings) - 1, overflow="fold")
    for row in rows:
        table.add_row(*map(safe, row))
    console(stderr=stderr).print(table if table.row_count else safe(empty))


def print_records(records: Sequence[Record], empty: str, *, stderr: bool = False) -> None:
    """A line of text for each, and under it where it comes from."""
    out = console(stderr=stderr)
    if not records:
        out.print(safe(empty))
        return
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True, style="cyan")
    table.add_column(overflow="fold")
    for record in records:
        speaker = f"{record['speaker']}: " if record["speaker"] else ""
        about = [
            record["kind"],
            status_word(record),
            record["project"] or "global",
            record["source"],
            local_time(record["occurred_at"]),
            str(record.get("why", "")),
        ]
        text = safe(speaker + one_line(excerpt(record), 600))
        text.append("\n").append(safe(" · ".join(filter(None, about)), "dim"))
        table.add_row(safe(record["id"][:SHORT_ID]), text)
    out.print(table)


def print_fields(fields: Iterable[tuple[str, object]]) -> None:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for name, value in fields:
        if value not in (None, "", []):
            table.add_row(safe(name), safe(value))
    console().print(table)
