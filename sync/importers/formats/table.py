"""CSV with a header row, as a spreadsheet in any locale saves it."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from sync.importers.formats.kinds import guess_kind
from sync.importers.formats.source import Format, Source
from sync.importers.items import DateOrder, Finding, Item, Skip, Unreadable
from sync.importers.reading.dates import date_order, human_time
from sync.importers.reading.documents import (
    HEAD_BYTES,
    NOTE_CHARS,
    NOTE_SUFFIXES,
    TABLE_SUFFIXES,
)
from vault.model.record import KINDS, LAYER_OF, Sensitivity

# For each field, the names that its column may have, the most telling first.
_COLUMNS = {
    "text": "text memory memories content fact note notes message body value description",
    "time": "occurredat date time timestamp datetime createdat created createdon saved when",
    "expiry": "expiresat expires expiry",
    "kind": "kind type category",
    "tags": "tags tag labels",
    "project": "project",
    "speaker": "speaker role author",
    "conversation": "conversation",
    "status": "status",
    "held": "held",
    "sensitivity": "sensitivity",
    "agent": "foragent",
}
_TEXT_IN_TWO_WORDS = re.compile(r"(memory|note|fact|message)(text|content)|savedmemory")
_DELIMITERS = ",;\t|"
_ROWS_ABOVE_HEADER = 30
_ENDED = ("superseded", "expired", "revoked", "rejected", "deleted", "completed")
_SENSITIVITIES: dict[str, Sensitivity] = {"sensitive": "sensitive"}
# The apostrophe that an export puts before text that a spreadsheet would run as a formula.
_GUARDED = re.compile(r"^'(?='*(?:[\t\r\n]|\s*[=+\-@＝＋－＠]))")


@dataclass(frozen=True, slots=True)
class _Header:
    delimiter: str
    line: int
    cells: list[str]
    columns: dict[str, int]


def claims(source: Source) -> bool:
    if source.document.suffix in TABLE_SUFFIXES | NOTE_SUFFIXES:
        return source.document.suffix in TABLE_SUFFIXES
    header = _header(source.document.head)
    return header is not None and "text" in header.columns and len(header.columns) > 1


def read(source: Source) -> Iterator[Finding]:
    csv.field_size_limit(NOTE_CHARS)
    header = _header(source.text[:HEAD_BYTES])
    if header is None or "text" not in header.columns:
        raise Unreadable(
            "has no header row that names a text column. "
            "Call the column that holds the memories `text`, `memory` or `content`."
        )
    rows: list[tuple[int, dict[str, str]] | Skip] = []
    for line, cells in _rows(source.text, header.delimiter):
        if line <= header.line or (
            cells is not None and _trimmed(cells) in ([], ["```"], header.cells)
        ):
            continue
        if cells is None:
            rows.append(Skip(f"line {line}", "has a quote that is never closed", damaged=True))
        elif len(header.cells) == 1:
            rows.append(
                (line, {"text": header.delimiter.join(cells).strip(f"{header.delimiter} ")})
            )
        elif len(_trimmed(cells)) > len(header.cells):
            rows.append(Skip(f"line {line}", "has more cells than the header", damaged=True))
        else:
            cells = [_GUARDED.sub("", cell).strip() for cell in cells]
            rows.append((line, {f: cells[i] for f, i in header.columns.items() if i < len(cells)}))
    dates = (
        (row[0], row[1].get(field, ""))
        for row in rows
        if not isinstance(row, Skip)
        for field in ("time", "expiry")
    )
    order = date_order(dates, source.context.date_order)
    spellings: dict[str, str] = {}
    for row in rows:
        if not isinstance(row, Skip) and (project := row[1].get("project", ""))[:1] not in (
            "",
            "/",
        ):
            row[1]["project"] = spellings.setdefault(project.casefold(), project)
        yield row if isinstance(row, Skip) else _item(source, *row, order)


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str] | None]]:
    """Each row with its first line. An unclosed quote costs one line, not all that follow."""
    lines, start = io.StringIO(text).readlines(), 0
    while start < len(lines):
        rest = (lines[index] for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            yield start + 1, next(reader)
            start += reader.line_num
        except csv.Error:
            loose = csv.reader([lines[start]], delimiter=delimiter, skipinitialspace=True)
            yield start + 1, None if lines[start].count('"') % 2 else next(loose)
            start += 1


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _header(head: str) -> _Header | None:
    headers = []
    for delimiter in _DELIMITERS:
        for line, cells in islice(_rows(head, delimiter), _ROWS_ABOVE_HEADER):
            names = [re.sub(r"\(.*\)|[\W_]", "", cell.casefold()) for cell in cells or []]
            columns = {
                field: names.index(found)
                for field, known in _COLUMNS.items()
                if (found := next((name for name in known.split() if name in names), None))
            }
            spelled_out = (n for n, name in enumerate(names) if _TEXT_IN_TWO_WORDS.fullmatch(name))
            if "text" not in columns and (position := next(spelled_out, None)) is not None:
                columns["text"] = position
            if {"id", "supersededby"} <= set(names):  # memvault's own export.
                columns["id"] = names.index("id")
            if columns and not any(name[:4].isdigit() for name in names):
                headers.append(_Header(delimiter, line, _trimmed(cells or []), columns))
    # A title such as "Memories" looks like a header too, but names fewer columns.
    return max(
        headers,
        key=lambda h: (len(h.columns), len(h.cells) > 1, not _is_title(h), -h.line),
        default=None,
    )


def _is_title(header: _Header) -> bool:
    return [cell.casefold() for cell in header.cells] in (["memories"], ["notes"])


def _item(source: Source, line: int, row: dict[str, str], order: DateOrder | None) -> Item | Skip:
    place, text = f"line {line}", row.get("text", "")
    label, status = row.get("kind", "").casefold(), row.get("status", "").casefold()
    if not text:
        return Skip(place, "has no text", damaged=True)
    if status in _ENDED:
        return Skip(place, f"is {status}")
    if label in ("approval", "scratch") or row.get("held", "").casefold() in ("true", "yes"):
        return Skip(place, "is an approval, a scratch note or a proposal that was never accepted")
    expires_at = human_time(row.get("expiry"), order)
    if row.get("expiry") and expires_at is None:
        return Skip(place, "has an expiry that is not a date", damaged=True)
    kind = next((kind for kind in KINDS if kind == label), None) or guess_kind(text, (label,))
    is_history = LAYER_OF[kind] == "episode"
    return Item(
        text=text,
        kind=kind,
        place=place,
        # The same thing can be said, or happen, more than once.
        slot=f"{row.get('conversation')} {row.get('time') or line} {text}" if is_history else None,
        exported_id=row.get("id") or None,
        occurred_at=source.time(row.get("time"), line, order),
        expires_at=expires_at,
        speaker=row.get("speaker") or None,
        conversation=row.get("conversation") or None,
        project=row.get("project") or None,
        for_agent=row.get("agent") or None,
        tags=tuple(tag.strip("#[]\"' ") for tag in re.split("[,;|]", row.get("tags", ""))),
        sensitivity=_SENSITIVITIES.get(row.get("sensitivity", "").casefold()),
    )


FORMAT = Format("csv", claims, read)
