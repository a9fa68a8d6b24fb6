"""Turn what a client sends into a method's parameters.

Clients send numbers, booleans and lists as strings, and nulls for what the model left out. The
schema says what each value is meant to be, so text that looks like JSON stays text.
"""

import json
import math
from collections.abc import Callable, Mapping
from typing import Any

from vault.agents.mcp.tools import Schema, Tool
from vault.model.errors import VaultError

# Gemini CLI adds this to every schema for its own scheduler, and passes it on.
_CLIENT_ARGUMENTS = ("wait_for_previous",)


def read_arguments(tool: Tool, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Only what the schema names gets through, and a choice only as the schema spells it."""
    params: dict[str, Any] = {}
    for name, value in arguments.items():
        if value is None or name in _CLIENT_ARGUMENTS:
            continue
        schema = tool.properties.get(name)
        if schema is None:
            known = ", ".join(tool.properties)
            raise VaultError("invalid", f"{tool.name} has no argument {name[:40]!r}. Use {known}.")
        # Some models fill every optional field with "". An empty `text` is a mistake to report.
        if value == "" and name not in tool.required and name != "text":
            continue
        params[name] = _convert(name, schema, value)
    for name in tool.required:
        if name not in params:
            raise VaultError("invalid", f"{tool.name} needs the argument `{name}`.")
    return params


def _convert(name: str, schema: Schema, value: Any) -> Any:
    convert, expected = _TYPES[schema["type"]]
    try:
        value = convert(value)
    except (ValueError, OverflowError, RecursionError):
        raise VaultError("invalid", f"`{name}` must be {expected}.") from None
    if "enum" in schema:
        value = value.strip().lower()
        if value not in schema["enum"]:
            raise VaultError("invalid", f"`{name}` must be one of {', '.join(schema['enum'])}.")
    return value


def _decoded(value: Any) -> Any:
    return json.loads(value) if isinstance(value, str) else value


def _string(value: Any) -> str:
    if isinstance(value, str):
        return value
    return str(_number(value))  # An amount or an id that the client took for a number.


def _number(value: Any) -> int | float:
    value = _decoded(value)
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise ValueError
    return value


def _integer(value: Any) -> int:
    number = _number(value)
    if number != int(number):
        raise ValueError
    return int(number)


def _boolean(value: Any) -> bool:
    value = _decoded(value.lower() if isinstance(value, str) else value)
    if not isinstance(value, bool):
        raise ValueError
    return value


def _strings(value: Any) -> list[str]:
    if isinstance(value, str) and not value.lstrip().startswith("["):
        return [part.strip() for part in value.split(",") if part.strip()]
    value = _decoded(value)
    if not isinstance(value, list):
        raise ValueError
    return [_string(item) for item in value]


_TYPES: dict[str, tuple[Callable[[Any], Any], str]] = {
    "string": (_string, "a string"),
    "integer": (_integer, "a whole number, such as 3"),
    "number": (_number, "a number, such as 0.8"),
    "boolean": (_boolean, "true or false"),
    "array": (_strings, 'a list of strings, such as ["a", "b"]'),
}
