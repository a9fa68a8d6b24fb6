"""Times as products and people write them. What cannot be read is no time, never a wrong one."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from dateutil import parser

from sync.importers.items import DateOrder, Unreadable
from vault.model.times import to_instant

_DAY_AND_MONTH = re.compile(r"(\d{1,2})([./-])\s?(\d{1,2})\2\s?(?:\d{4}|\d\d)(?!\d)")
_HAS_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d|\b\d{1,2}[- ][a-z]{3,9}[- ]\d\d\b", re.IGNORECASE)
_NUMBER = re.compile(r"\d{9,19}(\.\d+)?")
_SPREADSHEET_DAY = re.compile(r"[2-7]\d{4}([.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
# People mean ahead of UTC by "GMT+2", and dateutil would read it as behind.
_UTC_BEFORE_OFFSET = re.compile(r"\b(?:UTC|GMT) ?(?=[+-]\d)", re.IGNORECASE)


def machine_time(value: Any) -> int | None:
    """A time that a program wrote: ISO 8601 or since the epoch, UTC unless it says otherwise."""
    with suppress(ValueError, ArithmeticError, OSError):
        moment = _parse(value, None)
        return _instant(moment.replace(tzinfo=moment.tzinfo or UTC)) if moment else None
    return None


def human_time(value: Any, order: DateOrder | None = None) -> int | None:
    """A time in a note or a table, which is local unless it says otherwise."""
    with suppress(ValueError, ArithmeticError, OSError):
        moment = _parse(value, order)
        return _instant(moment.astimezone()) if moment else None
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


def _parse(value: Any, order: DateOrder | None) -> datetime | None:
    text = str(value).strip() if isinstance(value, str | int | float) else ""
    if len(text) > 60:
        return None
    if _NUMBER.fullmatch(text):
        seconds = float(text)
        while seconds > 1e11:  # Milliseconds or finer.
            seconds /= 1000
        return datetime.fromtimestamp(seconds, UTC)
    if _SPREADSHEET_DAY.fullmatch(text):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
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
    return parser.parse(
        _UTC_BEFORE_OFFSET.sub("", text),
        default=datetime(2000, 1, 1),
        dayfirst=match is not None and order == "dmy",
        tzinfos=_zone,
    )


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError("An abbreviation such as CST or IST stands for several zones.")
    return offset


def _instant(moment: datetime) -> int | None:
    return to_instant(moment) if 1900 <= moment.year < 3000 else None
