"""The people and topics that some texts keep naming. It goes by capitals and English grammar."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vault.model.patterns import pattern
from vault.model.record import RecordView

_CHARS_READ = 600
_NOUN_SHARE = 4
"""A topic follows "the", "my" or "our" in at least one of this many uses."""
_ASIDE = pattern(r"\[[^\[\]]*\]")
"""Such as a picture's caption, or the mark of forgotten words."""
_LOWER_CASE_WORD = pattern(r"(?<![\w./@-])[a-z]{3,}\b")
_ROLES = frozenset({"user", "assistant", "system", "tool"})
_RELATION = (
    "sister|brother|mum|mom|mother|dad|father|wife|husband|partner|ex|friend|boyfriend|girlfriend|"
    "son|daughter|aunt|uncle|cousin|niece|nephew|colleague|boss|manager|neighbou?r|landlord|"
    "doctor|teacher|client|apprentice|accountant|flatmate|roommate"
)
_NAME = pattern(r"\b[^\W\d_a-z][^\W\d_]{2,}(?: [A-Z][^\W\d_A-Z]{2,})*\b")
_SENTENCE_START = pattern(r"(?:^|[.!?:\n\"“(*#>-]|[^\w\s,;] )\s*$")
_BEFORE_A_PERSON = pattern(
    rf"\b(?:{_RELATION}|hey|hi|thanks|dear|ask|asked|told|met|Mrs?\.?|Ms\.?|Dr\.?),? $", re.I
)
_AFTER_A_PERSON = pattern(
    rf"(?:,| is) (?:my|our|the user's) (?:\w+ )?(?:{_RELATION})\b| (?:told|asked|thinks|wants)\b"
)
# The last word before the sentence moves on, in "the kiln is" or "my new wheel."
_NOUN = pattern(
    r"\b(?:[Tt]he|[Mm]y|[Oo]ur) (?:[a-z]+ )??([a-z]{4,})"
    r"(?=[,.!?;]|$| (?:is|was|are|were|has|needs|and|to|in|on|at|for|with|from|before|after)\b)"
)
_TOO_GENERAL = frozenset(
    """
    january february march april may june july august september october november december monday
    tuesday wednesday thursday friday saturday sunday morning afternoon evening night week weekend
    month year time times moment past future first last next best most least same other others rest
    start beginning thing things stuff part side kind idea point case fact reason problem question
    answer result world life people user assistant name favorite favourite following latest right
    feeling detail example change issue
    thanks thank yeah yes wow hey okay sure sounds glad good great keep began
    """.split()  # noqa: SIM905
)


class Mentioned(NamedTuple):
    name: str
    is_person: bool
    occasions: int
    """The conversations and the separate memories that name it."""


def recurring(records: Iterable[RecordView], stop_words: frozenset[str]) -> list[Mentioned]:
    """Most often named first."""
    occasions: defaultdict[str, set[str]] = defaultdict(set)
    names: Counter[str] = Counter()
    as_person: Counter[str] = Counter()
    nouns: Counter[str] = Counter()
    in_lower_case: Counter[str] = Counter()
    for record in records:
        text = _ASIDE.sub(".", record.text[:_CHARS_READ])
        found = set(_NOUN.findall(text))
        nouns.update(found)
        in_lower_case.update(set(_LOWER_CASE_WORD.findall(text)))
        for name, is_certain, is_person in _capitalised(text):
            found.add(name)
            names[name] += is_certain or is_person
            as_person[name] += is_person
        if record.speaker and record.speaker.lower() not in _ROLES:
            found.add(record.speaker)
            names[record.speaker] += 1
            as_person[record.speaker] += 1
        for name in found:
            occasions[name].add(record.id if record.is_state else record.conversation or record.id)
    # "Dance" in a title is no name, and "love" is no topic if it is mostly a verb.
    proper = {name for name, n in names.items() if n and n >= in_lower_case[name.lower()]}
    common = {noun for noun, n in nouns.items() if n * _NOUN_SHARE >= in_lower_case[noun]}
    ranked = sorted(
        (*proper, *(common - {name.lower() for name in proper})),
        key=lambda name: (-len(occasions[name]), name),
    )
    return [
        Mentioned(name, as_person[name] * 10 >= max(1, names[name]), len(occasions[name]))
        for name in ranked
        if len(occasions[name]) >= (2 if name in proper and not name.isupper() else 3)
        and _TOO_GENERAL.isdisjoint({name.lower(), name.lower().removesuffix("s")})
        and name.lower() not in stop_words
    ]


def _capitalised(text: str) -> Iterator[tuple[str, bool, bool]]:
    """Each name, whether its capital proves it to be one, and whether it reads as a person's."""
    for match in _NAME.finditer(text):
        name, start = match[0], match.start()
        opens = bool(_SENTENCE_START.search(text[max(0, start - 24) : start]))
        is_described = bool(_AFTER_A_PERSON.match(text, match.end()))
        if opens:  # "Anna Berg said", but also "Hey Anna".
            yield name, False, False
            first, _, rest = name.partition(" ")
            name, start = (rest, start + len(first) + 1) if rest else (name, start)
        before = text[max(0, start - 24) : start]
        is_called = before.endswith(", ") and text.startswith("!", match.end())
        if name[0].isupper():
            is_person = is_described or is_called or bool(_BEFORE_A_PERSON.search(before))
            yield name, not opens, is_person
