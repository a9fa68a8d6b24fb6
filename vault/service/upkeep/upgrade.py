"""Brings the records of an older format up to date, once the vault is open and can seal them."""

from collections.abc import Callable, Sequence

from vault.model.secrets import find_secrets, mask_secrets
from vault.service.caller import THE_VAULT
from vault.service.change import Change
from vault.service.privacy.spreading import mark_stored_replies
from vault.service.vault import Vault
from vault.store import scanning
from vault.store.meta import get_value, set_value

_DUE = "record_upgrade_due"
"""A meta value, set by the migration."""


def _mask_stored_secrets(change: Change) -> None:
    """The first release knew fewer forms. Only captured talk is masked: nobody chose to keep it."""
    for record in scanning.records_by_text(change.records, lambda text: bool(find_secrets(text))):
        if record.kind in ("turn", "summary"):
            change.cut(record, mask_secrets(record.text), quote=record.quote)


STEPS: Sequence[Callable[[Change], None]] = (mark_stored_replies, _mask_stored_secrets)


def upgrade_records(vault: Vault) -> None:
    with vault.database.read() as connection:
        if not get_value(connection, _DUE):
            return
    with vault.change(THE_VAULT) as change:
        for step in STEPS:
            step(change)
        set_value(change.connection, _DUE, False)
