"""`recall` and `get`: the index ranks what the caller may see, and the views supply the text."""

from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import cast

from memvault.types import Found
from vault.model.presentation import present
from vault.model.record import KINDS_OF, AnyRecord, Kind, Record, RecordView
from vault.model.scope import Viewer
from vault.model.word_overlap import shared_topics
from vault.protocol.memory import Recalled
from vault.recall.entries import Hit
from vault.recall.selection import Selection
from vault.service.caller import Caller
from vault.service.look_alikes import InUse, with_records
from vault.service.privacy.matching import Wordings
from vault.service.vault import Vault
from vault.store.outdated import ended_values
from vault.store.reader import IN_LIST, WAS_IN_USE, RecordReader, as_list


@dataclass(frozen=True, kw_only=True)
class Query:
    text: str
    limit: int = 10
    kinds: frozenset[Kind] | None = None
    since: int | None = None
    until: int | None = None
    as_of: int | None = None
    history: bool = False
    zone: tzinfo | None = None


def search(vault: Vault, viewer: Viewer, query: Query) -> list[tuple[Record, Hit]]:
    with vault.index.priority.searching():
        return _search(vault, viewer, query)


def _search(vault: Vault, viewer: Viewer, query: Query) -> list[tuple[Record, Hit]]:
    now = vault.now()
    past = query.history or query.as_of is not None
    selection = Selection(
        InUse(viewer, query.kinds, past),
        since=query.since,
        until=query.until,
        unexpired_at=None if past else now,
        as_of=query.as_of,
    )
    zone = query.zone or vault.settings.zone
    wanted = query.limit if query.as_of is None else query.limit * 3
    hits = vault.index.search(query.text, selection, wanted, now=now, zone=zone)
    if query.as_of is not None:
        hits = _in_use_at(vault, hits, query.as_of)[: query.limit]
    with vault.reading(viewer) as visible:
        found = with_records(visible, hits)
        if not viewer.profile:
            found = _without_profile(vault, viewer, found)
        if query.as_of is not None:
            return [(as_it_read(visible, record, query.as_of), hit) for record, hit in found]
    return found if past else [each for each in found if each[0].is_current(now)]


def _without_profile(
    vault: Vault, viewer: Viewer, found: list[tuple[Record, Hit]]
) -> list[tuple[Record, Hit]]:
    """An agent that is denied the profile must not read it in the turns where it was said."""
    if not any(record.layer == "episode" for record, _ in found):
        return found
    with vault.reading(replace(viewer, profile=True, sensitive=True)) as allowed:
        profile = allowed.where(f"kind {IN_LIST}", as_list(KINDS_OF["profile"]))
    said = Wordings(text for record in profile for text in (record.text, record.quote) if text)
    return [pair for pair in found if pair[0].is_state or not said.is_repeated_by(pair[0])]


def _in_use_at(vault: Vault, hits: list[Hit], moment: int) -> list[Hit]:
    """A record's own times do not show when it lay held, or ended before it was restored."""
    found = as_list(hit.number for hit in hits)
    with vault.inspecting() as everything:
        numbers = set(everything.numbers(f"number {IN_LIST} AND {WAS_IN_USE}", found, moment))
    return [hit for hit in hits if hit.number in numbers]


def recall(vault: Vault, caller: Caller, query: Query) -> Recalled:
    found = search(vault, caller.viewer, query)
    now = vault.now()
    outdated: set[str] = set()
    if query.as_of is None:
        found = _with_what_doubts_them(vault, caller.viewer, found, query.limit)
        outdated = _outdated(vault, [record for record, _ in found], now)
    note_shown(vault, caller, "recall", [record for record, _ in found])
    result: Recalled = {"items": [present_hit(record, hit, now) for record, hit in found]}
    for item in result["items"]:
        if item["id"] in outdated:
            item["outdated"] = True
    if notice := vault.index.status()["notice"]:
        result["notice"] = notice
    return result


def _with_what_doubts_them(
    vault: Vault, viewer: Viewer, found: list[tuple[Record, Hit]], limit: int
) -> list[tuple[Record, Hit]]:
    """A doubted record never comes without the newer one, even if that passes the limit."""
    if not any(record.doubted_by for record, _ in found):
        return found
    listed: dict[str, tuple[Record, Hit]] = {}
    hits = {record.id: hit for record, hit in found}
    with vault.reading(viewer) as visible:
        for record, hit in found:
            following: Record | None = record if len(listed) < limit else None
            while following and following.id not in listed:
                listed[following.id] = (
                    following,
                    hits.get(following.id) or replace(hit, passage=None),
                )
                following = visible.find(following.doubted_by) if following.doubted_by else None
    return list(listed.values())


def _outdated(vault: Vault, records: list[Record], now: int) -> set[str]:
    """The turns and summaries among these that state a value which has ended or is doubted."""
    texts = {record.id: record.text for record in records if record.kind in ("turn", "summary")}
    if not texts:
        return set()
    with vault.database.read() as connection:
        ended = ended_values(connection, texts, now)
    return {episode for episode, value in ended if shared_topics(value, texts[episode][:4000])}


def get(vault: Vault, caller: Caller, record_id: str) -> RecordView:
    if caller.is_owner:
        with vault.inspecting() as everything:
            return everything.seen_by(caller.reach).get(record_id)
    with vault.reading(caller.reach) as visible:
        record = visible.get(record_id)
    note_shown(vault, caller, "get", [record])
    return record


def as_it_read(visible: RecordReader[AnyRecord], record: AnyRecord, moment: int) -> AnyRecord:
    """The record in the revision that was current at `moment`."""
    if record.revised_at <= moment or record.parent_revision is None:
        return record
    earlier = visible.revisions(record)
    then = [each for each in earlier if each.revised_at <= moment] or earlier[:1] or [record]
    if then[-1].text == record.text:
        return record
    return replace(then[-1], status="superseded")


def present_hit(record: RecordView, hit: Hit, now: int) -> Found:
    item = cast(Found, present(record, now))
    item["score"] = round(hit.score, 4)
    if hit.passage is not None:
        item["passage"] = record.text[slice(*hit.passage)]
    return item


def note_shown(vault: Vault, caller: Caller, method: str, records: list[Record]) -> None:
    if caller.party == "agent":
        vault.read_log.note(vault.now(), caller.name, method, (each.id for each in records))
