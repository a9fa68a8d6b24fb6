"""Bytes to text: UTF-8, UTF-16 and UTF-32 with or without a mark, and Windows-1252."""

import codecs
import io
import re
from typing import IO

from sync.importers.items import Unreadable

HEAD_BYTES = 64 * 1024

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_PACKED = "is a {} file. Unpack it, then import what it holds."
_SIGNATURES = {
    b"\x28\xb5\x2f\xfd": "is compressed with Zstandard. Unpack it with `zstd -d`, then import it.",
    b"\x1f\x8b": _PACKED.format("gzip"),
    b"\xfd7zXZ": _PACKED.format("xz"),
    b"7z\xbc\xaf": _PACKED.format("7-Zip"),
    b"Rar!\x1a": _PACKED.format("RAR"),
    b"%PDF-": "is a PDF. Copy its text into a text file, and import that.",
    b"{\\rtf": "is rich text (RTF). Save it as plain text, and import that.",
    b"\xd0\xcf\x11\xe0": "is an Office document. Save it as CSV or plain text, and import that.",
    b"SQLite format 3": "is a database. Export from the product that owns it, and import that.",
}
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_STRAY_RUN = re.compile("[\udc80-\udcff]{4}")
_UNSTORABLE = re.compile("[\ud800-\udfff]")
_WESTERN = "memvault-windows-1252"


def _read_as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


# Falling back byte by byte needs no second pass, and reads a file that two editors have touched.
codecs.register_error(_WESTERN, _read_as_windows_1252)


def encoding_of(head: bytes) -> str:
    """Name the encoding of a file that starts with `head`, or refuse what is not text."""
    for signature, message in _SIGNATURES.items():
        if head.startswith(signature):
            raise Unreadable(message)
    encoding = next((name for mark, name in _MARKS if head.startswith(mark)), None)
    encoding = encoding or _unmarked_utf16(head) or "utf-8"
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    text = head.decode(encoding, errors)
    if len(_BINARY.findall(text)) > max(1, len(text) // 50):
        raise Unreadable("is not a text file. Import an export, Markdown, CSV or plain text.")
    # Western text has an accent here and there. Whole words of them are some other code page.
    if _STRAY_RUN.search(text) and len(_STRAY_BYTE.findall(text)) > len(text) // 10:
        raise Unreadable("is not in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8 and try again.")
    return encoding


def _unmarked_utf16(head: bytes) -> str | None:
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) // 8 and min(even, odd) * 10 < max(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def decoded(stream: IO[bytes], encoding: str) -> IO[str]:
    """Lines end at LF, CRLF or CR, and never at U+2028, which JSON allows inside a string."""
    errors = _WESTERN if encoding.startswith("utf-8") else "replace"
    return io.TextIOWrapper(stream, encoding=encoding, errors=errors, newline=None)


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
