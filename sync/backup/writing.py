"""Write one backup, and read it back before it takes its name."""

import secrets
from datetime import UTC, datetime
from pathlib import Path

from memvault.system.files import create, flush_to_disk, replace
from sync.backup.catalog import Generation
from sync.bundle import envelope
from sync.bundle.daemon.export_pages import VaultSource
from sync.bundle.writing import Written, write_bundle
from sync.progress import Progress
from vault.model.errors import VaultError
from vault.model.times import SECOND
from vault.service.vault import Vault


def new_generation(folder: str, now: int) -> Generation:
    """The random part keeps apart two vaults that share a folder."""
    name = f"memvault-{datetime.fromtimestamp(now / SECOND, UTC):%Y%m%dT%H%M%SZ}"
    return Generation(str(Path(folder, f"{name}-{secrets.token_hex(3)}.age")), now)


def write_backup(vault: Vault, generation: Generation) -> Written:
    """The vault knows only the public half of the recovery code's key.

    So a second key, dropped afterwards, reads the file back, and nothing in the vault opens it.
    """

    def go_on(_progress: Progress) -> None:
        if vault.closing.is_set():
            raise VaultError("locked", "No backup was made: the vault was locked meanwhile.")

    secret, public = envelope.new_key_pair()
    lock = envelope.Lock(recipients=(vault.key_file.recovery_recipient, public))
    unfinished = generation.unfinished_path
    try:
        with create(unfinished) as file:
            written = write_bundle(VaultSource(vault), file, lock, vault.home.folder, go_on)
            file.flush()
            flush_to_disk(file.fileno())
        with unfinished.open("rb") as file:
            is_intact = envelope.plaintext_sha256(file, secret) == written.sha256
        if not is_intact:
            raise VaultError(
                "unavailable",
                f"No backup was made: the file in {unfinished.parent} did not read back as it was "
                "written. Check that disk, or choose another with `memvault backup set DIR`.",
                "backup_unreadable",
            )
        replace(unfinished, generation.path)
    finally:
        unfinished.unlink(missing_ok=True)
    return written
