"""The audit trail: who wrote and who was shown what. It holds ids, never text."""

from collections import Counter
from typing import Any, Literal

from vault.model.times import DAY, format_time, to_datetime
from vault.protocol import Items
from vault.protocol.records import AuditEvent, DayActivity
from vault.service.vault import Vault
from vault.store import events
from vault.store.cipher import Connection

_LOGS: dict[str, Literal["events", "reads"]] = {"writes": "events", "reads": "reads"}


def audit(
    vault: Vault, agent: str | None, limit: int, since: int | None = None
) -> Items[AuditEvent]:
    """Writes and reads together, newest first."""
    with vault.database.read() as connection:
        values = [agent, agent, since or 0]
        items = ledger_entries(connection, "(? IS NULL OR actor = ?) AND at >= ?", values, limit)
    for at, name, method, records in vault.read_log.latest(agent, since or 0, limit):
        items += [_audit_item("read", at, name, method, shown) for shown in records]
    items.sort(key=lambda item: item["at"].rstrip("Z"), reverse=True)
    return {"items": items[:limit]}


def activity(vault: Vault, days: int) -> Items[DayActivity]:
    """Writes and reads on each of the last `days` days, in the owner's time zone."""
    vault.read_log.flush()
    now, zone = vault.now(), vault.settings.zone
    dates = [to_datetime(now - n * DAY).astimezone(zone).date() for n in reversed(range(days))]
    totals: dict[str, Counter[object]] = {}
    with vault.database.read() as connection:
        for name, table in _LOGS.items():
            quarters = events.count_by_quarter_hour(connection, table, now - days * DAY, now)
            totals[name] = Counter()
            for at, count in quarters:
                totals[name][to_datetime(at).astimezone(zone).date()] += count
    return {
        "items": [
            {
                "date": day.isoformat(),
                "writes": totals["writes"][day],
                "reads": totals["reads"][day],
            }
            for day in dates
        ]
    }


def last_write_at(vault: Vault) -> int | None:
    with vault.database.read() as connection:
        condition = "device = ? ORDER BY sequence DESC LIMIT 1"
        found = events.where(connection, condition, vault.ledger.device)
    return found[0].at if found else None


def ledger_entries(
    connection: Connection, condition: str, values: list[Any], limit: int
) -> list[AuditEvent]:
    return [
        {
            **_audit_item("write", event.at, event.actor, event.action, event.record),
            "status": event.status,
            "note": event.note,
            "device": event.device,
        }
        for event in events.where(
            connection, f"{condition} ORDER BY number DESC LIMIT ?", *values, limit
        )
    ]


def _audit_item(
    kind: Literal["read", "write"], at: int, agent: str, action: str, record: str | None
) -> AuditEvent:
    return {"type": kind, "at": format_time(at), "agent": agent, "action": action, "record": record}
