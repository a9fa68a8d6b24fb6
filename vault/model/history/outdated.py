"""Whether a sentence of history still carries a value that has since ended.

Such a sentence is left out, which costs little, so a likeness is enough.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from vault.model.history.subjects import Subject, covers, is_same, subject_of
from vault.model.patterns import pattern

# In code marks, with a digit, or with a capital that does not open the sentence.
_NAME = pattern(r"`[^`\n]{1,60}`|\b[\w.-]*\d[\w.-]*|(?<=[\w,] )[A-Z][\w.+-]+")
_GIVEN_UP = pattern(
    r"\b(?:not|from|off|instead of|no more|no longer \w+|(?:drop|ditch|replac|remov|scrap)\w*) "
    r"(?:the |our )?(\S+)",
    re.IGNORECASE,
)
_WORDS_OF_A_VALUE = 2


@dataclass(frozen=True)
class Ended:
    """A record that was replaced, revoked, finished or doubted, or an earlier wording of one."""

    text: str
    at: int
    successor: str = ""
    is_work: bool = False

    @cached_property
    def subject(self) -> Subject:
        return subject_of(self.text)

    @cached_property
    def given_up(self) -> Subject:
        """ "Dropped Mailgun, on Postmark now" names the old value, and does not keep it."""
        return subject_of(" ".join(_GIVEN_UP.findall(self.successor))) & self.subject

    @cached_property
    def kept(self) -> Subject:
        return subject_of(self.successor) - self.given_up

    @cached_property
    def values(self) -> Subject:
        swapped = self.subject - self.kept
        is_swap = self.successor and not self.given_up and len(swapped) <= _WORDS_OF_A_VALUE
        return _names_in(self.text) | self.given_up | (swapped if is_swap else frozenset())


@dataclass(frozen=True)
class Sentence:
    text: str
    at: int
    is_report: bool = False
    """It says what was done or found, which finishing a task does not make untrue."""

    @cached_property
    def subject(self) -> Subject:
        return subject_of(self.text)

    @cached_property
    def names(self) -> Subject:
        return _names_in(self.text)


def carries(sentence: Sentence, ended: Ended, is_in_use: Callable[[str], bool]) -> bool:
    """`is_in_use` says whether a current record has a word, which then is not what ended."""
    shared = sentence.subject & ended.subject
    if not shared:
        return False
    if ended.is_work:
        is_about_it = covers(sentence.subject, ended.subject) or is_same(
            sentence.subject, ended.subject
        )
        return is_about_it and not sentence.is_report
    dropped = shared - ended.kept
    if sentence.at <= ended.at and dropped and covers(sentence.subject, ended.subject, 0.5):
        return True
    names = sentence.names if sentence.at <= ended.at else frozenset()
    values = dropped & (ended.values | names)
    # A lone "3" may be any three things.
    telling = [word for word in values if len(word) > 2 or len(shared) > 1]
    return any(not is_in_use(word) for word in telling)


def _names_in(text: str) -> Subject:
    return subject_of(" ".join(_NAME.findall(text[:2000])))
