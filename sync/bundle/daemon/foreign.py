"""A bundle that is not the owner's own. Anyone can write one, so all of it is only a claim.

Its records keep their ids, times and tags, and get their standing from the trust table.
"""

from collections.abc import Sequence
from dataclasses import replace

from sync.bundle.daemon.tally import Fate, Tally
from sync.state.fields import LOWEST_STAMP, NO_DEVICE, is_stand_in
from sync.state.merge import Files, State, merge
from sync.state.records import Entry
from sync.state.shapes import Tombstone
from vault.model.presentation import Json
from vault.model.record import LIVE_STATUSES, Record
from vault.model.secrets import find_secrets, mask_secrets
from vault.model.sensitivity import is_sensitive
from vault.model.trust import POLICY_VERSION, UNREVIEWED_LIFETIME, judge
from vault.service.caller import importer
from vault.service.change import Change
from vault.service.deciding.decisions import ASKED_ACTION
from vault.service.writing import conflicts
from vault.service.writing.update import Update, apply_update
from vault.service.writing.write_path import claim_for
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

    def take(self, entries: Sequence[Entry], tombstones: Sequence[Tombstone]) -> Tally:
        tally = Tally()
        with self._change.acting_as(BUNDLE):
            for record in self._change.records.by_ids(each.id for each in tombstones):
                if not (record.confirmed or record.forget_requested):
                    self._change.move(record, "request_forget", forget_requested=True)
            for entry in entries:
                tally.fates[self._fate(entry)] += 1
        return tally

    def _fate(self, entry: Entry) -> Fate:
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
        return self._add(entry)

    def _add(self, entry: Entry) -> Fate:
        change = self._change
        *earlier, record = (self._claimed(each) for each in (*entry.revisions, entry.record))
        if self._was_forgotten(record.text):
            return "forgotten"
        if change.vault.directory.excluded.get(record.project or ""):
            return "excluded"
        if record.project is not None and find_secrets(record.project):
            return "secret"
        old: list[Record] = []
        if record.is_state and record.status_at(change.now) in LIVE_STATUSES:
            if conflicts.find_rejected(change, BUNDLE.in_project(record.project), record):
                return "rejected"
            if conflicts.find_duplicate(change, BUNDLE, replace(record, details={}), timed=False):
                return "duplicate"
            old = self._displaced_by(record)
        record = self._judged(record, old)
        earlier = [each for each in earlier if not self._was_forgotten(each.text)]
        *earlier, record = (_stand_in(each, n) for n, each in enumerate([*earlier, record], 1))

        outcome = merge(change, State(entries=[Entry(record, tuple(earlier))]), self._files)
        if outcome.skipped:
            return outcome.skipped[0][1]
        if not record.held:
            conflicts.supersede(change, old, record)
        return "held" if record.held and record.status == "proposed" else "added"

    def _claimed(self, version: Record) -> Record:
        """Its content, without what only this vault can vouch for."""
        details: Json = {
            name: mask_secrets(value) if isinstance(value, str) else value
            for name, kind in _KEPT_DETAILS.items()
            if isinstance(value := version.details.get(name), kind)
        }
        return replace(
            version,
            text=mask_secrets(version.text),
            origin="imported",
            source=BUNDLE.name,
            revised_by=BUNDLE.name,
            policy_version=POLICY_VERSION,
            project=self._project or version.project,
            sensitivity="sensitive" if is_sensitive(version.text) else version.sensitivity,
            quote=None,
            # Undoing an import buries its ids, and these may be the ids of the owner's backup.
            batch=None,
            details=details | {"claimed_source": mask_secrets(version.source)},
        )

    def _displaced_by(self, record: Record) -> list[Record]:
        old = conflicts.key_holders(self._change.records, BUNDLE, record)
        named = conflicts.current_version(self._change.records, record.supersedes)
        if named and named.is_current(self._change.now) and named.is_state:
            old = [named, *(each for each in old if each.id != named.id)]
        return old

    def _judged(self, record: Record, old: list[Record]) -> Record:
        change = self._change
        verdict = judge(claim_for(change, BUNDLE, record, old, quoted=False))
        is_live, is_state = record.status in LIVE_STATUSES, record.is_state
        # An old bundle must not push aside what was said since, nor one project's another's.
        is_doubtful = any(
            each.occurred_at > record.occurred_at or each.project != record.project for each in old
        )
        held = verdict.held or is_doubtful or (record.held and is_state)
        lapses = [record.lapses_at, change.now + UNREVIEWED_LIFETIME if held and is_live else None]
        return replace(
            record,
            status=verdict.status if is_live else record.status,
            held=held,
            confirmed=False,
            hidden_with=None,
            forget_requested=False,
            supersedes=max(old, key=lambda each: each.confirmed).id if old else record.supersedes,
            superseded_by=None if is_live else record.superseded_by,
            ended_at=None if is_live else record.ended_at,
            lapses_at=min(filter(None, lapses), default=None),
            standing_stamp=LOWEST_STAMP,
        )

    def _update(self, ours: Record, entry: Entry) -> Fate:
        """Only a later version of what is here counts, and only as far as an import is trusted."""
        change, text = self._change, mask_secrets(entry.record.text)
        is_done = entry.record.status == "completed" and ours.layer == "project"
        is_open = ours.is_state and ours.is_current(change.now)
        if text == ours.text:
            if is_done and is_open and not ours.confirmed:
                return self._propose(ours, Update(id=ours.id, status="completed"))
            return "unchanged"
        if any(each.text == text for each in change.records.revisions(ours)):
            return "unchanged"
        if self._was_forgotten(text):
            return "forgotten"
        if not (is_open and any(each.text == ours.text for each in entry.revisions)):
            return "differs"
        is_untouched = is_stand_in(ours.revision)
        claim = claim_for(change, BUNDLE, replace(ours, text=text), [ours], quoted=False)
        if not is_untouched or is_sensitive(text) or judge(claim).held:
            return self._propose(ours, Update(id=ours.id, text=text))
        newer = replace(ours, text=text, revised_at=entry.record.revised_at)
        ours = change.adopt(ours, _stand_in(newer, tick_of(ours.revision) + 1), revisions=[ours])
        if is_done:
            change.move(ours, "complete")
        return "updated"

    def _propose(self, ours: Record, update: Update) -> Fate:
        written = apply_update(self._change, BUNDLE.in_project(ours.project), update)
        if written.outcome == "duplicate":
            return "unchanged"
        return "held" if written.record.held else "updated"

    def _was_forgotten(self, text: str) -> bool:
        return self._change.vault.fingerprints.matches(self._change.connection, text)


def _stand_in(version: Record, number: int) -> Record:
    """Stamped below every real revision.

    The real record may arrive later, by sync or a restore. Its confirmation must then fall on its
    own words, and never on these.
    """
    parent = f"{number - 1:016x}-{NO_DEVICE}" if number > 1 else None
    return replace(version, revision=f"{number:016x}-{NO_DEVICE}", parent_revision=parent)
