"""Everything that has to go with a record, or with a subject, for its words to be gone."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Generic, Literal

from vault.model.record import AnyRecord
from vault.model.scope import EVERYTHING, Viewer
from vault.model.text import loose_form
from vault.service.privacy.cutting import RETELLING_KINDS, Cut
from vault.service.privacy.matching import Sentence, Subject, Wordings, split
from vault.store import scanning
from vault.store.reader import IN_LIST, RecordReader, as_list

Why = Literal[
    "asked", "predecessor", "proposed_change", "source", "repeats_it", "derived", "hidden_with_it",
    "names_it",
]  # fmt: skip

_SHORT_TURN = 2
"""Sentences. A longer turn is no single statement, whose repeats could be looked for."""
_NAMES_FOLLOWED = 10


class Cascade(Generic[AnyRecord]):
    """Works out what to erase and what to cut. Changes nothing.

    Links are followed wherever they lead. A mere likeness counts only `within` the asker's view.
    """

    def __init__(self, everything: RecordReader[AnyRecord], within: Viewer = EVERYTHING) -> None:
        self._everything = everything
        self._within = within
        self.erased: dict[str, AnyRecord] = {}
        self.cuts: dict[str, Cut[AnyRecord]] = {}
        self.reasons: dict[str, Why] = {}
        self.removed: list[Sentence] = []
        """The sentences that were found to carry it."""
        self.wordings = Wordings()
        self.has_searched = False
        self._supported: dict[str, AnyRecord] = {}
        self._mentions: dict[str, AnyRecord] = {}
        self._related: dict[str, AnyRecord] = {}

    @property
    def reached(self) -> list[AnyRecord]:
        return [*self.erased.values(), *(cut.record for cut in self.cuts.values())]

    @property
    def supported(self) -> list[AnyRecord]:
        """Other records that a source turn supports. They stay."""
        return self._staying(self._supported)

    @property
    def mentions(self) -> list[AnyRecord]:
        """What will still mention it."""
        return self._staying(self._mentions)

    @property
    def related(self) -> list[AnyRecord]:
        """What lies near a subject, and is left whole."""
        near = self._mentions | self._related
        return [record for record in near.values() if record.id not in self.reasons]

    def follow(
        self, targets: list[AnyRecord], *, is_bulk: bool = False, keep_sources: bool = False
    ) -> None:
        """Take records with their versions, their sources, and the repeats in their conversations.

        `is_bulk` clears out an agent, a project or a conversation, and so leaves alone what others
        wrote before or elsewhere.
        """
        lineage = self._take_lineage(targets, predecessors=not is_bulk)
        said = [record for record in lineage if record.is_state]
        history = [record for record in lineage if not record.is_state]
        self._add_wordings(said, is_bulk)
        while history:
            history = self._erase(self._everything.derived_from(_ids(history)), "derived")
            self._add_wordings([record for record in history if record.is_state], is_bulk)
        if not is_bulk:
            brief = [r for r in lineage if not r.is_state and len(split(r.text)) <= _SHORT_TURN]
            self._add_wordings([r for r in brief if r.speaker != "assistant"], is_bulk)
        derived = said
        while derived:
            dependents = self._everything.derived_from(_ids(derived))
            derived = [record for record in dependents if self._take_carrier(record, "derived")]
        if keep_sources:
            return
        sources = [turn for turn in self._everything.sources_of(_ids(said)) if turn.kind == "turn"]
        hidden = self._everything.where(f"hidden_with {IN_LIST}", as_list(_ids(lineage)))
        found = [turn for turn in sources if self._take_carrier(turn, "source")]
        found += [record for record in hidden if self._take_carrier(record, "hidden_with_it")]
        self._take_dependents(found, may_paraphrase=True)
        self.follow_conversations((said if is_bulk else lineage) + found)

    def take_requests(self, turns: list[AnyRecord]) -> None:
        """Take the turns that ask to forget it, since they tend to say what."""
        self._take_dependents(self._erase(turns, "repeats_it"), may_paraphrase=True)

    def take_retellings(self, records: Iterable[AnyRecord]) -> None:
        """These were made from a text that had the wordings, and may put them in other words."""
        retellings = (record for record in records if record.kind in RETELLING_KINDS)
        found = [record for record in retellings if self._take_carrier(record, "derived")]
        self._take_dependents(found, may_paraphrase=True)

    def follow_conversations(self, records: Iterable[AnyRecord]) -> None:
        """Take the repeats in these records' conversations. A reply needs less to count."""
        found = []
        for episodes in self._conversations(records):
            question = None
            for episode in episodes:
                if episode.id not in self.erased and self._within.sees(episode):
                    is_reply = question is not None and episode.speaker == "assistant"
                    if self._take_repeats(episode, question if is_reply else None):
                        found.append(episode)
                if episode.speaker == "user":
                    question = episode if episode.id in self.reasons else None
        self._take_dependents(found)

    def follow_repeats(self, *, note_mentions: bool) -> None:
        """Search the whole vault for the wordings."""
        found = []
        for record in self._scan(self.wordings.may_be_in) if self.wordings else ():
            if record.kind in RETELLING_KINDS:
                if self._take_repeats(record):
                    found.append(record)
            elif self._is_copy(record):
                found += self._erase([record], "repeats_it")
        self._take_dependents(found)
        self.follow_conversations(found)
        if note_mentions and self.wordings:
            self.has_searched = True
            for record in self._scan(self.wordings.may_be_in):
                if any(map(self.wordings.is_mentioned_in, self._kept(record))):
                    self._mentions[record.id] = record

    def follow_subject(self, subject: Subject) -> None:
        """Take every sentence that names the subject, and note what lies near it."""

        names = subject.is_named_by
        everything, self.has_searched = self._everything, True
        labelled = scanning.ids_by_labels(everything, names)
        found = self._erase(everything.by_ids(labelled), "names_it")
        revised = scanning.ids_by_revisions(everything, names)
        for record in self._scan(subject.may_be_in, also=revised):
            said = self._cut_of(record).sentences
            is_quoted = names(record.quote or "")
            if any(map(subject.is_named_in, said)):
                self._cut(
                    record,
                    lambda s: subject.is_named_in(s) or subject.is_partly_named_in(s),
                    "names_it",
                    drops_quote=is_quoted,
                )
            elif is_quoted:
                self._erase([record], "names_it")
            elif record.id in revised:
                self.cuts[record.id], self.reasons[record.id] = self._cut_of(record), "names_it"
            if record.id in self.reasons:
                found.append(record)
            kept = self._kept(record)
            if subject.is_named_in(Sentence(" ".join(sentence.text for sentence in kept))) or any(
                subject.is_partly_named_in(said) or subject.is_spelled_in(said) for said in kept
            ):
                self._mentions[record.id] = record
            elif any(map(subject.is_near, kept)):
                self._related[record.id] = record
        for record in everything.where(f"hidden_with {IN_LIST}", as_list(self.erased)):
            if record.id not in self.reasons:
                self._erase([record], "hidden_with_it")
        found += self._take_replies(found, subject)
        self._take_quoting(found)
        self._note_surroundings(found, subject)

    def _take_lineage(self, targets: list[AnyRecord], *, predecessors: bool) -> list[AnyRecord]:
        everything = self._everything
        frontier = self._erase(targets, "asked")
        lineage = [*frontier]
        while frontier:
            ids = as_list(_ids(frontier))
            changes = f"supersedes {IN_LIST} AND (held OR status = 'rejected')"
            found = self._erase(everything.where(changes, ids), "proposed_change")
            if predecessors:
                older = everything.where(f"superseded_by {IN_LIST}", ids)
                said = {r.superseded_by: loose_form(r.text) for r in frontier if r.superseded_by}
                same = [r for r in everything.by_ids(said) if loose_form(r.text) == said[r.id]]
                found += self._erase(older, "predecessor") + self._erase(same, "repeats_it")
            lineage += found
            frontier = found
        return lineage

    def _add_wordings(self, records: list[AnyRecord], is_bulk: bool) -> None:
        for record in records:
            earlier = self._everything.revisions(record) if record.parent_revision else []
            if earlier and record.superseded_by:  # An earlier wording may have taken its place.
                kept = {loose_form(r.text) for r in self._everything.by_ids([record.superseded_by])}
                earlier = [said for said in earlier if loose_form(said.text) not in kept]
            texts = (text for said in (record, *earlier) for text in (said.text, said.quote))
            self.wordings.add(filter(None, texts), record if is_bulk else None)

    def _take_carrier(self, record: AnyRecord, why: Why) -> bool:
        """The record is known to carry it. If no sentence shows where, it goes whole."""
        if record.id in self.reasons:
            return False
        if not (record.kind in RETELLING_KINDS and self._cut_closest(record, why)):
            self._erase([record], why)
        return True

    def _cut_closest(self, record: AnyRecord, why: Why) -> bool:
        wordings = self.wordings
        return self._cut(
            record, lambda s: wordings.is_repeated_in(s, record) or wordings.is_mentioned_in(s), why
        ) or self._cut(record, lambda s: not wordings.topics.isdisjoint(s.topics), why)

    def _take_repeats(self, record: AnyRecord, question: AnyRecord | None = None) -> bool:
        """In a reply to `question`, any word counts that the rest of the question lacks."""
        topics = set()
        if question is not None:
            others = {topic for sentence in self._kept(question) for topic in sentence.topics}
            said = {topic for sentence in split(record.text) for topic in sentence.topics}
            topics = (said & self.wordings.topics) - others
        elif not self.wordings.may_be_in(record.text):
            return False
        return self._cut(
            record,
            lambda s: not topics.isdisjoint(s.topics) or self.wordings.is_repeated_in(s, record),
            "repeats_it",
        )

    def _is_copy(self, record: AnyRecord) -> bool:
        """A memory that merely resembles it is the owner's to choose. These need no asking."""
        said = split(record.text)
        if all(self.wordings.has(sentence, record) for sentence in said):
            return record.kind != "approval"
        has_value = any(not self.wordings.values.isdisjoint(sentence.values) for sentence in said)
        return has_value and not record.confirmed and self.wordings.is_repeated_by(record)

    def _take_dependents(self, sources: list[AnyRecord], *, may_paraphrase: bool = False) -> None:
        """A summary of them loses what it took. Another fact stays, unless it has the words."""
        while sources:
            dependents, sources = self._everything.derived_from(_ids(sources)), []
            for record in dependents:
                if record.id in self.reasons:
                    continue
                if record.kind not in RETELLING_KINDS:
                    if self.wordings.is_repeated_by(record):
                        self._erase([record], "derived")
                    else:
                        self._supported[record.id] = record
                elif may_paraphrase:
                    self._take_carrier(record, "derived")
                else:
                    self._cut(record, self.wordings.is_mentioned_in, "derived")
                if record.id in self.reasons:
                    sources.append(record)

    def _take_replies(self, found: list[AnyRecord], subject: Subject) -> list[AnyRecord]:
        """In the reply to a turn about Lena Fischer, "Lena" is nobody else."""
        asking = {record.id: record for record in found if record.speaker == "user"}
        taken = []
        for episodes in self._conversations(asking.values()):
            for turn, reply in pairwise(episode for episode in episodes if episode.kind == "turn"):
                is_reply = turn.id in asking and reply.speaker == "assistant"
                if is_reply and reply.id not in self.reasons:
                    taken += [reply] * self._cut(reply, subject.is_partly_named_in, "names_it")
        for reply in taken:
            self._mentions.pop(reply.id, None)
        return taken

    def _take_quoting(self, sources: list[AnyRecord]) -> None:
        """ "She has asthma" names nobody, but was cut with the sentence before it."""
        gone = {sentence.form for sentence in self.removed}
        for record in self._everything.derived_from(_ids(sources)):
            if record.id in self.erased or self._cut(record, lambda s: s.form in gone, "derived"):
                continue
            if any(sentence.form in gone for sentence in split(record.quote or "")):
                if record.id not in self.cuts:
                    self._erase([record], "derived")
            else:
                self._related[record.id] = record

    def _note_surroundings(self, found: list[AnyRecord], subject: Subject) -> None:
        """The turns beside those that name it, and the records with a name said in one breath."""
        near = self._everything.sources_of(_ids(record for record in found if record.is_state))
        for episodes in self._conversations(record for record in found if record.kind == "turn"):
            turns = [episode for episode in episodes if episode.kind == "turn"]
            for at, turn in enumerate(turns):
                if turn.id in self.reasons:
                    near += turns[max(at - 1, 0) : at + 2]
        counts = Counter(name for said in self.removed for name in said.names if name.isalpha())
        names = {name for name, _ in counts.most_common(_NAMES_FOLLOWED)}
        names = {name for name in names if not any(t.startswith(name) for t in subject.terms)}
        for record in (
            self._scan(lambda text: any(n.title() in text for n in names)) if names else ()
        ):
            if any(not names.isdisjoint(sentence.topics) for sentence in split(record.text)):
                near.append(record)
        self._related = {record.id: record for record in near} | self._related

    def _erase(self, records: Iterable[AnyRecord], why: Why) -> list[AnyRecord]:
        new = [record for record in records if record.id not in self.erased]
        for record in new:
            self.cuts.pop(record.id, None)
            self.erased[record.id] = record
            self.reasons.setdefault(record.id, why)
        return new

    def _cut(
        self,
        record: AnyRecord,
        carries: Callable[[Sentence], bool],
        why: Why,
        *,
        drops_quote: bool = False,
    ) -> bool:
        """Returns whether any more of it goes."""
        cut = self._cut_of(record)
        earlier = set(cut.positions)
        kept = ((at, said) for at, said in enumerate(cut.sentences) if at not in earlier)
        if not (positions := [at for at, sentence in kept if carries(sentence)]):
            return False
        cut.take(positions)
        cut.drops_quote |= drops_quote or any(map(carries, split(record.quote or "")))
        self.removed += [cut.sentences[at] for at in cut.positions - earlier]
        if cut.leaves_nothing or record.layer == "policy":  # Half a rule may mean its opposite.
            self._erase([record], why)
        else:
            self.cuts[record.id] = cut
            self.reasons.setdefault(record.id, why)
        return True

    def _cut_of(self, record: AnyRecord) -> Cut[AnyRecord]:
        return self.cuts.get(record.id) or Cut(record)

    def _kept(self, record: AnyRecord) -> list[Sentence]:
        return [] if record.id in self.erased else self._cut_of(record).kept

    def _scan(self, wanted: Callable[[str], bool], also: Iterable[str] = ()) -> Iterable[AnyRecord]:
        return scanning.records_by_text(self._everything, wanted, skip=self.erased, also=also)

    def _conversations(self, records: Iterable[AnyRecord]) -> Iterable[list[AnyRecord]]:
        """The episodes of each conversation that these are in, in order."""
        places = {(record.conversation, record.source) for record in records if record.conversation}
        grouped: dict[object, list[AnyRecord]] = defaultdict(list)
        for episode in self._everything.where(
            f"conversation {IN_LIST} AND kind {IN_LIST} ORDER BY number",
            as_list({conversation for conversation, _ in places}),
            as_list(RETELLING_KINDS),
        ):
            if (episode.conversation, episode.source) in places:
                grouped[episode.conversation, episode.source, episode.project].append(episode)
        return grouped.values()

    def _staying(self, records: dict[str, AnyRecord]) -> list[AnyRecord]:
        return [record for record in records.values() if record.id not in self.erased]


def _ids(records: Iterable[AnyRecord]) -> list[str]:
    return [record.id for record in records]
