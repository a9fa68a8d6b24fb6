"""The owner's edit: the record keeps its id and gains a revision."""

from dataclasses import dataclass
from typing import Any

from vault.model.draft import Draft, screen, validate
from vault.model.errors import VaultError
from vault.model.record import LAYER_OF, STATE_KINDS, Kind, Record, Sensitivity
from vault.model.sensitivity import is_sensitive
from vault.recall.index import Embedding
from vault.service.change import Change
from vault.service.deciding import decisions
from vault.service.forgetting.cascade import withhold_digests


@dataclass(frozen=True, kw_only=True)
class Edit:
    """None leaves a field as it is. `clear` names the fields to empty."""

    text: str | None = None
    kind: Kind | None = None
    project: str | None = None
    key: str | None = None
    sensitivity: Sensitivity | None = None
    tags: tuple[str, ...] | None = None
    expires_at: int | None = None
    for_agent: str | None = None
    clear: tuple[str, ...] = ()


def apply_edit(
    change: Change, record: Record, edit: Edit, embedding: Embedding | None = None
) -> Record:
    """What the owner has edited is theirs, so an edited proposal is confirmed too."""
    content = _content(record, edit)
    kind: Kind = content.get("kind", record.kind)
    if record.held or "policy" in (record.layer, LAYER_OF[kind]):
        change.caller.require_gate("Changing a rule or a held record")
    if record.kind == "approval" and content.keys() - {"project", "tags"}:
        raise VaultError("invalid", "An approval has fixed terms. Run `memvault approve` again.")
    if kind != record.kind and not (record.is_state and kind != "approval" and kind in STATE_KINDS):
        raise VaultError("invalid", f"A {record.kind} cannot become a {kind}. Add a new record.")
    moves = bool(content.keys() & {"project", "for_agent", "sensitivity"})
    if moves and record.sensitivity == "sensitive":
        change.caller.require_gate("Changing who sees a sensitive record")
    if (
        any(content.get(name) for name in ("project", "for_agent"))
        or content.get("sensitivity") == "sensitive"
    ):
        withhold_digests(change, record)
    if content:
        record = change.revise(record, embedding if "text" in content else None, **content)
    if record.status_at(change.now) == "proposed":
        return decisions.apply(change, record, "confirm")
    if record.is_current(change.now) and content.keys() & {"key", "project", "expires_at"}:
        decisions.take_key(change, record)
    return record


def _content(record: Record, edit: Edit) -> dict[str, Any]:
    draft = Draft(
        text=record.text if edit.text is None else edit.text,
        key=edit.key,
        tags=edit.tags or (),
        for_agent=edit.for_agent,
    )
    validate(draft)
    draft = screen(draft, mask=not record.is_state)
    content: dict[str, Any] = {
        name: value for name, value in vars(edit).items() if value is not None and name != "clear"
    }
    content |= dict.fromkeys(edit.clear)
    if edit.text is not None and draft.text != record.text:
        content |= {"text": draft.text, "quote": None}
        if edit.sensitivity is None and is_sensitive(draft.text):
            content["sensitivity"] = "sensitive"
    return {name: value for name, value in content.items() if value != getattr(record, name)}
