"""Times as products and people write them. What cannot be read is no time, never a wrong one."""

import re
import warnings
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from dateutil import parser

from sync.importers.items import DateOrder, Unreadable
from vault.model.times import to_instant

_DAY_AND_MONTH = re.compile(r"(\d{1,2})([./-])\s?(\d{1,2})\2\s?(?:\d{4}|\d\d)(?!\d)")
_HAS_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d|\b\d{1,2}[- ][a-z]{3,9}[- ]\d\d\b", re.IGNORECASE)
_NUMBER = re.compile(r"\d{9,16}(\.\d+)?")
_SPREADSHEET_DAY = re.compile(r"[2-7]\d{4}([.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_ZONES = {"PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "EST": -5, "EDT": -4, "CET": 1, "CEST": 2}
_ZONE_SECONDS = {name: hours * 3600 for name, hours in _ZONES.items()}


def machine_time(value: Any) -> int | None:
    """A time that a program wrote: ISO 8601, UTC unless it says otherwise, or since the epoch."""
    try:
        if isinstance(value, str) and _NUMBER.fullmatch(value):
            value = float(value)
        if isinstance(value, int | float) and value > 1:
            while 1e11 < value < 1e20:  # Milliseconds or finer.
                value /= 1000
            return _instant(datetime.fromtimestamp(value, UTC))
        moment = _parse(value.strip(), None) if isinstance(value, str) else None
        return _instant(moment.replace(tzinfo=moment.tzinfo or UTC)) if moment else None
    except (ValueError, ArithmeticError, OSError):
        return None


def human_time(value: Any, order: DateOrder | None = None) -> int | None:
    """A time in a note or a table, which is local unless it says otherwise."""
    text = value.strip() if isinstance(value, str) else ""
    if _NUMBER.fullmatch(text):
        return machine_time(text)
    try:
        if _SPREADSHEET_DAY.fullmatch(text):
            seconds = round(float(text.replace(",", ".")) * 86400)
            return _instant((_SPREADSHEET_EPOCH + timedelta(seconds=seconds)).astimezone())
        moment = _parse(text, order)
        return _instant(moment.astimezone()) if moment else None
    except (ValueError, ArithmeticError, OSError):
        return None


def date_order(dates: Iterable[tuple[int, str]], chosen: DateOrder | None) -> DateOrder | None:
    """Whether the day or the month comes first in a file, judged by all its (line, date) pairs."""
    orders: set[DateOrder] = set()
    doubtful = None
    for line, text in dates:
        if match := _DAY_AND_MONTH.match(text.strip()):
            if order := _evident_order(match):
                orders.add(order)
            elif int(match[1]) != int(match[3]):
                doubtful = doubtful or (line, match[0])
    if len(orders) == 1 and chosen is None:
        return orders.pop()
    if doubtful and chosen is None:
        raise Unreadable(
            f"has an ambiguous date on line {doubtful[0]}: in {doubtful[1]}, the day or the month "
            "may come first. Say which with `--dates dmy` or `--dates mdy`."
        )
    return chosen


def _evident_order(match: re.Match[str]) -> DateOrder | None:
    if int(match[3]) > 12:
        return "mdy"
    return "dmy" if int(match[1]) > 12 or match[2] == "." else None


def _parse(text: str, order: DateOrder | None) -> datetime | None:
    if len(text) > 60:
        return None
    try:
        return datetime.fromisoformat(text.upper())
    except ValueError:
        text = re.sub("[年月]", "-", text).replace("日", " ")
    if match := _DAY_AND_MONTH.match(text):
        order = order or _evident_order(match)
        if order is None and int(match[1]) != int(match[3]):
            return None
    elif not _HAS_YEAR.search(text):
        return None
    with warnings.catch_warnings(action="ignore"):  # About names of zones that it does not know.
        day_first = match is not None and order == "dmy"
        return parser.parse(text, default=datetime(2000, 1, 1), dayfirst=day_first,
                            tzinfos=_ZONE_SECONDS)  # fmt: skip


def _instant(moment: datetime) -> int | None:
    return to_instant(moment) if 1900 <= moment.year < 3000 else None
