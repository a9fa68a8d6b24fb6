"""Deciding what an offered item means for the vault, and storing it through the write path."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from sync.importers.daemon.offer import IN_SERIES, IN_SLOT, Offer, provenance_of
from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.model.record import LAYER_OF, LIVE_STATUSES, Record
from vault.model.text import exact_form, loose_form
from vault.service.access.exclusion import excluded_by
from vault.service.access.projects import enter_project, match_project
from vault.service.caller import Caller, importer
from vault.service.change import Change
from vault.service.deciding import decisions
from vault.service.vault import Vault
from vault.service.writing import conflicts
from vault.service.writing.plan import Outcome, apply
from vault.service.writing.rules import was_forgotten
from vault.service.writing.write_path import decide
from vault.store.reader import LIVE
from vault.store.rows import text_hash
from vault.store.tombstones import is_buried

_ITEM_FAULTS = ("invalid", "too_large", "secret_detected")
# The names under which `import.add` and `import.preview` report outcomes.
_REPORTED_AS = {"created": "added", "updated": "replaced", "duplicate": "known", "echo": "known"}


class ItemResult(NamedTuple):
    outcome: Outcome | Literal["outdated", "refused"]
    record: Record | None = None
    """The record that the item became or already is."""
    reason: str = ""
    is_marked: bool = False

    def as_json(self) -> Json:
        is_new = self.outcome in ("created", "updated")
        return {
            "outcome": _REPORTED_AS.get(self.outcome, self.outcome),
            "held": is_new and self.record is not None and self.record.held,
            "reason": self.reason,
            "marked": self.is_marked,
        }


def take(
    vault: Vault, caller: Caller, offers: Sequence[Offer], batch: str | None, confirm: bool = False
) -> list[ItemResult]:
    """Import the offers as `batch`. With no batch it is a preview: decided, and not applied."""
    if confirm:
        caller.require_gate("Confirming a whole import")
    projects = _projects(vault, offers, create=batch is not None)
    with vault.change(caller, dry_run=batch is None) as change:
        return _Intake(change, projects, batch, confirm).results(offers)


def lines_of(
    vault: Vault, series: str, project: str | None, after: int, limit: int
) -> list[Record]:
    """What earlier imports took from a file of this name, and is still live."""
    try:
        name = match_project(vault.directory, _as_known(vault, project)).name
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
            name = _as_known(vault, asked)
            name = excluded_by(vault.directory, name) or name
            match = enter_project(vault, name) if create else match_project(vault.directory, name)
            projects[asked] = match.name
        except VaultError as error:
            if error.code not in _ITEM_FAULTS:
                raise
            projects[asked] = error
    return projects


def _as_known(vault: Vault, asked: str | None) -> str | None:
    """A file may spell a project's name in another case."""
    if asked is None or asked in (known := vault.directory.projects):
        return asked
    return next((name for name in known if name.casefold() == asked.casefold()), asked)


def _says_the_same(record: Record, text: str) -> bool:
    form = loose_form if record.status == "rejected" else exact_form
    return form(record.text) == form(text)


def _covers(record: Record, offer: Offer) -> bool:
    """A rule for one folder does not stand in for the same words elsewhere."""
    paths = provenance_of(record).get("on_path")
    is_earlier_version = provenance_of(record).get("location") == offer.location
    return offer.has_the_paths_of(record) or not (paths or is_earlier_version)


def _was_captured_as(turn: Record, offer: Offer) -> bool:
    """A hook gets all of a reply's messages as one text, and only the ends of a long turn."""
    ours, theirs = " ".join(turn.text.split()), " ".join(offer.text.split())
    is_part = offer.speaker != "user" and theirs in ours
    return turn.speaker == offer.speaker and (is_part or ours[:4000] == theirs[:4000])


class _Intake:
    """Matches offers with what earlier imports brought, and admits the new ones."""

    def __init__(
        self, change: Change, projects: Projects, batch: str | None, confirm: bool
    ) -> None:
        self._change = change
        self._records = change.records
        self._projects = projects
        self._batch = batch
        self._confirm = confirm
        self._captured: dict[str, list[Record]] = {}

    def results(self, offers: Sequence[Offer]) -> list[ItemResult]:
        results, turn = [], ItemResult("forgotten")
        for offer in self._change.vault.index.priority.paced(offers):
            try:
                result = self._result(offer, turn if offer.is_extracted else None)
                results.append(self._marked(result) if offer.sensitivity == "sensitive" else result)
            except VaultError as error:
                if error.code not in _ITEM_FAULTS:
                    raise
                results.append(ItemResult("refused", reason=error.message))
            if offer.kind == "turn":
                turn = results[-1]
        return results

    def _result(self, offer: Offer, turn: ItemResult | None) -> ItemResult:
        project = self._projects[offer.project]
        if isinstance(project, VaultError):
            raise project
        # A fact goes the way of the turn that it was taken from.
        if turn and (
            turn.outcome not in ("created", "duplicate") or (turn.record and turn.record.hidden)
        ):
            return ItemResult("excluded" if turn.outcome == "excluded" else "forgotten")
        if settled := self._as_exported(offer) or self._in_conversation(offer, project):
            return settled
        versions = [
            record
            for record in self._records.where(
                f"{IN_SLOT} ORDER BY number", offer.series, offer.slot
            )
            if self._was_in(record, project) and offer.is_from_the_file_of(record)
        ]
        old = self._replaced_by(offer, versions)
        same = [
            version
            for version in versions
            if provenance_of(version).get("digest") == offer.digest
            and offer.has_the_paths_of(version)
        ]
        if known := self._already_there(offer, project, same, old):
            return known
        if offer.subject_length and was_forgotten(self._change, offer.text[offer.subject_length :]):
            return ItemResult("forgotten")
        if old is not None and offer.is_older_than(old):
            return ItemResult("outdated")
        return self._take(offer, project, old, turn.record if turn else None)

    def _marked(self, result: ItemResult) -> ItemResult:
        """What came in before as ordinary does not stay so when it is imported as private."""
        record = result.record
        if result.outcome != "duplicate" or record is None or record.sensitivity == "sensitive":
            return result
        if self._batch is not None:
            with self._change.savepoint():
                record = self._change.revise(record, sensitivity="sensitive")
        return ItemResult("duplicate", record, is_marked=True)

    def _as_exported(self, offer: Offer) -> ItemResult | None:
        """A plain export of this very vault brings only what someone has changed in the file."""
        if offer.exported_id is None:
            return None
        if is_buried(self._records.connection, offer.exported_id):
            return ItemResult("forgotten")
        record = self._records.find(offer.exported_id)
        if record is None:
            return None
        wordings = {
            exact_form(version.text) for version in (record, *self._records.revisions(record))
        }
        return ItemResult("duplicate", record) if exact_form(offer.text) in wordings else None

    def _in_conversation(self, offer: Offer, project: str | None) -> ItemResult | None:
        """A transcript's turn that a hook captured, or that an import knew by another slot."""
        if offer.session is None or offer.kind != "turn":
            return None
        if offer.session not in self._captured:
            captured = self._records.where("conversation = ? AND kind = 'turn'", offer.session)
            self._captured[offer.session] = captured
        for turn in self._captured[offer.session]:
            if _was_captured_as(turn, offer):
                return ItemResult("duplicate", turn)
        at_that_time = self._records.where(
            "conversation = ? AND occurred_at = ? AND project IS ? AND speaker IS ? AND text = ? "
            "AND batch IS NOT ?",
            *(
                offer.conversation,
                offer.occurred_at,
                project,
                offer.speaker,
                offer.text,
                self._batch,
            ),
        )
        return ItemResult("duplicate", at_that_time[0]) if at_that_time else None

    def _was_in(self, record: Record, project: str | None) -> bool:
        """A record that the owner moved elsewhere is still the same record."""
        earlier = self._records.revisions(record) if record.parent_revision else []
        return any(version.project == project for version in (record, *earlier))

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
    ) -> ItemResult | None:
        """What has ended stays ended, unless the source has gone back to an earlier wording."""
        if LAYER_OF[offer.kind] != "episode":
            same = same + self._same_text(offer, project)
        if any(version.status == "rejected" for version in same):
            return ItemResult("rejected")
        goes_back = old is not None and old not in same and not offer.is_older_than(old)
        standing = [version for version in same if not goes_back or version.status != "superseded"]
        return ItemResult("duplicate", standing[-1]) if standing else None

    def _same_text(self, offer: Offer, project: str | None) -> list[Record]:
        candidates = self._records.where(
            "kind != 'turn' AND text_hash = ? AND project IS ? AND for_agent IS ? AND NOT isolated",
            text_hash(offer.text),
            project,
            offer.for_agent,
        )
        return [
            version
            for version in candidates
            if version.is_state
            and _says_the_same(version, offer.text)
            and (version.status == "rejected" or _covers(version, offer))
        ]

    def _in_force(self, old: Record | None) -> Record | None:
        """A held wording never took effect, so its successor replaces what it would have."""
        if old is not None and old.held:
            old = conflicts.current_version(self._records, old.supersedes)
        return old if old is not None and self._is_live(old) else None

    def _is_live(self, record: Record) -> bool:
        return record.status_at(self._change.now) in LIVE_STATUSES

    def _take(
        self, offer: Offer, project: str | None, old: Record | None, turn: Record | None
    ) -> ItemResult:
        change, named = self._change, self._in_force(old)
        writer = importer(offer.product, project)
        draft = replace(
            offer.as_draft(self._batch or ""),
            replaces=named.id if named else None,
            # In a preview, the turn was not stored.
            derived_from=(turn.id,) if turn and turn.number else (),
        )
        plan = decide(change, writer, draft)
        if not plan.is_accepted:
            return ItemResult(plan.outcome, plan.record)
        record = plan.record
        # What is left of it once it is cut or masked may be here already.
        if record.text != offer.text and (
            known := self._in_conversation(offer.model_copy(update={"text": record.text}), project)
        ):
            return known
        if self._batch is not None:
            with change.savepoint():
                record = apply(change, writer, plan).record
                if old is not None and old.held:
                    conflicts.supersede(change, [old], record)
                if self._confirm and record.status_at(change.now) == "proposed":
                    record = decisions.apply(change, record, "confirm")
        return ItemResult("updated" if old else "created", record)
