"""Every format, in the order in which each is asked whether a file is its own."""

import re

from sync.bundle.envelope import is_age_file
from sync.importers.formats import (
    basic_memory,
    chatgpt,
    claude_ai,
    claude_code,
    claude_code_memory,
    codex,
    codex_memory,
    letta,
    markdown,
    mcp_memory,
    mem0,
    memory_list,
    openclaw,
    own_markdown,
    pam,
    table,
)
from sync.importers.formats.source import Format, Source
from sync.importers.items import Unreadable
from sync.importers.reading.json_file import looks_like_json

JSON_FORMATS: tuple[Format, ...] = (
    pam, chatgpt, claude_ai, letta, mem0, codex, claude_code, mcp_memory,
)  # fmt: skip
TEXT_FORMATS: tuple[Format, ...] = (
    own_markdown, table, openclaw, codex_memory, claude_code_memory, basic_memory, memory_list,
    markdown,
)  # fmt: skip

_MARKUP = re.compile(r"\s*<(!doctype|html|\?xml|svg)\b", re.IGNORECASE)


def detect(source: Source) -> Format:
    document = source.document
    if is_age_file(document.head_bytes):
        raise Unreadable("is an encrypted bundle. Import it by itself.")
    if not document.head.strip() and not source.text.strip():
        raise Unreadable("is empty.")
    if _MARKUP.match(document.head):
        raise Unreadable("is HTML or XML. Import the export's zip or its conversations.json.")
    is_json = looks_like_json(document)
    for candidate in JSON_FORMATS if is_json else TEXT_FORMATS:
        if candidate.claims(source):
            return candidate
    if is_json:
        raise source.json.unknown()
    raise Unreadable(
        f"is a {document.suffix} file, which is no known format. "
        "If it lists one memory on each line, name it .txt."
    )
