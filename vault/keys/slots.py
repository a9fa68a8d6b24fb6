"""The vault's master key, and the slots that unlock it: OS keyring, passphrase, recovery code."""

import hmac
import math
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from memvault.system.locks import try_lock
from vault.files import make_private_folder
from vault.keys.derivation import KEY_BYTES, derive_key
from vault.keys.os_keyring import OsKeyring
from vault.keys.passphrase import passphrase_bytes, stretch, stretch_ahead
from vault.keys.recovery import new_recovery_code, recovery_key, recovery_recipient
from vault.keys.slot_format import (
    KeyringSlot,
    PassphraseSlot,
    RecoverySlot,
    Slots,
    Stretching,
    Wrapped,
    damaged,
    read_slots,
    write_slots,
)
from vault.model.errors import VaultError


@dataclass(frozen=True, slots=True)
class VaultKeys:
    master: bytes = field(default_factory=lambda: secrets.token_bytes(KEY_BYTES), repr=False)

    @property
    def database_key(self) -> str:
        """Derived, so that exporting it gives away none of the other keys."""
        return derive_key(self.master, "database").hex()

    def derive(self, purpose: str) -> bytes:
        return derive_key(self.master, f"purpose/{purpose}")


class KeyFile:
    """A vault's `keys.json`. It is read afresh each time, so another process may change it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._seal_key: bytes | None = None
        self._proof_key = secrets.token_bytes(KEY_BYTES)
        self._last_proof = b""

    def exists(self) -> bool:
        return self.path.exists()

    @property
    def vault_id(self) -> str:
        return read_slots(self.path).vault_id

    @property
    def has_passphrase(self) -> bool:
        return self._read_sealed().passphrase is not None

    @property
    def has_keyring(self) -> bool:
        return read_slots(self.path).keyring is not None

    @property
    def recovery_recipient(self) -> str:
        """An age recipient that the recovery code alone can decrypt for."""
        return self._read_sealed().recovery.recipient

    @property
    def keyring(self) -> OsKeyring:
        """This vault's entries in the OS keyring."""
        return OsKeyring(self.vault_id, self.path.parent)

    def create(self, passphrase: str | None, use_keyring: bool) -> tuple[VaultKeys, str]:
        """Make a new master key. Return it with the recovery code, which is stored nowhere."""
        if passphrase is None and not use_keyring:
            raise _no_way_in()
        if not self.path.parent.is_dir():
            make_private_folder(self.path.parent)
        with self._changing():
            if self.exists():
                raise VaultError(
                    "invalid",
                    f"There is already a vault in {self.path.parent}. Run `memvault unlock`, or "
                    "choose another folder with --home.",
                    "vault_exists",
                )
            keys, code, vault_id = VaultKeys(), new_recovery_code(), secrets.token_hex(16)
            wrapped = Wrapped.wrap(keys.master, recovery_key(code), _context(vault_id, "recovery"))
            slots = Slots(
                vault_id=vault_id,
                recovery=RecoverySlot(recipient=recovery_recipient(code), master=wrapped),
                passphrase=_passphrase_slot(keys, vault_id, passphrase),
            )
            if use_keyring:
                try:
                    slots = self._with_new_keyring_slot(keys, slots)
                except VaultError:
                    if passphrase is None:
                        raise
            self._write(keys, slots)
        return keys, code

    def unlock_with_keyring(self) -> VaultKeys:
        slots = read_slots(self.path)
        if slots.keyring is None:
            raise VaultError(
                "locked", "This vault does not use the OS keyring to unlock.", "no_keyring"
            )
        master = None
        if (stored := self.keyring.get(slots.keyring.entry)) is not None:
            with suppress(ValueError):  # Something else overwrote the entry.
                context = _context(slots.vault_id, "keyring")
                master = slots.keyring.master.unwrap(bytes.fromhex(stored), context)
        if master is None:
            raise VaultError(
                "locked",
                "This vault's entry in the OS keyring was deleted or changed. Unlocking in another "
                "way restores it.",
                "keyring_entry_missing",
            )
        return self._accept(VaultKeys(master), slots)

    def prepare_to_unlock(self, passphrase: str) -> None:
        """If the passphrase is the only way in, stretch it while the caller does other work."""
        with suppress(VaultError):  # Unlocking reports it.
            slots = read_slots(self.path)
            if slots.passphrase and not slots.keyring:
                stretch_ahead(passphrase, slots.passphrase.stretching)

    def unlock_with_passphrase(self, passphrase: str) -> VaultKeys:
        slots = read_slots(self.path)
        if slots.passphrase is None:
            raise VaultError(
                "unauthenticated",
                "This vault has no passphrase. Unlock the OS keyring, or run `memvault recover`.",
                "no_passphrase",
            )
        key = stretch(passphrase, slots.passphrase.stretching)
        master = slots.passphrase.master.unwrap(key, _context(slots.vault_id, "passphrase"))
        if master is None:
            raise wrong_passphrase()
        keys = self._accept(VaultKeys(master), slots)
        self._last_proof = self._proof(slots.passphrase, passphrase)
        return keys

    def unlock_with_recovery_code(self, code: str) -> VaultKeys:
        """The last resort, so it works even when the seal is broken."""
        slots = read_slots(self.path)
        context = _context(slots.vault_id, "recovery")
        master = slots.recovery.master.unwrap(recovery_key(code), context)
        is_ours = recovery_recipient(code) == slots.recovery.recipient
        if master is None and not is_ours:
            raise VaultError(
                "unauthenticated",
                "That recovery code belongs to another vault. Use the one that `memvault init` "
                "showed for this vault.",
                "wrong_recovery_code",
            )
        if master is None:
            raise damaged(self.path)
        keys = VaultKeys(master)
        if not is_ours:
            # Mend the recipient now: the next change would otherwise seal a stranger's.
            with self._changing():
                slot = RecoverySlot(
                    recipient=recovery_recipient(code), master=slots.recovery.master
                )
                write_slots(self.path, slots.model_copy(update={"recovery": slot}))
        self._seal_key = _seal_key(keys)
        return keys

    def verify_passphrase(self, passphrase: str) -> bool:
        """For the gate. Once the right one is known it is quick; a wrong one is always slow."""
        slot = read_slots(self.path).passphrase
        if slot is None:
            return False
        if hmac.compare_digest(self._last_proof, self._proof(slot, passphrase)):
            return True
        try:
            self.unlock_with_passphrase(passphrase)
        except VaultError as error:
            if error.code != "unauthenticated":
                raise
            return False
        return True

    def set_passphrase(self, keys: VaultKeys, new: str | None) -> None:
        """Change the passphrase, or with `None` remove it."""
        with self._changing():
            slots = read_slots(self.path)
            if new is None:
                if slots.keyring is None:
                    raise _no_way_in()
                self.unlock_with_keyring()
            slot = _passphrase_slot(keys, slots.vault_id, new)
            self._write(keys, slots.model_copy(update={"passphrase": slot}))

    def set_keyring(self, keys: VaultKeys, enabled: bool) -> None:
        """Add or remove the keyring slot. Adding it again restores an entry that was deleted."""
        with self._changing():
            slots = self._read_sealed()
            if enabled:
                with suppress(VaultError):
                    self.unlock_with_keyring()
                    return
                self._write(keys, self._with_new_keyring_slot(keys, slots))
            elif slots.passphrase is None:
                raise _no_way_in()
            else:
                self._write(keys, slots.model_copy(update={"keyring": None}))
            if slots.keyring is not None:
                # Without its slot the old entry opens nothing, so one left behind does no harm.
                with suppress(VaultError):
                    self.keyring.delete(slots.keyring.entry)

    def delete_keyring_entry(self) -> bool:
        """Unlike `set_keyring`, it fails if the entry stays. Returns whether the file names one."""
        slot = read_slots(self.path).keyring
        if slot is not None:
            self.keyring.delete(slot.entry)
        return slot is not None

    def _with_new_keyring_slot(self, keys: VaultKeys, slots: Slots) -> Slots:
        # Always a new name: some keyrings replace an entry by deleting it first.
        entry, key = f"key-{secrets.token_hex(4)}", secrets.token_bytes(KEY_BYTES)
        OsKeyring(slots.vault_id, self.path.parent).set(entry, key.hex())
        wrapped = Wrapped.wrap(keys.master, key, _context(slots.vault_id, "keyring"))
        return slots.model_copy(update={"keyring": KeyringSlot(entry=entry, master=wrapped)})

    @contextmanager
    def _changing(self) -> Iterator[None]:
        lock = try_lock(self.path.with_suffix(".lock"), patience=math.inf)
        assert lock
        try:
            yield
        finally:
            lock.release()

    def _write(self, keys: VaultKeys, slots: Slots) -> None:
        seal_key = _seal_key(keys)
        write_slots(self.path, slots.model_copy(update={"seal": _seal(seal_key, slots)}))
        self._seal_key = seal_key

    def _read_sealed(self) -> Slots:
        slots = read_slots(self.path)
        if self._seal_key is not None:
            self._check_seal(self._seal_key, slots)
        return slots

    def _accept(self, keys: VaultKeys, slots: Slots) -> VaultKeys:
        """Refuse an edited file, and one swapped for another vault's since the last unlock."""
        seal_key = _seal_key(keys)
        self._check_seal(seal_key, slots)
        self._check_seal(self._seal_key or seal_key, slots)
        self._seal_key = seal_key
        return keys

    def _check_seal(self, seal_key: bytes, slots: Slots) -> None:
        if not hmac.compare_digest(slots.seal, _seal(seal_key, slots)):
            raise damaged(self.path, "Restore it from a backup, or run `memvault recover`")

    def _proof(self, slot: PassphraseSlot, passphrase: str) -> bytes:
        """Bound to the slot, so that a changed passphrase stops passing at once."""
        message = slot.master.ciphertext.encode() + passphrase_bytes(passphrase)
        return hmac.digest(self._proof_key, message, "sha256")


def _context(vault_id: str, slot: str) -> bytes:
    return f"memvault/1/{vault_id}/{slot}".encode()


def _seal_key(keys: VaultKeys) -> bytes:
    return derive_key(keys.master, "key-file")


def _seal(seal_key: bytes, slots: Slots) -> str:
    gate = "open" if slots.passphrase is None else "gated"
    facts = f"{slots.vault_id}/{slots.recovery.recipient}/{gate}"
    return hmac.digest(seal_key, facts.encode(), "sha256").hex()


def _passphrase_slot(
    keys: VaultKeys, vault_id: str, passphrase: str | None
) -> PassphraseSlot | None:
    if passphrase is None:
        return None
    if not passphrase.strip():
        raise VaultError("invalid", "The passphrase is empty. Choose one of several words.")
    stretching = Stretching(salt=secrets.token_hex(16))
    key = stretch(passphrase, stretching)
    wrapped = Wrapped.wrap(keys.master, key, _context(vault_id, "passphrase"))
    return PassphraseSlot(stretching=stretching, master=wrapped)


def wrong_passphrase() -> VaultError:
    return VaultError(
        "unauthenticated",
        "Wrong passphrase. Try again, or run `memvault recover` if it is lost.",
        "wrong_passphrase",
    )


def _no_way_in() -> VaultError:
    return VaultError(
        "invalid",
        "A vault needs a passphrase or the OS keyring, and this would leave it with neither. "
        "Set a passphrase: at the prompt, or in MEMVAULT_PASSPHRASE.",
        "no_way_in",
    )
