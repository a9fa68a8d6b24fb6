"""One transaction. Records change only through it, so none changes without its ledger event."""

import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from vault.model.cuts import CUTS, WEIGHED, cuts_of
from vault.model.draft import screen_attachment, screened
from vault.model.record import LIVE_STATUSES, Record, RecordView
from vault.model.transitions import Action, require_transition
from vault.recall.entries import Embedding, IndexChange
from vault.service.caller import Caller
from vault.store import directory, tombstones, writer
from vault.store.cipher import Connection
from vault.store.ledger import Chain
from vault.store.reader import Reader, UnverifiedReader
from vault.store.verification import CUT

if TYPE_CHECKING:
    from vault.service.vault import Vault

_BASE32 = b"abcdefghijklmnopqrstuvwxyz234567" * 8


def new_id() -> str:
    """Sixteen characters that start with a letter, so no client mistakes an id for a number."""
    while (candidate := secrets.token_bytes(16).translate(_BASE32).decode())[0].isdigit():
        pass
    return candidate


class Change:
    def __init__(self, vault: "Vault", connection: Connection, caller: Caller) -> None:
        self.vault = vault
        self.connection = connection
        self.caller = caller
        self.now = vault.now()
        self.chain = Chain(vault.ledger, connection, self.now)
        self.records = Reader(vault.database.writer, vault.sealer)
        """Sees every record, this transaction's included."""
        self.unverified = UnverifiedReader(vault.database.writer, vault.sealer)
        """For finding what to erase: a row that was tampered with must still be erasable."""
        self.touched: dict[str, IndexChange] = {}
        self.erased: list[str] = []
        self.rewritten: list[str] = []
        """The records that were cut: they stay, but some of their words are erased."""
        self.marks = tombstones.Marks(connection, vault.fingerprints, self.now)
        self.owed: str | None = None
        """After the commit: why old pages of the database still have erased words, if so."""
        self.out_of_reach: list[str] = []
        """After the commit: the copies of erased records that could not be removed, in words."""
        self.on_commit: list[Callable[[], None]] = []
        self._directory_writes = vault.database.directory_writes
        self._journal: list[tuple[str, IndexChange | None]] = []
        """What each entry of `touched` was before it was set, so a savepoint can put it back."""

    @property
    def directory_changed(self) -> bool:
        return self.vault.database.directory_writes != self._directory_writes

    @property
    def erased_records(self) -> list[RecordView]:
        return [pair.before for pair in self.touched.values() if pair.before and not pair.after]

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """If the block fails, it leaves nothing behind. Use it wherever an error is caught."""
        journal, erased, on_commit = len(self._journal), len(self.erased), len(self.on_commit)
        try:
            with self.chain.savepoint():
                yield
        except BaseException:
            for record_id, earlier in reversed(self._journal[journal:]):
                self._set_touched(record_id, earlier)
            del self._journal[journal:], self.erased[erased:], self.on_commit[on_commit:]
            raise

    @contextmanager
    def acting_as(self, caller: Caller) -> Iterator[None]:
        outer, self.caller = self.caller, caller
        try:
            yield
        finally:
            self.caller = outer

    def add(
        self, record: Record, embedding: Embedding | None = None, files: Sequence[bytes] = ()
    ) -> Record:
        for attachment, content in zip(record.attachments, files, strict=True):
            screen_attachment(attachment.name, content)
        stamp = self.chain.stamp()
        record = replace(
            record,
            revision=stamp,
            standing_stamp=stamp,
            revised_by=self.caller.name,
            revised_at=self.now,
        )
        writer.save_attachments(self.connection, record.id, files)
        return self._save(None, record, "create", stamp, embedding)

    def revise(self, before: Record, embedding: Embedding | None = None, **content: Any) -> Record:
        """Give the record a new revision, and keep the old one."""
        stamp = self.chain.stamp()
        writer.save_revision(self.connection, self.vault.sealer, before)
        record = replace(
            before,
            **content,
            revision=stamp,
            parent_revision=before.revision,
            revised_by=self.caller.name,
            revised_at=self.now,
        )
        return self._save(before, record, "edit", stamp, embedding)

    def cut(self, before: Record, text: str, *, quote: str | None) -> Record:
        """Give the record a revision that lacks some of its words, and erase the earlier ones."""
        stamp = self.chain.stamp()
        writer.drop_all_revisions(self.connection, before.id)
        details = {**before.details, CUTS: sorted({*cuts_of(before), stamp})}
        if derived := self.unverified.derived_from([before.id]):
            details[WEIGHED] = sorted(each.id for each in derived)
        record = replace(
            before,
            text=text,
            quote=quote,
            details=details,
            revision=stamp,
            parent_revision=None,
            revised_by=self.caller.name,
            revised_at=self.now,
        )
        self.rewritten.append(record.id)
        return self._save(before, record, CUT, stamp)

    def move(self, before: Record, action: Action, **standing: Any) -> Record:
        """Change the record's standing, if the transition table allows this caller to."""
        target = require_transition(before, action, self.caller.party, self.now).target
        implied: dict[str, Any] = {} if target is None else {"status": target}
        if target in LIVE_STATUSES:
            implied |= {"ended_at": None, "superseded_by": None}
        elif target is not None:
            implied |= {"ended_at": self.now}
        if target == "confirmed":
            implied |= {"confirmed": True, "held": False, "lapses_at": None}
        stamp = self.chain.stamp()
        record = replace(before, **(implied | standing), standing_stamp=stamp)
        return self._save(before, record, action, stamp)

    def adopt(
        self,
        before: Record | None,
        record: Record,
        revisions: Iterable[Record] = (),
        files: Iterable[bytes] = (),
    ) -> Record:
        """Store a record that another vault stamped, with its stamps as they are.

        If it was cut there, `revisions` take the place of all that are here.
        """
        is_cut = before is not None and bool(cuts_of(record) - cuts_of(before))
        if is_cut:
            writer.drop_all_revisions(self.connection, record.id)
            self.rewritten.append(record.id)
        for revision in revisions:
            self.chain.observe(revision.revision)
            writer.save_revision(self.connection, self.vault.sealer, screened(revision))
        writer.save_attachments(self.connection, record.id, files)
        self.chain.observe(max(record.revision, record.standing_stamp))
        return self._save(before, record, CUT if is_cut else "merge", self.chain.stamp())

    def erase(self, record: RecordView, *, fingerprint: bool = True) -> None:
        """Erase one record with its revisions. `forget` decides what must go with it."""
        require_transition(record, "erase", self.caller.party, self.now)
        if fingerprint:
            texts = {each.text for each in (record, *self.unverified.revisions(record))}
            self.vault.fingerprints.add(self.connection, texts, by_owner=self.caller.is_owner)
        writer.delete_record(self.connection, record)
        self.bury(record.id)
        self._touch(record, None)

    def bury(self, record_id: str) -> None:
        """Keep an id from ever coming back. For a record that is here, use `erase`."""
        stamp = self.chain.stamp()
        tombstones.bury(self.connection, record_id, stamp)
        self.chain.append(stamp, self.caller.name, "erase", record=record_id, status="deleted")
        self.erased.append(record_id)

    def note(self, action: str, note: str | None = None, record: str | None = None) -> None:
        """Put something other than a record's change in the ledger. It can never be erased."""
        self.chain.append(self.chain.stamp(), self.caller.name, action, record=record, note=note)

    def ensure_project(self, name: str | None) -> None:
        if name is not None and name not in self.vault.directory.projects:
            directory.add_project(self.connection, name)

    def _save(
        self,
        before: Record | None,
        record: Record,
        action: str,
        stamp: str,
        embedding: Embedding | None = None,
    ) -> Record:
        if not isinstance(record, Record):
            raise TypeError("an unverified row must not be sealed again")
        # The last step before the row, so that no way in can skip it.
        record = screened(record, before)
        self.ensure_project(record.project)
        record, digest = writer.save_record(self.connection, self.vault.sealer, before, record)
        self.chain.append(
            stamp,
            self.caller.name,
            action,
            record=record.id,
            status=record.status,
            revision=record.revision,
            digest=digest,
            note="held" if record.held else None,
        )
        self._touch(before, record, embedding)
        return record

    def _touch(
        self, before: RecordView | None, after: Record | None, embedding: Embedding | None = None
    ) -> None:
        record = after or before
        assert record is not None
        if earlier := self.touched.get(record.id):
            before = earlier.before
            if embedding is None and after and earlier.after and after.text == earlier.after.text:
                embedding = earlier.embedding
        self._journal.append((record.id, earlier))
        self._set_touched(
            record.id, IndexChange(before, after, embedding) if before or after else None
        )

    def _set_touched(self, record_id: str, pair: IndexChange | None) -> None:
        if pair is None:
            del self.touched[record_id]
        else:
            self.touched[record_id] = pair
