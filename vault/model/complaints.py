"""What is wrong with a value that was given, in plain words. None of it repeats the value."""

import difflib
import re
from collections.abc import Iterable, Mapping
from typing import Any

_MUST_BE = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
    "bool": "true or false",
    "string": "text",
    "list": "a list",
    "tuple": "a list",
    "dict": "an object",
    "model": "an object",
}
_BOUNDS = {
    "greater_than_equal": "must be at least {ge:,}",
    "greater_than": "must be more than {gt:,}",
    "less_than_equal": "must be at most {le:,}",
    "less_than": "must be less than {lt:,}",
    "too_short": "must list at least {min_length:,}",
    "string_too_short": "is too short",
    "string_too_long": "is over the limit of {max_length:,} characters",
    "string_pattern_mismatch": "does not have the right form",
}


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A question with a space before it, or nothing."""
    typed, by_folded = typed[:200].casefold(), {name.casefold(): name for name in known}
    close = difflib.get_close_matches(typed, by_folded, 1, 0.72)
    return f" Did you mean {by_folded[close[0]]!r}?" if close else ""


def complaint(name: str, error: Mapping[str, Any]) -> str:
    """From one of pydantic's errors."""
    kind, limits = error["type"], error.get("ctx", {})
    if kind == "literal_error":
        choices = re.findall(r"'([^']*)'", limits["expected"]) or [limits["expected"]]
        hint = did_you_mean(str(error["input"]), choices)
        return f"`{name.rstrip('.0123456789')}` must be one of {', '.join(choices)}.{hint}"
    if kind in _BOUNDS:
        return f"`{name}` {_BOUNDS[kind].format(**limits)}."
    if expected := _MUST_BE.get(kind.partition("_")[0]):
        return f"`{name}` must be {expected}."
    return f"`{name}` is wrong: {error['msg'].removeprefix('Value error, ').rstrip('.')}."
