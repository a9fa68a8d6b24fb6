"""Works out which earlier record a sentence changes, finishes or takes back.

A wrong guess takes something true out of use, while a missed one only leaves a look-alike for the
owner. So every rule wants positive evidence, and a tie chooses nothing.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from vault.model.quotes import asks_to_forget
from vault.model.record import Record
from vault.model.triage.candidates import Candidate, is_asserted, triage
from vault.model.triage.cues import phrases
from vault.model.triage.own_words import own_sentences
from vault.model.wording import plain, root, topic_words


def _roots(text: str) -> frozenset[str]:
    return frozenset(map(root, text.split()))


# Words that answer the same question, so that one displaces another.
_ALTERNATIVES = tuple(
    map(
        _roots,
        (
            "morning afternoon evening night midday noon lunchtime",
            "monday tuesday wednesday thursday friday saturday sunday weekday weekend",
            "january february march april may june july august september october november december",
            "hourly daily weekly fortnightly monthly quarterly yearly",
            "email e-mail phone call text sms chat slack",
            "short brief concise terse long detailed verbose",
            "vegan vegetarian pescatarian",
            "metric imperial",
            "celsius fahrenheit",
            "formal informal casual",
            "dark light",
            "tabs spaces",
            "window aisle",
            "tea coffee",
        ),
    )
)
_FRAMING = _roots(
    """prefer preferred preference like love enjoy hate dislike favourite favorite rather better
    best work suit want use over than instead not no never longer anymore more changed mind meant
    moved switched days nowadays remember correction update decided chose let go going usually
    always much only think scheduled schedule"""
)
_SLOTS = tuple(
    map(
        phrases,
        (
            r"""\b(?:(?:i|user) (?:now )?lives? in|i (?:have )?(?:just )?(?:moved
            |relocated) to|based in) """,
            r"\b(?:i|user) (?:now )?works? (?:at|for) ",
            r"\b(?:call me|my name is|user's name is|i go by) ",
        ),
    )
)
_SUBJECT = phrases(r"^(?!(?:i|we|it|user|the user)\b(?!'))(.{2,60}?) (?:is|are|has moved|moved) ")
_DISPLACED = phrases(
    r"(?:instead of|rather than|\bover|, not|\bfrom|no longer|\bnot) (.+?)(?: to |$)"
)
_RANKS = re.compile(r"prefer|better|best|rather", re.I)
_AGAINST = phrases(r"\b(?<!, )(?:not|never|hates?|dislikes?|avoids?|aversion|refuses?)\b")
_FINISHED = phrases(
    r"""\b(?:is|are|has been|have been) (?:now |all |finally )?(?:done|finished|completed?)\b
    |^(?:(?:i|we) (?:have |am |are )?(?:just |now |finally |already )?)?
    (?:finished|completed|done with)\b"""
)
_DID = phrases(r"(?:^(?:i|we) (?:have )?|\b(?:is|are|been) )(?:just |now |finally )?(\w+ed)\b")
_UNFINISHED = phrases(
    r"\b(?:not|never|almost|nearly|half|partly|mostly|once|when|until|after|before|if|but|except)\b"
)
_TASK_FRAMING = _roots(
    """need todo to-do next step must yet not finish finished remind let forget remember tomorrow
    later week time left unfinished pending"""
)
_ABOUT_MEMORY = phrases(r"\b(?:i|my|me|we|our|that|memory|memories|remember\w*|memvault)\b")
_FORGET_FRAMING = _roots(
    """forget delete erase remove wipe drop clear purge scratch strike stop remembering remember
    not never keep store save record memory memvault vault said told say tell know fact want could
    last thing mentioned thanks everything"""
)


class _Reading(NamedTuple):
    said: str
    about: list[str]

    @classmethod
    def of(cls, text: str) -> "_Reading":
        return cls(plain(text), [word for word in topic_words(text) if word not in _FRAMING])


def changed_record(candidate: Candidate, current: Sequence[Record]) -> Record | None:
    """The record that a correction replaces. Policy and open work are never guessed at."""
    if not candidate.is_change:
        return None
    facts = [
        record
        for record in current
        if record.layer == "profile" or record.kind in ("fact", "decision")
    ]
    new = _Reading.of(candidate.text)
    return _clear_best(facts, lambda record: _change_evidence(new, _Reading.of(record.text)))


def change_hints(candidate: Candidate) -> list[str]:
    """Pieces of words, one of which the corrected record holds. For a quick first search."""
    new = _Reading.of(candidate.text)
    if any(slot.search(new.said) for slot in _SLOTS):
        return ["live", "moved", "relocated", "based", "work", "call me", "name", "go by"]
    related = set(new.about).union(*(each for each in _ALTERNATIVES if each & set(new.about)))
    return sorted({word[:-1] if len(word) > 3 else word for word in related})


def completion_reports(turn_text: str) -> list[str]:
    """The sentences that say that something was done."""
    return [
        sentence
        for sentence in own_sentences(turn_text)
        if (_FINISHED.search(said := plain(sentence)) or _DID.search(said))
        and is_asserted(said)
        and not _UNFINISHED.search(said)
    ]


def finished_task(report: str, tasks: Sequence[Record]) -> Record | None:
    said = plain(report)
    told = set(topic_words(said))
    did = {root(verb) for verb in _DID.findall(said)}

    def evidence(task: Record) -> float:
        about = [word for word in topic_words(task.text) if word not in _TASK_FRAMING]
        if not about or not (_FINISHED.search(said) or about[0] in did):
            return 0
        # Another object is another task: "the orders table" does not finish "the invoices table".
        if told - set(about) - _TASK_FRAMING - _roots("done complete finally already"):
            return 0 if set(about) - told else 1
        shared = len(told.intersection(about))
        return shared / len(set(about)) if shared >= min(2, len(about)) else 0

    return _clear_best(tasks, evidence)


def forget_requests(turn_text: str) -> list[str]:
    return [sentence for sentence in own_sentences(turn_text) if asks_to_forget(sentence)]


def points_back(request: str, turn_text: str) -> bool:
    """Whether a request to forget names nothing, and so means the user's turn before this one."""
    said_first = turn_text[: turn_text.index(request)]
    return not (_named_in(request) or triage(said_first) or withholds_own_turn(request))


def withholds_own_turn(request: str) -> bool:
    return bool(re.search(r"\b(?:do not|never) \w+ this\b", plain(request)))


def forgotten_records(request: str, current: Sequence[Record]) -> list[Record]:
    """The records that a request to forget names. "Forget the tests" only changes the subject."""
    if not _ABOUT_MEMORY.search(plain(request)):
        return []
    named = _named_in(request)
    named = named - _FRAMING or named
    return [
        record
        for record in current
        if named and len(named.intersection(topic_words(record.text))) >= 0.66 * len(named)
    ]


def _named_in(request: str) -> set[str]:
    clauses = re.split(r"[,;—]| - ", request)
    asking = next(filter(asks_to_forget, clauses), request)
    return set(topic_words(asking)) - _FORGET_FRAMING


def _clear_best(records: Sequence[Record], evidence: Callable[[Record], float]) -> Record | None:
    ranked = sorted(((evidence(record), record) for record in records), key=lambda pair: -pair[0])
    if not ranked or ranked[0][0] <= 0 or (len(ranked) > 1 and ranked[1][0] == ranked[0][0]):
        return None
    return ranked[0][1]


def _change_evidence(correction: _Reading, earlier: _Reading) -> float:
    (new_said, new), (old_said, old) = correction, earlier
    shared = set(new) & set(old)
    if any(slot.search(new_said) and slot.search(old_said) for slot in _SLOTS):
        return 3
    if (subject := _subject(new_said)) and subject == _subject(old_said):
        return 3 + len(shared) if _same_sort(new, old, len(subject)) else 0
    both_rank = 0.5 if _RANKS.search(new_said) and _RANKS.search(old_said) else 0
    # "I avoid night trains" is not changed by a liking for mornings.
    agree = bool(_AGAINST.search(new_said)) == bool(_AGAINST.search(old_said))
    if agree and _swaps_alternatives(set(new), set(old)):
        return 1 + len(shared) + both_rank
    displaced = {word for part in _DISPLACED.findall(new_said) for word in topic_words(part)}
    if displaced & shared and not _AGAINST.search(old_said) and shared in (set(old), set(new)):
        return 1 + len(shared)
    # "Vim for editing" against "Emacs for editing": one word differs, in one place.
    if both_rank and shared and len(new) == len(old) == len(shared) + 1:
        return len(shared)
    return 1 + len(shared) if shared and set(new) == set(old) else 0


def _subject(said: str) -> list[str]:
    match = _SUBJECT.match(said)
    return topic_words(match[1]) if match else []


def _same_sort(new: list[str], old: list[str], subject_length: int) -> bool:
    """ "The launch is on Friday" corrects another day, and not "The launch is in Porto"."""
    return bool(_sorts(new[subject_length:]) & _sorts(old[subject_length:]))


def _sorts(value: list[str]) -> set[int]:
    sorts = {index for index, group in enumerate(_ALTERNATIVES) if group.intersection(value)}
    if any(re.search(r"\d", word) for word in value):
        sorts.add(-1)
    return sorts or {-2}


def _swaps_alternatives(new: set[str], old: set[str]) -> bool:
    for group in _ALTERNATIVES:
        if new & group and old & group and new & group != old & group:
            new_rest, old_rest = new - group, old - group
            # "Morning runs" says nothing of "afternoon meetings".
            return (new_rest <= old_rest or old_rest <= new_rest) and len(new_rest ^ old_rest) <= 3
    return False
