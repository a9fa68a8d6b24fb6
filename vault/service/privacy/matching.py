"""Which sentences repeat a memory, or name a subject. Chance overlap of common words is neither."""

import calendar
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from vault.model.patterns import pattern
from vault.model.record import RecordView
from vault.model.splitting import CJK, sentences
from vault.model.text import normalized
from vault.recall.english import STOP_WORDS

_WORD = pattern(rf"[{CJK}]+|[^\W_{CJK}]+")
_ACCENT = pattern("[\u0300-\u036f]")
_SUFFIX = pattern(r"(?<=[a-z]{3})(?:ies|ing|ed|es|(?<!s)s|e|y)$")
_YEAR = pattern(r"(?:19|20)\d\d")
_DATE = pattern(r"\d{4}-\d\d?-\d\d?(?: \d\d?)?|\d\d?[./-]\d\d?[./-]\d{4}|\d{4} ?- ?\d{4}")
_NUMBER = pattern(r"(?<![\w.])\d(?:[ .()\u2011\u2013-]{0,2}\d){6,}+")
_CODE = pattern(r"[\w.+-]++@[\w-]++(?:\.[\w-]++)+|[^\W_]++(?:[_-][^\W_]++)*+")
_NO_CODE = pattern(r"\D*|[\d_-]*|[a-z_-]*\d{1,3}(?:[_-]\d+|[_-]?[a-z_-]+)?|\d+-?[a-z]{1,7}")
_POSTCODE = pattern(
    r"\b(?:[a-z]{1,2}\d[a-z\d]? ?\d(?![kmgt]b|[mnu]s|px|st|[nr]d|th)[a-z]{2}"
    r"|[a-z]\d[a-z] ?\d[a-z]\d)\b"
)
_AMOUNT = pattern(r"([$€£¥₹]) ?(\d{2,3}(?:[,. ]?\d{3})++)")
_PART = pattern(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_FILLERS = STOP_WORDS | set("s t m d ll re ve don user owner".split())  # noqa: SIM905
_PERSONS = frozenset(("i", "my", "me", "you", "your", "user"))
_NUMBER_ENDING = 7
"""A number is known by its last digits, whatever country code or spacing it is written with."""
_CROWDED = 64
"""A word that more wordings share tells none of them apart, and would make matching quadratic."""
_ENOUGH = 0.7
_UNMISTAKABLE = 6
"""Letters. A word this long is seldom inside another by chance."""


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return _ACCENT.sub("", normalized("NFKD", text)).casefold()


def _stem(word: str) -> str:
    """Always the start of the word, so that a search for it in plain text finds every form."""
    if not (word.isascii() and word.isalpha()):
        return word
    return "allerg" if word.startswith("allerg") else _SUFFIX.sub("", word)


_GENERIC = frozenset(
    map(
        _stem,
        """
        use used like love prefer want need decide go going get got make made take think know say
        said tell told let lets see look try work keep mind remember forget forgotten noted note
        ok okay yes sure thanks thank great good fine right done understood sorry hi hello hey help
        now always never usually really actually still new one thing time way day today also well
        """.split(),  # noqa: SIM905
    )
)

_MONTHS = {_stem(name.lower()) for name in (*calendar.month_name, *calendar.month_abbr)}


def words_of(text: str) -> list[str]:
    """As written. Pairs of characters stand in for words in scripts that have no spaces."""
    if text.isascii():
        return _WORD.findall(text)
    found: list[str] = []
    for word in _WORD.findall(normalized("NFKC", text)):
        is_run = len(word) > 2 and re.match(f"[{CJK}]", word)
        found += [word[at : at + 2] for at in range(len(word) - 1)] if is_run else [word]
    return found


class Sentence:
    def __init__(self, text: str) -> None:
        self.text = text
        self.written = words_of(text)
        self.words = [fold(word) for word in self.written]

    @cached_property
    def terms(self) -> set[str]:
        """What a subject is looked for in: its words, and the parts of `getFalconClient2`."""
        parts = (part for word in self.written if word.isascii() for part in _PART.findall(word))
        return terms_of([*self.words, *(part.lower() for part in parts if len(part) > 3)])

    @cached_property
    def stems(self) -> list[str]:
        return [_stem(word) for word in self.words if word not in _FILLERS]

    @cached_property
    def topics(self) -> set[str]:
        """What it is about."""
        return {stem for stem in self.stems if not (stem in _GENERIC or _YEAR.fullmatch(stem))}

    @cached_property
    def names(self) -> set[str]:
        """Its topics that have a digit, or a capital in mid-sentence."""
        marked = (word for word in self.written[1:] if word[0].isupper() or not word.isalpha())
        return self.topics & {_stem(fold(word)) for word in marked}

    @cached_property
    def values(self) -> set[str]:
        """Strings that identify something by themselves: long numbers, codes, exact sums."""
        text = fold(self.text)
        numbers = (found for found in _NUMBER.findall(text) if not _DATE.fullmatch(found))
        endings = {re.sub(r"\D", "", number)[-_NUMBER_ENDING:] for number in numbers}
        codes = (code for code in _CODE.findall(text) if len(code) >= 6)
        sums = (sign + re.sub(r"\D", "", digits) for sign, digits in _AMOUNT.findall(text))
        return {
            *(ending for ending in endings if not ending.endswith("0000")),
            *(code for code in codes if "@" in code or not _NO_CODE.fullmatch(code)),
            *(postcode.replace(" ", "") for postcode in _POSTCODE.findall(text)),
            *(amount for amount in sums if len(amount.rstrip("0")) > 3),
        }

    @property
    def form(self) -> str:
        """Equal across case, spacing and punctuation."""
        return " ".join(self.words)


def split(text: str) -> list[Sentence]:
    return [Sentence(sentence) for sentence in sentences(text)]


@dataclass(eq=False)
class _Wording:
    sentence: Sentence
    origin: RecordView | None
    """If set, a record that is older, or in another project, only says the same by chance."""

    @cached_property
    def weights(self) -> dict[str, float]:
        said = self.sentence
        weights = {stem: 1 if stem in said.topics else 0.5 for stem in said.stems}
        return weights | dict.fromkeys(self.point, 3 if said.names else 2)

    @cached_property
    def point(self) -> set[str]:
        """The words that carry its value: its names, or else its last topic."""
        said = self.sentence
        return said.names or set([stem for stem in said.stems if stem in said.topics][-1:])

    @cached_property
    def addresses(self) -> set[tuple[str, str]]:
        """A number beside a name, such as "14 Alder"."""
        stems, names = self.sentence.stems, self.sentence.names - _MONTHS
        return {
            (number, name)
            for number, name in pairwise(stems)
            if number[0].isdigit() and {number, name} <= names and name.isalpha()
        }

    def reaches(self, record: RecordView) -> bool:
        origin = self.origin
        return origin is None or (
            origin.project in (None, record.project) and origin.created_at <= record.created_at
        )

    def is_mentioned_in(self, other: Sentence) -> bool:
        topics = self.sentence.topics
        shared = len(topics & other.topics)
        return self.point <= other.topics or (2 * shared >= len(topics) and shared > 1)

    def is_repeated_in(self, other: Sentence) -> bool:
        said, weights = self.sentence, self.weights
        if said.values & other.values:
            return True
        if len(weights) == 1:
            # One word repeats "I have asthma" only where it is said of the person.
            return any(
                _stem(word) in weights and not _PERSONS.isdisjoint(other.words[max(at - 4, 0) : at])
                for at, word in enumerate(other.words)
            )
        if not self.addresses.isdisjoint(pairwise(other.stems)):
            return True
        is_bland = len(said.topics) == 1 and not said.names
        span = len(said.stems) + 1 if is_bland else 2 * len(said.stems)
        needed = sum(weights.values()) * (1 if is_bland else _ENOUGH)
        for start, first in enumerate(other.stems):
            if first in weights and not (is_bland and first != said.stems[0]):
                shared = weights.keys() & other.stems[start : start + span]
                # A name alone is a mention. A repeat also says the same thing about it.
                says_more = bool(shared - said.names) or weights.keys() <= said.names
                if (
                    says_more
                    and len(shared) > 1
                    and sum(map(weights.__getitem__, shared)) >= needed
                ):
                    return True
        return False


class Wordings:
    """The sentences of some memories, indexed so that the cost of a lookup does not grow."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._by_key: dict[str, list[_Wording]] = defaultdict(list)
        self._by_form: dict[str, list[_Wording]] = defaultdict(list)
        self.topics: set[str] = set()
        self.values: set[str] = set()
        self._needles: list[tuple[set[str], set[str]]] = []
        self.add(texts)

    def __bool__(self) -> bool:
        return bool(self._by_form)

    def add(self, texts: Iterable[str], origin: RecordView | None = None) -> None:
        for sentence in (sentence for text in set(texts) for sentence in split(text)):
            if sentence.topics and len(self._by_form[sentence.form]) < _CROWDED:
                wording = _Wording(sentence, origin)
                self._by_form[sentence.form].append(wording)
                for key in sentence.topics | sentence.values:
                    self._by_key[key].append(wording)
                self.topics |= sentence.topics
                self.values |= sentence.values
                # A value may be written with spaces or commas, but seldom within its ending.
                endings = {value[-3:] for value in sentence.values}
                self._needles.append((wording.point | endings, sentence.topics))

    def may_be_in(self, text: str) -> bool:
        """A quick test that spares splitting most texts. False means no repeat and no mention."""
        if len(self._needles) > _CROWDED:
            return True
        folded = fold(text)
        return any(
            any(needle[-2 if needle.isdigit() else 0 :] in folded for needle in point)
            or sum(topic in folded for topic in topics) > 1
            for point, topics in self._needles
        )

    def has(self, sentence: Sentence, record: RecordView) -> bool:
        """Whether it is one of them, word for word."""
        return any(wording.reaches(record) for wording in self._by_form.get(sentence.form, ()))

    def is_repeated_in(self, sentence: Sentence, record: RecordView) -> bool:
        return self.has(sentence, record) or any(
            wording.reaches(record) and wording.is_repeated_in(sentence)
            for wording in self._candidates(sentence)
        )

    def is_repeated_by(self, record: RecordView) -> bool:
        text = f"{record.text}\n\n{record.quote or ''}"
        return self.may_be_in(text) and any(self.is_repeated_in(s, record) for s in split(text))

    def is_mentioned_in(self, sentence: Sentence) -> bool:
        """Less than a repeat: it has a memory's names or value, or half of its topics."""
        return any(wording.is_mentioned_in(sentence) for wording in self._candidates(sentence))

    def _candidates(self, sentence: Sentence) -> set[_Wording]:
        keys = sentence.topics | sentence.values if self.values else sentence.topics
        postings = (self._by_key.get(key, ()) for key in keys)
        return {wording for posting in postings if len(posting) <= _CROWDED for wording in posting}


def terms_of(words: Iterable[str]) -> set[str]:
    """Folded words as a subject is known by them: whole, but singular and plural alike."""
    return {word.removesuffix("s") if len(word) > 3 else word for word in words}


class Subject:
    """A sentence names a subject if it has all of its words, in any case and order."""

    def __init__(self, words: str) -> None:
        said = Sentence(words)
        telling = [word for word in said.words if word not in _FILLERS]
        self.is_bare = not telling
        """It has only words such as "the"."""
        self.terms = terms_of(telling or said.words)
        is_one_value = len(said.values) == 1 and not re.search(
            r"[^\W\d]\s|\s[^\W\d]", words.strip()
        )
        self.values = said.values if is_one_value else set()

    def may_be_in(self, text: str) -> bool:
        """A quick test. False also rules out a part of the name, and a nickname."""
        folded = fold(text)
        return any(term[:3] in folded for term in self.terms) or any(
            value[-2:] in folded for value in self.values
        )

    def is_named_by(self, text: str) -> bool:
        return self.may_be_in(text) and any(map(self.is_named_in, split(text)))

    def is_named_in(self, sentence: Sentence) -> bool:
        if self.values and not self.values.isdisjoint(sentence.values):
            return True
        return len(self._found_in(sentence)) == len(self.terms)

    def is_partly_named_in(self, sentence: Sentence) -> bool:
        """Whether it has one of the words as a name: "Lena", for Lena Fischer."""
        return not self.terms.isdisjoint(terms_of(_capitalised(sentence)))

    def is_spelled_in(self, sentence: Sentence) -> bool:
        """Whether a search for the letters would find it: "lfischer", for Fischer."""
        text = fold(sentence.text)
        return len("".join(self.terms)) >= _UNMISTAKABLE and all(t in text for t in self.terms)

    def is_near(self, sentence: Sentence) -> bool:
        """Whether it has some of the words, or what may be a nickname."""
        text = fold(sentence.text)
        if any(len(term) >= _UNMISTAKABLE and term in text for term in self.terms):
            return True
        return bool(self._found_in(sentence)) or any(
            len(name) > 2 and (term.startswith(name) or (len(term) > 3 and term[:4] == name[:4]))
            for name in _capitalised(sentence)
            for term in self.terms
        )

    def _found_in(self, sentence: Sentence) -> Collection[str]:
        found = self.terms & sentence.terms
        # Scripts without case join words, or add particles to them.
        caseless = (term for term in self.terms if term.isalpha() and not term.islower())
        return found | {term for term in caseless if term in fold(sentence.text)}


def _capitalised(sentence: Sentence) -> list[str]:
    pairs = zip(sentence.written, sentence.words, strict=True)
    return [word for written, word in pairs if written[0].isupper() and word not in _FILLERS]
