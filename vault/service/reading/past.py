"""History for a briefing: the latest conversations, a period, and what of it still holds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

from vault.model.briefing import Entry, Part
from vault.model.history.digest import (
    OPENING_LABEL,
    Item,
    is_routine,
    items_in,
    opening_line,
    reports_in,
)
from vault.model.history.lessons import ARROW
from vault.model.history.open_work import is_automatic, steps_in
from vault.model.history.outdated import Ended, Sentence, carries
from vault.model.history.prompts import asks_for_recap, opening_of
from vault.model.history.replies import read_reply
from vault.model.history.subjects import Subject, covers, subject_of
from vault.model.record import WORK_KINDS, Record
from vault.model.scope import Viewer
from vault.model.text import one_line
from vault.recall.search.periods import named_time
from vault.service.reading.timeline import Span, changes_in, chronicle_of
from vault.service.vault import Vault
from vault.store import shelves
from vault.store.reader import Reader
from vault.store.timeline import LATEST, Chronicle, Position, Thread, turns_beside

# How many lines each of the latest conversations gets.
_LAST_TIME = (4, 2, 1)
_THREADS_SEARCHED = 6
_THREADS_OF_A_PERIOD = 15
_CHANGES_OF_A_PERIOD = 10
_TURNS_READ = 16
_SOURCES_READ = 50
_LINE_CHARS = 220
_LONGEST_QUESTION = 300
_REPORTS = ("asked", "did", "learned", "decided", "summary", "completed")


def last_time(visible: Reader, lessons: Sequence[Record] = ()) -> list[Entry]:
    """What the latest other conversations here did. A prompt is no part of it: it is over."""
    chronicle = Chronicle(visible, visible.viewer.project)
    taught = {source for lesson in lessons for source in lesson.derived_from}
    entries: list[Entry] = []
    quotas = list(_LAST_TIME)
    for thread in _latest_threads(chronicle, Span(), _THREADS_SEARCHED):
        items = [i for i in _digest(chronicle, thread, Span()) if i.source.id not in taught]
        items = [item for item in items if not is_routine(item.text)]
        if items and quotas:
            entries += _entries("last_time", _best(items, quotas.pop(0)))
        if not quotas:
            break
    return entries


def recap_asked(vault: Vault, words: str) -> tuple[bool, Span | None]:
    """Whether the words ask what has been going on, and the period that they name, if any."""
    if not words or len(words) > _LONGEST_QUESTION:
        return False, None
    periods, rest = named_time(words, vault.now(), vault.settings.zone)
    if not asks_for_recap(rest, names_a_period=bool(periods)):
        return False, None
    if not periods:
        return True, None
    is_open_ended = "since" in words.lower().split()
    return True, Span(since=periods[0].start, before=LATEST if is_open_ended else periods[0].end)


def recap(visible: Reader, span: Span | None) -> list[Entry]:
    """The last conversation in full or, with a `span`, every one in it and what changed."""
    chronicle = chronicle_of(visible, visible.viewer)
    during = span or Span()
    told = []
    for thread in _latest_threads(chronicle, during, _THREADS_OF_A_PERIOD):
        turns = chronicle.first_turns(thread, _TURNS_READ, during.since)
        opening = opening_of(turn for turn in turns if turn.occurred_at < during.before)
        items = _digest(chronicle, thread, during) or _last_word(chronicle, thread, during)
        asked = [Item("asked", opening_line(opening), opening)] if opening else []
        if items and span is None:
            return _entries("last_time", asked + _best(items, 6) + _left(visible, thread))
        if asked or items:
            told.append((asked, items))
    if span is None:  # No assistant answered, or none that was heard.
        return _entries("last_time", told[0][0]) if told else []
    told = [pair for pair in told if pair[1]] or told
    most = max(2, 16 // max(1, len(told)))
    lines = [item for asked, items in told for item in asked + _best(items, most)]
    return _entries("history", lines) + _changes(chronicle, span)


def still_true(
    vault: Vault, viewer: Viewer, entries: Sequence[Entry], *, error_is_back: bool = False
) -> list[Entry]:
    """Leave out history that carries an ended or doubted value, or that a record says better.

    An error that is back is not over, whatever it names, so then only a lesson's cure is judged.
    """
    past = [(e, e.record) for e in entries if e.record and _is_history(e, e.record)]
    if not past:
        return list(entries)
    with vault.reading(viewer) as visible:
        prompts = {record.id: _prompt_of(visible, record) for _, record in past}
    with vault.snapshot() as everything:
        made = [r for r in shelves.made_from(everything, set(prompts.values())) if r.is_state]
        edited = shelves.recently_edited(everything)
        ended = shelves.recently_rejected(everything, viewer.project)
    with vault.reading(viewer) as visible:
        ended += shelves.recently_ended(visible) + _earlier_wordings(visible, edited)
        ended += [_doubt(e.record, e.newer) for e in entries if e.record and e.newer]

        @cache
        def words_in_use() -> Subject:
            texts = (text for text, replaced in shelves.latest_wordings(visible) if not replaced)
            doubted = {value.text for value in ended}
            return frozenset().union(*(subject_of(text) for text in texts if text not in doubted))

        def holds(entry: Entry, record: Record) -> bool:
            is_report = entry.label in _REPORTS or record.kind in ("lesson", "event")
            is_cure = error_is_back and record.kind == "lesson"
            text = entry.text.split(ARROW, 1)[-1] if is_cure else entry.text
            sentence = Sentence(text, record.occurred_at, is_report)
            offspring = (r for r in made if prompts[record.id] in r.derived_from)
            return not (
                any(_is_spoken_for(sentence, record, r, viewer, vault.now()) for r in offspring)
                or any(carries(sentence, old, lambda w: w in words_in_use()) for old in ended)
            )

        stale = {entry.identity for entry, record in past if not holds(entry, record)}
    return [entry for entry in entries if entry.identity not in stale]


def _is_history(entry: Entry, record: Record) -> bool:
    """A step of a handoff is an excerpt from a reply, and ages like one."""
    return record.layer == "episode" or (record.kind == "handoff" and entry.excerpt is not None)


def _prompt_of(visible: Reader, record: Record) -> str:
    """The id of the turn that a reply answers, or else the record's own."""
    if record.kind != "turn" or record.speaker != "assistant":
        return record.id
    before = turns_beside(visible, record, 2, later=False)
    return next((turn.id for turn in before if turn.speaker == "user"), record.id)


def _is_spoken_for(
    sentence: Sentence, turn: Record, made: Record, viewer: Viewer, now: int
) -> bool:
    """`made` came from this turn or from the prompt that it answers. It may be out of view."""
    subject = subject_of(made.quote or made.text)
    if made.kind == "handoff" or not subject & sentence.subject:
        return False
    if made.kind in WORK_KINDS and sentence.is_report:
        return False
    if not made.is_current(now) or made.doubted_by or not viewer.sees(made):
        return True
    return turn.speaker == "user" and covers(sentence.subject, subject)


def _earlier_wordings(visible: Reader, edited: Sequence[str]) -> list[Ended]:
    return [
        Ended(earlier.text, record.revised_at, record.text)
        for record in visible.by_ids(edited)
        for earlier in visible.revisions(record)[-3:]
        if earlier.text != record.text
    ]


def _doubt(record: Record, newer: Entry) -> Ended:
    at = newer.record.occurred_at if newer.record else record.occurred_at
    return Ended(record.text, at, newer.text, record.kind in WORK_KINDS)


def _latest_threads(chronicle: Chronicle, span: Span, most: int) -> list[Thread]:
    own = chronicle.visible.viewer.conversation
    threads = (thread for thread, _ in chronicle.threads(span.since, Position(span.before)))
    return list(islice((thread for thread in threads if thread.conversation != own), most))


def _digest(chronicle: Chronicle, thread: Thread, span: Span) -> list[Item]:
    """From its last turns, so that a conversation counts before it has closed."""
    summary = chronicle.summary(thread)
    turns = chronicle.last_turns(thread, _TURNS_READ, span.since, span.before)
    if summary and "extractive" not in summary.tags:
        return [item._replace(label="summary") for item in items_in(summary)[:4]]
    if summary and not turns:
        # Its rules and decisions are records, which have their own place in a briefing.
        sources = chronicle.visible.by_ids(summary.derived_from[:_SOURCES_READ])
        saved = {one_line(source.text, _LINE_CHARS) for source in sources if source.is_state}
        return [
            item
            for item in items_in(summary)
            if item.label not in (OPENING_LABEL, "Left", "Rule")
            if one_line(item.text, _LINE_CHARS) not in saved
        ]
    return reports_in(turns)


def _left(visible: Reader, thread: Thread) -> list[Item]:
    return [
        Item("left", step, handoff)
        for handoff in shelves.open_handoffs(visible, _THREADS_SEARCHED)
        if handoff.conversation == thread.conversation and is_automatic(handoff)
        for step in steps_in(handoff)
    ]


def _last_word(chronicle: Chronicle, thread: Thread, span: Span) -> list[Item]:
    for turn in reversed(chronicle.last_turns(thread, 4, span.since, span.before)):
        remarks = read_reply(turn.text) if turn.speaker == "assistant" else []
        if said := [text for sort, text in remarks if sort != "left"]:
            return [Item("answered", said[0], turn)]
    return []


def _best(items: Sequence[Item], most: int) -> list[Item]:
    """The latest of those that say most, in their order. "Committed and pushed" says little."""
    items = [item for item in items if not is_routine(item.text)] or items
    telling = sorted(enumerate(items), key=lambda pair: min(len(subject_of(pair[1].text)), 5))
    return [item for _, item in sorted(telling[-most:], key=lambda pair: pair[0])]


def _entries(part: Part, items: Sequence[Item]) -> list[Entry]:
    return [
        Entry(part, item.source, one_line(item.text, _LINE_CHARS), item.label.lower())
        for item in items
    ]


def _changes(chronicle: Chronicle, span: Span) -> list[Entry]:
    """What was finished, decided or happened. The rest has a place of its own in the briefing."""
    entries = []
    for ended_at, record in changes_in(chronicle, span, 5 * _CHANGES_OF_A_PERIOD):
        if ended_at is not None and record.status == "completed":
            entries.append(Entry("history", replace(record, occurred_at=ended_at)))
        elif record.kind in ("decision", "milestone", "event") and not (
            record.ended_at or record.doubted_by
        ):
            entries.append(Entry("history", record, label=record.kind))
    return entries[:_CHANGES_OF_A_PERIOD]
