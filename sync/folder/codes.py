"""The pairing code, which is the folder's key in a form that can be copied out by hand."""

from vault.keys.recovery import new_recovery_code, recovery_identity
from vault.model.errors import VaultError

_PREFIX = "SYNC-"


def new_pairing_code() -> str:
    """A recovery code's letters and checksum, with a prefix that tells the two apart."""
    return _PREFIX + new_recovery_code()


def is_pairing_code(code: str) -> bool:
    return sum(map(str.isalnum, code)) > 32 and _letters(code).startswith("SYNC")


def identity_of(code: str) -> str:
    """The age identity behind a pairing code or a recovery code."""
    try:
        return recovery_identity(_letters(code)[4:] if is_pairing_code(code) else code)
    except VaultError:
        raise VaultError(
            "unauthenticated",
            "That code is mistyped or incomplete. Compare it with what `memvault sync code` shows "
            "on a paired device, or with your recovery code.",
            "mistyped_code",
        ) from None


def _letters(code: str) -> str:
    return "".join(filter(str.isalnum, code)).upper()
