"""Taking a credential out of a command's output.

Programs echo a value encoded, wrapped over lines or cut short, so whole-value matching is not
enough: any long enough piece of any common encoding is masked. This stops accidents. It cannot
stop a command that sets out to disguise the value.
"""

import base64
import html
import json
import re
from collections.abc import Iterator
from urllib.parse import quote, quote_plus

MASK = b"[masked]"

_PIECE = 12
_SHORTEST_ENCODING = 4
# What wrapping, hex dumps, UTF-16 and backslash quoting put between a value's characters.
_FILLER = frozenset(b" \t\r\n\0:\\")


def mask(output: bytes, value: str, keep: int | None = None) -> str:
    """The first `keep` bytes of `output` as text. A value that straddles the cut is masked too."""
    if not output:
        return ""
    hidden = bytearray(len(output))
    for match in re.finditer(re.escape(value.encode()), output):
        hidden[match.start() : match.end()] = b"\1" * len(match[0])

    positions = [index for index, byte in enumerate(output) if byte not in _FILLER]
    squeezed = _squeeze(output)
    for size, pieces in _pieces(value).items():
        for index in range(len(squeezed) - size + 1):
            if squeezed[index : index + size] in pieces:
                start, end = positions[index], positions[index + size - 1] + 1
                hidden[start:end] = b"\1" * (end - start)

    runs = re.finditer(rb"(\x01+)|\x00+", hidden[:keep])
    shown = (MASK if run[1] else output[run.start() : run.end()] for run in runs)
    return b"".join(shown).decode(errors="replace")


def _squeeze(data: bytes) -> bytes:
    return data.translate(None, bytes(_FILLER)).lower()


def _pieces(value: str) -> dict[int, set[bytes]]:
    """By length, since a form that is shorter than a piece has to match whole."""
    pieces: dict[int, set[bytes]] = {}
    for form in map(_squeeze, _forms(value)):
        if len(form) >= _SHORTEST_ENCODING:
            size = min(len(form), _PIECE)
            starts = range(len(form) - size + 1)
            pieces.setdefault(size, set()).update(form[at : at + size] for at in starts)
    return pieces


def _forms(value: str) -> Iterator[bytes]:
    raw = value.encode()
    texts = (
        value,
        value[::-1],
        raw.hex(),
        repr(raw)[2:-1],
        json.dumps(value)[1:-1],
        json.dumps(value, ensure_ascii=False)[1:-1],
        html.escape(value),
        html.escape(value, quote=False),
        quote(value),
        quote(value, safe=""),
        quote_plus(value),
    )
    yield from (text.encode() for text in texts)
    yield value.encode("utf-16-le")
    yield base64.b32encode(raw)
    for encode in (base64.b64encode, base64.urlsafe_b64encode):
        yield encode(raw)
        yield encode(raw + b"\n")
        # Inside a longer text (Basic authentication), a value starts at any of three offsets.
        # Only the characters that its neighbours have no bits in can be foreseen.
        for offset, first in ((0, 0), (1, 2), (2, 3)):
            yield encode(bytes(offset) + raw)[first : (offset + len(raw)) * 8 // 6]
