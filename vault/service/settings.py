"""The owner's settings. They live in the encrypted store, where no agent can edit them."""

from datetime import UTC, datetime, tzinfo
from functools import cache
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, field_validator

from vault.model.errors import VaultError
from vault.recall.models import DEFAULT_MODEL


class Settings(BaseModel):
    # Unknown names are kept, so that a setting of a later release survives an earlier one.
    model_config = ConfigDict(frozen=True, extra="allow")

    review: Literal["normal", "strict"] = Field(
        "normal", description="`strict` holds every proposal until you confirm it"
    )
    daily_proposals: int = Field(
        1000, ge=0, le=10**9, description="Proposals that one agent may make in a day"
    )
    turn_retention_days: int = Field(
        180, ge=1, le=36500, description="Days that a message of a client's conversation is kept"
    )
    headless_is_mine: bool = Field(
        False, description="Count the prompts of runs such as `claude -p` as your own words"
    )
    briefing_tokens: int = Field(
        1500, ge=100, le=2000, description="The budget of the briefing that a hook gives"
    )
    idle_minutes: int = Field(
        10,
        ge=1,
        le=1440,
        description="Idle minutes until the terminal UI asks for the passphrase again",
    )
    unlock_asks: bool = Field(
        False, description="After `lock`, only the passphrase unlocks, and not the keyring"
    )
    timezone: str = Field("", description="Your IANA time zone; empty for this machine's")
    paused: bool = False
    model: str = DEFAULT_MODEL

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        if name:
            zone_named(name)
        return name

    @property
    def zone(self) -> tzinfo:
        return zone_named(self.timezone) if self.timezone else _machine_zone()


EDITABLE = tuple(name for name, field in Settings.model_fields.items() if field.description)
"""The others have commands of their own."""


def zone_named(name: str) -> tzinfo:
    """An IANA name such as Europe/Oslo, or an offset such as +13:00."""
    try:
        if name[:1] in ("+", "-"):
            return datetime.strptime(name, "%z").tzinfo or UTC
        return UTC if name == "UTC" else ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise VaultError(
            "invalid",
            f"{name[:60]!r} is not a time zone. Use a name like Europe/Oslo, or an offset like "
            "+13:00.",
        ) from None


@cache
def _machine_zone() -> tzinfo:
    import tzlocal

    try:
        return tzlocal.get_localzone()
    except (KeyError, ValueError, OSError):
        return datetime.now().astimezone().tzinfo or UTC
