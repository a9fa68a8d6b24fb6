"""What a prompt makes relevant.

Nobody asked for this search, and its results stay in the model's context. So the default is
silence: one common word is not enough, an old question is replaced by its answer, and an old
request is over.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from vault.model.briefing import Briefing, Entry, compile_briefing, entries_for, quoted
from vault.model.history import prompts
from vault.model.history.digest import OPENING_LABEL, items_in
from vault.model.history.lessons import ARROW
from vault.model.history.open_work import is_automatic
from vault.model.history.replies import read_reply
from vault.model.history.subjects import Subject, covers, is_same, subject_of
from vault.model.record import AUTOMATIC, KINDS_OF, Record
from vault.model.scope import Viewer
from vault.model.triage.own_words import own_sentences
from vault.recall.index import Hit
from vault.recall.terms import terms_of
from vault.service.reading import past, state
from vault.service.reading.search import Query, search
from vault.service.vault import Vault
from vault.store.reader import Reader
from vault.store.timeline import turns_beside

# Confirmed rules and scratch are in the briefing whatever the prompt.
_KINDS = frozenset(KINDS_OF["profile"] + KINDS_OF["project"] + KINDS_OF["episode"])
_CANDIDATES = 20
_MOST_RECORDS, _MOST_HISTORY = 4, 2
_TEXT_CHARS = 1000
_END_CHARS = 300
_SENTENCES_OF_AN_ANSWER = 2

# Cosines under the default model: enough alone, and enough beside the prompt's own words.
_CLOSE, _RELATED = 0.42, 0.25
_SAME_QUESTION = 0.6
_ACKNOWLEDGEMENTS = frozenset(
    term.stem
    for term in terms_of(
        "yes yeah yep ok okay sure fine good great nice perfect thanks thank hello hi hey bye "
        "go ahead continue proceed carry next now try works looks sounds let's thx lgtm cool"
    )
)


@dataclass(frozen=True)
class _Prompt:
    text: str
    """Without its paste, but with the line of a pasted error."""
    topic: set[str]
    symptom: Subject
    is_question: bool
    asks_about_past_chats: bool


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
        entries = _relevant(vault, viewer, _read(text), known, given)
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


def _said(turn: Record, excerpt: str | None) -> Entry:
    label = state.speaker_label(turn, excerpt or turn.text)
    note = f"said by {quoted(turn.speaker)}" if turn.speaker and not label else ""
    return Entry("history", turn, excerpt, label, note)


def _read(text: str) -> _Prompt:
    """A paste would drown the question, which stands on the line before it or after it."""
    own = text.strip()
    if len(own) > 2 * _END_CHARS:
        first, last = own[:_END_CHARS].partition("\n")[0], own[-_END_CHARS:].rpartition("\n")[2]
        own = "\n".join(dict.fromkeys((first, prompts.error_line(own) or first, last)))
    return _Prompt(
        own,
        _topic(own),
        subject_of(prompts.symptom_of(text) or ""),
        prompts.is_question(own),
        prompts.asks_about_past_chats(own),
    )


def _relevant(
    vault: Vault, viewer: Viewer, prompt: _Prompt, known: Collection[str], given: Collection[str]
) -> list[Entry]:
    if not prompt.topic:
        return []
    hits = search(vault, viewer, Query(text=prompt.text, limit=_CANDIDATES, kinds=_KINDS))
    hits = [(record, hit) for record, hit in hits if _may_be_offered(record, viewer, prompt)]
    lessons = [r for r, hit in hits if r.kind == "lesson" and _is_lesson_for(r, hit, prompt)]
    current = [
        (r, hit) for r, hit in hits if r.is_state and _matches(_passage(r, hit), hit, prompt)
    ]
    taught = {source for lesson in lessons for source in lesson.derived_from}
    # In a briefing a lesson is one line of many. When its error comes back, it is said again.
    entries = [
        Entry("lessons", lesson)
        for lesson in lessons
        if lesson.id not in (given if prompt.symptom else known)
        and lesson.conversation != viewer.conversation
    ][:_MOST_HISTORY]
    with vault.reading(viewer) as visible:
        entries += [
            state.with_newer(visible, entry, vault.now())
            for record, hit in current[:_MOST_RECORDS]
            for entry in entries_for(record, _passage(record, hit) if hit.passage else None)
        ]
        history = [
            entry
            for record, hit in hits
            if not (lessons and prompt.symptom) and record.layer == "episode"
            if record.kind != "lesson" and record.id not in taught
            for entry in _from_history(visible, record, hit, prompt)
        ]
    kept: list[Entry] = []
    said = [subject_of(entry.text) for entry in entries]
    for entry in past.still_true(vault, viewer, entries + history):
        if entry in entries:
            kept.append(entry)
        elif len(said) < len(entries) + _MOST_HISTORY:
            subject = subject_of(entry.text)
            if not any(is_same(subject, other) for other in said):
                said.append(subject)
                kept.append(entry)
    return [e for e in kept if e.record and (e.part == "lessons" or e.record.id not in known)]


def _may_be_offered(record: Record, viewer: Viewer, prompt: _Prompt) -> bool:
    """Imports, and a project's view of the person's other chats, wait to be asked for."""
    if record.is_guess or is_automatic(record):
        return False
    is_know_how = record.kind == "lesson" and (prompt.symptom or AUTOMATIC not in record.tags)
    is_history = record.layer == "episode" and not is_know_how
    if is_history and record.project is None and not viewer.profile:
        return False
    is_foreign = record.origin == "imported" or record.project != viewer.project
    is_private = viewer.project is not None and is_history and is_foreign
    return prompt.asks_about_past_chats or not (is_private or record.details.get("note"))


def _is_lesson_for(lesson: Record, hit: Hit, prompt: _Prompt) -> bool:
    symptom, arrow, _ = lesson.text.partition(ARROW)
    if prompt.symptom and covers(subject_of(lesson.text), prompt.symptom):
        return True
    if arrow and covers(subject_of(prompt.text), subject_of(symptom)):
        return True
    wants_help = bool(prompt.symptom) or prompt.is_question or not arrow
    return wants_help and _matches(lesson.text, hit, prompt)


def _from_history(visible: Reader, record: Record, hit: Hit, prompt: _Prompt) -> Iterator[Entry]:
    text = _passage(record, hit)
    if not _matches(text, hit, prompt):
        return
    wants_help = prompt.is_question or bool(prompt.symptom) or prompt.asks_about_past_chats
    if record.kind == "summary":
        entries = excerpts_of(record, hit, prompt.text) if wants_help else []
        asked = OPENING_LABEL.lower()
        yield from (e for e in entries if e.label not in (asked, "left") and _names(e.text, prompt))
    elif record.kind != "turn":
        yield from excerpts_of(record, hit, prompt.text)
    elif record.speaker == "assistant":
        if wants_help:
            yield from _answer(record, text, prompt, to_the_same_question=False)
    elif prompts.is_question(text) or (prompts.symptom_of(text) and not _explains(text)):
        is_asked_again = (hit.similarity or 0) >= _SAME_QUESTION or _names(text, prompt)
        for reply in turns_beside(visible, record, 1, later=True) if wants_help else []:
            if reply.speaker == "assistant" and is_asked_again:
                yield from _answer(reply, reply.text, prompt, to_the_same_question=True)
    elif visible.viewer.profile:
        told = [said for said in own_sentences(record.text) if said in text]
        told = [said for said in told if prompts.is_statement(said)]
        if told and not _topic(text) <= prompt.topic and _matches(" ".join(told), hit, prompt):
            yield _said(record, " ".join(told))


def _answer(
    reply: Record, text: str, prompt: _Prompt, *, to_the_same_question: bool
) -> Iterator[Entry]:
    """The sentences of a reply that bear on the prompt, and the one that carries on from them."""
    remarks = [remark for remark in read_reply(text) if remark.sort != "left"]
    shared = [len(_topic(remark.text) & prompt.topic) for remark in remarks]
    start = 0 if to_the_same_question or not any(shared) else shared.index(max(shared))
    chosen = remarks[start : start + _SENTENCES_OF_AN_ANSWER]
    answer = " ".join(remark.text for remark in chosen)
    if answer and (to_the_same_question or _names(answer, prompt)):
        label = "did" if chosen[0].sort == "done" else state.speaker_label(reply, answer)
        yield Entry("history", reply, answer, label)


def _explains(text: str) -> bool:
    return any(remark.sort == "learned" for remark in read_reply(text))


def _matches(text: str, hit: Hit, prompt: _Prompt) -> bool:
    has_its_words = _names(text, prompt)
    if hit.similarity is None:
        return has_its_words
    return hit.similarity >= (_RELATED if has_its_words else _CLOSE)


def _names(text: str, prompt: _Prompt) -> bool:
    shared = len(_topic(text[:_TEXT_CHARS]) & prompt.topic)
    return shared >= 2 or shared == len(prompt.topic)


def _passage(record: Record, hit: Hit) -> str:
    return record.text[slice(*hit.passage)] if hit.passage else record.text[:_TEXT_CHARS]


def _topic(text: str) -> set[str]:
    return {term.stem for term in terms_of(text) if term.is_content} - _ACKNOWLEDGEMENTS
