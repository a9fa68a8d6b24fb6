"""The owner's first look: what stands, what changed, and what waits for a decision.

Every query here follows an index and stops early, so a large vault opens as fast as a small one.
"""

from memvault import types
from vault.model.presentation import present
from vault.model.record import RecordView
from vault.model.times import format_optional
from vault.model.trust import precedence
from vault.protocol import Items
from vault.protocol.records import Counted, LastVisit, Overview, Proposals, Trail
from vault.service.reading.audit import audit
from vault.service.reading.exact_search import in_order
from vault.service.vault import Vault
from vault.store.events import changed_by_others
from vault.store.meta import get_value, set_value
from vault.store.reader import UNEXPIRED, UnverifiedReader

COUNTED_UP_TO = 500
_SHELVES = ("rules", "profile", "facts", "work")
_WAITING = (
    "((held AND status = 'proposed') OR forget_requested) "
    f"AND (forget_requested OR ({UNEXPIRED} AND NOT hidden))"
)
_UNCONFIRMED = (
    "(status = 'proposed' OR forget_requested) "
    f"AND NOT (forget_requested OR held OR hidden) AND {UNEXPIRED}"
)
_TURNS_AROUND = 1


def note_visit(vault: Vault) -> LastVisit:
    with vault.database.write() as connection:
        previous = get_value(connection, "last_visit_at")
        set_value(connection, "last_visit_at", vault.now())
    return {"previous": format_optional(previous)}


def overview(vault: Vault, project: str | None, since: int | None, limit: int) -> Overview:
    """With a project, its records and the global ones, as an agent working there has them."""
    places = [None, *([project] if project else vault.directory.projects)]
    now = vault.now()
    with vault.inspecting() as everything:
        rules, profile, facts, work = (
            _shelf(everything, name, places, limit, now) for name in _SHELVES
        )
        news = (
            {}
            if since is None
            else changed_by_others(everything.connection, vault.ledger.device, since)
        )
        changed = [number for number, project in news.items() if project in places]
        records = in_order(everything, changed[:limit])
    latest = _part(records, len(changed), now, len(changed) + 1)
    return {"rules": rules, "profile": profile, "facts": facts, "work": work, "changed": latest}


def inbox(vault: Vault, limit: int) -> Proposals:
    """`waiting` has no effect until the owner decides. `unconfirmed` is already in use."""
    result = {}
    with vault.inspecting() as everything:
        for name, condition, order in (
            ("waiting", _WAITING, "+number"),  # The plus makes SQLite use the smaller index.
            ("unconfirmed", _UNCONFIRMED, "number"),
        ):
            most = limit + COUNTED_UP_TO
            records = everything.where(f"{condition} ORDER BY {order} DESC LIMIT ?", limit)
            result[name] = _part(records, everything.count(condition, most=most), vault.now(), most)
    return {"waiting": result["waiting"], "unconfirmed": result["unconfirmed"]}


def turns_around(vault: Vault, record_id: str) -> Items[types.Record]:
    """A turn with its neighbours in the conversation, in order."""
    with vault.inspecting() as everything:
        turn = everything.get(record_id)
        before, after = (
            everything.where(
                f"conversation = ? AND kind = 'turn' AND source = ? AND {side} LIMIT ?",
                turn.conversation,
                turn.source,
                turn.number,
                _TURNS_AROUND,
            )
            for side in ("number < ? ORDER BY number DESC", "number > ? ORDER BY number")
        )
    return {"items": [present(each, vault.now()) for each in (*before[::-1], turn, *after)]}


def trail(vault: Vault, agent: str | None, limit: int) -> Trail:
    """The audit trail, and the records that it names. Those that were erased are absent."""
    items = audit(vault, agent, limit)["items"]
    with vault.inspecting() as everything:
        named = everything.by_ids({each["record"] for each in items if each["record"]})
    return {"items": items, "records": {each.id: present(each, vault.now()) for each in named}}


def _shelf(
    everything: UnverifiedReader, name: str, places: list[str | None], limit: int, now: int
) -> Counted:
    condition = f"shelf = ? AND project IS ? AND {UNEXPIRED}"
    records: list[RecordView] = []
    total = 0
    for place in places:
        order = "ORDER BY confirmed DESC, number DESC LIMIT ?"
        records += everything.where(f"{condition} {order}", name, place, limit)
        total += everything.count(condition, name, place, most=max(0, COUNTED_UP_TO - total))
    return _part(sorted(records, key=precedence, reverse=True)[:limit], total, now, COUNTED_UP_TO)


def _part(records: list[RecordView], total: int, now: int, most: int) -> Counted:
    """With `more`, counting stopped at `total`."""
    items = [present(each, now) for each in records]
    return {"items": items, "total": total, "more": total >= most}
