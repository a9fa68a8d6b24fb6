"""Brings the records of an older format up to date, once the vault is open and can seal them."""

from collections.abc import Callable, Sequence

from vault.service.caller import THE_VAULT
from vault.service.change import Change
from vault.service.privacy.spreading import mark_stored_replies
from vault.service.vault import Vault
from vault.store.meta import get_value, set_value

_DUE = "record_upgrade_due"
"""A meta value, set by the migration."""

STEPS: Sequence[Callable[[Change], None]] = (mark_stored_replies,)


def upgrade_records(vault: Vault) -> None:
    with vault.database.read() as connection:
        if not get_value(connection, _DUE):
            return
    with vault.change(THE_VAULT) as change:
        for step in STEPS:
            step(change)
        set_value(change.connection, _DUE, False)
