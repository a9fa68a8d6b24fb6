"""The stretch of time that a query names: "yesterday", "last Tuesday", "in March", "3 May 2031".

Days begin and end in the owner's time zone. A period only favours records, and never hides any,
so a phrase that is misread costs little.
"""

import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from vault.model.patterns import pattern
from vault.model.times import to_datetime, to_instant

_MONTHS = (
    "january", "february", "march", "april", "may", "june", "july",
    "august", "september", "october", "november", "december",
)  # fmt: skip
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_COUNTS = {
    "a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7,
    "eight": 8, "nine": 9, "ten": 10, "eleven": 11, "twelve": 12,
    "a couple of": 2, "couple of": 2, "a few": 3, "few": 3,
}  # fmt: skip

_MONTH = rf"(?P<month>{'|'.join(_MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)})"
_UNIT = r"(?P<unit>day|week|month|year)"
_YEARS_BACK = 10
_ONE_DAY = timedelta(days=1)


class Period(NamedTuple):
    start: int
    end: int
    """Exclusive."""
    weight: float
    """1 for the likeliest reading. "In March" may also mean an earlier March."""


class NamedTime(NamedTuple):
    periods: list[Period]
    rest: str
    """The query without the phrase."""


_Days = tuple[date, date]
_Reader = Callable[[re.Match[str], date], list[_Days]]


def named_time(query: str, now: int, zone: tzinfo) -> NamedTime:
    today = to_datetime(now).astimezone(zone).date()
    periods: list[Period] = []
    rest = " ".join(query.split())
    for phrase, read in _PHRASES:
        for match in list(phrase.finditer(rest))[:2]:
            try:
                periods += [
                    Period(_midnight(first, zone), _midnight(after, zone), 0.7 if rank else 1.0)
                    for rank, (first, after) in enumerate(read(match, today))
                ]
            except (ValueError, OverflowError):  # No such day.
                continue
            rest = rest.replace(match[0], " ", 1)
    return NamedTime(periods, rest)


def period_called(text: str, now: int, zone: tzinfo) -> Period | None:
    """The period that all of `text` names, as typed into a date field. Not for ISO dates."""
    for phrase in (text, f"on {text}", f"in {text}") if re.search(r"[A-Za-z]{3}", text) else ():
        periods, rest = named_time(phrase, now, zone)
        if periods and not rest.strip():
            return periods[0]
    return None


def _midnight(day: date, zone: tzinfo) -> int:
    return to_instant(datetime.combine(day, time(), zone))


def _calendar(match: re.Match[str], today: date) -> list[_Days]:
    """A day or a month. With no year, the latest one that has begun comes first."""
    parts = match.groupdict()
    name = parts["month"].lower()
    month = int(name) if name.isdigit() else [m[:3] for m in _MONTHS].index(name[:3]) + 1
    day = int(parts.get("day") or 1)
    length = relativedelta(days=1) if parts.get("day") else relativedelta(months=1)
    if parts.get("year"):
        firsts = [date(int(parts["year"]), month, day)]
    elif parts.get("which"):
        firsts = [date(today.year - (parts["which"].lower() == "last"), month, day)]
    else:
        years = range(today.year, today.year - _YEARS_BACK, -1)
        firsts = [date(y, month, day) for y in years if (month, day) != (2, 29) or y % 4 == 0]
        latest = today.replace(day=1) - _ONE_DAY if match[0].lower().startswith("last") else today
        firsts = [first for first in firsts if first <= latest]
    return [(first, first + length) for first in firsts]


def _year(match: re.Match[str], today: date) -> list[_Days]:
    return [_unit_around(date(int(match["year"]), 1, 1), "year")]


def _days_back(days: int) -> _Reader:
    return lambda match, today: [_unit_around(today - timedelta(days=days), "day")]


def _weekday(match: re.Match[str], today: date) -> list[_Days]:
    weekday = _WEEKDAYS.index(match["weekday"].lower())
    if match["week"]:
        day = today - timedelta(days=today.weekday() + 7 - weekday)
    else:
        day = today - timedelta(days=(today.weekday() - weekday - 1) % 7 + 1)
    readings = [_unit_around(day, "day")]
    if (match["which"] or "").lower() == "this" and weekday >= today.weekday():
        readings.insert(0, _unit_around(today + timedelta(days=weekday - today.weekday()), "day"))
    return readings


def _weekend(match: re.Match[str], today: date) -> list[_Days]:
    monday = today - timedelta(days=today.weekday())
    if match["which"].lower() != "last" and today.weekday() >= 5:
        monday += timedelta(weeks=1)
    return [(monday - 2 * _ONE_DAY, monday)]


def _this_or_last(match: re.Match[str], today: date) -> list[_Days]:
    unit = match["unit"].lower()
    return [_unit_around(today - _span(unit, int(match["which"].lower() != "this")), unit)]


def _ago(match: re.Match[str], today: date) -> list[_Days]:
    unit = match["unit"].lower()
    day = today - _span(unit, _count(match))
    if unit == "week":
        return [(day - 3 * _ONE_DAY, day + 4 * _ONE_DAY)]
    if unit == "day" and "few" in match["count"].lower():
        return [(day - 2 * _ONE_DAY, day + 2 * _ONE_DAY)]
    return [_unit_around(day, unit)]


def _up_to_today(match: re.Match[str], today: date) -> list[_Days]:
    return [(today - _span(match["unit"].lower(), _count(match)), today + _ONE_DAY)]


def _count(match: re.Match[str]) -> int:
    word = (match.groupdict().get("count") or "one").lower()
    return int(word) if word.isdigit() else _COUNTS[word]


def _span(unit: str, count: int) -> relativedelta:
    days, months = {"day": (1, 0), "week": (7, 0), "month": (0, 1), "year": (0, 12)}[unit]
    return relativedelta(days=days * count, months=months * count)


def _unit_around(day: date, unit: str) -> _Days:
    first = {
        "day": day,
        "week": day - timedelta(days=day.weekday()),
        "month": day.replace(day=1),
        "year": day.replace(month=1, day=1),
    }[unit]
    return first, first + _span(unit, 1)


_WHICH_YEAR = rf"(?:,? ?{_YEAR}|(?: of)? (?P<which>last|this) year\b)"
_READERS: tuple[tuple[str, _Reader], ...] = (  # The longest phrases first.
    (rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?(?!\d)", _calendar),
    (rf"{_DAY}(?: of)? {_MONTH}{_WHICH_YEAR}?", _calendar),
    (rf"{_MONTH} (?:the )?{_DAY}{_WHICH_YEAR}?", _calendar),
    (rf"{_MONTH}(?: of)?{_WHICH_YEAR}", _calendar),
    # "May" and "March" are verbs too, and April and June are names.
    (rf"(?:in|during|last|this|early|late|mid|(?:end|start|beginning|week) of) {_MONTH}(?!['’])",
     _calendar),
    (rf"(?:in|during|(?:summer|winter|spring|autumn|fall|end|start)(?: of)?) {_YEAR}", _year),
    (r"day before yesterday\b", _days_back(2)),
    (r"(?:yesterday|last night)\b", _days_back(1)),
    (r"(?:today|tonight|this (?:morning|afternoon|evening))\b", _days_back(0)),
    (rf"(?:(?P<which>last|past|this|on) |(?=\w+ (?:of )?last week))"
     rf"(?P<weekday>{'|'.join(_WEEKDAYS)})\b(?P<week> (?:of )?last week\b)?", _weekday),
    (r"(?P<which>last|past|this|(?:over|at|on) the) weekend\b", _weekend),
    (rf"{_COUNT} {_UNIT}s? ago\b", _ago),
    (rf"(?:last|past) {_COUNT} {_UNIT}s\b", _up_to_today),
    (rf"(?:past|in the last) {_UNIT}\b", _up_to_today),
    (r"(?<!the )(?P<which>last|this) (?P<unit>week|month|year)\b", _this_or_last),
)  # fmt: skip
_PHRASES = [(pattern(rf"\b{p}", re.IGNORECASE | re.ASCII), read) for p, read in _READERS]
