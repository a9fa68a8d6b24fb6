"""Every format, in the order in which each is asked whether a file is its own."""

import re
from importlib import import_module
from pathlib import PurePosixPath

from sync.bundle.envelope import is_age_file
from sync.importers.formats.source import Format, Source
from sync.importers.items import Unreadable
from sync.importers.reading.documents import JSON_SUFFIXES, NOTE_SUFFIXES, TABLE_SUFFIXES, Listing
from sync.importers.reading.json_file import looks_like_json

_MODULES = (
    "pam", "chatgpt", "claude_ai", "letta", "mem0", "codex", "gemini", "copilot", "claude_code",
    "mcp_memory", "own_markdown", "letta_memory", "openclaw", "codex_memory", "claude_code_memory",
    "rule_files", "table", "basic_memory", "memory_list", "markdown",
)  # fmt: skip
FORMATS: list[Format] = [import_module(f"{__package__}.{name}").FORMAT for name in _MODULES]
ENTRY_KEYS = frozenset(key for format_ in FORMATS for key in format_.entry_keys)

_SUFFIXES = NOTE_SUFFIXES | JSON_SUFFIXES | TABLE_SUFFIXES | {".txt", ".zip", ".zst"}
_NEVER_OPENED = frozenset({
    "auth.json", "auth-profiles.json", "credentials", "credentials.json", "secrets.json",
    "settings.json", "settings.local.json", "user.json", "users.json", "login_history.json",
    "export_manifest.json", "embeddings.json", "__macosx", "node_modules", "__pycache__",
    "site-packages", "oauth_creds.json",
})  # fmt: skip
_MARKUP = re.compile(r"\s*<(!doctype|html|\?xml|svg)\b", re.IGNORECASE)


def is_wanted(path: PurePosixPath, is_folder: bool, names_in: Listing) -> bool:
    """Whether a file or folder inside a folder or zip is opened at all."""
    name = path.name.lower()
    answers = {format_.opens(path, names_in) for format_ in FORMATS if format_.opens}
    if name in _NEVER_OPENED or False in answers:
        return False
    is_readable = is_folder or path.suffix.lower() in _SUFFIXES
    return True in answers or (is_readable and not name.startswith((".", "~$")))


def detect(source: Source) -> Format:
    document = source.document
    if is_age_file(document.head_bytes):
        raise Unreadable("is an encrypted bundle. Import it by itself.")
    if not document.head.strip() and not source.text.strip():
        raise Unreadable("is empty.")
    if _MARKUP.match(document.head):
        raise Unreadable("is HTML or XML. Import the export's zip or its conversations.json.")
    if document.head.startswith("{\\rtf"):
        raise Unreadable("is rich text (RTF). Save it as plain text, and import that.")
    is_json = looks_like_json(document)
    for candidate in FORMATS:
        if candidate.is_json == is_json and candidate.claims(source):
            return candidate
    if is_json:
        raise source.json.unknown()
    raise Unreadable(
        f"is a {document.suffix} file, which is no known format. "
        "If it lists one memory on each line, name it .txt."
    )
