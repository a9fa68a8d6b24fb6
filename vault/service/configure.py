"""Changing the owner's settings."""

from typing import Any

from pydantic import ValidationError

from vault.model.complaints import complaint
from vault.model.errors import VaultError
from vault.service.caller import Caller
from vault.service.forgetting.retention import apply_period
from vault.service.settings import Settings
from vault.service.vault import Vault
from vault.store.meta import set_value


def change_settings(
    vault: Vault, caller: Caller, *, may_erase: bool = False, **values: Any
) -> Settings:
    with vault.change(caller) as change:
        before = vault.settings
        try:
            after = Settings.model_validate(before.model_dump(exclude_unset=True) | values)
        except ValidationError as error:
            first = error.errors()[0]
            raise VaultError("invalid", complaint(str(first["loc"][0]), first)) from None
        if (
            after.daily_proposals > before.daily_proposals
            or after.idle_minutes > before.idle_minutes
            or after.unlock_asks < before.unlock_asks
            or after.headless_is_mine > before.headless_is_mine
            or (before.review == "strict" and after.review != "strict")
        ):
            caller.require_gate("Letting agents do more")
        if after.turn_retention_days != before.turn_retention_days:
            apply_period(change, after.turn_retention_days, may_erase=may_erase)
        set_value(change.connection, "settings", after.model_dump(exclude_unset=True))
        if "paused" in values:
            change.note("pause" if after.paused else "resume")
        else:
            change.note("configure", ", ".join(values))
    return after
