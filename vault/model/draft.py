"""What a writer asks to store, and the checks that it must pass from any door."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

from vault.model import limits
from vault.model.errors import VaultError
from vault.model.record import Kind, Origin, Sensitivity
from vault.model.scope import Scope
from vault.model.secrets import find_secrets, mask_secrets
from vault.model.text import require_agent_name, require_label, require_text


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
    captured: bool = False
    """A turn that a hook captured, kept only for the retention period."""

    # Set by the vault's own features, never from an agent's parameters.
    batch: str | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    hold_because: str | None = None
    """Hold it for the owner, whatever the trust table says."""
    counts_toward_limit: bool = True


def validate(draft: Draft) -> None:
    require_text(draft.text)
    if draft.quote is not None:
        require_text(draft.quote, "quote")
    if len(draft.tags) > limits.TAGS:
        raise VaultError("too_large", f"A record takes at most {limits.TAGS} tags. Drop some.")
    if len(draft.derived_from) > limits.BATCH_ITEMS:
        raise VaultError(
            "too_large", f"`derived_from` takes at most {limits.BATCH_ITEMS:,} ids. Drop some."
        )
    for name, label in _labels(draft):
        require_label(label, name)
    if draft.for_agent is not None:
        require_agent_name(draft.for_agent)
    if draft.confidence is not None and not 0 <= draft.confidence <= 1:
        raise VaultError("invalid", "`confidence` must be a number from 0 to 1.")
    for name, content in draft.files:
        if PurePath(name).name != name or name == "..":
            raise VaultError("invalid", "An attachment's name must be a file name, not a path.")
        if len(content) > limits.ATTACHMENT_BYTES:
            raise VaultError(
                "too_large", f"The attachment {name!r} is over the limit of 10 MiB. Shrink it."
            )


def screen(draft: Draft, *, mask: bool) -> Draft:
    """Refuse anything that looks like a credential or, for history and imports, mask it."""
    if not mask:
        refuse_secrets(draft.text, "text")
        for name, label in _labels(draft):
            refuse_secrets(label, name)
    masked = replace(
        draft,
        text=mask_secrets(draft.text) if mask else draft.text,
        quote=draft.quote and mask_secrets(draft.quote),
        key=draft.key and mask_secrets(draft.key),
        speaker=draft.speaker and mask_secrets(draft.speaker),
        conversation=draft.conversation and mask_secrets(draft.conversation),
        tags=tuple(dict.fromkeys(mask_secrets(tag) for tag in draft.tags)),
    )
    for name, content in draft.files:
        if b"\0" not in content[:1024]:
            refuse_secrets(content.decode(errors="replace"), f"attachment {name}")
    return masked


def refuse_secrets(text: str, field: str) -> None:
    if findings := find_secrets(text):
        raise VaultError(
            "secret_detected",
            f"Nothing was stored: `{field}` holds what looks like {findings[0].kind}. Leave it "
            "out. The owner can keep a credential in the OS keyring with `memvault secret set`.",
        )


def _labels(draft: Draft) -> list[tuple[str, str]]:
    named = [("key", draft.key), ("speaker", draft.speaker), ("conversation", draft.conversation)]
    return [
        *((name, label) for name, label in named if label is not None),
        *(("tags", tag) for tag in draft.tags),
        *(("attachment name", name) for name, _ in draft.files),
    ]
