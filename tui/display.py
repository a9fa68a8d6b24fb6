"""Stored text and times, as the terminal UI shows them.

Everything that comes from the vault passes through `plain` or `line`. They return `Content`, which
is never parsed as markup, with control characters spelled out.
"""

from datetime import UTC, date, datetime

from textual.content import Content

from vault.model.text import one_line, printable
from vault.protocol.records import Counted

MUTED, ACCENT = "$muted", "$primary"
PRIVATE = "$secondary"
GOOD, CAUTION, BAD = "$success", "$warning", "$error"

_LONGEST_LINE = 240
_UNITS = (("y", 365 * 86400), ("d", 86400), ("h", 3600), ("m", 60))


def plain(text: object, style: str = "") -> Content:
    return Content.styled(printable(str(text)).expandtabs(4), style)


def line(text: object, style: str = "") -> Content:
    return Content.styled(one_line(str(text), _LONGEST_LINE), style)


def dotted(*parts: Content | str | None) -> Content:
    shown = [each if isinstance(each, Content) else line(each, MUTED) for each in parts if each]
    return Content.styled(" · ", MUTED).join(shown)


def key_hint(key: str, what: str) -> Content:
    if key.isdigit():  # "2 review" would read as a count.
        return Content.assemble(
            ("press ", MUTED), (key, f"bold {ACCENT}"), " ", line(f"to {what}", MUTED)
        )
    return Content.assemble((key, f"bold {ACCENT}"), " ", line(what))


def now() -> datetime:
    return datetime.now(UTC)


def ago(stamp: str) -> str:
    """Such as "3d ago" or "in 2h"."""
    seconds = (now() - datetime.fromisoformat(stamp)).total_seconds()
    for unit, length in _UNITS:
        if count := int(abs(seconds) // length):
            return f"{count}{unit} ago" if seconds > 0 else f"in {count}{unit}"
    return "just now"


def date_and_time(stamp: str) -> str:
    try:
        moment = datetime.fromisoformat(stamp).astimezone()
    except (OverflowError, ValueError):
        return stamp
    return f"{moment.day} {moment:%b %Y %H:%M}"


def clock_time(stamp: str) -> str:
    return date_and_time(stamp)[-5:]


def local_day(stamp: str) -> str:
    """As in 2031-04-09."""
    try:
        return datetime.fromisoformat(stamp).astimezone().date().isoformat()
    except (OverflowError, ValueError):
        return stamp[:10]


def day_name(day: str) -> str:
    then, today = date.fromisoformat(day), now().astimezone().date()
    name = f"{then:%A} {then.day} {then:%B}" + (f" {then.year}" if then.year != today.year else "")
    return {0: f"Today, {name}", 1: f"Yesterday, {name}"}.get((today - then).days, name)


def when(stamp: str | None) -> Content | None:
    return dotted(Content(date_and_time(stamp)), ago(stamp)) if stamp else None


def tally(part: Counted) -> str:
    """A total at which the daemon may have stopped counting."""
    return f"{part['total']:,}{'+' if part.get('more') else ''}"
