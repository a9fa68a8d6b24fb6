"""What a prompt makes relevant.

Nobody asked for this search, and its results stay in the model's context. So the default is
silence: one common word is not enough, an old question is replaced by its answer, and an old
request is over.
"""

from collections.abc import Collection, Sequence

from vault.model.briefing import Briefing, Entry, compile_briefing, entries_for, quoted
from vault.model.history.answers import Need, excerpt_for, is_overtaken, latest_word
from vault.model.history.digest import OPENING_LABEL, items_in
from vault.model.history.lessons import symptom_in
from vault.model.history.open_work import is_automatic
from vault.model.history.subjects import covers, subject_of
from vault.model.record import AUTOMATIC, KINDS_OF, Record
from vault.model.scope import Viewer
from vault.model.times import HOUR
from vault.recall.entries import Hit
from vault.service.reading import past, remarks, state
from vault.service.reading.search import Query, search
from vault.service.vault import Vault
from vault.store import suggestions
from vault.store.timeline import turns_beside

Found = Sequence[tuple[Record, Hit]]

# Rules and scratch are in the briefing whatever the prompt.
_KINDS = frozenset(KINDS_OF["profile"] + KINDS_OF["project"] + KINDS_OF["episode"])
_CANDIDATES = 20
_TURNS_READ = 8
_MOST_RECORDS, _MOST_HISTORY = 4, 2
_TEXT_CHARS = 1000
_SAME_EXCHANGE = HOUR // 4

# Cosines under the default model: enough alone, beside one of the prompt's words, and beside two.
_CLOSE, _NEAR, _RELATED = 0.45, 0.32, 0.25
_ROUTINE = subject_of(
    "sure fine good great nice perfect hello hi hey bye ahead continue proceed carry try works "
    "looks sounds lgtm cool run rerun test commit push"
)


def recall_for_prompt(
    vault: Vault,
    viewer: Viewer,
    text: str,
    *,
    known: Collection[str],
    given: Collection[str],
    budget: int,
) -> Briefing | None:
    """None if nothing is relevant that the conversation does not have already.

    `known` are the records that it has, and `given` those of them that an earlier prompt brought.
    """
    wants_recap, span = past.recap_asked(vault, text.strip())
    if wants_recap:
        with vault.reading(viewer) as visible:
            entries = past.recap(visible, span) or past.recap(visible, None)
        entries = [e for e in entries if e.record and (span or e.record.id not in given)]
        entries = past.still_true(vault, viewer, entries)
    else:
        entries = _relevant(vault, viewer, Need.of(text), known, given)
    briefing = compile_briefing(
        entries,
        budget=budget if wants_recap else budget // 3,
        now=vault.now(),
        zone=vault.settings.zone,
        unasked=True,
    )
    return briefing if briefing.shown else None


def excerpts_of(record: Record, hit: Hit, query: str) -> list[Entry]:
    """An episode as a briefing shows it. A summary goes line by line, as each may have ended."""
    if record.kind == "summary" and "extractive" in record.tags:
        wanted = subject_of(query)
        items = [item for item in items_in(record) if subject_of(item.text) & wanted]
        return [Entry("history", record, item.text, item.label.lower()) for item in items[:3]]
    passage = record.text[slice(*hit.passage)] if hit.passage else None
    return [_said(record, passage)] if record.kind == "turn" else entries_for(record, passage)


def _said(turn: Record, excerpt: str | None, label: str = "") -> Entry:
    label = label or state.speaker_label(turn, excerpt or turn.text)
    note = f"said by {quoted(turn.speaker)}" if turn.speaker and not label else ""
    return Entry("history", turn, excerpt, label, note)


def _relevant(
    vault: Vault, viewer: Viewer, need: Need, known: Collection[str], given: Collection[str]
) -> list[Entry]:
    if need.subject <= _ROUTINE:
        return []
    found = search(vault, viewer, Query(text=need.text, limit=_CANDIDATES, kinds=_KINDS))
    found = [(record, hit) for record, hit in found if _may_be_offered(record, viewer, need)]
    lessons = [r for r, hit in found if r.kind == "lesson" and _is_lesson_for(r, hit, need)]
    current = [(r, hit) for r, hit in found if r.is_state and _matches(r, hit, need)]
    with vault.reading(viewer) as visible:
        entries = [
            state.with_newer(visible, entry, vault.now())
            for record, hit in current
            for entry in entries_for(record, _passage(record, hit) if hit.passage else None)
        ]
    # In a briefing a lesson is one line of many. When its error comes back, it is said again.
    entries += [
        Entry("lessons", lesson)
        for lesson in lessons[:_MOST_HISTORY]
        if lesson.id not in (given if need.symptom else known)
        and lesson.conversation != viewer.conversation
    ]
    if not (lessons and need.symptom):
        taught = {source for lesson in lessons for source in lesson.derived_from}
        entries += _history(vault, viewer, [f for f in found if f[0].id not in taught], need)
    entries = past.still_true(vault, viewer, entries, error_is_back=bool(need.symptom))
    new = [
        entry
        for entry in entries
        if entry.record and (entry.part == "lessons" or entry.record.id not in known)
        if not any(_says_it_later(other, entry) for other in entries)
    ]
    history = [entry for entry in new if entry.part == "history"]
    return [entry for entry in new if entry not in history][:_MOST_RECORDS] + history[
        :_MOST_HISTORY
    ]


def _says_it_later(other: Entry, entry: Entry) -> bool:
    """History gives way to a later sentence about the same thing, and to a record made from it."""
    if entry.part != "history" or not (entry.record and other.record) or other is entry:
        return False
    is_later = other.record.occurred_at > entry.record.occurred_at - (
        _SAME_EXCHANGE if other.record.is_state else 0
    )
    return is_later and is_overtaken(entry.text, other.text)


def _may_be_offered(record: Record, viewer: Viewer, need: Need) -> bool:
    """Imports, and a project's view of the person's other chats, wait to be asked for."""
    if record.is_guess or is_automatic(record):
        return False
    is_know_how = record.kind == "lesson" and (need.symptom or AUTOMATIC not in record.tags)
    is_history = record.layer == "episode" and not is_know_how
    if is_history and record.project is None and not viewer.profile:
        return False
    is_foreign = record.origin == "imported" or record.project != viewer.project
    is_private = viewer.project is not None and is_history and is_foreign
    return need.asks_about_past_chats or not (is_private or record.details.get("note"))


def _is_lesson_for(lesson: Record, hit: Hit, need: Need) -> bool:
    symptom = symptom_in(lesson)
    if need.symptom and covers(subject_of(lesson.text), need.symptom):
        return True
    if covers(need.subject, symptom):
        return True
    # Two errors look alike to a model, and share "error" and "failed".
    if need.symptom and symptom:
        return covers(symptom, need.symptom, 0.3) and (hit.similarity or 0) >= _CLOSE
    return (need.is_lookup or not symptom) and _matches(lesson, hit, need)


def _history(vault: Vault, viewer: Viewer, found: Found, need: Need) -> list[Entry]:
    entries = []
    for record, hit in found:
        if record.kind == "event" and _matches(record, hit, need):
            entries += excerpts_of(record, hit, need.text)
    turns = [
        (record, hit)
        for record, hit in found
        if record.kind == "turn" and (hit.similarity is None or hit.similarity >= _RELATED)
    ]
    entries += _from_turns(vault, viewer, turns[:_TURNS_READ], need)
    # A summary says what its turns say, for as long as they are kept.
    summarised = {record.conversation for record, _ in turns}
    for record, hit in found:
        if record.kind == "summary" and need.is_lookup and _matches(record, hit, need):
            entries += [
                entry
                for entry in excerpts_of(record, hit, need.text)
                if entry.label not in (OPENING_LABEL.lower(), "left", "rule")
                if not entry.label or record.conversation not in summarised
                if need.is_named_in(entry.text)
            ]
    return entries


def _from_turns(vault: Vault, viewer: Viewer, turns: Found, need: Need) -> list[Entry]:
    """A turn is read together with the other half of its exchange."""
    if not turns:
        return []
    exchanges: dict[tuple[str, str], tuple[Record | None, Record | None, Hit]] = {}
    with vault.reading(viewer) as visible:
        for turn, hit in turns:
            is_reply = turn.speaker == "assistant"
            beside = turns_beside(visible, turn, 1, later=not is_reply)
            other = next((t for t in beside if (t.speaker == "assistant") != is_reply), None)
            prompt, reply = (other, turn) if is_reply else (turn, other)
            ids = (prompt.id if prompt else "", reply.id if reply else "")
            exchanges.setdefault(ids, (prompt, reply, hit))
    with vault.snapshot() as everything:
        unsure = suggestions.of_turns(everything.connection, (ids[0] for ids in exchanges))
    unsure = [row for row in unsure if row.score >= remarks.LIKELY]
    entries = []
    for prompt, reply, hit in exchanges.values():
        lasting = [prompt.text[s.start : s.stop] for s in unsure if prompt and s.turn == prompt.id]
        is_close = hit.overlap >= 0.3 if hit.similarity is None else hit.similarity >= _NEAR
        excerpt = excerpt_for(need, prompt, reply, lasting, is_close)
        excerpt = excerpt and latest_word(excerpt, [turn for turn, _ in turns])
        # What a user says in passing may be about themselves.
        if excerpt and (viewer.profile or excerpt.turn is reply):
            entries.append(_said(*excerpt))
    return entries


def _matches(record: Record, hit: Hit, need: Need) -> bool:
    has_its_words = need.is_named_in(_passage(record, hit))
    if hit.similarity is None:
        return has_its_words
    return hit.similarity >= (_RELATED if has_its_words else _CLOSE)


def _passage(record: Record, hit: Hit) -> str:
    return record.text[slice(*hit.passage)] if hit.passage else record.text[:_TEXT_CHARS]
