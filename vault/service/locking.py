"""Unlocking and locking a vault."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Generic, TypeVar

from vault.files import write_atomically
from vault.home import Home
from vault.keys.slots import KeyFile, VaultKeys, wrong_passphrase
from vault.model.errors import VaultError
from vault.service.vault import Vault, wall_clock
from vault.store import placement

log = logging.getLogger(__name__)

_ASKS = b"passphrase"
_SET_ASIDE = "set-aside-"


AnyVault = TypeVar("AnyVault", bound=Vault)


class LockableVault(Generic[AnyVault]):
    """Holds the vault while it is unlocked, and lends it to requests."""

    def __init__(
        self, home: Home, vault_class: type[AnyVault], clock: Callable[[], int] = wall_clock
    ) -> None:
        self.home = home
        self.key_file = KeyFile(home.keys)
        self.tcp_port: int | None = None
        self.failure: VaultError | None = None
        """Why the database would not open although the key was right."""
        self._keys_of_failure: VaultKeys | None = None
        self._vault_class = vault_class
        self._clock = clock
        self._vault: AnyVault | None = None
        self._borrowers = 0
        self._version = 0
        self._state = threading.Condition()
        self._turning = threading.RLock()

    @property
    def is_locked(self) -> bool:
        return self._vault is None

    @property
    def locked_by_owner(self) -> bool:
        return self.home.locked_marker.exists()

    @property
    def asks_passphrase(self) -> bool:
        """Settings cannot be read while the vault is locked, so the lock's marker carries this."""
        try:
            return self.home.locked_marker.read_bytes() == _ASKS and self.key_file.has_passphrase
        except FileNotFoundError:
            return False

    def unlock_at_start(self, passphrase: str | None) -> None:
        if self.locked_by_owner:
            return
        for secret in [None, passphrase] if passphrase else [None]:
            try:
                self.unlock(secret)
                return
            except VaultError as error:
                log.info("not unlocked at start: %s", error.reason)

    def unlock(self, passphrase: str | None) -> None:
        """With the passphrase, or with None from the keyring."""
        with self._turning:
            if passphrase is None and not self.is_locked:
                return
            if passphrase is None and self.asks_passphrase:
                raise VaultError(
                    "locked", "This vault is set to ask for its passphrase.", "keyring_declined"
                )
            if passphrase is None:
                self._open(self.key_file.unlock_with_keyring())
            else:
                keys = self.key_file.unlock_with_passphrase(passphrase)
                self._open(keys)
                self._mend_keyring(keys)

    def passes_gate(self, passphrase: str | None) -> bool:
        """Being unlocked is not enough. A vault with no passphrase has no gate."""
        if not self.key_file.has_passphrase:
            return True
        if passphrase is not None and not self.key_file.verify_passphrase(passphrase):
            raise wrong_passphrase()
        return passphrase is not None

    def recover(self, code: str, new_passphrase: str) -> None:
        with self._turning:
            keys = self.key_file.unlock_with_recovery_code(code)
            self.key_file.set_passphrase(keys, new_passphrase)
            self._open(keys)
            self._mend_keyring(keys)

    @contextmanager
    def closed_for_repair(self, passphrase: str | None) -> Iterator[VaultKeys]:
        """Close the database, lend its keys, and open whatever is in its place afterwards."""
        with self._turning:
            keys = self._vault.keys if self._vault else self._keys_of_failure
            if keys is None:
                if passphrase is None:
                    raise self._locked_error()
                keys = self.key_file.unlock_with_passphrase(passphrase)
            self.close()
            try:
                yield keys
            except BaseException:
                with suppress(VaultError):
                    self._open(keys)
                raise
            self._open(keys)

    def lock(self) -> None:
        """Stays locked across restarts, until `unlock`."""
        with self._turning:
            # The marker comes first, or a client with the passphrase would unlock it again.
            try:
                asks = self._vault.settings.unlock_asks if self._vault else self.asks_passphrase
                write_atomically(self.home.locked_marker, _ASKS if asks else b"")
            finally:
                self.close()
                self.failure = self._keys_of_failure = None

    def close(self) -> None:
        with self._turning:
            with self._state:
                vault, self._vault = self._vault, None
                if vault is not None:
                    vault.closing.set()
                self._state.wait_for(lambda: self._borrowers == 0, timeout=20)
            if vault is not None and vault.database.placement.has_other_database:
                self._close_and_put_back(vault)
            elif vault is not None:
                vault.close()
            self._announce()

    def reopen_if_displaced(self) -> None:
        """A folder that was swapped is left alone: it may have a daemon of its own already."""
        vault = self._vault
        if vault is None or vault.database.placement.is_intact:
            return
        with self._turning:
            if self._vault is vault and vault.database.placement.has_same_folder:
                log.warning("the database or its log was replaced or deleted while in use")
                self.close()
                with suppress(VaultError):  # It is kept as `failure`.
                    self._open(vault.keys)

    def set_aside_warnings(self) -> list[str]:
        return [
            f"Another file was put in the place of vault.db while the vault was open. The vault "
            f"was put back, and that file is in {folder}. Delete it, or to use it, run `memvault "
            "stop` first."
            for folder in sorted(self.home.originals.glob(f"{_SET_ASIDE}*"))
        ]

    @contextmanager
    def borrow(self) -> Iterator[AnyVault]:
        self.reopen_if_displaced()
        with self._state:
            vault = self._vault
            if vault is None:
                raise self._locked_error()
            vault.database.placement.require_intact()
            self._borrowers += 1
        try:
            yield vault
        finally:
            with self._state:
                self._borrowers -= 1
                if self._vault is None:
                    self._state.notify_all()

    def wait_for_change(self, seen: int, timeout: float) -> int:
        """Returns a number that differs from `seen` once anything is written, locked or opened."""
        with self._state:
            self._state.wait_for(lambda: self._version != seen, timeout)
            return self._version

    def _close_and_put_back(self, vault: AnyVault) -> None:
        """The open database has all that was acknowledged or forgotten. The newcomer may not."""
        home = self.home
        try:
            with closing(vault):
                placement.remove(home.repairing)
                vault.database.copy_to(home.repairing)
            placement.swap(home.database, home.repairing, home.originals, _SET_ASIDE)
        except (OSError, VaultError) as error:
            log.error("the database could not be put back: %s", error)
        finally:
            placement.remove(home.repairing)

    def _open(self, keys: VaultKeys) -> None:
        if self.is_locked:
            try:
                self._vault = self._vault_class(
                    self.home, self.key_file, keys, self._clock, self._announce
                )
            except VaultError as error:
                self.failure, self._keys_of_failure = error, keys
                raise
            self.failure = self._keys_of_failure = None
            self.home.locked_marker.unlink(missing_ok=True)
            self._announce()

    def _mend_keyring(self, keys: VaultKeys) -> None:
        if self.key_file.has_keyring:
            with suppress(VaultError):
                self.key_file.set_keyring(keys, True)

    def _announce(self) -> None:
        with self._state:
            self._version += 1
            self._state.notify_all()

    def _locked_error(self) -> VaultError:
        if self.failure is not None:
            return VaultError(self.failure.code, self.failure.message, self.failure.reason)
        return VaultError(
            "locked",
            "The vault is locked. The owner can open it with `memvault unlock`.",
            "locked_by_owner" if self.locked_by_owner else "needs_passphrase",
        )
