"""The limits on documents. The client checks what it can, so that a refusal sends nothing."""

from memvault.errors import VaultError

DOCUMENT_BYTES = 32 * 1024 * 1024
ALL_DOCUMENTS_BYTES = 1024 * 1024 * 1024
"""In one vault. With its records, that still fits in a bundle."""
DOCUMENT_KEY_BYTES = 4096
DOCUMENT_METADATA_BYTES = 1024 * 1024
SEARCH_TEXT_CHARS = 8000
NAMESPACE_LABELS = 32
NAMESPACE_LABEL_CHARS = 1000
CHANGES_AT_ONCE = 10_000
WRITE_BYTES = 128 * 1024 * 1024


def document_too_large() -> VaultError:
    return VaultError(
        "too_large",
        "Nothing was stored: a document is over the limit of 32 MiB. Keep large files outside "
        "the vault, and store their paths.",
    )
