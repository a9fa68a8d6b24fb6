"""From one turn of the user's to the sentences in it that deserve a record."""

import re
from dataclasses import dataclass
from itertools import zip_longest

from vault.model.quotes import asks_to_forget
from vault.model.record import Kind
from vault.model.secret_patterns import MASK
from vault.model.triage import cues
from vault.model.triage.own_words import own_sentences
from vault.model.wording import plain, topic_words

PROPOSALS_PER_CONVERSATION = 20

_TRAILING_QUESTION = re.compile(
    r"(?:[,;:—–]| -| so) ?(?:(?:so|and|but) )?(?:what|which|where|how|who|any|can|could|would|will"
    r"|do|is|are|should|ok|okay)\b.*"
)
_REMEMBER_IT = re.compile(r"(?:^|[,;—–-] ?)(?:so |and )?(?:please )?remember (?:that|this|it)$")
_OFF_THE_RECORD = re.compile(r"\boff the record\b|\bbetween (?:us|you and me)\b", re.I)


@dataclass(frozen=True, slots=True)
class Candidate:
    text: str
    """A whole sentence as the user wrote it, so it is also the record's quote."""
    kind: Kind
    is_local: bool = False
    """It speaks of "here" or "this repo", and so belongs to the project."""
    is_change: bool = False
    """It is worded as a correction of something said earlier."""


def triage(turn_text: str) -> list[Candidate]:
    found: dict[str, Candidate] = {}
    usable = usable_sentences(turn_text)
    for sentence, following in zip_longest(usable, usable[1:], fillvalue=""):
        if candidate := _judge(sentence, following):
            found.setdefault(plain(sentence), candidate)
    return list(found.values())


def usable_sentences(turn_text: str) -> list[str]:
    """The user's own sentences, less those that they take back in the same breath."""
    if _OFF_THE_RECORD.search(turn_text):
        return []
    usable: list[str] = []
    for sentence in own_sentences(turn_text):
        if asks_to_forget(sentence):
            # "Don't remember this" may point either way, so the whole turn is left alone.
            return []
        if MASK not in sentence:
            usable.append(sentence)
    return usable


def is_asserted(said: str) -> bool:
    """Whether the user states a plain sentence as true, in their own voice and for good."""
    if "?" in said or cues.QUESTION.search(said):
        return False
    return not (cues.HYPOTHETICAL.search(said) or cues.REPORTED.search(said))


def _judge(sentence: str, following: str) -> Candidate | None:
    said = plain(sentence)
    is_change = bool(cues.CHANGE.search(sentence.lower()))
    request = None if _REMEMBER_IT.search(said) else cues.ASKED_TO_REMEMBER.search(said)
    if request and (not said.endswith("?") or said.startswith(("can", "could", "will"))):
        said = said[request.end() :].strip(" ?")
        kind = _kind_on_request(sentence, said)
    elif "?" not in said and (_REMEMBER_IT.search(said) or _REMEMBER_IT.match(plain(following))):
        kind = _kind_on_request(sentence, _REMEMBER_IT.sub("", said))
    else:
        # "I'm vegan, so what can I cook?" states something before it asks.
        said = _TRAILING_QUESTION.sub("", said) if said.endswith("?") else said
        kind = _lasting_kind(sentence, said)
    if kind is None:
        return None
    return Candidate(sentence, kind, bool(cues.LOCAL.search(sentence.lower())), is_change)


def _kind_on_request(sentence: str, said: str) -> Kind | None:
    return _kind(sentence, said) or ("fact" if len(topic_words(said)) > 1 else None)


def _lasting_kind(sentence: str, said: str) -> Kind | None:
    if not is_asserted(said):
        return None
    kind = _kind(sentence, said)
    if kind is None and _is_correction(sentence, said):
        kind = "correction"
    if kind in ("task", "decision") or cues.STANDING.search(said):
        return kind
    return None if cues.PASSING.search(said) else kind


def _kind(sentence: str, said: str) -> Kind | None:
    if cues.WRITING_REQUEST.search(said):
        return None
    for kind, cue in cues.KINDS:
        if cue.search(said):
            return kind
    if cues.NAMED_RELATION.match(sentence):
        return "relationship"
    return "personal" if cues.INTRODUCTION.match(sentence) else None


def _is_correction(sentence: str, said: str) -> bool:
    if cues.REQUEST.search(said) or len(topic_words(said)) < 2:
        return False
    return bool(cues.CORRECTION.search(" ".join(sentence.lower().replace("’", "'").split())))
