"""CSV in which a spreadsheet runs nothing."""

import csv
import io
import re
from collections.abc import Sequence
from typing import Any

from vault.model.presentation import present
from vault.model.record import Record

COLUMNS = (
    "id", "text", "kind", "status", "held", "confirmed", "project", "key", "tags", "sensitivity",
    "origin", "source", "confidence", "for_agent", "speaker", "conversation", "created_at",
    "occurred_at", "expires_at", "supersedes", "superseded_by",
)  # fmt: skip

# Quoting does not stop a formula (CWE-1236). Text that already starts with an apostrophe gets
# another, so that a reader can always take exactly one off.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def write(records: Sequence[Record], now: int) -> bytes:
    sheet = io.StringIO(newline="")
    rows = csv.writer(sheet, quoting=csv.QUOTE_ALL)
    rows.writerow(COLUMNS)
    for record in records:
        fields = dict(present(record, now))
        rows.writerow(_cell(fields[name]) for name in COLUMNS)
    # Without the byte order mark, Excel reads the file in the system's code page.
    return sheet.getvalue().encode("utf-8-sig")


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    text = ", ".join(value) if isinstance(value, list) else "" if value is None else str(value)
    return f"'{text}" if _FORMULA.match(text) else text
