"""A bundle that is not the owner's own. Anyone can write one, so all of it is only a claim.

Its records keep their ids, times and tags. The write path decides whether each gets in, and how
far it is trusted.
"""

from collections.abc import Sequence
from dataclasses import replace

from sync.bundle.daemon.counts import ImportCounts, ImportOutcome
from sync.state.fields import LOWEST_STAMP, NO_DEVICE, is_stand_in
from sync.state.merge import Files, State, merge
from sync.state.records import Entry
from sync.state.shapes import Tombstone
from vault.model.draft import Draft
from vault.model.presentation import Json
from vault.model.record import LIVE_STATUSES, Record
from vault.model.secrets import find_secrets, mask_secrets
from vault.model.triggers import Trigger
from vault.model.trust import POLICY_VERSION, UNREVIEWED_LIFETIME, judge
from vault.service.caller import Caller, importer
from vault.service.change import Change
from vault.service.writing import conflicts
from vault.service.writing.plan import Plan, apply
from vault.service.writing.rules import claim_for, vet
from vault.service.writing.update import ASKED_ACTION, Update, apply_update, decide_update
from vault.service.writing.write_path import resolve
from vault.store.ledger import tick_of
from vault.store.tombstones import is_buried

BUNDLE = importer("bundle")

# Other details would speak to a feature of this vault, as an approval's terms do.
_KEPT_DETAILS = {"import": dict, "file": str, "place": str}


class ForeignImport:
    def __init__(self, change: Change, project: str | None, files: Files) -> None:
        self._change = change
        self._project = project
        self._files = files
        self._counts = ImportCounts()

    def take(self, entries: Sequence[Entry], tombstones: Sequence[Tombstone]) -> ImportCounts:
        with self._change.acting_as(BUNDLE):
            for record in self._change.records.by_ids(stone.id for stone in tombstones):
                if not (record.confirmed or record.forget_requested):
                    self._change.move(record, "request_forget", forget_requested=True)
            self._counts.outcomes.update(map(self._take, entries))
        return self._counts

    def _take(self, entry: Entry) -> ImportOutcome:
        theirs, change = entry.record, self._change
        if is_buried(change.connection, theirs.id) or theirs.hidden:
            return "forgotten"
        if ours := change.records.find(theirs.id):
            return self._update(ours, entry)
        if theirs.kind in ("approval", "scratch"):
            return theirs.kind
        # A rejection is the owner's word here: it would keep that text from being proposed.
        if theirs.status == "rejected" or ASKED_ACTION in theirs.details:
            return "not_current"
        if find_secrets(self._project or theirs.project or ""):
            return "secret"
        return self._add(entry)

    def _add(self, entry: Entry) -> ImportOutcome:
        change = self._change
        caller = BUNDLE.in_project(self._project or entry.record.project)
        plan = vet(change, caller, self._claimed(entry.record))
        if plan.is_accepted:
            plan = self._judged(caller, plan.record)
        if not plan.is_accepted:
            return plan.outcome
        vetted = (vet(change, caller, self._claimed(version)) for version in entry.revisions)
        versions = [*(earlier.record for earlier in vetted if earlier.is_accepted), plan.record]
        *earlier, record = (_stand_in(version, n) for n, version in enumerate(versions, 1))
        merged = merge(change, State(entries=[Entry(record, tuple(earlier))]), self._files)
        if merged.skipped:
            return merged.skipped[0][1]
        apply(change, caller, replace(plan, record=change.records.get(record.id)))
        return self._counts.created(record)

    def _claimed(self, version: Record) -> Record:
        """Its content, without what only this vault can vouch for."""
        details: Json = {
            name: mask_secrets(value) if isinstance(value, str) else value
            for name, kind in _KEPT_DETAILS.items()
            if isinstance(value := version.details.get(name), kind)
        }
        trigger = Trigger.in_details(version.details, is_confirmed_rule=False)
        if trigger and not find_secrets(trigger.describe()):
            details |= trigger.as_details()
        return replace(
            version,
            origin="imported",
            source=BUNDLE.name,
            revised_by=BUNDLE.name,
            policy_version=POLICY_VERSION,
            project=self._project or version.project,
            quote=None,
            # Undoing an import buries its ids, and these may be the ids of the owner's backup.
            batch=None,
            details=details | {"claimed_source": mask_secrets(version.source)},
            confirmed=False,
            hidden_with=None,
            forget_requested=False,
            standing_stamp=LOWEST_STAMP,
        )

    def _judged(self, caller: Caller, record: Record) -> Plan:
        change = self._change
        if not record.is_state:
            status = "recorded" if record.status in LIVE_STATUSES else record.status
            return Plan("created", replace(record, status=status, held=False))
        if record.status_at(change.now) not in LIVE_STATUSES:
            # An ended record replaces nothing, but the owner could restore it.
            verdict = judge(claim_for(change, caller, record, []))
            status = verdict.status if record.status in LIVE_STATUSES else record.status
            return Plan("created", replace(record, status=status, held=record.held or verdict.held))
        named = conflicts.current_version(change.records, record.supersedes)
        if not (named and named.is_state and named.is_current(change.now)):
            named = None
        if twin := conflicts.find_duplicate(change, caller, replace(record, details={})):
            return Plan("duplicate", twin)
        plan = resolve(change, caller, Draft(text=record.text), record, named)
        # An old bundle must not push aside what was said since, nor one project's another's.
        is_held = (plan.record.held or record.held) or any(
            old.occurred_at > record.occurred_at or old.project != record.project
            for old in plan.replaced
        )
        lapses = [record.lapses_at, change.now + UNREVIEWED_LIFETIME if is_held else None]
        judged = replace(
            plan.record,
            held=is_held,
            supersedes=plan.record.supersedes or record.supersedes,
            superseded_by=None,
            ended_at=None,
            lapses_at=min(filter(None, lapses), default=None),
        )
        return replace(plan, record=judged, replaced=[] if is_held else plan.replaced)

    def _update(self, ours: Record, entry: Entry) -> ImportOutcome:
        """Only a later version of what is here counts, and only as far as an import is trusted."""
        change, text = self._change, mask_secrets(entry.record.text)
        caller = BUNDLE.in_project(ours.project)
        is_done = entry.record.status == "completed" and ours.layer == "project"
        is_open = ours.is_state and ours.is_current(change.now)
        completion = Update(id=ours.id, status="completed")
        if text == ours.text and is_done and is_open and not ours.confirmed:
            if change.vault.directory.is_excluded(ours.project):
                return "excluded"
            return self._outcome(apply_update(change, caller, completion))
        if any(version.text == text for version in (ours, *change.records.revisions(ours))):
            return "unchanged"
        if not (is_open and any(version.text == ours.text for version in entry.revisions)):
            vetted = vet(change, caller, replace(ours, text=text), ours)
            return "differs" if vetted.is_accepted else vetted.outcome
        plan = decide_update(change, caller, Update(id=ours.id, text=text))
        if not (plan.content and plan.record.id == ours.id and is_stand_in(ours.revision)):
            return self._outcome(apply(change, caller, plan))
        newer = replace(ours, **plan.content, revised_at=entry.record.revised_at)
        change.adopt(ours, _stand_in(newer, tick_of(ours.revision) + 1), revisions=[ours])
        if is_done:
            apply_update(change, caller, completion)
        return "updated"

    def _outcome(self, done: Plan) -> ImportOutcome:
        if done.outcome == "created":
            return self._counts.created(done.record)
        return "unchanged" if done.outcome == "duplicate" else done.outcome


def _stand_in(version: Record, number: int) -> Record:
    """Use the lowest stamps, so that the real record wins if sync or a restore brings it later."""
    parent = f"{number - 1:016x}-{NO_DEVICE}" if number > 1 else None
    return replace(version, revision=f"{number:016x}-{NO_DEVICE}", parent_revision=parent)
