"""The timeline, day by day, and the list of conversations. Agents get what they may see."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import tzinfo
from itertools import islice
from typing import cast

from vault.model.errors import VaultError
from vault.model.history.prompts import opening_of
from vault.model.presentation import present
from vault.model.record import Record
from vault.model.scope import Viewer
from vault.model.text import one_line
from vault.model.times import day_around, format_time, local_date
from vault.model.turns.own_words import typed_text
from vault.protocol import timeline as shapes
from vault.service.caller import Caller
from vault.service.reading.search import note_shown
from vault.service.vault import Vault
from vault.store import timeline as stored
from vault.store.reader import Reader
from vault.store.timeline import EARLIEST, LATEST, Chronicle, Position, Thread

_TURNS_SEARCHED_FOR_AN_OPENING = 6
_OPENING_CHARS = 200
_SUMMARY_CHARS = 4000
_PAGE_CHARS = 4_000_000


@dataclass(frozen=True, kw_only=True)
class Span:
    since: int = EARLIEST
    before: int = LATEST

    @classmethod
    def between(cls, since: int | None, until: int | None) -> "Span":
        if since is not None and until is not None and since > until:
            raise VaultError("invalid", "`since` is later than `until`. Swap them.")
        return cls(
            since=EARLIEST if since is None else since,
            before=LATEST if until is None else until + 1,
        )


def chronicle_of(visible: Reader, viewer: Viewer) -> Chronicle:
    """A project's own history. Global conversations are no part of it."""
    return Chronicle(visible, viewer.project, viewer.agent is None and viewer.project is None)


def timeline(
    vault: Vault, caller: Caller, span: Span, zone: tzinfo, *, days: int, per_day: int
) -> shapes.Timeline:
    found: list[shapes.Day] = []
    shown: list[Record] = []
    with vault.reading(caller.viewer) as visible:
        chronicle = chronicle_of(visible, caller.viewer)
        busy_days = list(islice(_busy_days(chronicle, span, zone), days + 1))
        for day in busy_days[:days]:
            threads = list(islice(chronicle.threads(day.since, Position(day.before)), per_day + 1))
            changes = changes_in(chronicle, day, per_day + 1)
            shown += [record for _, record in changes[:per_day]]
            found.append(
                {
                    "date": local_date(day.since, zone),
                    "conversations": [
                        _describe(chronicle, thread, shown, day.since)
                        for thread, _ in threads[:per_day]
                    ],
                    "changes": [_change(*change, vault.now()) for change in changes[:per_day]],
                    "more": max(len(threads), len(changes)) > per_day,
                }
            )
    note_shown(vault, caller, "timeline", shown)
    has_more = len(busy_days) > days
    return {"days": found, "next": local_date(busy_days[-1].since, zone) if has_more else None}


def changes_in(chronicle: Chronicle, span: Span, most: int) -> list[tuple[int | None, Record]]:
    """Latest first: each record with the time at which it ended, or None where it began."""
    began = chronicle.changes("occurred_at", span.since, span.before, most)
    ended = chronicle.changes("ended_at", span.since, span.before, most)
    changes = [(None, record) for record in began] + [(r.ended_at, r) for r in ended]
    changes.sort(key=lambda change: (change[0] or change[1].occurred_at, change[1].number))
    return changes[::-1][:most]


def list_conversations(
    vault: Vault, caller: Caller, cursor: str | None, limit: int
) -> shapes.Conversations:
    """By their last turn, latest first."""
    before = _position(cursor) if cursor else Position(LATEST)
    shown: list[Record] = []
    with vault.reading(caller.viewer) as visible:
        chronicle = chronicle_of(visible, caller.viewer)
        unlisted = (
            (thread, last)
            for thread, last in chronicle.threads(EARLIEST, before)
            if not (cursor and chronicle.goes_on_after(thread, last))
        )
        page = list(islice(unlisted, limit + 1))
        items = [_describe(chronicle, thread, shown) for thread, _ in page[:limit]]
    note_shown(vault, caller, "conversation.list", shown)
    return {"items": items, "next": _cursor(page[limit - 1][1]) if len(page) > limit else None}


def show_conversation(
    vault: Vault, caller: Caller, prefix: str, cursor: str | None, limit: int
) -> shapes.ConversationRecords:
    after = _position(cursor) if cursor else Position(EARLIEST)
    with vault.reading(caller.reach) as visible:
        name = _conversation_named(visible, prefix)
        records = stored.records_of_conversation(visible, name, after, limit + 1)
        total = stored.count_in_conversation(visible, name)
    page, chars = [], 0
    for record in records[:limit]:
        page.append(record)
        if (chars := chars + len(record.text)) > _PAGE_CHARS:
            break
    note_shown(vault, caller, "conversation.show", page)
    has_more = len(records) > len(page)
    return {
        "id": name,
        "items": [present(record, vault.now()) for record in page],
        "total": total,
        "next": _cursor(Position(page[-1].occurred_at, page[-1].number)) if has_more else None,
    }


def _busy_days(chronicle: Chronicle, span: Span, zone: tzinfo) -> Iterator[Span]:
    """The days on which anything happened, latest first, cut to the span."""

    def latest(what: stored.ChangeTime | None, before: int) -> int | None:
        if what is None:
            return chronicle.last_talk_at(span.since, before)
        found = chronicle.changes(what, span.since, before, 1)
        return getattr(found[0], what) if found else None

    sorts: tuple[stored.ChangeTime | None, ...] = (None, "occurred_at", "ended_at")
    upcoming = {what: at for what in sorts if (at := latest(what, span.before)) is not None}
    while upcoming:
        start, end = day_around(max(upcoming.values()), zone)
        yield Span(since=max(start, span.since), before=min(end, span.before))
        earlier = {what: at if at < start else latest(what, start) for what, at in upcoming.items()}
        upcoming = {what: at for what, at in earlier.items() if at is not None}


def _typed(opening: Record) -> str:
    """A paste says nothing of what the conversation was for."""
    return typed_text(opening.text[: 20 * _OPENING_CHARS]) or opening.text


def _describe(
    chronicle: Chronicle, thread: Thread, shown: list[Record], since: int = EARLIEST
) -> shapes.Conversation:
    """With `since`, the opening is that of the day. Adds the records that it quotes to `shown`."""
    turns = chronicle.first_turns(thread, _TURNS_SEARCHED_FOR_AN_OPENING, since)
    summary = chronicle.summary(thread)
    opening = opening_of(turns) or next(iter(turns), summary)
    shown += filter(None, (opening, summary))
    extent = chronicle.extent(thread)
    return {
        "id": thread.conversation,
        "source": opening.source if opening else "",
        "project": thread.project,
        "started_at": format_time(extent.first_at),
        "ended_at": format_time(extent.last_at),
        "turns": extent.turns,
        "private": any(r.sensitivity == "sensitive" for r in (opening, summary) if r),
        "opening": one_line(_typed(opening), _OPENING_CHARS) if opening else "",
        "summary": summary.text[:_SUMMARY_CHARS] if summary else None,
    }


def _change(ended_at: int | None, record: Record, now: int) -> shapes.Change:
    what = "added" if ended_at is None else record.status
    at = format_time(ended_at or record.occurred_at)
    return cast(shapes.Change, {"what": what, "at": at, "record": present(record, now)})


def _conversation_named(visible: Reader, prefix: str) -> str:
    names = stored.conversations_starting_with(visible, prefix, 2) if prefix else []
    shown = one_line(prefix, 60)
    if not names:
        raise VaultError(
            "not_found", f"No conversation has the id {shown!r}. See `memvault conversation list`."
        )
    if len(names) > 1 and names[0] != prefix:
        raise VaultError("invalid", f"Several ids start with {shown!r}. Give more of it.")
    return names[0]


def _cursor(position: Position) -> str:
    return f"{position.at}:{position.number}"


def _position(cursor: str) -> Position:
    try:
        position = Position(*map(int, cursor.split(":", 1)))
        if max(map(abs, position)) <= LATEST:
            return position
    except ValueError:
        pass
    raise VaultError("invalid", "`cursor` is not one of ours. Give the `next` of the last page.")
