"""From text to the terms that keyword search matches.

FTS5's own tokenizers cannot do this: they split `C++` and `2031-04-09`, drop emoji, and leave
Chinese, Japanese and Thai unsplit. No query is ever parsed as search syntax.
"""

import threading
import unicodedata
from base64 import b32encode
from collections.abc import Iterator
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import Stemmer  # type: ignore[import-not-found, unused-ignore]

from vault.model.patterns import pattern
from vault.model.text import normalized
from vault.recall.english import BASE_FORMS, STOP_WORDS

VERSION = f"1, Unicode {unicodedata.unidata_version}, Snowball {Stemmer.version()}"
"""Erasing from a contentless index takes the very terms that went in. Change the number whenever
this module or `traits` would yield something else, and the index is rebuilt."""

_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_UNSPACED = f"{_HAN}\u3041-\u30fa\u30fc-\u30ff\uac00-\ud7a3\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_MARKS = "\u0900-\u0963\u0966-\u0dff"  # Indic vowel signs are not letters to `\w`.
_EMOJI = "\u2190-\u2bff\U0001f000-\U0001f3fa\U0001f400-\U0001faff"
_WORD = rf"(?:[^\W_{_UNSPACED}]|[{_MARKS}])+"
_TOKEN = pattern(
    rf"(?P<run>[{_UNSPACED}]+)|(?P<emoji>[{_EMOJI}])"
    rf"|(?P<word>{_WORD}(?:(?:[-.'/:@]|_+){_WORD})*)(?P<suffix>(?:\+\+|#)(?!\w))?"
)
_IS_HAN = pattern(f"[{_HAN}]")
_JOINTS = pattern(r"[-./:@_]+")
_HUMPS = pattern(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CLITIC = pattern(r"'(?:s|d|ll)$")
_ACCENTS = pattern("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u00ad\u200b-\u200d\ufe0f]")
_LETTERS = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ð": "d", "þ": "th"}
)
_LONGEST_CACHED = 40
_stemmers = threading.local()


class Term(NamedTuple):
    stem: str
    token: str
    """What the index holds: a digest. FTS5 copies the start of some tokens into its page
    directory and leaves them there after a secure delete, so tokens must not be readable."""
    is_content: bool


def terms_of(text: str) -> list[Term]:
    terms: list[Term] = []
    for chunk in text.split():
        terms += _cached_terms(chunk) if len(chunk) <= _LONGEST_CACHED else _chunk_terms(chunk)
    return terms


def query_terms(text: str) -> list[Term]:
    """The distinct terms worth looking up. Stop words count only when there is nothing else."""
    terms = list(dict.fromkeys(terms_of(text)))
    return [term for term in terms if term.is_content] or terms


def fold(text: str) -> str:
    """`text` without case and accents."""
    return _strip_accents(text).casefold().translate(_LETTERS)


def _strip_accents(text: str) -> str:
    if text.isascii():
        return text
    bare = _ACCENTS.sub("", normalized("NFKD", text.replace("’", "'")))
    return normalized("NFC", bare)


def _chunk_terms(chunk: str) -> tuple[Term, ...]:
    terms: list[Term] = []
    for match in _TOKEN.finditer(_strip_accents(chunk)):
        if match["run"]:
            terms += _character_grams(match["run"])
        elif match["emoji"]:
            terms.append(_term(match["emoji"]))
        else:
            terms += _word_terms(match["word"], match["suffix"] or "")
    return tuple(terms)


_cached_terms = lru_cache(maxsize=8192)(_chunk_terms)


def _character_grams(run: str) -> Iterator[Term]:
    """Pairs of characters stand in for words. A Han character can also be a word alone."""
    for position, character in enumerate(run):
        if len(run) == 1 or _IS_HAN.match(character):
            yield _term(character)
        if position:
            yield _term(run[position - 1 : position + 1])


def _word_terms(word: str, suffix: str) -> Iterator[Term]:
    """An identifier such as `Rig-07` or `parseConfig` counts whole and by its parts."""
    parts = [part for piece in _JOINTS.split(word) for part in _HUMPS.split(piece)]
    if len(parts) > 1 or suffix:
        yield _stemmed("".join(parts) + suffix)
    for part in parts:
        yield _stemmed(part)


@lru_cache(maxsize=8192)
def _stemmed(word: str) -> Term:
    word = _CLITIC.sub("", fold(word)).replace("'", "")
    if word in STOP_WORDS:
        return _term(word, is_content=False)
    if not hasattr(_stemmers, "english"):  # A stemmer may not be shared between threads.
        _stemmers.english = Stemmer.Stemmer("english", 0)
    return _term(_stemmers.english.stemWord(BASE_FORMS.get(word, word)))


def _term(stem: str, *, is_content: bool = True) -> Term:
    digest = blake2b(stem.encode(errors="replace"), digest_size=10).digest()
    return Term(stem, b32encode(digest)[:11].decode().lower(), is_content)
