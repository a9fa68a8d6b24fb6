"""One mirrored folder: read what was edited in it, then write what the vault holds."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sync.mirror import disk
from sync.mirror.edits import MIRROR, Edits, Revisions
from sync.plain import mirror_layout as layout
from sync.plain.mirror_pages import Page, Scopes, shown
from vault.model.errors import VaultError
from vault.model.record import Record
from vault.service.vault import Vault
from vault.store import mirrors as table
from vault.store.cipher import Connection


class Tracked(NamedTuple):
    """A file that this mirror created, as it last read or wrote it."""

    digest: bytes | None
    lines: Revisions


class MirroredFolder:
    def __init__(self, vault: Vault, folder: Path, scopes: Scopes) -> None:
        self.folder = folder
        self.scopes = scopes
        self.files: dict[Page, Tracked] = {}
        self.problems: dict[Page | None, str] = {}
        self.next_expiry: int | None = None
        self._vault = vault
        self._read: dict[Page, disk.Signature | None] = {}
        """The files with no unread edit. Only these may be replaced."""
        self._behind: set[Page] | None = None
        """The pages still to be written. None is all of them."""
        self._unsettled = False
        with vault.database.read() as connection:
            for page, digest, lines in table.files(connection, folder):
                self.files[Page(*page)] = Tracked(digest, lines)

    def mark(self, pages: Iterable[Page] | None) -> None:
        self._behind = None if pages is None or self._behind is None else {*self._behind, *pages}

    def refresh(self) -> bool:
        """False if a file is still being saved, so that another pass is needed soon."""
        self._unsettled = False
        if not self.folder.is_dir():
            self.problems = {None: f"{self.folder} is missing. Put it back, or stop the mirror."}
            self._behind = None
            return True
        self.problems.pop(None, None)
        for page in list(self.files):
            self._attempt(page, partial(self._read_edits, page))
        self._write_pages()
        return not self._unsettled

    def holding(self, ids: Collection[str]) -> list[Path]:
        return sorted(
            self.folder / page.path
            for page, tracked in self.files.copy().items()
            if any(each in tracked.lines for each in ids)
        )

    def delete_files(self) -> None:
        """Those with an unread edit stay."""
        for page in self.files.keys() & self._read.keys():
            self._attempt(page, partial(self._remove, page))

    def _attempt(self, page: Page, step: Callable[[], None]) -> bool:
        try:
            step()
        except disk.Unsettled:
            self._unsettled = True
        except (VaultError, OSError) as error:
            cause = error.message if isinstance(error, VaultError) else f"{error.strerror}."
            self.problems[page] = f"{self.folder / page.path} was left alone. {cause}"
        else:
            return True
        return False

    def _read_edits(self, page: Page) -> None:
        path, tracked = self.folder / page.path, self.files[page]
        was_read, last_seen = page in self._read, self._read.pop(page, None)
        signature = disk.signature_of(path)
        if not was_read or signature != last_seen:
            self.mark([page])
            content = None if signature is None else disk.read(path, signature)
            if signature and content is not None and self._digest(content) != tracked.digest:
                disk.require_settled(signature)
                self._propose(page, content)
        self._read[page] = signature

    def _propose(self, page: Page, content: bytes) -> None:
        if self._vault.settings.paused:
            raise VaultError("paused", "Its edits wait until `memvault resume`.")
        lines = list(layout.parse(page, disk.as_text(content)))
        with self._vault.change(MIRROR) as change:
            before = self.files[page].lines
            kept = Edits(change, page, self.scopes, before).propose(lines)
            tracked = Tracked(self._digest(content), kept)
            self._save(change.connection, page, tracked)
        self.files[page] = tracked

    def _write_pages(self) -> None:
        asked, standing = self._behind, self.scopes.standing_pages
        if asked is not None and not asked:
            return
        records = shown(self._vault, self.scopes, asked)
        if asked is None:
            asked = {*records, *self.files, *standing}
            self.problems = {page: text for page, text in self.problems.items() if page in asked}
            self.next_expiry = None
            for page in self.files:
                with suppress(OSError):
                    disk.remove_leftovers(self.folder / page.path)
        deadlines = [each.deadline for listed in records.values() for each in listed]
        self.next_expiry = min(filter(None, [self.next_expiry, *deadlines]), default=None)
        behind = set()
        for page in sorted(asked):
            if page in records or page in standing:
                step = partial(self._write, page, records.get(page, []))
            else:
                step = partial(self._remove, page)
            has_unread_edits = page in self.files and page not in self._read
            if not has_unread_edits and self._attempt(page, step):
                self.problems.pop(page, None)
            else:
                behind.add(page)
        self._behind = behind

    def _write(self, page: Page, records: Sequence[Record]) -> None:
        path = self.folder / page.path
        if page not in self.files:
            if disk.signature_of(path) is not None:
                raise VaultError(
                    "invalid",
                    "This mirror did not create it. Import it if you want what it says, then move "
                    "it away.",
                )
            # Noted first: after a crash, the file would else look like someone else's.
            self._track(page, Tracked(None, {}))
            self._read[page] = None
        content = layout.render(page, records, with_global=self.scopes.with_global)
        tracked = Tracked(self._digest(content), {each.id: each.revision for each in records})
        if self._read[page] is None or tracked.digest != self.files[page].digest:
            disk.replace_if_unchanged(path, self._read[page], content)
            written = disk.signature_of(path)
            if written is not None and disk.read(path, written) == content:
                self._read[page] = written
        if tracked != self.files[page]:
            self._track(page, tracked)

    def _remove(self, page: Page) -> None:
        if page in self.files:
            disk.remove_if_unchanged(self.folder / page.path, self._read[page])
            with self._vault.database.write() as connection:
                table.drop_file(connection, self.folder, page.path)
            del self.files[page], self._read[page]

    def _track(self, page: Page, tracked: Tracked) -> None:
        with self._vault.database.write() as connection:
            self._save(connection, page, tracked)
        self.files[page] = tracked

    def _save(self, connection: Connection, page: Page, tracked: Tracked) -> None:
        table.save_file(connection, self.folder, page.path, page, tracked.digest, tracked.lines)

    def _digest(self, content: bytes) -> bytes:
        return self._vault.sealer.seal(b"mirror\n" + content)
