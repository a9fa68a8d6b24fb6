"""`context`: gather what a briefing may hold, in order of importance."""

from collections.abc import Sequence
from dataclasses import dataclass

from vault.model.briefing import Briefing, Entry, compile_briefing, index_label, quoted
from vault.model.presentation import Json, present
from vault.model.record import KINDS_OF, STATE_KINDS, WORK_KINDS, Record
from vault.model.scope import Viewer
from vault.model.trust import precedence
from vault.recall.index import Hit
from vault.service.authority.live import live_authority
from vault.service.caller import Caller
from vault.service.reading.search import Query, note_shown, search
from vault.service.vault import Vault
from vault.store.reader import UNEXPIRED, Reader

DEFAULT_BUDGET = 1500

_SHELVES = ("rules", "profile", "work", "facts", "scratch")
_BEST_FIRST = "ORDER BY confirmed DESC, number DESC"
_COUNTED_UP_TO = 1000
_RELEVANT_STATE = 30
_RELEVANT_HISTORY = 6
_SHORTEST_LINE = 22
# Under this cosine, and without most of the query's words, a hit is only the least bad.
_SIMILAR_ENOUGH = 0.35
_OVERLAP_ENOUGH = 0.5


@dataclass(frozen=True, kw_only=True)
class Request:
    query: str | None = None
    action: str | None = None
    budget: int = DEFAULT_BUDGET
    notes: Sequence[str] = ()


def context(vault: Vault, caller: Caller, request: Request, *, log: bool = True) -> Json:
    now = vault.now()
    briefing = brief(vault, caller, request)
    shown = [(entry.record, entry.section) for entry in briefing.shown if entry.record]
    if log:
        note_shown(vault, caller, "context", [record for record, _ in shown] + briefing.index)
    return {
        "text": briefing.text,
        "items": [{**present(record, now), "section": section} for record, section in shown],
        "index": [{"id": r.id, "kind": r.kind, "label": index_label(r)} for r in briefing.index],
        "pending": count_waiting(vault, caller.viewer),
        "tokens": briefing.tokens,
        "omitted": briefing.omitted,
    }


def brief(vault: Vault, caller: Caller, request: Request) -> Briefing:
    viewer, strict = caller.viewer, request.action is not None
    state, history = _relevant(vault, viewer, request.query or request.action, not strict)
    most = min(request.budget // _SHORTEST_LINE, 2000) + 1
    with vault.reading(viewer) as visible:
        shelves = {name: _shelf(visible, viewer, name, most, strict) for name in _SHELVES}
        if strict:
            shelves["rules"] = [each for each in shelves["rules"] if each.kind == "constraint"]
            shelves["work"] = shelves["scratch"] = []
        total = 0
        for name, records in shelves.items():
            is_whole = name == "rules" or len(records) < most
            room = _COUNTED_UP_TO - total
            total += len(records) if is_whole else _count(visible, viewer, name, strict, room)
    if strict:
        state = [e for e in state if e.record and e.record.confirmed and e.section == "true"]
    on_shelves = [
        *(r for rs in shelves.values() for r in rs),
        *(e.record for e in state if e.record),
    ]
    shadowed = _shadowed(on_shelves)

    def entries(records: Sequence[Record]) -> list[Entry]:
        return [entry_for(each) for each in records if each.id not in shadowed]

    rules = shelves["rules"]
    binding = [each for each in rules if each.confirmed]
    authority = live_authority(vault, caller, request.action)
    # A query picks the facts. Without one, or before an action, the newest stand in.
    facts = shelves["facts"] if strict or not request.query else []
    return compile_briefing(
        required=[entry_for(each) for each in binding if each.kind == "constraint"],
        first=[
            *entries(binding),
            *(Entry("allowed", record, balance) for record, balance in authority.approvals),
            *(Entry("allowed", note=quoted(line)) for line in authority.credentials),
        ],
        queues=[
            [each for each in state if each.record and each.record.id not in shadowed],
            entries(shelves["work"]),
            entries([each for each in rules if not each.confirmed] + shelves["profile"]),
            entries(facts),
            history + entries(shelves["scratch"]),
        ],
        others=[each for each in shelves["facts"] if each.id not in shadowed],
        total=total - len(shadowed),
        total_is_floor=total >= _COUNTED_UP_TO,
        budget=request.budget,
        now=vault.now(),
        zone=vault.settings.zone,
        notes=request.notes,
    )


def _relevant(
    vault: Vault, viewer: Viewer, query: str | None, with_history: bool
) -> tuple[list[Entry], list[Entry]]:
    """The state and the episodes that pass the relevance gate, best first."""
    if not query or not query.strip():
        return [], []
    kinds = STATE_KINDS - {"approval"}
    found = search(vault, viewer, Query(text=query, limit=_RELEVANT_STATE, kinds=kinds))
    state = [
        entry_for(record, hit)
        for record, hit in found
        if (hit.overlap > 0 or _is_relevant(hit)) and not record.is_guess
    ]
    if not with_history:
        return state, []
    episodes = Query(text=query, limit=_RELEVANT_HISTORY, kinds=frozenset(KINDS_OF["episode"]))
    found = search(vault, viewer, episodes)
    return state, [entry_for(record, hit) for record, hit in found if _is_relevant(hit)]


def count_waiting(vault: Vault, viewer: Viewer) -> int:
    with vault.reading(viewer) as visible:
        return visible.count_waiting()


def _is_relevant(hit: Hit) -> bool:
    return (hit.similarity or 0) >= _SIMILAR_ENOUGH or hit.overlap >= _OVERLAP_ENOUGH


def entry_for(record: Record, hit: Hit | None = None) -> Entry:
    excerpt = record.text[slice(*hit.passage)] if hit and hit.passage else None
    if not record.is_state:
        return Entry("history", record, excerpt=excerpt)
    if record.layer == "policy" and record.confirmed:
        return Entry("rules", record)
    return Entry("unfinished" if record.kind in WORK_KINDS else "true", record, excerpt=excerpt)


def _places(viewer: Viewer) -> list[tuple[str, tuple[str | None, ...]]]:
    """One condition for each project in view, so that the shelf index gives the order."""
    if viewer.agent is None and viewer.project is None:
        return [("TRUE", ())]
    return [("project IS ?", (each,)) for each in dict.fromkeys((viewer.project, None))]


def _on_shelf(place: str, viewer: Viewer, name: str, strict: bool) -> str:
    condition = f"shelf = ? AND {place} AND {UNEXPIRED}"
    if name == "scratch" and viewer.agent is None:
        return f"{condition} AND conversation = viewer('conversation')"
    return f"{condition} AND confirmed" if strict else condition


def _shelf(visible: Reader, viewer: Viewer, name: str, most: int, strict: bool) -> list[Record]:
    records = [
        record
        for place, values in _places(viewer)
        for record in visible.where(
            f"{_on_shelf(place, viewer, name, strict)} {_BEST_FIRST} LIMIT ?",
            name,
            *values,
            -1 if name == "rules" else most,
        )
    ]
    return sorted(records, key=precedence, reverse=True)


def _count(visible: Reader, viewer: Viewer, name: str, strict: bool, most: int) -> int:
    """Counting stops at `most`, so that a briefing costs the same in a vault of any size."""
    count = 0
    for place, values in _places(viewer):
        condition = _on_shelf(place, viewer, name, strict)
        count += visible.count(condition, name, *values, most=max(0, most - count))
    return count


def _shadowed(records: list[Record]) -> set[str]:
    """Global records whose key has a value in this project that is at least as trusted."""
    local = {each.key: each for each in records if each.key and each.project}
    return {
        each.id
        for each in records
        if each.project is None
        and each.layer != "policy"
        and each.key in local
        and precedence(local[each.key]) > precedence(each)
    }
