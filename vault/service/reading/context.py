"""`context`: gather what a briefing may hold. With no query it needs neither model nor index."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from memvault import types
from vault.model.briefing import Briefing, Entry, compile_briefing, entries_for
from vault.model.briefing.agents_md import agents_md
from vault.model.briefing.choosing import shadowed
from vault.model.briefing.lines import index_label
from vault.model.briefing.page import PARTS, estimate_tokens
from vault.model.errors import VaultError
from vault.model.history.lessons import one_for_each_symptom
from vault.model.history.open_work import is_automatic
from vault.model.history.prompts import is_off_topic
from vault.model.presentation import present
from vault.model.record import AUTOMATIC, KINDS_OF, STATE_KINDS, Record
from vault.model.scope import Viewer
from vault.model.triggers import Trigger
from vault.recall.entries import Hit
from vault.service.authority.live import live_authority
from vault.service.caller import Caller
from vault.service.reading import past, remarks, state
from vault.service.reading.prompt_recall import excerpts_of
from vault.service.reading.search import Query, note_shown, search
from vault.service.reading.timeline import Span
from vault.service.vault import Vault
from vault.store import shelves
from vault.store.shelves import Shelf

DEFAULT_BUDGET = 1500

_SHELVES: tuple[Shelf, ...] = ("rules", "profile", "work", "facts", "scratch")
_BEFORE_AN_ACTION: tuple[Shelf, ...] = ("rules", "profile", "facts")
_RECOUNTED = ("remarks", "last_time", "lessons")
_RELEVANT_STATE = 30
_RELEVANT_HISTORY = 6
_LESSONS_SHOWN = 4
_WHOLE_FILE = 20_000
# Under this cosine, and without most of the query's words, a hit is only the least bad.
_SIMILAR_ENOUGH = 0.35
_OVERLAP_ENOUGH = 0.5


@dataclass(frozen=True, kw_only=True)
class Request:
    query: str | None = None
    action: str | None = None
    span: Span | None = None
    """Tell the work of this period."""
    budget: int = DEFAULT_BUDGET
    notes: Sequence[str] = ()
    folder: Path | None = None
    """The project's files, which show what it is written in."""
    has_tool_hook: bool = False
    """The client will be shown a rule for some paths or commands when it touches them."""
    counts_all: bool = True
    """Count what is left out exactly. In a large vault, that takes as long as the briefing."""


def context(vault: Vault, caller: Caller, request: Request, *, log: bool = True) -> types.Briefing:
    now = vault.now()
    briefing = brief(vault, caller, request)
    if log:
        note_shown(vault, caller, "context", briefing.records + briefing.index)
    items: dict[str, types.Briefed] = {}
    history: list[types.Recounted] = []
    for entry in briefing.shown:
        if entry.record and entry.part in _RECOUNTED and not request.query:
            what = "said" if entry.part == "remarks" else entry.label
            history.append({"id": entry.record.id, "what": what, "text": entry.text})
        elif entry.record and entry.record.id not in items:
            section = PARTS[entry.part].section
            items[entry.record.id] = {**present(entry.record, now), "section": section}
            if is_automatic(entry.record):  # Its tasks are items of their own.
                steps = (step.text for step in briefing.shown if step.record is entry.record)
                items[entry.record.id]["text"] = "\n".join(steps)
    return {
        "text": briefing.text,
        "items": list(items.values()),
        "last_time": history,
        "index": [{"id": r.id, "kind": r.kind, "label": index_label(r)} for r in briefing.index],
        "pending": count_waiting(vault, caller.viewer),
        "tokens": briefing.tokens,
        "omitted": briefing.omitted,
    }


def recall_recap(vault: Vault, caller: Caller, question: str, limit: int) -> list[types.Found]:
    """No record resembles "where did we leave off?", so `recall` answers it by time instead."""
    wants_recap, span = past.recap_asked(vault, question)
    if not wants_recap:
        return []
    with vault.reading(caller.viewer) as visible:
        entries = past.recap(visible, span)
    told = [e.record.id for e in past.still_true(vault, caller.viewer, entries) if e.record]
    with vault.reading(caller.viewer) as visible:
        current = {r.id: r for r in visible.by_ids(told) if r.is_current(vault.now())}
    records = [current[name] for name in dict.fromkeys(told) if name in current][:limit]
    note_shown(vault, caller, "recall", records)
    return [cast(types.Found, {**present(record, vault.now()), "score": 1.0}) for record in records]


def rule_file(vault: Vault, caller: Caller, *, log: bool = True) -> types.Briefing:
    """The project's rules and facts as an `AGENTS.md`."""
    if caller.project is None:
        raise VaultError("invalid", "An AGENTS.md is one project's. Name it with --project.")
    now = vault.now()
    with vault.reading(caller.viewer) as visible:
        shelved = state.read_shelves(visible, _BEFORE_AN_ACTION, Counter(), _WHOLE_FILE, now)
    text, records = agents_md(caller.project, [r for rs in shelved.records.values() for r in rs])
    if log:
        note_shown(vault, caller, "context", records)
    return {
        "text": text,
        "items": [
            {**present(record, now), "section": PARTS[entries_for(record)[0].part].section}
            for record in records
        ],
        "last_time": [],
        "index": [],
        "pending": count_waiting(vault, caller.viewer),
        "tokens": estimate_tokens(text),
        "omitted": shelved.unread,
    }


@dataclass
class Gathered:
    entries: list[Entry]
    others: list[Record]
    """Facts that a query did not pick."""
    shelved: state.Shelved


def brief(vault: Vault, caller: Caller, request: Request) -> Briefing:
    gathered = gather(vault, caller, request)
    return compile_briefing(
        gathered.entries,
        budget=request.budget,
        now=vault.now(),
        zone=vault.settings.zone,
        others=gathered.others,
        unread=gathered.shelved.unread,
        unread_is_floor=gathered.shelved.unread_is_floor,
        notes=request.notes,
    )


def gather(vault: Vault, caller: Caller, request: Request) -> Gathered:
    viewer, now, strict = caller.viewer, vault.now(), request.action is not None
    query = (request.query or "").strip()
    wants_recap, span = past.recap_asked(vault, query)
    span = request.span or span
    topic = (request.action or "") if wants_recap or not query else query
    relevant = _relevant_state(vault, viewer, topic, strict)
    with vault.snapshot() as everything:
        uses = shelves.recent_uses(everything)
        # What a user says in passing may be about themselves.
        is_welcome = viewer.profile and vault.settings.review != "strict"
        wants_remarks = is_welcome and not (strict or topic)
        seen = everything.seen_by(viewer)
        unsettled = remarks.unsettled(everything.connection, seen, now) if wants_remarks else []

    with vault.reading(viewer) as visible:
        names = _BEFORE_AN_ACTION if strict else _SHELVES
        shelved = state.read_shelves(
            visible,
            names,
            uses,
            request.budget,
            now,
            confirmed_only=strict,
            counts_all=request.counts_all,
        )
        on_shelves = [record for records in shelved.records.values() for record in records]
        current = [*(entry.record for entry in relevant if entry.record), *on_shelves]
        left_out = shadowed(current) | state.of_no_use(visible, current, request.folder, query)
        left_out |= {r.id for r in current if _belongs_elsewhere(r, request, viewer)}
        # A query picks the facts. Without one, or before an action, the best stand in.
        others = shelved.records.pop("facts") if topic and not strict else []
        work = state.open_work(shelved.records.pop("work", []))
        found = {entry.record.id for entry in relevant if entry.record}
        rest = [
            entry
            for records in shelved.records.values()
            for record in records
            if record.id not in found
            for entry in entries_for(record)
        ]
        entries = [
            state.with_newer(visible, entry, now)
            for entry in (*relevant, *work, *rest)
            if entry.record and entry.record.id not in left_out
        ]
        if not strict and (wants_recap or span):
            entries += past.recap(visible, span)
        elif not (strict or topic):
            lessons = shelves.latest_lessons(visible, _LESSONS_SHOWN)
            lessons = [
                lesson for lesson in lessons if not _belongs_elsewhere(lesson, request, viewer)
            ]
            entries += remarks.for_briefing(
                unsettled, [*entries, *filter(None, (e.newer for e in entries))]
            )
            entries += past.last_time(visible, lessons)
            entries += [Entry("lessons", lesson) for lesson in one_for_each_symptom(lessons)]
    if topic and not strict:
        entries += _relevant_history(vault, viewer, topic, span or Span())

    authority = live_authority(vault, caller, request.action)
    entries += [Entry("allowed", record, note=left) for record, left in authority.approvals]
    entries += [Entry("allowed", excerpt=use, label="credential") for use in authority.credentials]
    others = [record for record in others if record.id not in left_out]
    return Gathered(past.still_true(vault, viewer, entries), others, shelved)


def count_waiting(vault: Vault, viewer: Viewer) -> int:
    with vault.reading(viewer) as visible:
        return visible.count_waiting()


def _belongs_elsewhere(record: Record, request: Request, viewer: Viewer) -> bool:
    # What the vault took from a chat outside any project is none of a project's business.
    if AUTOMATIC in record.tags and viewer.project not in (None, record.project):
        return True
    is_unasked = viewer.project and not (request.query or record.confirmed)
    if is_unasked and record.layer != "policy" and is_off_topic(record.text):
        return True
    if request.action is not None:
        return record.layer == "policy" and record.kind != "constraint"
    return request.has_tool_hook and Trigger.of(record) is not None


def _relevant_state(vault: Vault, viewer: Viewer, topic: str, strict: bool) -> list[Entry]:
    """Confirmed rules are left to their shelf, which has their order."""
    if not topic:
        return []
    query = Query(text=topic, limit=_RELEVANT_STATE, kinds=STATE_KINDS - {"approval"})
    entries = [
        entry
        for record, hit in search(vault, viewer, query)
        if (hit.overlap > 0 or _is_relevant(hit)) and not (record.is_guess or is_automatic(record))
        for entry in entries_for(record, record.text[slice(*hit.passage)] if hit.passage else None)
        if record.confirmed or not strict
    ]
    unwanted = ("rules", "unfinished") if strict else ("rules",)
    return [entry for entry in entries if entry.part not in unwanted]


def _relevant_history(vault: Vault, viewer: Viewer, topic: str, span: Span) -> list[Entry]:
    query = Query(
        text=topic,
        limit=_RELEVANT_HISTORY,
        kinds=frozenset(KINDS_OF["episode"]),
        since=span.since,
        until=span.before - 1,
    )
    return [
        entry
        for record, hit in search(vault, viewer, query)
        if _is_relevant(hit)
        for entry in excerpts_of(record, hit, topic)
    ]


def _is_relevant(hit: Hit) -> bool:
    return (hit.similarity or 0) >= _SIMILAR_ENOUGH or hit.overlap >= _OVERLAP_ENOUGH
