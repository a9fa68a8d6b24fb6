"""Everything that the owner can do with sync. Its methods run on one thread, one at a time."""

import logging
from pathlib import Path

from sync.folder import compaction, pairing, report
from sync.folder.link import Link, RoundCounts
from sync.folder.membership import load_membership
from sync.folder.protocol import DeviceRemoval, FolderView, Moved, PairingCode
from sync.folder.rounds import run_round
from vault.bug_log import log_bug
from vault.model.errors import VaultError
from vault.model.text import count_of
from vault.model.times import format_time
from vault.service.caller import Caller
from vault.service.vault import Vault

log = logging.getLogger(__name__)


class Engine:
    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        membership = load_membership(vault)
        self.link = None if membership is None else Link(vault, membership)
        if self.link is not None:
            self.link.distrust_index_if_salvaged()
        self.failure: VaultError | None = None
        self.view: FolderView | None = None
        """How the last round left things. Any thread may read it."""
        self._last_sync_at: str | None = None
        self._refresh_view(looked=False)

    def sync(self, *, asked: bool = False) -> RoundCounts:
        link = self._linked()
        try:
            counts = run_round(link, asked=asked)
            self.failure, self._last_sync_at = None, format_time(self.vault.now())
            return counts
        except VaultError as error:
            self.failure = error
            raise
        except Exception as error:
            # Never leave the status at "ok" while nothing is being synced.
            log_bug(log, "a round of sync", error)
            self.failure = VaultError(
                "unavailable",
                "Sync stopped on an unexpected error. Every memory here is kept. Run `memvault "
                f"check`, and see {self.vault.home.log}.",
                "sync_failed",
            )
            raise self.failure from None
        finally:
            self._refresh_view()

    def now(self) -> Moved:
        counts = self.sync(asked=True)
        # In a large vault, the rewrite that follows an erasure otherwise waits for housekeeping.
        self.vault.scrub_if_due()
        return {
            "sent": counts.sent,
            "added": counts.added,
            "updated": counts.updated,
            "erased": counts.erased,
        }

    def start(self, owner: Caller, folder: Path, name: str | None) -> Moved:
        if self.link is None or self.link.membership.path != folder:
            self._require_free()
            self.link = pairing.start(self.vault, owner, folder, name)
        return self.now()

    def join(self, owner: Caller, folder: Path, code: str, name: str | None) -> Moved:
        pairing.require_apart(self.vault.home.folder, folder)
        roster = pairing.read_roster(folder, code)
        if self.link is not None and not pairing.is_same_group(self.link.roster, roster):
            self._require_free()
        self.link = pairing.join(self.vault, owner, folder, name, roster, self.link)
        return self.now()

    def code(self) -> PairingCode:
        return {"code": self._linked().roster.key.code}

    def leave(self, owner: Caller) -> str:
        link = self._linked()
        pairing.leave(link, owner)
        self.link = self.failure = self._last_sync_at = None
        self._refresh_view()
        return link.membership.folder

    def remove_device(self, owner: Caller, wanted: str) -> DeviceRemoval:
        # First take in all that it wrote: nothing of its is read afterwards.
        self.sync(asked=True)
        link = self._linked()
        members = pairing.remove_device(link, owner, wanted)
        self.sync(asked=True)
        # The same credential is often set on both, and the lost device's list may be out of date.
        names = {name for each in (*members, link.membership.me) for name in each.credentials}
        device = members[0]
        return {
            **self.code(),
            "removed": device.device,
            "name": device.name,
            "rotate": sorted(names),
        }

    def purge(self, *, has_cuts: bool = False) -> list[str]:
        """Take what was just forgotten out of the folder. Returns what was out of reach."""
        if self.link is None:
            return []
        try:
            self.sync()
        except VaultError as error:
            return [f"The sync folder keeps its copies until it can be used again. {error}"]
        notes = []
        if any(compaction.must_go(self.link, each) for each in self.link.segments()):
            notes.append("The sync folder is still being cleared.")
        if unread := sum(
            p["code"] in report.MAY_HOLD_MEMORIES
            for p in (self.view["problems"] if self.view else [])
        ):
            notes.append(
                f"{count_of(unread, 'file')} in the sync folder could not be read, and may have "
                "copies. See `memvault sync status`."
            )
        if len(self.link.roster.active) > 1:
            notes.append("Other devices erase their copies when they next sync.")
        behind = [each["name"] for each in report.devices(self.link) if each["needs_upgrade"]]
        if has_cuts and behind:
            notes.append(
                f"Sentences that were cut stay on {', '.join(behind)}, and return to the sync "
                "folder from there, until memvault is upgraded there."
            )
        return [*notes, "A sharing service may keep old versions of the sync folder's files."]

    def _require_free(self) -> None:
        if self.link is not None and not (self.failure and self.failure.reason == "removed"):
            raise VaultError(
                "invalid",
                f"This vault already syncs through {self.link.membership.folder}. Run `memvault "
                "sync leave` first.",
                "already_syncing",
            )

    def _linked(self) -> Link:
        if self.link is None:
            raise VaultError(
                "invalid",
                "Sync is off. Start it with `memvault sync init DIR`, or `memvault sync join DIR`.",
                "sync_off",
            )
        return self.link

    def _refresh_view(self, *, looked: bool = True) -> None:
        if self.link is None:
            self.view = None
            return
        problems = report.problems(self.link, self.failure) if looked else []
        is_removed = self.failure is not None and self.failure.reason == "removed"
        self.view = {
            "enabled": True,
            "folder": self.link.membership.folder,
            "state": "removed" if is_removed else "attention" if problems else "ok",
            "devices": report.devices(self.link),
            "last_sync_at": self._last_sync_at,
            "segments": len(self.link.segments()),
            "problems": problems,
        }
