"""The field types of everything portable. They check what the vault's own write path checks."""

import re
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationError,
    ValidationInfo,
    WithJsonSchema,
)

from vault.model import limits
from vault.model.draft import as_measured
from vault.model.errors import VaultError
from vault.model.text import one_line, require_label, require_text
from vault.model.times import format_time, parse_time

NO_DEVICE = "0" * 16
LOWEST_STAMP = f"{0:016x}-{NO_DEVICE}"
"""Loses to every stamp that a device has made."""
FIRST_REAL_STAMP = f"{1_000_000:016x}-{NO_DEVICE}"

# A tick stays far below 2**64, so that a clock which has seen it can still count on.
STAMP_PATTERN = "0[0-9a-f]{15}-[0-9a-f]{16}"
_RFC_3339 = re.compile(r"\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)")


class Portable(BaseModel):
    """Unknown fields are ignored, so that a later release can add some."""

    model_config = ConfigDict(strict=True, extra="ignore", defer_build=True)


def _instant(value: Any) -> int:
    if not isinstance(value, str) or not _RFC_3339.fullmatch(value):
        raise ValueError("it must be an RFC 3339 time, such as 2031-04-09T14:30:00Z")
    return parse_time(value)


def _text(value: str, info: ValidationInfo) -> str:
    require_text(as_measured(value), info.field_name or "text")
    return value


def _label(value: str, info: ValidationInfo) -> str:
    require_label(as_measured(value), info.field_name or "label")
    return value


def _length(most: int) -> WithJsonSchema:
    return WithJsonSchema({"type": "string", "minLength": 1, "maxLength": most})


Time = Annotated[
    int,
    PlainValidator(_instant),
    PlainSerializer(format_time),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]
Text = Annotated[str, AfterValidator(_text), _length(limits.TEXT_BYTES)]
Label = Annotated[str, AfterValidator(_label), _length(limits.LABEL_CHARS)]
Id = Annotated[str, Field(pattern="^[A-Za-z0-9][A-Za-z0-9._:-]{0,127}$")]
Stamp = Annotated[str, Field(pattern=f"^{STAMP_PATTERN}$")]
DeviceId = Annotated[str, Field(pattern="^[0-9a-f]{16}$")]
Hex16 = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
Hex32 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Hex64 = Annotated[str, Field(pattern="^[0-9a-f]{128}$")]
Count = Annotated[int, Field(ge=0, lt=2**63)]

AnyPortable = TypeVar("AnyPortable", bound=BaseModel)


def validated(model: type[AnyPortable], given: Any) -> AnyPortable:
    """Check parsed JSON. A refusal names the field and never its value."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
    if not first["loc"]:
        raise VaultError("invalid", "It must be a JSON object.")
    name = one_line(".".join(map(str, first["loc"])), 80)
    if first["type"] == "missing":
        raise VaultError("invalid", f"`{name}` is required.")
    code = "too_large" if first["type"] == "too_long" else "invalid"
    raise VaultError(code, f"`{name}` is wrong: {first['msg'].removeprefix('Value error, ')}.")


def is_stand_in(stamp: str) -> bool:
    """The revisions of a bundle that is not the owner's get these, and so outrank no real one."""
    return stamp < FIRST_REAL_STAMP


def device_of(stamp: str) -> str:
    return stamp[17:33]
