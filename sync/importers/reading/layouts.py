"""Which files of a folder or zip are opened at all.

A product's folder also holds credentials, account details, uploads and machine digests. These
rules go by name, so that such files are never read.
"""

import re
from pathlib import PurePosixPath

from sync.importers.reading.documents import Listing

NOTE_SUFFIXES = frozenset({".md", ".markdown", ".mdx", ".mdc"})
JSON_SUFFIXES = frozenset({".json", ".jsonl", ".ndjson", ".af"})
TABLE_SUFFIXES = frozenset({".csv", ".tsv"})
_SUFFIXES = NOTE_SUFFIXES | JSON_SUFFIXES | TABLE_SUFFIXES | {".txt", ".zip", ".zst"}

_PRIVATE_FILES = frozenset({
    "auth.json", "auth-profiles.json", "credentials.json", "secrets.json", "settings.json",
    "settings.local.json", "user.json", "users.json", "login_history.json",
})  # fmt: skip
_SIDE_FILES = frozenset({
    "shared_conversations.json", "message_feedback.json", "model_comparisons.json",
    "export_manifest.json", "embeddings.json", "raw_memories.md", "dreams.md",
})  # fmt: skip
_SIDE_FOLDERS = frozenset({
    "__macosx", "node_modules", "__pycache__", "credentials", "subagents", "tool-results",
    "rollout_summaries",
})  # fmt: skip
_PRODUCT_FOLDERS = frozenset({".claude", ".codex", ".openclaw"})
_CHAT_EXPORT_MARKS = frozenset({"chat.html", "user.json", "users.json", "export_manifest.json"})
_CHAT_EXPORT_PARTS = re.compile(r"(conversations|projects|memories)(-\d+)?(\.json|\.zip)?")
_CLAUDE_PARTS = frozenset({"claude.md", "rules", "projects"})
_CODEX_PARTS = frozenset({"agents.md", "memories", "sessions", "archived_sessions"})


def is_wanted_file(path: PurePosixPath, names_in: Listing) -> bool:
    name = path.name.lower()
    if name.startswith((".", "~$")) or name in _PRIVATE_FILES or name in _SIDE_FILES:
        return False
    return path.suffix.lower() in _SUFFIXES and _fits_its_product(path, names_in)


def is_wanted_folder(path: PurePosixPath, names_in: Listing) -> bool:
    name, parent = path.name.lower(), path.parent.name.lower()
    if name in _SIDE_FOLDERS or (name.startswith(".") and name not in _PRODUCT_FOLDERS):
        return False
    if parent == "memory" and name in ("dreaming", "imports"):
        return False
    if name == "skills" and names_in(path.parent) & {"memory_summary.md", "soul.md", "memory.md"}:
        return False
    return _fits_its_product(path, names_in)


def _fits_its_product(path: PurePosixPath, names_in: Listing) -> bool:
    name, parent, beside = path.name.lower(), path.parent.name.lower(), names_in(path.parent)
    if parent == ".openclaw" or "openclaw.json" in beside:
        return name.startswith("workspace")
    if parent == ".codex" or {"sessions", "config.toml"} <= beside:
        return name in _CODEX_PARTS
    if parent == ".claude":
        return name in _CLAUDE_PARTS
    if beside & _CHAT_EXPORT_MARKS and beside & {"conversations.json", "conversations-000.json"}:
        return _CHAT_EXPORT_PARTS.fullmatch(name) is not None
    return True
