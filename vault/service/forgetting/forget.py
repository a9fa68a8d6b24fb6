"""The owner's forgetting: a preview, the erasure, and a receipt."""

from dataclasses import dataclass

from vault.model.errors import VaultError
from vault.model.presentation import present
from vault.model.record import RecordView
from vault.model.scope import EVERYTHING
from vault.model.text import count_of
from vault.protocol.records import ErasePreview, Receipt
from vault.service.access.projects import require_project
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.deciding.decisions import reinstate_predecessors
from vault.service.forgetting.cascade import Cascade, trace
from vault.service.look_alikes import look_alikes
from vault.service.vault import Vault
from vault.store.reader import UnverifiedReader

_LISTED_IN_PREVIEW = 200
_SEARCHED_FOR_LOOK_ALIKES = 5


@dataclass(frozen=True, kw_only=True)
class Selector:
    """Records that match every part that is given."""

    ids: tuple[str, ...] = ()
    conversation: str | None = None
    project: str | None = None
    agent: str | None = None
    batch: str | None = None
    keep_sources: bool = False


def preview(vault: Vault, selector: Selector) -> ErasePreview:
    now = vault.now()
    with vault.inspecting() as everything:
        cascade = _trace(vault, everything, selector)
    going = list(cascade.records.values())
    asked = [record for record, why in going if why == "asked"]
    alike: dict[str, RecordView] = {}
    if len(asked) <= _SEARCHED_FOR_LOOK_ALIKES:
        for record in asked:
            embedding = vault.index.embed(record.text, record.speaker)
            for other in look_alikes(vault, EVERYTHING, record, embedding, kinds=None, limit=10):
                if other.id not in cascade.records:
                    alike[other.id] = other
    return {
        **_receipt(vault, cascade, erased=[]),
        "would_erase": list(cascade.records),
        "items": [{**present(r, now), "why": why} for r, why in going[:_LISTED_IN_PREVIEW]],
        "look_alikes": [present(each, now) for each in alike.values()],
        "supported": [present(each, now) for each in cascade.supported[:_LISTED_IN_PREVIEW]],
    }


def forget(
    vault: Vault, caller: Caller, selector: Selector, *, fingerprint: bool = True
) -> Receipt:
    """Without `fingerprint`, the same text may be imported again, as after undoing an import."""
    with vault.change(caller) as change:
        cascade = _trace(vault, change.unverified, selector)
        records = [record for record, _ in cascade.records.values()]
        if any(each.layer == "policy" and each.is_current(change.now) for each in records):
            caller.require_gate("Removing a rule")
        for record in records:
            change.erase(record, fingerprint=fingerprint)
        if not selector.ids:
            _reinstate_survivors(change, records)
    receipt = _receipt(vault, cascade, erased=list(cascade.records))
    receipt["out_of_reach"] += change.out_of_reach
    return receipt


def _trace(vault: Vault, everything: UnverifiedReader, selector: Selector) -> Cascade[RecordView]:
    # Clearing out an agent or a conversation must not take what others wrote before it.
    return trace(
        everything,
        _select(vault, everything, selector),
        keep_sources=selector.keep_sources,
        predecessors=bool(selector.ids),
    )


def _reinstate_survivors(change: Change, erased: list[RecordView]) -> None:
    """What the erased records had pushed aside is current again, unless something newer stays."""
    by_id = {each.id: each for each in erased}

    def ends_in_erased(record: RecordView) -> bool:
        for _ in by_id:
            if record.superseded_by not in by_id:
                break
            record = by_id[record.superseded_by]
        return record.is_current(change.now)

    for record in filter(ends_in_erased, erased):
        reinstate_predecessors(change, record)


def _select(vault: Vault, everything: UnverifiedReader, selector: Selector) -> list[RecordView]:
    project = selector.project and require_project(vault, selector.project)
    parts = {
        "conversation = ?": selector.conversation,
        "project = ?": project,
        "? IN (source, revised_by)": selector.agent,
        "batch = ?": selector.batch,
    }
    given = {condition: value for condition, value in parts.items() if value is not None}
    if not (selector.ids or given) or "" in (*selector.ids, *given.values()):
        raise VaultError(
            "invalid",
            "Nothing was erased: say what to forget, by ids, a conversation, a project or an "
            "agent, and leave none of them empty.",
        )
    where = " AND ".join(given)
    if selector.ids:
        found = [everything.get(each) for each in selector.ids]
        if given:
            found = [
                r for r in found if everything.count(f"id = ? AND {where}", r.id, *given.values())
            ]
    else:
        found = everything.where(where, *given.values())
    if not found:
        raise VaultError(
            "not_found", "No record matches, so nothing was erased. See `memvault list`."
        )
    return found


def _receipt(vault: Vault, cascade: Cascade[RecordView], erased: list[str]) -> Receipt:
    records = [record for record, _ in cascade.records.values()]
    out_of_reach = ["Exports and backups made earlier keep their copies."]
    if vault.home.originals.exists():
        out_of_reach.append(
            f"So does the database from before a repair, in {vault.home.originals}."
        )
    if agents := vault.read_log.readers_of(set(cascade.records)):
        names = ", ".join(sorted(agents))
        out_of_reach.append(f"Already shown to {count_of(len(agents), 'agent')}: {names}.")
    return {
        "erased": erased,
        "count": len(records),
        "reasons": {record.id: why for record, why in cascade.records.values()},
        "attachments": sum(len(each.attachments) for each in records),
        "copies": [line for replica in vault.replicas for line in replica.copies(records)],
        "out_of_reach": out_of_reach,
    }
