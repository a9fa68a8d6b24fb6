"""What a changed file proposes. Anything may have written it, so it is trusted as an import."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sync.importers.reading.text import split_text
from sync.plain.mirror_layout import Line, reads_as, wording_of
from sync.plain.mirror_pages import Page, Scopes
from vault.model import limits
from vault.model.draft import Draft
from vault.model.errors import VaultError
from vault.model.record import Record
from vault.model.text import exact_form
from vault.model.times import HOUR, parse_time
from vault.service.caller import importer
from vault.service.change import Change
from vault.service.writing import conflicts
from vault.service.writing.plan import apply
from vault.service.writing.update import Update, apply_update
from vault.service.writing.write_path import decide
from vault.store.tombstones import is_buried

MIRROR = importer("mirror")

Revisions = Mapping[str, str]
"""The revision of each record that a file held when it was last read or written."""


class Edits:
    def __init__(self, change: Change, page: Page, scopes: Scopes, before: Revisions) -> None:
        self._change = change
        self._page = page
        self._scopes = scopes
        self._before = before
        self._proposals = 0

    def propose(self, lines: Sequence[Line]) -> dict[str, str]:
        """Returns the revisions that the file now stands for."""
        named = {*self._before, *(line.id for line in lines if line.id)}
        records = {record.id: record for record in self._change.records.by_ids(named)}
        present = {
            line.id for line in lines if self._is_unchanged(line, records.get(line.id or ""))
        }
        # Some tools strip comments, and with them a line's marker.
        unmarked: dict[str, list[Record]] = defaultdict(list)
        for record_id in records.keys() - {line.id for line in lines}:
            unmarked[wording_of(records[record_id].text)].append(records[record_id])
        for line in lines:
            record = records.get(line.id or "")
            if record is None and line.id and is_buried(self._change.connection, line.id):
                continue  # An editor saved a line that has been forgotten since.
            if self._is_unchanged(line, record):
                self._tick(line, record)
            elif record is not None and record.id in self._before and record.id not in present:
                present.add(record.id)
                self._edit(line, record)
            elif twins := unmarked.get(exact_form(line.text)):
                twin = twins.pop(0)
                present.add(twin.id)
                self._tick(line, twin)
            else:
                self._add(line)
        # A file with nothing left in it is more often an accident than a wish. It is restored.
        if lines or len(self._before) == 1:
            for record_id in self._before.keys() - present:
                self._remove(records.get(record_id))
        return {kept: revision for kept, revision in self._before.items() if kept in present}

    def _is_unchanged(self, line: Line, record: Record | None) -> bool:
        if record is None:
            return False
        if reads_as(line, record.text):
            return True
        written = self._before.get(record.id)
        return record.parent_revision is not None and any(
            written in (None, version.revision) and reads_as(line, version.text)
            for version in self._change.records.revisions(record)
        )

    def _add(self, line: Line, instead_of: Record | None = None) -> None:
        project = instead_of.project if instead_of else self._project_of(line)
        draft = Draft(
            text="",
            kind=line.kind,
            scope="global" if project is None else "project",
            tags=(line.tag,) if line.tag else (),
            occurred_at=self._noon() if self._page.topic == "log" else None,
        )
        if instead_of is not None:
            draft = replace(draft, kind=instead_of.kind, occurred_at=instead_of.occurred_at)
        for part in split_text(line.text, limits.TEXT_BYTES):
            self._tick(line, self._write(replace(draft, text=part), project))

    def _edit(self, line: Line, shown: Record) -> None:
        record = conflicts.current_version(self._change.records, shown.id)
        if record is None or not record.is_current(self._change.now):
            if not shown.hidden:
                self._add(line)
        elif record.is_state:
            self._tick(line, self._write(Draft(text=line.text, replaces=record.id), record.project))
        else:
            # An episode is never held, so replacing one would take effect with nobody asked.
            self._add(line, instead_of=record)
            self._remove(record)

    def _tick(self, line: Line, record: Record | None) -> None:
        if line.done and record and record.layer == "project":
            latest = self._change.records.find(record.id)
            if latest and latest.is_current(self._change.now):
                caller = MIRROR.in_project(record.project)
                apply_update(self._change, caller, Update(id=record.id, status="completed"))

    def _remove(self, record: Record | None) -> None:
        if record and record.is_current(self._change.now) and not record.forget_requested:
            self._change.move(record, "request_forget", forget_requested=True)

    def _write(self, draft: Draft, project: str | None) -> Record | None:
        self._proposals += 1
        if self._proposals > limits.BATCH_ITEMS:
            raise VaultError(
                "too_large",
                f"It has more than {limits.BATCH_ITEMS:,} new lines. Move them to another file, "
                "and use `memvault import`.",
            )
        caller = MIRROR.in_project(project)
        done = apply(self._change, caller, decide(self._change, caller, draft))
        return done.record if done.is_accepted or done.outcome == "duplicate" else None

    def _project_of(self, line: Line) -> str | None:
        known = self._change.vault.directory.projects
        is_open = line.project is None or known.get(line.project) is False
        if not (is_open and self._scopes.covers(line.project)):
            raise VaultError(
                "invalid",
                "A new line is outside the scopes of this mirror. Move it under the heading of a "
                "project that is mirrored.",
            )
        return line.project

    def _noon(self) -> int:
        return parse_time(self._page.name, self._change.vault.settings.zone) + 12 * HOUR
