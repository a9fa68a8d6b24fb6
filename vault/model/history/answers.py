"""Picks from an old exchange the sentence that helps a new prompt, which is usually none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from vault.model.history import prompts
from vault.model.history.replies import Remark, read_reply
from vault.model.history.subjects import Subject, covers, subject_of
from vault.model.quotes import sentences
from vault.model.record import Record
from vault.model.triage.own_words import own_sentences, typed_text

_END_CHARS = 300
_TURN_CHARS = 4000
_SHORT_PROMPT = 2
"""In so few words of substance, one that is shared is no chance."""

_VALUE = re.compile(r"\d|`|\w[./]\w|(?<=[a-z,] )[A-Z]")
_PRONOUN = re.compile(r"(?i)\b(?:it|its|them|they|that|those)\b")
_NUMBER = re.compile(r"\b\d")
_LASTS = re.compile(
    r"(?i)\b(?:always|never|only|must|ha(?:ve|s) to|from now on|by default|because|since"
    r"|we (?:use|don'?t)|lives? (?:in|on|at)|go(?:ing)? with)\b"
)
_HOW_IT_IS_NOW = re.compile(r"\b(?:is|are) now\b|\bnow [a-z]+s?\b")
_ASKS_WHAT_WAS_DONE = re.compile(r"(?i)\b(?:did|have|had|was|were)\b|\b\w+ed\b")


@dataclass(frozen=True)
class Need:
    """What a new prompt is after."""

    text: str
    """Without its paste, but with the line of a pasted error."""
    subject: Subject
    symptom: Subject
    is_question: bool
    asks_about_past_chats: bool

    @classmethod
    def of(cls, prompt: str) -> "Need":
        """A paste would drown the question, which stands on the line before it or after it."""
        text = prompt.strip()
        if len(text) > 2 * _END_CHARS:
            first = text[:_END_CHARS].partition("\n")[0]
            last = text[-_END_CHARS:].rpartition("\n")[2]
            text = "\n".join(dict.fromkeys((first, prompts.error_line(text) or first, last)))
        symptom = subject_of(prompts.symptom_of(prompt) or "")
        asks = prompts.asks_about_past_chats(text)
        return cls(text, subject_of(text), symptom, asks or prompts.is_question(text), asks)

    @property
    def only_tells(self) -> bool:
        """It asks for nothing, so nothing can help with it."""
        said = sentences(self.text)
        return not (self.symptom or self.is_question) and all(map(prompts.is_statement, said))

    def replaces(self, sentence: str) -> bool:
        """Whether it gives a new number for what the sentence is about."""
        has_numbers = all(_NUMBER.search(text) for text in (self.text, sentence))
        return has_numbers and self.shared(sentence) > 1 and not (self.symptom or self.is_question)

    def shared(self, sentence: str) -> int:
        return len(subject_of(sentence) & self.subject)

    def is_named_in(self, sentence: str) -> bool:
        return self.shared(sentence) >= max(1, min(2, len(self.subject)))


class Excerpt(NamedTuple):
    turn: Record
    text: str
    label: str = ""


def excerpt_for(
    need: Need, prompt: Record | None, reply: Record | None, lasting: Sequence[str], is_close: bool
) -> Excerpt | None:
    """`lasting` are the prompt's clauses that triage was unsure of. `is_close` is by meaning."""
    remarks = [r for r in read_reply(reply.text) if r.sort != "left"] if reply else []
    remarks = [remark for remark in remarks if len(subject_of(remark.text)) > 1]
    if prompt and reply and remarks and _was_asked_before(need, prompt.text):
        return Excerpt(reply, " ".join(remark.text for remark in remarks[:2]))

    def bears_on_it(sentence: str, *, lasts: bool = False) -> bool:
        is_pointed = len(need.subject) <= _SHORT_PROMPT + need.is_question
        is_enough = is_close and (lasts or is_pointed) and need.shared(sentence) > 0
        is_enough &= not need.only_tells
        adds_nothing = covers(need.subject, subject_of(sentence), 0.9) or need.replaces(sentence)
        return (need.is_named_in(sentence) or is_enough) and not adds_nothing

    found = []
    for sentence in own_sentences(prompt.text[:_TURN_CHARS]) if prompt else ():
        is_telling = prompts.is_statement(sentence)
        is_flagged = any(clause in sentence for clause in lasting)
        is_rule = (is_telling or is_flagged) and bool(_LASTS.search(sentence))
        is_news = is_telling and has_value(sentence)
        is_answer = is_telling and need.is_named_in(sentence) and need.is_question
        is_wanted = is_rule or is_news or is_answer or (is_flagged and not _is_bare(sentence))
        if prompt and is_wanted and bears_on_it(sentence, lasts=is_rule):
            found.append(Excerpt(prompt, sentence))
    for position, remark in enumerate(remarks):
        if reply and _may_answer(need, remark) and bears_on_it(remark.text):
            ends = position + (2 if remark.sort == "learned" else 1)
            text = " ".join(said.text for said in remarks[position:ends])
            found.append(Excerpt(reply, text, "did" if remark.sort == "done" else ""))
    return max(found, key=lambda e: (has_value(e.text), need.shared(e.text)), default=None)


def remark_around(turn_text: str, start: int, stop: int) -> str:
    """The sentence of a clause, with the one before if it leans on that. Empty if it only asks."""
    clause = turn_text[start:stop]
    said = sentences(turn_text[max(0, start - _END_CHARS) : stop + _END_CHARS])
    at = next((at for at, sentence in enumerate(said) if clause in sentence), None)
    if prompts.is_question(clause) or prompts.error_line(clause):
        return ""
    if at is None:
        return clause
    both = " ".join(said[max(0, at - 1) : at + 1])
    leans = _PRONOUN.search(" ".join(said[at].split()[:4]))
    wider = (both if leans else said[at], said[at])
    return next((t for t in wider if len(t) < _END_CHARS and t in typed_text(turn_text)), clause)


def is_overtaken(older: str, newer: str) -> bool:
    """Of two sentences about one thing the later holds, though nobody linked them."""
    shared = len(subject_of(older) & subject_of(newer))
    return shared >= (1 if has_value(older) and has_value(newer) else 2)


def has_value(sentence: str) -> bool:
    """A number, a name, a path or code: what an answer is usually made of."""
    return bool(_VALUE.search(sentence))


def _is_bare(sentence: str) -> bool:
    """Too short to tell anything by itself, or a question."""
    return len(subject_of(sentence)) < 4 or prompts.is_question(sentence)


def _was_asked_before(need: Need, prompt: str) -> bool:
    if need.symptom:
        return covers(subject_of(prompts.symptom_of(prompt) or ""), need.symptom)
    questions = filter(prompts.is_question, sentences(prompt[:_TURN_CHARS]))
    return need.is_question and any(
        covers(subject, need.subject) and covers(need.subject, subject, 0.5)
        for subject in map(subject_of, questions)
    )


def _may_answer(need: Need, remark: Remark) -> bool:
    """That something was once done answers only a question about the past."""
    if need.symptom and not need.is_question:
        return remark.sort == "learned" and covers(subject_of(remark.text), need.symptom, 0.4)
    if not need.is_question:
        return False
    is_state = remark.sort != "done" or (
        _HOW_IT_IS_NOW.search(remark.text) and has_value(remark.text)
    )
    return bool(is_state or _ASKS_WHAT_WAS_DONE.search(need.text))
