"""The dialogue that makes a vault, for `init` and for commands that restore into a new one."""

import os

from memvault.launch import PASSPHRASE_VARIABLE
from tui.cli.framework import ask_yes_no, choose_passphrase, tell
from tui.wording import NO_GATE
from vault.home import Home
from vault.model.errors import VaultError


def create(
    home: Home, *, no_keyring: bool = False, no_passphrase: bool = False
) -> tuple[str, str | None]:
    """Returns the recovery code, which the caller must show, and the passphrase."""
    from tui.cli.diagnosis import synced_folder
    from vault.keys.os_keyring import is_usable
    from vault.keys.slots import KeyFile
    from vault.service.creation import create_vault, refuse_existing

    refuse_existing(home)
    if warning := synced_folder(home):
        tell(f"{warning.message} {warning.fix}")
    use_keyring = not no_keyring and is_usable()
    if not no_keyring and not use_keyring:
        tell("There is no usable OS keyring, so you will unlock the vault with its passphrase.")
    if no_passphrase and use_keyring:
        tell(NO_GATE)
    passphrase = None if no_passphrase else _first_passphrase(use_keyring)
    code = create_vault(home, passphrase, use_keyring)
    if use_keyring and not KeyFile(home.keys).has_keyring:
        tell("The OS keyring did not take the key. `memvault key keyring --on` tries again.")
    return code, passphrase


def create_to_restore(home: Home) -> tuple[str, str | None]:
    code, passphrase = create(home)
    # Said at once, because the import may still fail.
    tell(
        f"{announcement(home, code)} The old vault's code does not open this one.\nNext: `memvault "
        "setup`, for your clients and a backup folder.\n"
    )
    return code, passphrase


def announcement(home: Home, code: str) -> str:
    return (
        f"Created a vault in {home.folder}.\n\nRecovery code: {code}\n\nWrite it down and keep it "
        "away from this machine. It is shown only now. Nothing else opens your backups, or the "
        "vault if you lose the passphrase."
    )


def _first_passphrase(has_keyring: bool) -> str | None:
    while True:
        secret = choose_passphrase("Choose a passphrase", os.environ.get(PASSPHRASE_VARIABLE))
        if secret:
            return secret
        if secret is None:
            decline = ", or decline one with `memvault init --no-passphrase`" if has_keyring else ""
            raise VaultError(
                "invalid",
                "No vault was made: it needs a passphrase, and there is no terminal to ask on. "
                f"Set {PASSPHRASE_VARIABLE}{decline}.",
            )
        if not has_keyring:
            tell("With no keyring, the vault needs a passphrase.")
        elif ask_yes_no(f"{NO_GATE} Go on without one?"):
            return None
