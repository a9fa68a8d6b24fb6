"""The people and topics that some texts keep naming. It goes by capitals and English grammar."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from vault.model.record import RecordView

_CHARS_READ = 600
_ROLES = frozenset({"user", "assistant", "system", "tool"})
_RELATION = (
    "sister|brother|mum|mom|mother|dad|father|wife|husband|partner|ex|friend|boyfriend|girlfriend|"
    "son|daughter|aunt|uncle|cousin|niece|nephew|colleague|boss|manager|neighbou?r|landlord|"
    "doctor|teacher|client|apprentice|accountant|flatmate|roommate"
)
_NAME = re.compile(r"\b[^\W\d_a-z][^\W\d_]{2,}(?: [A-Z][^\W\d_A-Z]{2,})*\b")
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n\"“(*#>-]|[^\w\s,;] )\s*$")
_BEFORE_A_PERSON = re.compile(
    rf"\b(?:{_RELATION}|hey|hi|thanks|dear|ask|asked|told|met|Mrs?\.?|Ms\.?|Dr\.?),? $", re.I
)
_AFTER_A_PERSON = re.compile(
    rf"(?:,| is) (?:my|our|the user's) (?:\w+ )?(?:{_RELATION})\b| (?:told|asked|thinks|wants)\b"
)
# The last word before the sentence moves on, in "the kiln is" or "my new wheel."
_NOUN = re.compile(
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
    nouns: set[str] = set()
    for record in records:
        text = record.text[:_CHARS_READ]
        found = set(_NOUN.findall(text))
        nouns |= found
        for match in _NAME.finditer(text):
            name, before = match[0], text[max(0, match.start() - 24) : match.start()]
            if _SENTENCE_START.search(before):  # Here a capital proves nothing.
                found.update({name, name.partition(" ")[2]} - {""})
            elif name[0].isupper():
                found.add(name)
                names[name] += 1
            if _BEFORE_A_PERSON.search(before) or _AFTER_A_PERSON.match(text, match.end()):
                as_person[name] += 1
        if record.speaker and record.speaker.lower() not in _ROLES:
            found.add(record.speaker)
            names[record.speaker] += 1
            as_person[record.speaker] += 1
        for name in found:
            occasions[name].add(record.id if record.is_state else record.conversation or record.id)
    ranked = sorted(
        (*names, *(nouns - {name.lower() for name in names})),
        key=lambda name: (-len(occasions[name]), name),
    )
    return [
        Mentioned(name, as_person[name] * 10 >= max(1, names[name]), len(occasions[name]))
        for name in ranked
        if len(occasions[name]) >= (2 if name in names and not name.isupper() else 3)
        and _TOO_GENERAL.isdisjoint({name.lower(), name.lower().removesuffix("s")})
        and name.lower() not in stop_words
    ]
