"""Picks from an old exchange the sentence that helps a new prompt, which is usually none."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from vault.model.changes import Statement
from vault.model.history import prompts
from vault.model.history.replies import Remark, read_reply
from vault.model.history.subjects import Subject, covers, subject_of
from vault.model.patterns import pattern
from vault.model.record import Record
from vault.model.splitting import sentences
from vault.model.turns.own_words import own_sentences, typed_text

_END_CHARS = 300
_TURN_CHARS = 2000
_LONGEST_REMARK = 220
# In words of substance. A longer prompt brings its own context, and shares words by chance.
_SHORT_PROMPT = 8
_POINTED_PROMPT = 3

_VALUE = pattern(r"\d|`|\w[./]\w|(?<=[a-z,] )[A-Z]")
_PRONOUN = pattern(r"(?i)\b(?:it|its|them|they|that|those)\b")
_NUMBER = pattern(r"\b\d")
_HOW_IT_IS_NOW = pattern(r"\b(?:is|are) now\b|\bnow [a-z]+s?\b")
_ASKS_WHAT_WAS_DONE = pattern(r"(?i)\b(?:did|have|had|was|were)\b|\b\w+ed\b")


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
        symptom = subject_of(prompts.symptom_of(prompt) or prompts.symptom_of(text) or "")
        asks = prompts.asks_about_past_chats(text)
        return cls(text, subject_of(text), symptom, asks or prompts.is_question(text), asks)

    @cached_property
    def is_lookup(self) -> bool:
        """It asks something that an earlier conversation could have answered."""
        is_short = len(self.subject) <= _SHORT_PROMPT
        return self.asks_about_past_chats or (is_short and prompts.looks_something_up(self.text))

    @cached_property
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
        words = len(self.subject)
        return self.shared(sentence) >= max(1, min(2, words), min(words // 3, 5))


class Excerpt(NamedTuple):
    turn: Record
    text: str
    label: str = ""


def excerpt_for(
    need: Need, prompt: Record | None, reply: Record | None, lasting: Sequence[str], is_close: bool
) -> Excerpt | None:
    """`lasting` are the prompt's clauses that triage was unsure of. `is_close` is by meaning."""
    told = _told_in(prompt.text) if prompt and (need.is_lookup or need.symptom) else []
    # The old question took this one's answer for granted, and its reply is about something else.
    is_premise = any(p and q and has_value(p) and need.is_named_in(p) for p, q in told)
    is_premise = is_premise and not need.symptom
    is_premise = is_premise and not any(need.shared(question) for _, question in told)
    is_repeated = prompt is not None and not is_premise and _was_asked_before(need, prompt.text)
    wants_reply = is_repeated or need.is_lookup or need.symptom
    remarks = read_reply(reply.text) if reply and wants_reply else []
    remarks = [r for r in remarks if r.sort != "left" and len(subject_of(r.text)) > 1]
    if reply and remarks and is_repeated:
        return Excerpt(reply, " ".join(remark.text for remark in remarks[:2]))

    def bears_on_it(sentence: str, *, lasts: bool = False) -> bool:
        is_pointed = len(need.subject) <= (_SHORT_PROMPT // 2 if lasts else _POINTED_PROMPT)
        is_enough = is_close and is_pointed and need.shared(sentence) > 0 and not need.only_tells
        is_enough &= lasts or has_value(sentence)
        adds_nothing = covers(need.subject, subject_of(sentence), 0.9) or need.replaces(sentence)
        return (need.is_named_in(sentence) or is_enough) and not adds_nothing

    found = []
    if prompt:
        flagged = [remark_around(prompt.text, clause) for clause in lasting]
        found += [Excerpt(prompt, said) for said in flagged if bears_on_it(said, lasts=True)]
        found += [
            Excerpt(prompt, sentence)
            for sentence, _ in told
            if bears_on_it(sentence, lasts=need.is_lookup and prompts.gives_a_reason(sentence))
            if _tells(need, sentence)
        ]
    for position, remark in enumerate(remarks):
        if reply and _may_answer(need, remark) and bears_on_it(remark.text):
            ends = position + (2 if remark.sort == "learned" else 1)
            text = " ".join(said.text for said in remarks[position:ends])
            found.append(Excerpt(reply, text, "did" if remark.sort == "done" else ""))
    return max(found, key=lambda e: (has_value(e.text), need.shared(e.text)), default=None)


def remark_around(turn_text: str, clause: str) -> str:
    """Its sentence, with the one before if it leans on that. Empty if it only served its moment."""
    if len(turn_text) > _TURN_CHARS or prompts.is_question(clause) or prompts.error_line(clause):
        return ""
    typed = typed_text(turn_text)
    said = sentences(typed)
    at = next((at for at, sentence in enumerate(said) if clause in sentence), None)
    choices = [clause]
    if at is not None:
        leans = _PRONOUN.search(" ".join(said[at].split()[:4]))
        choices = [" ".join(said[max(0, at - bool(leans)) : at + 1]), said[at], clause]
    fitting = (text for text in choices if len(text) <= _LONGEST_REMARK and text in typed)
    remark = next((text for text in fitting if not text.endswith("?")), "")
    is_complaint = prompts.symptom_of(clause) and not prompts.puts_off(remark)
    is_passing = is_complaint or any(map(prompts.is_of_the_moment, (clause, remark)))
    return "" if is_passing else remark


def latest_word(excerpt: Excerpt, turns: Sequence[Record]) -> Excerpt:
    """A later turn that changes what the excerpt says stands in for it, whatever was asked."""
    subject = subject_of(excerpt.text)
    for turn in sorted(turns, key=lambda turn: -turn.occurred_at):
        if turn.speaker == "user" and turn.occurred_at > excerpt.turn.occurred_at:
            for sentence in own_sentences(turn.text[:_END_CHARS]):
                said = Statement(sentence)
                is_about_it = len(subject_of(sentence) & subject) > 1
                if is_about_it and said.leans_to_change and not said.is_temporary:
                    return Excerpt(turn, sentence)
    return excerpt


def is_overtaken(older: str, newer: str) -> bool:
    """Of two sentences about one thing the later holds, though nobody linked them."""
    shared = len(subject_of(older) & subject_of(newer))
    return shared >= (1 if has_value(older) and has_value(newer) else 2)


def has_value(sentence: str) -> bool:
    """A number, a name, a path or code: what an answer is usually made of."""
    return bool(_VALUE.search(sentence))


def _told_in(prompt: str) -> list[tuple[str, str]]:
    return [prompts.premise_and_question(said) for said in own_sentences(prompt[:_TURN_CHARS])]


def _tells(need: Need, sentence: str) -> bool:
    if need.asks_about_past_chats:
        return prompts.is_statement(sentence)
    if len(sentence) > _LONGEST_REMARK or prompts.is_of_the_moment(sentence):
        return False
    subject = subject_of(sentence)
    if prompts.symptom_of(sentence):  # A complaint helps only if it says why.
        wanted = need.symptom or need.subject
        is_answer = prompts.gives_a_cause(sentence) and covers(subject, wanted)
    else:
        has_substance = has_value(sentence) or prompts.gives_a_reason(sentence)
        is_answer = need.is_lookup and (has_substance or covers(subject, need.subject))
    return is_answer and prompts.is_statement(sentence)


def _was_asked_before(need: Need, prompt: str) -> bool:
    if need.symptom:
        return covers(subject_of(prompts.symptom_of(prompt) or ""), need.symptom)
    if not need.is_question or prompts.points_at_the_present(need.text):
        return False
    questions = filter(prompts.is_question, sentences(prompt[:_TURN_CHARS]))
    return any(
        covers(subject, need.subject) and covers(need.subject, subject, 0.5)
        for subject in map(subject_of, questions)
    )


def _may_answer(need: Need, remark: Remark) -> bool:
    """That something was once done answers only a question about the past."""
    if need.symptom and not need.is_lookup:
        return remark.sort == "learned" and covers(subject_of(remark.text), need.symptom, 0.4)
    if not need.is_lookup:
        return False
    is_state = remark.sort != "done" or (
        _HOW_IT_IS_NOW.search(remark.text) and has_value(remark.text)
    )
    return bool(is_state or _ASKS_WHAT_WAS_DONE.search(need.text))
