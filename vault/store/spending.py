"""What was spent under approvals, and the answer that each request got."""

import hashlib
import json
from decimal import Decimal
from typing import Any, NamedTuple

from vault.model.amounts import EXACT, format_amount
from vault.model.approvals import Approval, Terms
from vault.model.record import Record
from vault.store.cipher import Connection


class Request(NamedTuple):
    agent: str
    request_id: str
    mac: bytes
    at: int


class Spend(NamedTuple):
    agent: str
    request_id: str
    at: int
    amount: str | None
    currency: str | None


def issue(connection: Connection, terms: Terms) -> None:
    connection.execute(
        "INSERT OR IGNORE INTO issued_terms VALUES (?, ?)", (_digest(terms), terms.account)
    )


def disown_all(connection: Connection) -> None:
    connection.execute("DELETE FROM issued_terms")


def with_balances(connection: Connection, records: list[Record]) -> list[Approval]:
    """Those of the records that have terms, each with what was spent under them."""
    approvals = []
    for record in records:
        if (terms := Terms.of(record)) is None:
            continue
        issued = connection.execute(
            "SELECT 1 FROM issued_terms WHERE digest = ?", (_digest(terms),)
        ).fetchone()
        balances = _balances(connection, terms.account) if issued else {}
        spent, _ = balances.get(terms.currency or "", (Decimal(0), 0))
        used = sum(count for _, count in balances.values())
        approvals.append(Approval(record, terms, spent, used, issued_here=bool(issued)))
    return approvals


def spend(
    connection: Connection, account: str, amount: Decimal | None, currency: str | None
) -> None:
    spent, used = _balances(connection, account).get(currency or "", (Decimal(0), 0))
    connection.execute(
        "INSERT OR REPLACE INTO balances VALUES (?, ?, ?, ?)",
        (account, currency or "", format_amount(EXACT.add(spent, amount or 0)), used + 1),
    )


def earlier_answer(
    connection: Connection, request: Request
) -> tuple[bytes, dict[str, Any] | None] | None:
    """The MAC of the first request with this id, and its reply if it was allowed."""
    row = connection.execute(
        "SELECT request_mac, reply FROM authorizations WHERE agent = ? AND request_id = ?",
        (request.agent, request.request_id),
    ).fetchone()
    return row and (row[0], row[1] and json.loads(row[1]))


def keep_refused(connection: Connection, request: Request) -> None:
    connection.execute(
        "INSERT OR REPLACE INTO authorizations VALUES (?, ?, ?, ?, NULL, NULL, NULL, NULL)", request
    )


def keep_allowed(
    connection: Connection,
    request: Request,
    account: str,
    amount: Decimal | None,
    currency: str | None,
    reply: dict[str, Any],
) -> None:
    written = None if amount is None else format_amount(amount)
    connection.execute(
        "INSERT OR REPLACE INTO authorizations VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (*request, account, written, currency, json.dumps(reply)),
    )


def spends(connection: Connection, account: str, most: int) -> list[Spend]:
    rows = connection.execute(
        "SELECT agent, request_id, at, amount, currency FROM authorizations WHERE account = ? "
        "ORDER BY at DESC LIMIT ?",
        (account, most),
    )
    return [Spend(*row) for row in rows]


def drop_refusals_before(connection: Connection, instant: int) -> None:
    connection.execute("DELETE FROM authorizations WHERE account IS NULL AND at < ?", (instant,))


def close_if_unused(connection: Connection, account: str) -> None:
    """Erase an account once the last approval that counted under it is erased."""
    in_use = connection.execute(
        "SELECT 1 FROM records WHERE kind = 'approval' AND json_extract(details, '$.account') = ?",
        (account,),
    ).fetchone()
    if not in_use:
        for table in ("issued_terms", "balances", "authorizations"):
            connection.execute(f"DELETE FROM {table} WHERE account = ?", (account,))


def _balances(connection: Connection, account: str) -> dict[str, tuple[Decimal, int]]:
    rows = connection.execute(
        "SELECT currency, spent, used FROM balances WHERE account = ?", (account,)
    )
    return {currency: (Decimal(spent), used) for currency, spent, used in rows}


def _digest(terms: Terms) -> bytes:
    return hashlib.sha256(json.dumps(terms.as_details(), sort_keys=True).encode()).digest()
