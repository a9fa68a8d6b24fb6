"""What each system's keyring is, and what to tell a person when it fails."""

import sys
from dataclasses import dataclass

SECRET_SERVICE = "keyring.backends.SecretService.Keyring"
CREDENTIAL_MANAGER = "keyring.backends.Windows.WinVaultKeyring"


@dataclass(frozen=True)
class Keyring:
    backend: str | None
    """The one secure backend. Left to choose, `keyring` may store plain text, or nothing."""
    patience: float = 5.0
    when_slow: str = "Check whether it is locked or is showing a prompt, then try again."
    when_absent: str = "Leave the choice of backend to memvault, and try again."


def system_keyring() -> Keyring:
    if sys.platform == "win32":
        return Keyring(CREDENTIAL_MANAGER)
    if sys.platform == "darwin":
        # The Keychain trusts one binary, so after Python is upgraded it asks a person first.
        return Keyring(
            "keyring.backends.macOS.Keyring",
            patience=120.0,
            when_slow="macOS asks again after Python is upgraded: choose Always Allow in its "
            "Keychain dialog, then try again.",
        )
    if sys.platform == "linux":
        return Keyring(
            SECRET_SERVICE,
            when_absent="Install gnome-keyring or another Secret Service and unlock it in a D-Bus "
            "session; with no desktop, use `dbus-run-session` and `gnome-keyring-daemon --unlock`.",
        )
    return Keyring(None, when_absent="Use a passphrase.")
