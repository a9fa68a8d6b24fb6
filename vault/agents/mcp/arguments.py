"""Turn what a client sends into a method's parameters.

Clients send numbers, booleans and lists as strings, and nulls for what the model left out. The
schema says what each value is meant to be, so text that looks like JSON stays text.
"""

import json
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, FiniteFloat, TypeAdapter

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
    adapter, expected = _TYPES[schema["type"]]
    try:
        if isinstance(value, bool) and schema["type"] != "boolean":
            raise ValueError  # pydantic would take true for 1.
        value = adapter.validate_python(value)
    except (ValueError, RecursionError):
        raise VaultError("invalid", f"`{name}` must be {expected}.") from None
    if "enum" in schema:
        value = value.strip().lower()
        if value not in schema["enum"]:
            raise VaultError("invalid", f"`{name}` must be one of {', '.join(schema['enum'])}.")
    return value


def _as_list(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith("["):
        return json.loads(value)
    return [part.strip() for part in value.split(",") if part.strip()]


# Clients take an amount or an id for a number.
_String = Annotated[str, Field(coerce_numbers_to_str=True)]
_TYPES: dict[str, tuple[TypeAdapter[Any], str]] = {
    "string": (TypeAdapter(_String), "a string"),
    "integer": (TypeAdapter(int), "a whole number, such as 3"),
    "number": (TypeAdapter(FiniteFloat), "a number, such as 0.8"),
    "boolean": (TypeAdapter(bool), "true or false"),
    "array": (
        TypeAdapter(Annotated[list[_String], BeforeValidator(_as_list)]),
        'a list of strings, such as ["a", "b"]',
    ),
}
