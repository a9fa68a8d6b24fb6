"""The audit trail: who wrote and who was shown what. It holds ids, never text."""

import json
from collections import Counter
from typing import Any

from vault.model.presentation import Json
from vault.model.times import DAY, format_time, to_datetime
from vault.service.vault import Vault
from vault.store.cipher import Connection


def audit(vault: Vault, agent: str | None, limit: int, since: int | None = None) -> Json:
    """Writes and reads together, newest first."""
    vault.read_log.flush()
    with vault.database.read() as connection:
        values = [agent, agent, since or 0]
        items = ledger_entries(connection, "(? IS NULL OR actor = ?) AND at >= ?", values, limit)
        reads = connection.execute(
            "SELECT at, agent, method, records FROM reads WHERE (? IS NULL OR agent = ?) "
            "AND at >= ? ORDER BY number DESC LIMIT ?",
            (*values, limit),
        ).fetchall()
    for at, name, method, records in reads:
        items += [_audit_item("read", at, name, method, each) for each in json.loads(records)]
    items.sort(key=lambda item: item["at"].rstrip("Z"), reverse=True)
    return {"items": items[:limit]}


def activity(vault: Vault, days: int) -> Json:
    """Writes and reads on each of the last `days` days, in the owner's time zone."""
    vault.read_log.flush()
    now, zone = vault.now(), vault.settings.zone
    dates = [to_datetime(now - n * DAY).astimezone(zone).date() for n in reversed(range(days))]
    totals: dict[str, Counter[object]] = {}
    with vault.database.read() as connection:
        for name, table in (("writes", "events"), ("reads", "reads")):
            # Every zone's offset is a multiple of a quarter of an hour.
            quarters = connection.execute(
                f"SELECT min(at), count(*) FROM {table} WHERE at BETWEEN ? AND ? "
                "GROUP BY at / 900000000",
                (now - days * DAY, now),
            )
            totals[name] = Counter()
            for at, count in quarters:
                totals[name][to_datetime(at).astimezone(zone).date()] += count
    return {
        "items": [
            {"date": day.isoformat(), **{name: each[day] for name, each in totals.items()}}
            for day in dates
        ]
    }


def last_write_at(vault: Vault) -> int | None:
    with vault.database.read() as connection:
        row = connection.execute(
            "SELECT at FROM events WHERE device = ? ORDER BY sequence DESC LIMIT 1",
            (vault.ledger.device,),
        ).fetchone()
    return int(row[0]) if row else None


def readers_of(vault: Vault, ids: set[str]) -> dict[str, int]:
    """Each agent that was shown any of these records, and when it last was."""
    vault.read_log.flush()
    hint = next(iter(ids)) if len(ids) == 1 else ""
    with vault.database.read() as connection:
        rows = connection.execute(
            "SELECT agent, at, records FROM reads WHERE instr(records, ?) ORDER BY number", (hint,)
        ).fetchall()
    return {agent: at for agent, at, records in rows if not ids.isdisjoint(json.loads(records))}


def ledger_entries(
    connection: Connection, condition: str, values: list[Any], limit: int
) -> list[Json]:
    rows = connection.execute(
        "SELECT at, actor, action, record, status, note, device FROM events "
        f"WHERE {condition} ORDER BY number DESC LIMIT ?",
        (*values, limit),
    )
    return [
        _audit_item("write", at, actor, action, record)
        | {"status": status, "note": note, "device": device}
        for at, actor, action, record, status, note, device in rows
    ]


def _audit_item(kind: str, at: int, agent: str, action: str, record: str | None) -> Json:
    return {"type": kind, "at": format_time(at), "agent": agent, "action": action, "record": record}
