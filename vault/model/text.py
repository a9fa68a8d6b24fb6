"""Checks on text that comes in, and the forms in which texts are compared and shown."""

import re
import unicodedata
from typing import Literal

from vault.model import limits
from vault.model.errors import VaultError

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_INVISIBLE = " \u200b\u200c\u200d\u2060\ufeff"
# Control characters, line separators, bidi overrides and the invisible "tag" alphabet.
_STACKED_MARKS = re.compile(r"((?:[^\w\s!-~]|[\uff9e\uff9f]){64})")
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)
_AGENT_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")


def require_storable(text: str, field: str) -> str:
    if _UNSTORABLE.search(text):
        raise VaultError(
            "invalid",
            f"`{field}` holds a NUL or a lone surrogate, which is not text. "
            "Remove it and send valid UTF-8.",
        )
    return text


def require_text(text: str, field: str = "text") -> str:
    if len(text) > limits.TEXT_BYTES or len(text.encode(errors="replace")) > limits.TEXT_BYTES:
        raise VaultError(
            "too_large",
            f"`{field}` is over the limit of 64 KiB ({limits.TEXT_BYTES} bytes). "
            "Split it into several records.",
        )
    if not "".join(text.split()).strip(_INVISIBLE):
        raise VaultError("invalid", f"`{field}` is empty. Give it some words.")
    return require_storable(text, field)


def require_label(label: str, field: str) -> str:
    """A short one-line name: a key, tag, speaker, conversation or project."""
    if len(label) > limits.LABEL_CHARS:
        raise VaultError(
            "too_large",
            f"`{field}` is over the limit of {limits.LABEL_CHARS} characters. Shorten it.",
        )
    if not label.strip() or "\n" in label or _UNPRINTABLE.search(label):
        raise VaultError(
            "invalid", f"`{field}` must be one line of text, not empty, with no control characters."
        )
    return label


def require_agent_name(name: str) -> str:
    if not _AGENT_NAME.fullmatch(name) or name.lower() in ("owner", "vault"):
        raise VaultError(
            "invalid",
            "An agent's name is 1 to 64 letters, digits, dots, dashes or underscores, starts with "
            "a letter or digit, and is not `owner` or `vault`. Choose another.",
        )
    return name


def normalized(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """Python takes quadratic time over a stack of combining marks, so a long one goes in pieces."""
    if text.isascii():
        return text
    return "".join(unicodedata.normalize(form, piece) for piece in _STACKED_MARKS.split(text))


def exact_form(text: str) -> str:
    """Equal for exact duplicates, which differ at most in spacing."""
    return " ".join(normalized("NFC", text).split())


def loose_form(text: str) -> str:
    """Equal also across case and final punctuation: what was rejected or forgotten stays out."""
    return exact_form(text).casefold().rstrip(" .!。")


def printable(text: str) -> str:
    """Spell out the characters that could steer a terminal or hide from a reader."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def lower_in_place(text: str) -> str:
    """Lower case, with every character at its old position. It is far quicker than `re.I`."""
    return text.replace("İ", "i").lower()  # The one letter whose lower case is longer.


def one_line(text: str, width: int) -> str:
    line = printable(" ".join(text[: width * 8].split()))
    return line if len(line) <= width and len(text) <= width * 8 else line[: width - 1] + "…"


def count_of(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
