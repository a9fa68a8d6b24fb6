"""Find a backup, and make its key from a recovery code. The rest is the import of a bundle."""

from pathlib import Path

from sync.bundle import envelope
from vault.keys.recovery import find_recovery_code, recovery_identity
from vault.model.errors import VaultError


def find_backup(path: Path, key: envelope.Key) -> Path:
    """Given a folder, its newest backup for that key: several vaults may share the folder."""
    if path.is_dir():
        if not (found := sorted(path.glob("memvault-*Z-*.age"))):
            raise VaultError("not_found", f"There is no backup in {path}. Name its file.")
        path = next(
            (each for each in found[::-1] if not envelope.is_for_others(each, key)), found[-1]
        )
    elif not path.is_file():
        raise VaultError("not_found", f"There is no backup at {path}. Check the path.")
    if envelope.needs_passphrase(path):
        raise VaultError(
            "invalid",
            f"{path} is an export with a passphrase of its own, which no recovery code opens. "
            "Restore it with `memvault import FILE --own`.",
            "not_a_backup",
        )
    return path


def recovery_key(typed: str) -> envelope.Key:
    if not typed.strip():
        raise VaultError(
            "invalid",
            "Nothing was restored. Give the recovery code of the vault that made the backup, at "
            "the prompt or on standard input.",
            "no_key",
        )
    identity = recovery_identity(find_recovery_code(typed))
    return envelope.Key(identity=identity, is_recovery_code=True)
