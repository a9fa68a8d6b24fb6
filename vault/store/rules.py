"""The rules that hooks give outside a briefing."""

from vault.model.record import Record
from vault.store.reader import UNEXPIRED, Reader


def with_triggers(records: Reader) -> list[Record]:
    """Those in use that name a path or a command."""
    return records.where(
        "shelf IN ('rules', 'profile', 'work', 'facts') AND details != '{}' "
        "AND coalesce(json_type(details, '$.on_path'), json_type(details, '$.on_command')) NOT NULL"
    )


def confirmed_rules(visible: Reader) -> list[Record]:
    """Constraints first. An identity is the main agent's persona, so it is left out."""
    return visible.where(
        f"shelf = 'rules' AND confirmed AND kind != 'identity' AND {UNEXPIRED} "
        "ORDER BY kind != 'constraint', number"
    )
