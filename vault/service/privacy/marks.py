"""What the owner forgot or marked as sensitive, recognised in texts that arrive later."""

from collections.abc import Iterable
from itertools import combinations

from vault.model.record import RecordView
from vault.service.change import Change
from vault.service.privacy.matching import Sentence, Subject, split
from vault.store.tombstones import Mark

MOST_TERMS = 10


def add_subject(change: Change, mark: Mark, subject: Subject) -> None:
    """A hash cannot be searched for in a text, so each word is noted as well as the whole."""
    terms = sorted(subject.terms)
    keys = [*(f"word {term}" for term in terms), f"subject {' '.join(terms)}"]
    change.marks.add(mark, [*keys, *(f"subject {value}" for value in subject.values)])


def add_conversation(change: Change, mark: Mark, conversation: str) -> None:
    change.marks.add(mark, [f"conversation {conversation}"])


def add_forgotten(change: Change, removed: Iterable[Sentence], values: Iterable[str]) -> None:
    keys = [*(f"sentence {said.form}" for said in removed), *(f"value {v}" for v in values)]
    change.marks.add("forgotten_words", keys)


def is_marked_sensitive(change: Change, record: RecordView) -> bool:
    """Whether its conversation is marked, or it names a marked subject."""
    marks = change.marks
    if not marks.any("sensitive"):
        return False
    keys = [f"conversation {record.conversation}"] if record.conversation else []
    for sentence in split(f"{record.text}\n\n{record.quote or ''}"):
        keys += _subjects_in(change, "sensitive", sentence)
    return any(marks.time_of("sensitive", key) > marks.time_of("ordinary", key) for key in keys)


def forgotten_in(change: Change, record: RecordView, said_at: int, *, exact: bool) -> set[int]:
    """The positions of the sentences that were forgotten after `said_at`.

    What is said afterwards is new. `exact` also counts sentences that were cut from other records.
    """
    marks = change.marks
    by_words = record.layer == "episode" and marks.any("forgotten_words")
    if not (by_words or marks.any("forgotten_subject")):
        return set()

    def forgotten_at(sentence: Sentence) -> int:
        subjects = _subjects_in(change, "forgotten_subject", sentence)
        times = [marks.time_of("forgotten_subject", key) for key in subjects]
        if by_words:
            keys = [f"value {value}" for value in sentence.values]
            keys += [f"sentence {sentence.form}"] if exact else []
            times += [marks.time_of("forgotten_words", key) for key in keys]
        return max(times, default=0)

    times = map(forgotten_at, split(record.text))
    return {position for position, at in enumerate(times) if at and at >= said_at}


def _subjects_in(change: Change, mark: Mark, sentence: Sentence) -> list[str]:
    """The keys of every subject that the sentence's marked words could make up."""
    if not change.marks.any(mark):
        return []
    marked = (term for term in sentence.terms if change.marks.time_of(mark, f"word {term}"))
    terms = sorted(marked)[:MOST_TERMS]
    subsets = (subset for size in range(len(terms)) for subset in combinations(terms, size + 1))
    return [f"subject {key}" for key in (*map(" ".join, subsets), *sentence.values)]
