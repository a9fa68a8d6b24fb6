"""The owner's views: lists, one record's whole story, and totals."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from memvault.types import Browsed
from vault.model.presentation import present
from vault.model.record import KINDS_OF, LAYER_OF, LIVE_STATUSES, Kind, Layer, RecordView, Status
from vault.model.scope import EVERYTHING
from vault.model.times import format_time
from vault.protocol.daemon import Counts
from vault.protocol.records import Described, History, RecordPage
from vault.recall.selection import Facets, Selection
from vault.service.caller import Caller
from vault.service.look_alikes import with_records
from vault.service.reading.audit import ledger_entries
from vault.service.reading.context import count_waiting
from vault.service.reading.search import as_it_read, note_shown, present_hit
from vault.service.vault import Vault
from vault.store import totals
from vault.store.reader import (
    CURRENT,
    HAS_TAG,
    IN_LIST,
    LIVE,
    UNEXPIRED,
    WAS_IN_USE,
    UnverifiedReader,
    as_list,
)

_SEARCHED = 200
_CHANGED_SINCE = "id IN (SELECT record FROM events WHERE at > ? AND digest NOT NULL)"
_WAITING = f"((status = 'proposed' AND {UNEXPIRED} AND NOT hidden) OR forget_requested)"


@dataclass(frozen=True, kw_only=True)
class Filter:
    status: Status | None = None
    kind: Kind | None = None
    layer: Layer | None = None
    project: str | None = None
    global_only: bool = False
    agent: str | None = None
    conversation: str | None = None
    batch: str | None = None
    held: bool | None = None
    private: bool | None = None
    tag: str | None = None
    inbox: bool = False
    since: int | None = None
    until: int | None = None
    as_of: int | None = None
    changed_since: int | None = None

    def __call__(self, facets: Facets) -> bool:
        """The part of the filter that the search index can apply before it ranks."""
        return (
            self.kind in (None, facets.kind)
            and self.layer in (None, LAYER_OF[facets.kind])
            and self.project in (None, facets.project)
            and not (self.global_only and facets.project)
            and self.agent in (None, facets.source)
            and self.held in (None, facets.held)
            and self.private in (None, facets.sensitivity == "sensitive")
            and self.status in (None, facets.status, "expired")
        )

    def selection(self) -> Selection:
        facets_only = replace(self, since=None, until=None, as_of=None, changed_since=None)
        return Selection(facets_only, since=self.since, until=self.until, as_of=self.as_of)

    def condition(self) -> tuple[str, list[Any]]:
        status = "status = ?"
        if self.status == "expired":
            status = f"(status = ? OR (status IN {LIVE_STATUSES} AND NOT ({UNEXPIRED})))"
        elif self.status in LIVE_STATUSES:
            status = f"status = ? AND {LIVE}"
        parts: dict[str, Any] = {
            status: self.status,
            "kind = ?": self.kind,
            f"kind {IN_LIST}": self.layer and as_list(KINDS_OF[self.layer]),
            "project = ?": self.project,
            "source = ?": self.agent,
            "conversation = ?": self.conversation,
            "batch = ?": self.batch,
            "held = ?": self.held,
            "(sensitivity = 'sensitive') = ?": self.private,
            HAS_TAG: self.tag,
            "occurred_at >= ?": self.since,
            "occurred_at <= ?": self.until,
            _CHANGED_SINCE: self.changed_since,
            "min(occurred_at, created_at) <= ? AND NOT held AND status != 'rejected'": self.as_of,
            "coalesce(ended_at > ?, TRUE)": self.as_of,
            WAS_IN_USE: self.as_of,
            "coalesce(expires_at > ?, TRUE)": self.as_of,
        }
        given = {part: value for part, value in parts.items() if value is not None}
        flags = ["project IS NULL"] if self.global_only else []
        if self.inbox:
            flags += ["(status = 'proposed' OR forget_requested)", _WAITING]
        return " AND ".join([*given, *flags]) or "TRUE", list(given.values())


def list_records(
    vault: Vault, wanted: Filter, query: str | None, limit: int | None, cursor: int | None
) -> RecordPage:
    """Newest first, or best first with a query. `cursor` is null on the last page."""
    now = vault.now()
    condition, values = wanted.condition()
    if query and query.strip():
        return _search(vault, wanted, query, limit or _SEARCHED, cursor or 0)
    with vault.inspecting() as everything:
        records = everything.where(
            f"{condition} AND number < ? ORDER BY number DESC LIMIT ?",
            *values,
            cursor or 2**62,
            limit + 1 if limit else -1,
        )
        more = limit is not None and len(records) > limit
        records = records[:limit]
        total = None if cursor else _total(everything, wanted) if more else len(records)
        if wanted.as_of is not None:
            records = [as_it_read(everything, each, wanted.as_of) for each in records]
    return {
        "items": [present(each, now) for each in records],
        "total": total,
        "cursor": records[-1].number if more else None,
    }


def list_visible(
    vault: Vault, caller: Caller, wanted: Filter, limit: int, cursor: int | None
) -> Browsed:
    """What the caller may see, newest first. Unless a status is asked for, only what is current."""
    condition, values = wanted.condition()
    standing = "TRUE" if wanted.status else CURRENT
    with vault.reading(caller.viewer) as visible:
        paged = f"{condition} AND {standing} AND number < ? ORDER BY number DESC LIMIT ?"
        numbers = visible.numbers(paged, *values, cursor or 2**62, limit + 1)
        records = list(visible.by_numbers(numbers[:limit]).values())
    records.sort(key=lambda record: -record.number)
    note_shown(vault, caller, "browse", records)
    return {
        "items": [present(record, vault.now()) for record in records],
        "cursor": numbers[limit - 1] if len(numbers) > limit else None,
    }


def describe(vault: Vault, record_id: str) -> Described:
    """Why the vault believes a record, what came of it, and who has been shown it."""
    now = vault.now()
    with vault.inspecting() as everything:
        record = everything.get(record_id)
        sources = everything.by_ids(record.derived_from)
        derived = everything.where(
            "id IN (SELECT record FROM derivations WHERE source = ?)", record.id
        )
        changes = everything.where("supersedes = ? AND held AND status = 'proposed'", record.id)
        replaces = everything.by_ids([record.supersedes] if record.supersedes else [])
    with vault.reading() as verified:
        intact = verified.find(record.id) is not None
    readers = vault.read_log.readers_of({record.id})
    return {
        **present(record, now),
        "intact": intact,
        "revised_on": {r.id: r.revision.partition("-")[2] for r in (record, *replaces)},
        "sources": [present(each, now) for each in sources],
        "derived": [present(each, now) for each in derived],
        "proposed_changes": [present(each, now) for each in changes],
        "replaces": present(replaces[0], now) if replaces else None,
        "read_by": [{"agent": name, "at": format_time(at)} for name, at in readers.items()],
    }


def history(vault: Vault, record_id: str) -> History:
    """Every version, oldest first: revisions, predecessors and successors. Then its events."""
    now = vault.now()
    with vault.inspecting() as everything:
        family: dict[str, RecordView] = {}
        frontier = [everything.get(record_id)]
        while frontier:
            family.update((each.id, each) for each in frontier)
            ids = as_list(each.id for each in frontier)
            named = [i for each in frontier for i in (each.supersedes, each.superseded_by) if i]
            related = everything.by_ids(named) + everything.where(f"superseded_by {IN_LIST}", ids)
            frontier = [each for each in related if each.id not in family]
        versions = [
            replace(each, status="superseded", disputed=False)
            for record in family.values()
            for each in everything.revisions(record)
        ]
        events = ledger_entries(everything.connection, f"record {IN_LIST}", [as_list(family)], -1)
    versions = sorted([*versions, *family.values()], key=lambda each: each.revision)
    return {"items": [present(each, now) for each in versions], "events": events[::-1]}


def counts(vault: Vault) -> Counts:
    with vault.database.read() as connection:
        by_kind = totals.by_kind(connection)
    layers = Counter[str]()
    for kind, total in by_kind.items():
        layers[LAYER_OF[kind]] += total
    directory = vault.directory
    return {
        "records": layers.total(),
        "policy": layers["policy"],
        "profile": layers["profile"],
        "project": layers["project"],
        "episode": layers["episode"],
        "working": layers["working"],
        "waiting": count_waiting(vault, EVERYTHING),
        "projects": len(directory.projects),
        "agents": sum(agent.token_hash is not None for agent in directory.agents.values()),
    }


def _search(vault: Vault, wanted: Filter, query: str, limit: int, offset: int) -> RecordPage:
    now = vault.now()
    hits = vault.index.search(
        query, wanted.selection(), _SEARCHED, now=now, zone=vault.settings.zone
    )
    condition, values = wanted.condition()
    with vault.inspecting() as everything:
        found = as_list(hit.number for hit in hits)
        numbers = set(everything.numbers(f"number {IN_LIST} AND {condition}", found, *values))
        hits = [hit for hit in hits if hit.number in numbers]
        page = with_records(everything, hits[offset : offset + limit])
        if wanted.as_of is not None:
            page = [(as_it_read(everything, record, wanted.as_of), hit) for record, hit in page]
    return {
        "items": [present_hit(record, hit, now) for record, hit in page],
        "total": len(hits),
        "cursor": offset + limit if offset + limit < len(hits) else None,
    }


def _total(everything: UnverifiedReader, wanted: Filter) -> int:
    condition, values = wanted.condition()
    if replace(wanted, kind=None, layer=None, project=None) == Filter():
        return totals.where(everything.connection, condition, *values)
    return everything.count(condition, *values)
