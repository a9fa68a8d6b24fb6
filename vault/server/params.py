"""The base of every method's parameters, and the field types that they share."""

import base64
import binascii
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from vault.model import limits
from vault.model.complaints import complaint
from vault.model.errors import VaultError
from vault.model.text import one_line, require_label, require_storable


class Params(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, defer_build=True)


def _checked_label(value: str, info: Any) -> str:
    return require_label(value, info.field_name)


def _checked_text(value: str, info: Any) -> str:
    return require_storable(value, info.field_name)


Label = Annotated[str, AfterValidator(_checked_label)]
"""One short line: an id, a name or a time."""
Text = Annotated[str, AfterValidator(_checked_text)]
"""Any string that can be stored: no NUL and no lone surrogate."""
Ids = Annotated[list[Label], Field(min_length=1, max_length=limits.BATCH_ITEMS)]

AnyParams = TypeVar("AnyParams", bound=Params)


def validate(model: type[AnyParams], given: dict[str, Any]) -> AnyParams:
    """A null counts as an absent parameter. The message names the field and never its value."""
    try:
        return model.model_validate(without_nulls(given))
    except ValidationError as error:
        first = error.errors()[0]
    name = one_line(".".join(map(str, first["loc"])), 80)
    if first["type"] == "extra_forbidden":
        hint = f" Use: {', '.join(model.model_fields)}." if len(first["loc"]) == 1 else ""
        raise VaultError("invalid", f"`{name}` is not a parameter here.{hint}")
    if first["type"] == "missing":
        raise VaultError("invalid", f"`{name}` is required.")
    if first["type"] == "too_long":
        most = first["ctx"]["max_length"]
        raise VaultError("too_large", f"`{name}` is over the limit of {most:,} items. Split it.")
    raise VaultError("invalid", complaint(name, first))


def without_nulls(given: Any) -> Any:
    if not isinstance(given, dict):
        return given
    return {name: value for name, value in given.items() if value is not None}


def decode_base64(value: str, field: str) -> bytes:
    try:
        return base64.b64decode(value, validate=True)
    except (binascii.Error, ValueError):
        raise VaultError("invalid", f"`{field}` must be base64.") from None
