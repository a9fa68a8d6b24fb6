"""Dates mean what they mean where they were typed: the daemon may run in another time zone."""

import os
import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from vault.model.times import format_time, parse_time


def local_zone() -> str | None:
    """The zone in TZ, as a name or an offset. With no TZ, the vault's own setting applies."""
    name = os.environ.get("TZ", "").lstrip(":")
    if not name:
        return None
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        return datetime.now(UTC).astimezone().strftime("%z")


def pinned(text: str, *, end_of_day: bool = False) -> str:
    """Give a date or a bare time this process's zone. Spans such as `7d` pass through."""
    name = local_zone()
    if name is None or not re.match(r"\s*\d{4}-", text):
        return text
    zone = datetime.strptime(name, "%z").tzinfo if name[0] in "+-" else ZoneInfo(name)
    return format_time(parse_time(text, zone or UTC, end_of_day=end_of_day))
