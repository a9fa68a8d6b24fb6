"""A vault and its folder, with what the last look at the folder showed."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from sync.folder import envelope
from sync.folder.cards import Card
from sync.folder.envelope import Opened, Unreadable
from sync.folder.files import Files, Stat
from sync.folder.membership import Membership, save_membership
from sync.folder.roster import Roster
from vault.model.errors import VaultError
from vault.service.vault import Vault
from vault.store import events, sync_index
from vault.store.sync_index import Segment
from vault.store.verification import REPAIR

PATIENCE_SECONDS = 60
"""A sharing tool may bring a deletion well before the file that replaces the deleted one."""


@dataclass
class RoundCounts:
    """Records, for one round."""

    sent: int = 0
    added: int = 0
    updated: int = 0
    erased: int = 0


class Link:
    """Used by one thread at a time."""

    def __init__(
        self, vault: Vault, membership: Membership, timer: Callable[[], float] = time.monotonic
    ) -> None:
        self.vault = vault
        self.membership = membership
        self.files = Files(membership.path)
        self.cards: dict[str, Card] = {}
        self.faults: dict[str, str] = {}
        """By digest, why a whole file was not taken."""
        self.tried_again: set[str] = set()
        """Segments that an earlier run of the daemon could merge only in part."""
        self._timer = timer
        self._missed_since: dict[str, float] = {}

    @property
    def roster(self) -> Roster:
        return self.membership.roster

    @property
    def members_behind(self) -> set[str]:
        """Those who have not shown, by a card, that they read the present format."""
        ahead = {card.member for card in self.cards.values() if card.version == envelope.VERSION}
        return self.roster.active.keys() - ahead - {self.membership.member}

    def update(self, **fields: object) -> None:
        membership = self.membership.model_copy(update=fields)
        if membership != self.membership:
            with self.vault.database.write() as connection:
                save_membership(connection, membership)
            self.membership = membership

    def distrust_index_if_salvaged(self) -> None:
        """Reading the whole folder again brings back the records that a repair could not save."""
        with self.vault.database.read() as connection:
            condition = "device = ? AND action = ?"
            repairs = len(events.where(connection, condition, self.vault.ledger.device, REPAIR))
        if repairs != self.membership.repairs:
            with self.vault.database.write() as connection:
                sync_index.start_over(connection, self.vault.fingerprints.key)
            self.update(repairs=repairs)

    def segments(self) -> list[Segment]:
        with self.vault.database.read() as connection:
            return sync_index.segments(connection)

    def missing(self) -> list[Segment]:
        """Segments that left the folder, and whose items have not been published again."""
        return [
            each
            for each in self.segments()
            if each.digest not in self.files.whole and each.kept_because != "lost"
        ]

    def scan(self) -> None:
        self.files.scan({each.digest: Stat(each.size, each.modified) for each in self.segments()})
        whole = self.files.whole
        self.cards = {digest: card for digest, card in self.cards.items() if digest in whole}
        self.faults = {digest: fault for digest, fault in self.faults.items() if digest in whole}

    def require_open(self) -> None:
        if self.vault.closing.is_set():
            raise VaultError("locked", "The vault was locked. Sync goes on when it is unlocked.")

    def open(self, digest: str) -> Opened | None:
        self.require_open()
        try:
            return envelope.unseal(self.files.read(digest), self.membership.identities)
        except Unreadable as error:
            self.faults[digest] = error.fault
        except FileNotFoundError:
            del self.files.whole[digest]  # Another device has just replaced it.
        except OSError:
            self.faults[digest] = "unreadable"
        return None

    def has_foreign_card(self) -> bool:
        """Whether the folder may have moved to a key that this device was not given."""
        return any(
            fault == "other_key" and self.files.whole[digest][0].endswith(".card.age")
            for digest, fault in self.faults.items()
            if digest in self.files.whole
        )

    def long_missed(self, names: list[str]) -> set[str]:
        """Of all that is missing now, what has been missing for too long."""
        now = self._timer()
        self._missed_since = {name: self._missed_since.get(name, now) for name in names}
        return {n for n, since in self._missed_since.items() if now - since >= PATIENCE_SECONDS}
