"""Bytes as text, and text in a form and size that a record can hold."""

import re

from sync.importers.items import Unreadable

# Other code pages look too much like Windows-1252 in a short note, so the owner has to name them.
_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le",
    "utf-32-be", "cp1252",
)  # fmt: skip
_UNSTORABLE = re.compile("[\ud800-\udfff]")


def encoding_of(data: bytes) -> str:
    import chardet  # Late, so that a daemon without a mirror never loads it.

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise Unreadable(
            f"is not a text file ({found['mime_type']}). Unpack it or save it as text, "
            "and import that. If it is text, name its encoding with `--encoding`."
        )
    return found["encoding"].replace("ascii", "utf-8")


def storable(text: str) -> str:
    """Exports cut emoji in half, and half a surrogate pair cannot be written as UTF-8."""
    return _UNSTORABLE.sub("\ufffd", text).replace("\x00", "").replace("\r\n", "\n").strip()


def split_text(text: str, limit: int) -> list[str]:
    """Parts of at most `limit` bytes, broken at the widest gap near each end."""
    data, parts, start = text.encode(), [], 0
    while len(data) - start > limit:
        end = start + limit
        for gap in (b"\n\n", b"\n", b". ", b" "):
            found = data.rfind(gap, start + limit // 2, end)
            if found >= 0:
                end = found + len(gap)
                break
        while data[end] & 0xC0 == 0x80:  # Inside a character.
            end -= 1
        parts.append(data[start:end].decode())
        start = end
    parts.append(data[start:].decode())
    return [part for part in parts if part.strip()]
