"""Deciding what an offered item means for the vault, and storing it through the write path."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from sync.importers.daemon.offer import IN_SERIES, IN_SLOT, Offer, provenance_of
from vault.model.briefing import split_echo
from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.model.record import LAYER_OF, LIVE_STATUSES, Record
from vault.model.sensitivity import is_sensitive
from vault.model.text import exact_form, loose_form
from vault.model.trust import Claim, judge
from vault.service.access.projects import enter_project, match_project
from vault.service.caller import Caller, importer
from vault.service.change import Change
from vault.service.deciding import decisions
from vault.service.vault import Vault
from vault.service.writing import conflicts
from vault.service.writing.write_path import write
from vault.store.reader import LIVE, Reader
from vault.store.rows import text_hash
from vault.store.tombstones import is_buried

Outcome = Literal[
    "added", "replaced", "known", "outdated", "forgotten", "rejected", "excluded", "refused"
]
_ITEM_FAULTS = ("invalid", "too_large", "secret_detected")


@dataclass(frozen=True, slots=True)
class Fate:
    outcome: Outcome
    record: Record | None = None
    """The record that it became or already is."""
    held: bool = False
    reason: str = ""

    def as_json(self) -> Json:
        return {"outcome": self.outcome, "held": self.held, "reason": self.reason}


def preview(vault: Vault, offers: Sequence[Offer]) -> list[Fate]:
    projects = _projects(vault, offers, create=False)
    with vault.snapshot() as everything:
        return _Intake(vault, everything, projects).fates(offers)


def add(
    vault: Vault, caller: Caller, batch: str, offers: Sequence[Offer], *, confirm: bool
) -> list[Fate]:
    if confirm:
        caller.require_gate("Confirming a whole import")
    projects = _projects(vault, offers, create=True)
    with vault.change(caller) as change:
        return _Storing(change, projects, batch, confirm).fates(offers)


def lines_of(
    vault: Vault, series: str, project: str | None, after: int, limit: int
) -> list[Record]:
    """What earlier imports took from a file of this name, and is still live."""
    try:
        name = match_project(vault.directory, project).name
    except VaultError:
        return []  # Each of the file's items will be refused, with the reason.
    with vault.reading() as records:
        condition = f"{IN_SERIES} AND project IS ? AND {LIVE} AND NOT hidden AND number > ?"
        return records.where(f"{condition} ORDER BY number LIMIT ?", series, name, after, limit)


Projects = dict[str | None, str | VaultError | None]


def _projects(vault: Vault, offers: Sequence[Offer], *, create: bool) -> Projects:
    projects: Projects = {}
    for asked in dict.fromkeys(offer.project for offer in offers):
        try:
            match = enter_project(vault, asked) if create else match_project(vault.directory, asked)
            projects[asked] = match.name
        except VaultError as error:
            if error.code not in _ITEM_FAULTS:
                raise
            projects[asked] = error
    return projects


def _says_the_same(record: Record, text: str) -> bool:
    form = loose_form if record.status == "rejected" else exact_form
    return form(record.text) == form(text)


class _Intake:
    """Works out each offer's fate, and changes nothing."""

    def __init__(self, vault: Vault, records: Reader, projects: Projects) -> None:
        self._vault = vault
        self._records = records
        self._projects = projects
        self._now = vault.now()

    def fates(self, offers: Sequence[Offer]) -> list[Fate]:
        fates, turn = [], Fate("forgotten")
        for offer in self._vault.index.priority.paced(offers):
            try:
                fates.append(self._fate(offer, turn if offer.is_extracted else None))
            except VaultError as error:
                if error.code not in _ITEM_FAULTS:
                    raise
                fates.append(Fate("refused", reason=error.message))
            if offer.kind == "turn":
                turn = fates[-1]
        return fates

    def _fate(self, offer: Offer, turn: Fate | None) -> Fate:
        project = self._projects[offer.project]
        if isinstance(project, VaultError):
            raise project
        if project is not None and self._vault.directory.excluded.get(project):
            return Fate("excluded")
        if turn and (
            turn.outcome not in ("added", "known") or (turn.record and turn.record.hidden)
        ):
            return Fate("forgotten")
        if settled := self._as_exported(offer):
            return settled
        versions = [
            record
            for record in self._records.where(
                f"{IN_SLOT} ORDER BY number", offer.series, offer.slot
            )
            if self._was_in(record, project)
        ]
        old = self._replaced_by(offer, versions)
        same = [each for each in versions if provenance_of(each).get("digest") == offer.digest]
        if known := self._already_there(offer, project, same, old):
            return known
        if self._was_forgotten(offer):
            return Fate("forgotten")
        if old is not None and offer.is_older_than(old):
            return Fate("outdated")
        return self._take(offer, project, old, turn.record if turn else None)

    def _as_exported(self, offer: Offer) -> Fate | None:
        """A plain export of this very vault brings only what someone has changed in the file."""
        if offer.exported_id is None:
            return None
        if is_buried(self._records.connection, offer.exported_id):
            return Fate("forgotten")
        record = self._records.find(offer.exported_id)
        if record is None:
            return None
        wordings = {exact_form(each.text) for each in (record, *self._records.revisions(record))}
        return Fate("known", record) if exact_form(offer.text) in wordings else None

    def _was_in(self, record: Record, project: str | None) -> bool:
        """A record that the owner moved elsewhere is still the same record."""
        earlier = self._records.revisions(record) if record.parent_revision else []
        return any(each.project == project for each in (record, *earlier))

    def _replaced_by(self, offer: Offer, versions: list[Record]) -> Record | None:
        if offer.kind == "turn":  # History is only ever added to.
            return None
        named = self._records.find(offer.replaces) if offer.replaces else None
        for record in [named] if named else reversed(versions):
            is_alike = record.is_state == (LAYER_OF[offer.kind] != "episode")
            if is_alike and self._is_live(record):
                return record
        return None

    def _already_there(
        self, offer: Offer, project: str | None, same: list[Record], old: Record | None
    ) -> Fate | None:
        """What has ended stays ended, unless the source has gone back to an earlier wording."""
        if LAYER_OF[offer.kind] != "episode":
            same = same + self._same_text(offer, project)
        if any(each.status == "rejected" for each in same):
            return Fate("rejected")
        goes_back = old is not None and old not in same and not offer.is_older_than(old)
        standing = [each for each in same if not goes_back or each.status != "superseded"]
        return Fate("known", standing[-1]) if standing else None

    def _same_text(self, offer: Offer, project: str | None) -> list[Record]:
        candidates = self._records.where(
            "kind != 'turn' AND text_hash = ? AND project IS ? AND for_agent IS ? AND NOT isolated",
            text_hash(offer.text),
            project,
            offer.for_agent,
        )
        return [each for each in candidates if each.is_state and _says_the_same(each, offer.text)]

    def _was_forgotten(self, offer: Offer) -> bool:
        wordings = {offer.text, offer.text[offer.subject_length :], split_echo(offer.text)[0]}
        connection = self._records.connection
        return any(self._vault.fingerprints.matches(connection, each) for each in wordings if each)

    def _in_force(self, old: Record | None) -> Record | None:
        """A held wording never took effect, so its successor replaces what it would have."""
        if old is not None and old.held:
            old = conflicts.current_version(self._records, old.supersedes)
        return old if old is not None and self._is_live(old) else None

    def _is_live(self, record: Record) -> bool:
        return record.status_at(self._now) in LIVE_STATUSES

    def _take(
        self, offer: Offer, project: str | None, old: Record | None, turn: Record | None
    ) -> Fate:
        is_state, named = LAYER_OF[offer.kind] != "episode", self._in_force(old)
        claim = Claim(
            party="import",
            kind=offer.kind,
            origin="imported",
            sensitive=is_state and (offer.sensitivity == "sensitive" or is_sensitive(offer.text)),
            changes=(named,) if named else (),
            strict_review=self._vault.settings.review == "strict",
        )
        return Fate("replaced" if old else "added", held=judge(claim).held)


class _Storing(_Intake):
    def __init__(self, change: Change, projects: Projects, batch: str, confirm: bool) -> None:
        super().__init__(change.vault, change.records, projects)
        self._change = change
        self._batch = batch
        self._confirm = confirm

    def _take(
        self, offer: Offer, project: str | None, old: Record | None, turn: Record | None
    ) -> Fate:
        change, named = self._change, self._in_force(old)
        draft = replace(
            offer.as_draft(self._batch),
            replaces=named.id if named else None,
            derived_from=(turn.id,) if turn else (),
        )
        written = write(change, importer(offer.product, project), draft)
        record = written.record
        if written.outcome == "duplicate":
            return Fate("rejected" if record.status == "rejected" else "known", record)
        if old is not None and old.held:
            conflicts.supersede(change, [old], record)
        if self._confirm and record.status_at(change.now) == "proposed":
            record = decisions.apply(change, record, "confirm")
        return Fate("replaced" if old else "added", record, held=record.held)
