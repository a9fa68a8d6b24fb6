"""Instants are integer microseconds since the epoch inside, and RFC 3339 in UTC outside."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from vault.model.errors import VaultError

SECOND = 1_000_000
HOUR = 3600 * SECOND
DAY = 24 * HOUR

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_SPAN = re.compile(r"(\d{1,9})\s*([smhdw])", re.IGNORECASE)
_SPAN_UNITS = {"s": SECOND, "m": 60 * SECOND, "h": HOUR, "d": DAY, "w": 7 * DAY}
_DAYS_AHEAD = {"today": 0, "tomorrow": 1, "next week": 7, "next month": 30, "next year": 365}
_DATE_ONLY = re.compile(r"\d{4}-\d\d-\d\d")


def to_instant(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def to_datetime(instant: int) -> datetime:
    return _EPOCH + timedelta(microseconds=instant)


def format_time(instant: int) -> str:
    return to_datetime(instant).isoformat(timespec="auto").replace("+00:00", "Z")


def format_optional(instant: int | None) -> str | None:
    return None if instant is None else format_time(instant)


def local_date(instant: int, zone: tzinfo) -> str:
    try:
        return to_datetime(instant).astimezone(zone).date().isoformat()
    except OverflowError:  # The first or last day of the calendar.
        return format_time(instant)[:10]


def day_around(instant: int, zone: tzinfo) -> tuple[int, int]:
    """The first instant of its day in `zone`, and that of the next day."""
    try:
        midnight = datetime.combine(to_datetime(instant).astimezone(zone), time(), zone)
        return min(instant, to_instant(midnight)), to_instant(midnight + timedelta(days=1))
    except OverflowError:
        return instant // DAY * DAY, instant // DAY * DAY + DAY


def parse_time(text: str, zone: tzinfo = UTC, *, end_of_day: bool = False) -> int:
    """Read a time or a date. One with no offset is in `zone`.

    A bare date is its first instant, or its last with `end_of_day`.
    """
    text = text.strip()
    try:
        if _DATE_ONLY.fullmatch(text):
            moment = datetime.combine(date.fromisoformat(text), time.max if end_of_day else time())
        else:
            moment = datetime.fromisoformat(text.upper())
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=zone)
        return to_instant(moment.astimezone(UTC))
    except (ValueError, OverflowError, OSError):
        raise VaultError(
            "invalid",
            f"{text[:60]!r} is not a time. Write it like 2031-04-09, 2031-04-09T14:30:00Z or 7d.",
        ) from None


def parse_when(
    text: str, now: int, zone: tzinfo = UTC, *, end_of_day: bool = False, past: bool = False
) -> int:
    """Read a time, a date, or a span such as `90s`, `2h` or `7d` from `now` (back, if `past`)."""
    if not past and (days := _DAYS_AHEAD.get(" ".join(text.lower().split()))) is not None:
        return parse_time(local_date(now + days * DAY, zone), zone, end_of_day=end_of_day)
    span = _SPAN.fullmatch(text.strip())
    if span is None:
        return parse_time(text, zone, end_of_day=end_of_day)
    length = int(span[1]) * _SPAN_UNITS[span[2].lower()]
    if length > 1000 * 365 * DAY:
        raise VaultError("invalid", f"The span {text!r} is too long. Use at most 1,000 years.")
    return now - length if past else now + length
