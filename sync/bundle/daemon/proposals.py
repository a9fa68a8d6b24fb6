"""`state.import`: records from an agent take the write path, as if it had remembered each one."""

from collections.abc import Sequence
from dataclasses import replace

from sync.bundle.daemon.counts import ImportCounts, ImportOutcome
from sync.state.records import load_record
from vault.model.draft import Draft
from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.model.record import LIVE_STATUSES, Origin, Record
from vault.model.secrets import mask_secrets
from vault.model.times import format_time
from vault.server.params import without_nulls
from vault.service.caller import Caller, importer
from vault.service.change import Change, new_id
from vault.service.vault import Vault
from vault.service.writing.plan import apply
from vault.service.writing.write_path import decide
from vault.store.rows import text_hash
from vault.store.tombstones import is_buried

_AS_AN_AGENT_MAY_CLAIM: dict[Origin, Origin] = {"owner": "user_stated", "imported": "inferred"}
_NO_CONVERSATION = "state.import"


def propose(vault: Vault, caller: Caller, given: Sequence[Json]) -> Json:
    """All or nothing. New records get new ids: keeping one would show whether it is taken."""
    caller.require_write()
    writer = importer("state", caller.project) if caller.is_owner else caller
    records = [_loaded(position, fields, vault.now()) for position, fields in enumerate(given)]
    with vault.change(writer) as change:
        proposing = _Proposing(change, writer)
        for record, fields in zip(records, given, strict=True):
            is_dated = bool(fields.get("occurred_at") or fields.get("created_at"))
            proposing.counts.outcomes[proposing.take(record, is_dated=is_dated)] += 1
    counts = proposing.counts.as_json()
    return {
        **{name: counts[name] for name in ("added", "skipped", "held", "reasons")},
        "ids": [proposing.new_ids.get(record.id) for record in records],
    }


def _loaded(position: int, fields: Json, now: int) -> Record:
    """An agent that writes a record by hand need give only its text."""
    try:
        defaults = {"id": new_id(), "created_at": format_time(now)}
        return load_record(defaults | without_nulls(fields)).record
    except VaultError as error:
        message = f"Nothing was stored. In `records[{position}]`: {error.message}"
        raise VaultError(error.code, message) from None


class _Proposing:
    def __init__(self, change: Change, caller: Caller) -> None:
        self._change = change
        self._caller = caller
        self.new_ids: dict[str, str] = {}
        self.counts = ImportCounts()

    def take(self, record: Record, *, is_dated: bool) -> ImportOutcome:
        change = self._change
        if record.kind in ("approval", "scratch"):
            return record.kind
        is_live = record.status_at(change.now) in LIVE_STATUSES
        if not is_live or record.hidden:
            return "not_current"
        if record.project is not None and self._caller.project is None:
            return "no_project"
        draft = self._draft(record, is_dated)
        if self._is_here(record, draft):
            return "unchanged"
        if is_buried(change.connection, record.id):
            return "forgotten"
        try:
            plan = decide(change, self._caller, draft)
        except VaultError as error:
            if error.code != "secret_detected":
                raise
            return "secret"
        stored = apply(change, self._caller, plan).record
        if not plan.is_accepted:
            return "duplicate" if plan.outcome == "echo" else plan.outcome
        self.new_ids[record.id] = stored.id
        return self.counts.created(stored)

    def _draft(self, record: Record, is_dated: bool) -> Draft:
        visible = self._change.records.seen_by(self._caller.reach)
        sources = visible.by_ids(self.new_ids.get(source, source) for source in record.derived_from)
        old = visible.find(record.supersedes) if record.supersedes else None
        draft = Draft(
            text=record.text,
            kind=record.kind,
            origin=_AS_AN_AGENT_MAY_CLAIM.get(record.origin, record.origin),
            key=record.key,
            scope="global" if record.project is None else "project",
            confidence=min(record.confidence, 0.8),
            sensitivity=None if record.sensitivity == "personal" else record.sensitivity,
            expires_at=record.expires_at,
            occurred_at=record.occurred_at if is_dated else None,
            speaker=record.speaker,
            conversation=record.conversation
            or (_NO_CONVERSATION if record.kind == "turn" else None),
            derived_from=tuple(source.id for source in sources),
            tags=record.tags,
            for_agent=record.for_agent,
            hold_because="it was held where it came from" if record.held else None,
        )
        is_change = old is not None and old.is_state and record.is_state
        if old is not None and is_change and old.is_current(self._change.now):
            return replace(draft, replaces=old.id)
        return draft

    def _is_here(self, record: Record, draft: Draft) -> bool:
        """Also what the write path would store twice: turns, and values that have since ended."""
        visible = self._change.records.seen_by(self._caller.reach)
        if visible.count("id = ?", record.id):
            return True
        narrowed, value = (
            ("conversation = ?", draft.conversation)
            if record.kind == "turn"
            else ("kind != 'turn' AND text_hash = ?", text_hash(mask_secrets(record.text)))
        )
        return (
            visible.count(
                f"{narrowed} AND kind = ? AND text = ? AND speaker IS ? AND source = ? "
                "AND occurred_at = coalesce(?, occurred_at)",
                value,
                record.kind,
                mask_secrets(record.text),
                record.speaker,
                self._caller.name,
                draft.occurred_at,
            )
            > 0
        )
