"""Frameworks' documents in words, for the CLI and the TUI."""

from vault.model.text import count_of, one_line
from vault.protocol.documents import ForgottenDocuments, NamespaceInfo

NO_DOCUMENTS = "No framework has stored anything."

_KINDS = {
    "langgraph-thread": "LangGraph thread",
    "langgraph-store": "LangGraph store",
    "anthropic-memory": "memory folder",
    "openai-session": "OpenAI session",
}
_NAMED_KEYS = 5


def namespace_name(namespace: NamespaceInfo) -> str:
    kind, *labels = namespace["namespace"]
    return one_line(f"{_KINDS.get(kind, kind)} {'/'.join(labels)}", 120)


def size_in_words(size: int) -> str:
    return f"{size / 2**20:,.1f} MiB" if size >= 2**20 else f"{-(-size // 1024):,} KiB"


def describe_erasure(erasure: ForgottenDocuments) -> str:
    """What goes, to follow a verb such as "Erased"."""
    place = f"{erasure['agent']}'s {namespace_name(erasure)}"
    if erasure["erased"] is None:
        return f"all of {place} ({count_of(erasure['documents'], 'document')})"
    parts = [*erasure["erased"], *(f"lines of {key}" for key in erasure["cut"])]
    named = [one_line(part, 60) for part in parts[:_NAMED_KEYS]]
    more = f" and {len(parts) - len(named):,} more" * (len(parts) > len(named))
    return f"{', '.join(named)}{more} in {place}"
