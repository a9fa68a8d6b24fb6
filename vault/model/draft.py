"""What a writer asks to store, and the checks for limits and secrets that every record passes."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

from vault.model import limits
from vault.model.errors import VaultError
from vault.model.record import Kind, Origin, Record, Sensitivity
from vault.model.scope import Scope
from vault.model.secret_patterns import MASK
from vault.model.secrets import find_secrets, mask_secrets
from vault.model.text import require_agent_name, require_label, require_text
from vault.model.triggers import TriggerEdit

_TEXTS = ("text", "quote")
_LABELS = ("key", "speaker", "conversation")


@dataclass(frozen=True, kw_only=True)
class Draft:
    text: str
    kind: Kind | None = None
    """By default that of the record it replaces, else `fact`."""
    origin: Origin = "inferred"
    key: str | None = None
    replaces: str | None = None
    quote: str | None = None
    scope: Scope | None = None
    confidence: float | None = None
    sensitivity: Sensitivity | None = None
    expires_at: int | None = None
    occurred_at: int | None = None
    speaker: str | None = None
    conversation: str | None = None
    derived_from: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    for_agent: str | None = None
    files: tuple[tuple[str, bytes], ...] = ()
    """Attachments, as names and contents."""
    trigger: TriggerEdit = TriggerEdit()  # noqa: RUF009 - frozen
    captured: bool = False
    """A turn that a hook captured, kept only for the retention period."""

    # Set by the vault's own features, never from an agent's parameters.
    batch: str | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    hold_because: str | None = None
    """Hold it for the owner, whatever the trust table says."""
    counts_toward_limit: bool = True


def validate(draft: Draft) -> None:
    """Refuse a malformed or oversized request before any work is spent on it."""
    require_text(draft.text)
    _require_limits(draft)
    if len(draft.derived_from) > limits.BATCH_ITEMS:
        raise VaultError(
            "too_large", f"`derived_from` takes at most {limits.BATCH_ITEMS:,} ids. Drop some."
        )
    if draft.for_agent is not None:
        require_agent_name(draft.for_agent)
    if draft.confidence is not None and not 0 <= draft.confidence <= 1:
        raise VaultError("invalid", "`confidence` must be a number from 0 to 1.")
    for name, _ in draft.files:
        if PurePath(require_label(name, "attachment name")).name != name or name == "..":
            raise VaultError("invalid", "An attachment's name must be a file name, not a path.")


def screened(record: Record, before: Record | None = None, *, refuse: bool = False) -> Record:
    """Check the limits, and mask credentials in whatever differs from `before`.

    With `refuse`, a credential is an error instead, except in a quote: the user chose those words.
    """
    _require_limits(record)

    def clean(value: str, name: str) -> str:
        if refuse and name != "quote":
            refuse_secrets(value, name)
            return value
        return mask_secrets(value)

    masked: dict[str, Any] = {}
    for name in (*_TEXTS, *_LABELS, "tags"):
        value = getattr(record, name)
        if not value or (before is not None and value == getattr(before, name)):
            continue
        if name == "text" and _is_vouched_for(record):
            continue
        if name == "tags":
            cleaned: object = tuple(dict.fromkeys(clean(tag, name) for tag in value))
        else:
            cleaned = clean(value, name)
        if cleaned != value:
            masked[name] = cleaned
    return replace(record, **masked) if masked else record


def not_secret(is_owner: bool, text: str) -> dict[str, str]:
    """The details by which the owner says that this text, and no later wording, is no secret."""
    if not is_owner:
        raise VaultError("forbidden", "Only the owner can say that a text is not a secret.")
    return {"not_secret": hashlib.sha256(text.encode(errors="replace")).hexdigest()}


def _is_vouched_for(record: Record) -> bool:
    mark = record.details.get("not_secret")
    return (
        bool(mark) and record.origin == "owner" and mark in not_secret(True, record.text).values()
    )


def screen_attachment(name: str, content: bytes) -> None:
    """A file cannot be masked, so one that holds a credential is refused."""
    if len(content) > limits.ATTACHMENT_BYTES:
        raise VaultError(
            "too_large", f"The attachment {name!r} is over the limit of 10 MiB. Shrink it."
        )
    refuse_secrets(name, "attachment name")
    if b"\0" not in content[:1024]:
        refuse_secrets(content.decode(errors="replace"), f"attachment {name}")


def refuse_secrets(text: str, field: str) -> None:
    if findings := find_secrets(text):
        raise VaultError(
            "secret_detected",
            f"Nothing was stored: `{field}` holds what looks like {findings[0].kind}. Leave it "
            "out. The owner can keep a credential in the OS keyring with `memvault secret set`, "
            "or keep a text that is none with `memvault remember --not-secret`.",
        )


def as_measured(text: str) -> str:
    """A mask can be longer than what it hides, so limits count it as one character."""
    return text.replace(MASK, "*")


def _require_limits(words: Draft | Record) -> None:
    for name in (*_TEXTS, *_LABELS):
        if (value := getattr(words, name)) is not None:
            (require_text if name in _TEXTS else require_label)(as_measured(value), name)
    if len(words.tags) > limits.TAGS:
        raise VaultError("too_large", f"A record takes at most {limits.TAGS} tags. Drop some.")
    for tag in words.tags:
        require_label(as_measured(tag), "tags")
