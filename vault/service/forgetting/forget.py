"""The owner's forgetting: a preview, the erasure, and a receipt."""

import hashlib
from dataclasses import dataclass

from vault.model.cuts import WEIGHED
from vault.model.errors import VaultError
from vault.model.presentation import present
from vault.model.record import RecordView
from vault.model.scope import EVERYTHING
from vault.model.splitting import sentences
from vault.model.text import count_of
from vault.protocol.records import CutPreview, ErasePreview, Receipt, WithReason
from vault.service.access.projects import require_project
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.deciding.decisions import reinstate_predecessors
from vault.service.documents import forgetting as documents
from vault.service.forgetting.cascade import Cascade
from vault.service.look_alikes import look_alikes
from vault.service.privacy import marks
from vault.service.privacy.cutting import Cut
from vault.service.privacy.matching import Subject
from vault.service.privacy.subjects import breadth_warning, require_subject
from vault.service.vault import Vault
from vault.store import exports
from vault.store.reader import UnverifiedReader

_LISTED = 200
_SEARCHED_FOR_LOOK_ALIKES = 5


@dataclass(frozen=True, kw_only=True)
class Selector:
    """Records that match every part that is given. With `about`, `ids` are added to the subject."""

    ids: tuple[str, ...] = ()
    about: str | None = None
    conversation: str | None = None
    project: str | None = None
    agent: str | None = None
    batch: str | None = None
    keep_sources: bool = False


@dataclass(frozen=True)
class _Erasure:
    cascade: Cascade[RecordView]
    subject: Subject | None
    warning: str | None
    """Why the owner must be asked a second time."""
    last_event: int
    """It is out of date once the ledger has gone past this."""
    documents: documents.Reach

    @property
    def takes_any(self) -> bool:
        return bool(self.cascade.reached or self.documents.erasures)

    @property
    def token(self) -> str:
        """The same for two erasures only if they take the same words."""
        versions = sorted(f"{record.id} {record.revision}" for record in self.cascade.reached)
        cuts = sorted((name, sorted(cut.positions)) for name, cut in self.cascade.cuts.items())
        taken = repr((versions, cuts, self.documents.taken()))
        return hashlib.sha256(taken.encode()).hexdigest()[:32]


def preview(vault: Vault, selector: Selector) -> ErasePreview:
    now = vault.now()
    with vault.inspecting(frozen=True) as everything:
        erasure = _work_out(vault, everything, selector)
    cascade = erasure.cascade
    items: list[WithReason] = [
        {**present(record, now), "why": cascade.reasons[record.id]}
        for record in list(cascade.erased.values())[:_LISTED]
    ]
    cuts: list[CutPreview] = [
        {**present(cut.record, now), "removed": [said.text for said in cut.removed]}
        for cut in list(cascade.cuts.values())[:_LISTED]
    ]
    alike = _look_alikes(vault, cascade)
    return {
        **_receipt(vault, erasure, alike),
        "erased": [],
        "cut": [],
        "would_erase": list(cascade.erased),
        "would_cut": list(cascade.cuts),
        "items": items,
        "cuts": cuts,
        "look_alikes": [present(record, now) for record in alike],
        "supported": [present(record, now) for record in cascade.supported[:_LISTED]],
        "related_items": [present(record, now) for record in _related(erasure, alike)[:_LISTED]],
        "warning": erasure.warning,
        "token": erasure.token,
    }


def forget(
    vault: Vault,
    caller: Caller,
    selector: Selector,
    *,
    previewed: str | None = None,
    broad: bool = False,
    fingerprint: bool = True,
) -> Receipt:
    """`previewed` is a preview's token, and `broad` answers its warning.

    Without `fingerprint`, the same text may be imported again, as after undoing an import.
    """
    with vault.inspecting(frozen=True) as everything:
        erasure = _work_out(vault, everything, selector)
    alike = _look_alikes(vault, erasure.cascade) if erasure.subject else []
    with vault.change(caller) as change:
        if exports.last_event(change.connection) != erasure.last_event:
            erasure = _work_out(vault, change.unverified, selector, erasure.documents)
        else:  # Documents have no events.
            erasure.documents.look(vault, change.connection)
        _require_agreed(change, erasure, previewed, broad)
        cascade = erasure.cascade
        held_copies = {replica: replica.copies(cascade.reached) for replica in vault.replicas}
        _carry_out(change, cascade, fingerprint)
        documents.erase(change, erasure.documents.erasures)
        if fingerprint and not selector.keep_sources:
            _leave_marks(change, erasure, is_bulk=not (selector.ids or erasure.subject))
        if not (selector.ids or erasure.subject):
            _reinstate_survivors(change, list(cascade.erased.values()))
    receipt = _receipt(vault, erasure, alike)
    # A replica that was out of reach says so, and must not also be listed as cleared.
    cleared = [replica for replica in held_copies if replica.is_in_reach and erasure.takes_any]
    receipt["copies"] = [line for replica in cleared for line in held_copies[replica]]
    receipt["owed"] = change.owed
    receipt["out_of_reach"] += [*change.out_of_reach, *filter(None, [change.owed])]
    return receipt


def cut_or_erase(change: Change, cut: Cut[RecordView]) -> bool:
    """Returns whether the record stays. One whose seal is broken cannot be rewritten."""
    record = None if cut.leaves_nothing else change.records.find(cut.record.id)
    if record is None:
        change.erase(cut.record, fingerprint=False)
        return False
    record = change.cut(record, cut.text, quote=None if cut.drops_quote else record.quote)
    if record.hidden_with and not change.unverified.find(record.hidden_with):
        change.move(record, "keep", hidden=False, hidden_with=None)
    return True


def forget_again(change: Change, ids: list[str]) -> None:
    """Cut what the owner forgot from records that another device made before it knew."""
    if not ids or not (
        change.marks.any("forgotten_subject") or change.marks.any("forgotten_words")
    ):
        return
    for record in change.unverified.by_ids(ids):
        if positions := marks.forgotten_in(change, record, record.created_at, exact=False):
            cut = Cut(record, drops_quote=True)
            cut.take(positions)
            cut_or_erase(change, cut)


def forget_retellings(change: Change, uncut: str, cut: RecordView, ids: set[str]) -> list[str]:
    """`ids` were derived from `uncut` on a device that did not know of the cut.

    Returns those that went whole.
    """
    weighed = cut.details.get(WEIGHED)
    unseen = ids.difference(weighed if isinstance(weighed, list) else ())
    cascade = Cascade(change.unverified)
    cascade.wordings.add(set(sentences(uncut)) - set(sentences(cut.text)))
    if cascade.wordings:
        cascade.take_retellings(change.unverified.by_ids(unseen))
        _carry_out(change, cascade, fingerprint=False)
    return list(cascade.erased)


def _work_out(
    vault: Vault,
    everything: UnverifiedReader,
    selector: Selector,
    reach: documents.Reach | None = None,
) -> _Erasure:
    cascade = Cascade(everything)
    subject = None if selector.about is None else require_subject(selector.about)
    reach = reach or _reach_in_documents(vault, selector, subject)
    reach.look(vault, everything.connection)
    if subject is None or selector.ids:
        is_bulk = not selector.ids
        targets = _select(vault, everything, selector)
        if not (targets or reach.erasures):
            raise VaultError(
                "not_found", "No record matches, so nothing was erased. See `memvault list`."
            )
        cascade.follow(targets, is_bulk=is_bulk, keep_sources=selector.keep_sources)
        if not selector.keep_sources:
            cascade.follow_repeats(note_mentions=not is_bulk)
    warning = None
    if subject is not None:
        if selector.conversation or selector.project or selector.agent or selector.batch:
            raise VaultError(
                "invalid",
                "Nothing was erased: a subject is forgotten everywhere, so `about` goes only with "
                "ids. Leave out the conversation, project or agent.",
            )
        cascade.follow_subject(subject)
        warning = breadth_warning(everything, subject, len(cascade.reached)) or reach.warning()
    return _Erasure(cascade, subject, warning, exports.last_event(everything.connection), reach)


def _reach_in_documents(
    vault: Vault, selector: Selector, subject: Subject | None
) -> documents.Reach:
    if subject is not None:
        return documents.Reach(names_subject=subject.is_named_by)
    if selector.ids or selector.conversation is not None or selector.batch is not None:
        return documents.Reach()
    project = selector.project and require_project(vault, selector.project)
    return documents.Reach(agent=selector.agent, project=project)


def _require_agreed(change: Change, erasure: _Erasure, previewed: str | None, broad: bool) -> None:
    reached = erasure.cascade.reached
    if previewed not in (None, erasure.token):
        raise VaultError(
            "invalid",
            "Nothing was erased: the vault has changed since the preview, and it would now reach "
            f"{count_of(len(reached), 'record')}. Look at a new preview.",
            "changed_since_preview",
        )
    if erasure.warning and not broad:
        raise VaultError(
            "invalid",
            f"Nothing was erased. {erasure.warning} Use rarer words, or insist with --broad.",
            "broad_subject",
        )
    if any(record.layer == "policy" and record.is_current(change.now) for record in reached):
        change.caller.require_gate("Removing a rule")


def _carry_out(change: Change, cascade: Cascade[RecordView], fingerprint: bool) -> None:
    for record in cascade.erased.values():
        change.erase(record, fingerprint=fingerprint)
    for cut in list(cascade.cuts.values()):
        if not cut_or_erase(change, cut):
            cascade.erased[cut.record.id] = cascade.cuts.pop(cut.record.id).record


def _leave_marks(change: Change, erasure: _Erasure, *, is_bulk: bool) -> None:
    cascade = erasure.cascade
    marks.add_forgotten(change, cascade.removed, () if is_bulk else cascade.wordings.values)
    if erasure.subject is not None:
        marks.add_subject(change, "forgotten_subject", erasure.subject)


def _reinstate_survivors(change: Change, erased: list[RecordView]) -> None:
    """What the erased records had pushed aside is current again, unless something newer stays."""
    by_id = {record.id: record for record in erased}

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
        found = [everything.get(prefix) for prefix in selector.ids]
        if given:
            found = [
                r for r in found if everything.count(f"id = ? AND {where}", r.id, *given.values())
            ]
    else:
        found = everything.where(where, *given.values())
    return found


def _look_alikes(vault: Vault, cascade: Cascade[RecordView]) -> list[RecordView]:
    chosen = [r for r in cascade.erased.values() if cascade.reasons[r.id] in ("asked", "names_it")]
    alike: dict[str, RecordView] = {}
    for record in sorted(chosen, key=lambda r: not r.is_state)[:_SEARCHED_FOR_LOOK_ALIKES]:
        embedding = vault.index.embed(record.text, record.speaker)
        found = look_alikes(vault, EVERYTHING, record, embedding, kinds=None, limit=10)
        alike |= {other.id: other for other in found if other.id not in cascade.reasons}
    return list(alike.values())


def _related(erasure: _Erasure, alike: list[RecordView]) -> list[RecordView]:
    near = [*erasure.cascade.related, *alike] if erasure.subject else []
    return list({r.id: r for r in near if r.id not in erasure.cascade.reasons}.values())


def _receipt(vault: Vault, erasure: _Erasure, alike: list[RecordView]) -> Receipt:
    cascade, now = erasure.cascade, vault.now()
    out_of_reach = ["Exports, and backups that you made or moved yourself, keep their copies."]
    if vault.home.originals.exists():
        out_of_reach.append(
            f"So does the database from before a repair, in {vault.home.originals}."
        )
    if erasure.documents.is_unsearched:
        out_of_reach.append(
            "Frameworks' documents were not searched. `memvault forget --about WORDS` reaches them."
        )
    if agents := vault.read_log.readers_of(cascade.reasons.keys()):
        names = ", ".join(sorted(agents))
        out_of_reach.append(f"Already shown to {count_of(len(agents), 'agent')}: {names}.")
    mentions = [record.id for record in cascade.mentions]
    with vault.inspecting() as everything:
        listed = everything.by_ids(mentions[:_LISTED])
    reachable = (replica for replica in vault.replicas if replica.is_in_reach and erasure.takes_any)
    return {
        "erased": list(cascade.erased),
        "count": len(cascade.erased),
        "cut": list(cascade.cuts),
        "reasons": {name: cascade.reasons[name] for name in cascade.erased},
        "attachments": sum(len(record.attachments) for record in cascade.erased.values()),
        "documents": [each.receipt() for each in erasure.documents.erasures],
        "copies": [line for replica in reachable for line in replica.copies(cascade.reached)],
        "out_of_reach": out_of_reach,
        "owed": None,
        "related": [record.id for record in _related(erasure, alike)],
        "searched": cascade.has_searched,
        "still_mentioned": mentions,
        "mentions": [present(record, now) for record in listed],
    }
