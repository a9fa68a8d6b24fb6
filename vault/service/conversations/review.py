"""The owner's weekly round: likely changes, suggestions, look-alikes, and what grows old."""

from collections.abc import Sequence
from dataclasses import dataclass

from memvault import types
from memvault.types import Kind
from vault.model.changes import sentence_about
from vault.model.draft import Draft
from vault.model.errors import VaultError
from vault.model.presentation import present
from vault.model.record import AUTOMATIC, LIVE_STATUSES, STATE_KINDS, WORK_KINDS, Record
from vault.model.scope import Viewer
from vault.model.times import DAY
from vault.protocol import Items
from vault.protocol.records import Decided, LikelyChange, LookAlikes, Questions, Review, Suggested
from vault.recall.selection import Facets, Selection
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.conversations import suggestions
from vault.service.deciding import decisions, inbox
from vault.service.look_alikes import InUse, with_records
from vault.service.vault import Vault
from vault.service.writing import conflicts
from vault.service.writing.write_path import write
from vault.store import kept_pairs
from vault.store.reader import CURRENT, IN_LIST, LIVE, Reader, as_list

STALE_AFTER = 14 * DAY
EXPIRING_WITHIN = 7 * DAY

_COMPARED = 200
_NEIGHBOURS = 3
_LISTED = 200
_COMPARED_KINDS = STATE_KINDS - {"approval", "handoff"}


def review(vault: Vault, caller: Caller) -> Review:
    now = vault.now()
    with vault.reading(caller.viewer) as visible:
        newest = visible.where(
            f"shelf IN ('rules', 'profile', 'work', 'facts') AND kind != 'handoff' AND {CURRENT} "
            "ORDER BY number DESC LIMIT ?",
            _COMPARED,
        )
        stale = visible.where(
            f"shelf = 'work' AND {CURRENT} AND revised_at <= ? ORDER BY revised_at LIMIT ?",
            now - STALE_AFTER,
            _LISTED,
        )
        deadline = "min(coalesce(expires_at, lapses_at), coalesce(lapses_at, expires_at))"
        expiring = visible.where(
            f"status != 'recorded' AND {LIVE} AND NOT hidden AND {deadline} <= ? "
            f"ORDER BY {deadline} LIMIT ?",
            now + EXPIRING_WITHIN,
            _LISTED,
        )
    asked = questions(vault, caller)
    listed = {(change["older"]["id"], change["newer"]["id"]) for change in asked["changes"]}
    look_alikes = _look_alikes(vault, caller.viewer, newest, now)
    return {
        **asked,
        "look_alikes": [
            pair for pair in look_alikes if (pair["older"]["id"], pair["newer"]["id"]) not in listed
        ],
        "stale": [present(each, now) for each in stale],
        "expiring": [present(each, now) for each in expiring if AUTOMATIC not in each.tags],
    }


def questions(vault: Vault, caller: Caller) -> Questions:
    """The part of the review that is quick to list."""
    now = vault.now()
    with vault.database.read() as connection:
        ever_doubted = kept_pairs.ever_doubted(connection)
    with vault.reading(caller.viewer) as visible:
        changes = _likely_changes(visible, ever_doubted, now)
    open_ones = suggestions.for_review(vault, caller.project)
    return {"changes": changes, "suggestions": [_suggested(each, now) for each in open_ones]}


def pairs_among(vault: Vault, ids: Sequence[str]) -> list[list[str]]:
    """Those of these records that share a key or read alike, and could meet in a briefing."""
    with vault.reading() as everything:
        records = everything.by_ids(ids)
    kinds = frozenset(record.kind for record in records)
    selection = Selection(_Undismissed(kinds))
    pairs = []
    for position, record in enumerate(records):
        hits = vault.index.neighbours(record.text, vault.index.embed(record.text), selection, 8)
        alike = {hit.number for hit in hits}
        pairs += [
            [record.id, other.id]
            for other in records[position + 1 :]
            if (other.number in alike or (record.key and other.key == record.key))
            and (record.project == other.project or None in (record.project, other.project))
        ]
    return pairs[:_LISTED]


@dataclass(frozen=True)
class _Undismissed:
    kinds: frozenset[Kind]

    def __call__(self, facets: Facets) -> bool:
        return facets.kind in self.kinds and facets.status in LIVE_STATUSES


def keep_both(vault: Vault, caller: Caller, ids: Sequence[str]) -> Items[types.Record]:
    with vault.change(caller) as change:
        pair = _pair(change, *ids)
        _keep_both(change, *pair)
    return {"items": [present(each, change.now) for each in pair]}


def supersede(vault: Vault, caller: Caller, keep: str, drop: str) -> Decided:
    """`drop` stays as the history of `keep`."""

    def displace(change: Change, old: Record) -> Record:
        kept, _ = _pair(change, keep, old.id)
        if not old.is_state:
            # A turn is history already, so keeping the record only says that it still holds.
            _keep_both(change, kept, old)
            return kept
        if not kept.is_state:
            return _end_on_the_word_of(change, kept, old)
        if old.layer == "policy":
            caller.require_gate("Replacing a rule")
        conflicts.supersede(change, [old], kept, since=change.now)
        return old

    return inbox.decide(vault, caller, [drop], displace)


def _keep_both(change: Change, one: Record, other: Record) -> None:
    kept_pairs.add(change.connection, (one.id, other.id))
    conflicts.link(change, one, other, is_likely=False)
    conflicts.link(change, other, one, is_likely=False)


def _end_on_the_word_of(change: Change, turn: Record, old: Record) -> Record:
    """Work is completed. Anything else is replaced by the sentence that gave its new value."""
    if old.kind in WORK_KINDS:
        return decisions.apply(change, old, "complete")
    draft = Draft(
        text=sentence_about(turn.text, old.text),
        replaces=old.id,
        derived_from=(turn.id,),
        sensitivity="sensitive" if turn.sensitivity == "sensitive" else None,
    )
    write(change, change.caller, draft)
    return old


def _likely_changes(visible: Reader, among: list[str], now: int) -> list[LikelyChange]:
    doubted = visible.where(
        f"id {IN_LIST} AND doubted_by NOT NULL AND {CURRENT} ORDER BY +number DESC LIMIT ?",
        as_list(among),
        _LISTED,
    )
    linked = {newer.id: newer for newer in visible.by_ids(old.doubted_by or "" for old in doubted)}
    return [
        {
            "older": present(older, now),
            "newer": present(newer, now),
            "said": newer.text if newer.is_state else sentence_about(newer.text, older.text),
        }
        for older in doubted
        if (newer := linked.get(older.doubted_by or ""))
    ]


def _suggested(suggestion: suggestions.Suggestion, now: int) -> Suggested:
    number, text, kind, project, turn = suggestion
    return {
        "number": number,
        "text": text,
        "kind": kind,
        "project": project,
        "turn": present(turn, now),
    }


def _pair(change: Change, one: str, other: str) -> tuple[Record, Record]:
    pair = change.records.get(one), change.records.get(other)
    if pair[0].id == pair[1].id:
        raise VaultError("invalid", "Those ids name the same record. Give two different ones.")
    for record, counterpart in (pair, pair[::-1]):
        is_memory = record.is_state or counterpart.id in record.may_replace
        if not (record.is_current(change.now) and is_memory):
            raise VaultError(
                "invalid", f"{record.id} is not a memory in use. Run `memvault review` again."
            )
    return pair


def _look_alikes(vault: Vault, viewer: Viewer, newest: list[Record], now: int) -> list[LookAlikes]:
    with vault.database.read() as connection:
        settled = kept_pairs.listed(connection)
    pairs: list[LookAlikes] = []
    for record in newest:
        # Records of two different projects never meet in a briefing, so they cannot disagree.
        beside = Viewer(project=record.project or viewer.project)
        selection = Selection(InUse(beside, _COMPARED_KINDS), unexpired_at=now)
        embedding = vault.index.embed(record.text)
        hits = vault.index.neighbours(record.text, embedding, selection, _NEIGHBOURS + 1)
        with vault.reading(beside) as visible:
            found = with_records(visible, hits)
        for other, hit in found:
            ids = tuple(sorted((record.id, other.id)))
            if other.id != record.id and ids not in settled and other.is_current(now):
                settled.add(ids)
                older, newer = sorted((record, other), key=lambda r: (r.occurred_at, r.number))
                closeness = hit.overlap if hit.similarity is None else hit.similarity
                pairs.append(
                    {
                        "older": present(older, now),
                        "newer": present(newer, now),
                        "similarity": round(closeness, 3),
                    }
                )
    return sorted(pairs, key=lambda pair: -pair["similarity"])[:_LISTED]
