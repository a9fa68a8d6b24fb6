"""Everything that has to go with a record for its words to be gone."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Generic, Literal

from vault.model.quotes import repeats
from vault.model.record import AnyRecord
from vault.model.scope import EVERYTHING, Viewer
from vault.model.text import loose_form
from vault.model.word_overlap import shared_topics
from vault.store.reader import IN_LIST, RecordReader, as_list

Why = Literal[
    "asked", "predecessor", "proposed_change", "source", "repeats_it", "derived", "hidden_with_it"
]


@dataclass
class Cascade(Generic[AnyRecord]):
    records: dict[str, tuple[AnyRecord, Why]] = field(default_factory=dict)
    supported: list[AnyRecord] = field(default_factory=list)
    """Other records that a source turn supports. They stay."""

    def take(self, records: Iterable[AnyRecord], why: Why) -> list[AnyRecord]:
        new = [each for each in records if each.id not in self.records]
        self.records.update((each.id, (each, why)) for each in new)
        return new


def trace(
    everything: RecordReader[AnyRecord],
    targets: list[AnyRecord],
    *,
    keep_sources: bool = False,
    predecessors: bool = True,
    within: Viewer = EVERYTHING,
) -> Cascade[AnyRecord]:
    """`everything` must be on a connection that sees every record and the `derivations` table.

    Links are followed wherever they lead. A mere likeness counts only `within` the asker's view.
    """
    cascade: Cascade[AnyRecord] = Cascade()
    lineage = cascade.take(targets, "asked")
    frontier = lineage
    while frontier:
        ids = as_list(each.id for each in frontier)
        older = everything.where(f"superseded_by {IN_LIST}", ids) if predecessors else []
        same = _successors_in_the_same_words(everything, frontier) if predecessors else []
        changes = everything.where(f"supersedes {IN_LIST} AND (held OR status = 'rejected')", ids)
        frontier = cascade.take(older, "predecessor") + cascade.take(changes, "proposed_change")
        frontier += cascade.take(same, "repeats_it")
        lineage = lineage + frontier
    _take_derived(everything, cascade, lineage)

    said = [each for each in lineage if each.is_state]
    if not keep_sources:
        turns = cascade.take(_source_turns(everything, said), "source")
        wordings = _wordings(everything, said)
        echoes = _echoes(everything, said + turns, wordings)
        turns += cascade.take(filter(within.sees, echoes), "repeats_it")
        hidden = everything.where(f"hidden_with {IN_LIST}", as_list(e.id for e in lineage))
        turns += cascade.take(hidden, "hidden_with_it")
        _sort_dependents(everything, cascade, turns, wordings)
    return cascade


def _successors_in_the_same_words(
    everything: RecordReader[AnyRecord], records: list[AnyRecord]
) -> list[AnyRecord]:
    wording = {each.superseded_by: loose_form(each.text) for each in records if each.superseded_by}
    return [
        each for each in everything.by_ids(wording) if loose_form(each.text) == wording[each.id]
    ]


def _take_derived(
    everything: RecordReader[AnyRecord], cascade: Cascade[AnyRecord], sources: list[AnyRecord]
) -> None:
    while sources:
        sources = cascade.take(_dependents(everything, sources), "derived")


def _dependents(everything: RecordReader[AnyRecord], sources: list[AnyRecord]) -> list[AnyRecord]:
    return everything.where(
        f"id IN (SELECT record FROM derivations WHERE source {IN_LIST})",
        as_list(each.id for each in sources),
    )


def _source_turns(everything: RecordReader[AnyRecord], records: list[AnyRecord]) -> list[AnyRecord]:
    return everything.where(
        f"kind = 'turn' AND id IN (SELECT source FROM derivations WHERE record {IN_LIST})",
        as_list(each.id for each in records),
    )


def _wordings(everything: RecordReader[AnyRecord], records: list[AnyRecord]) -> set[str]:
    versions = [
        version
        for record in records
        for version in (record, *(everything.revisions(record) if record.parent_revision else ()))
    ]
    return {text for each in versions for text in (each.text, each.quote) if text}


def _echoes(
    everything: RecordReader[AnyRecord], records: list[AnyRecord], wordings: set[str]
) -> list[AnyRecord]:
    """Episodes that say it again, in the conversations where it was said or saved."""
    places = {(each.conversation, each.source) for each in records if each.conversation}
    projects = {each.project for each in records}
    episodes = everything.where(
        f"conversation {IN_LIST} AND kind IN ('turn', 'summary', 'scratch') ORDER BY number",
        as_list({conversation for conversation, _ in places}),
    )
    nearby = [
        each
        for each in episodes
        if (each.conversation, each.source) in places
        and not projects.isdisjoint((None, each.project))
    ]
    return echoes_among(nearby, {each.id for each in records}, wordings)


def echoes_among(
    turns: list[AnyRecord], known: set[str], wordings: Collection[str]
) -> list[AnyRecord]:
    """`turns` are in order. A reply to an echo, or to a `known` turn, needs less to count."""
    found = []
    answering: set[str | None] = set()
    for turn in turns:
        is_reply = turn.speaker == "assistant" and turn.conversation in answering
        is_echo = restates(turn.text, wordings) or (
            is_reply and any(shared_topics(turn.text, each) for each in wordings)
        )
        if is_echo:
            found.append(turn)
        if turn.speaker == "user":
            (answering.add if is_echo or turn.id in known else answering.discard)(turn.conversation)
    return found


def restates(text: str, wordings: Iterable[str]) -> bool:
    return any(repeats(text, wording) for wording in wordings)


def _sort_dependents(
    everything: RecordReader[AnyRecord],
    cascade: Cascade[AnyRecord],
    turns: list[AnyRecord],
    wordings: set[str],
) -> None:
    """A summary of an erased turn goes. Another fact from it stays, unless it has the words."""
    forgotten = [f" {loose_form(each)}" for each in wordings]
    going = []
    for record in _dependents(everything, turns):
        if record.id in cascade.records:
            continue
        words = f" {loose_form(record.text)} {loose_form(record.quote or '')}"
        if record.layer == "episode" or any(each in words for each in forgotten):
            going.append(record)
        else:
            cascade.supported.append(record)
    _take_derived(everything, cascade, cascade.take(going, "derived"))
    cascade.supported = [each for each in cascade.supported if each.id not in cascade.records]
