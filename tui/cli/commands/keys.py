"""`init`, `lock`, `unlock`, `recover`, `passphrase` and `key`."""

import os
from typing import Annotated

import typer

from memvault.launch import PASSPHRASE_VARIABLE
from tui.cli import new_vault
from tui.cli.framework import (
    Yes,
    ask_secret,
    choose_passphrase,
    command,
    emit,
    group,
    has_terminal,
    owner,
    read_stdin,
    require_consent,
    tell,
)
from tui.wording import NO_GATE
from vault.home import Home
from vault.model.errors import VaultError
from vault.protocol.daemon import (
    KEY_EXPORT,
    KEY_KEYRING,
    LOCK,
    PASSPHRASE_SET,
    RECOVER,
    STATUS,
    UNLOCK,
)

NEW_PASSPHRASE_VARIABLE = "MEMVAULT_NEW_PASSPHRASE"
_KEYRING_ALONE = "Use the keyring alone. An agent with a shell can then decide in your name."


def register(app: typer.Typer) -> None:
    command(app, "init", "Start here")(init)
    for function in (lock, unlock, recover, passphrase):
        command(app, function.__name__, "The vault")(function)
    key = group(app, "key", "The vault", "The key that encrypts the vault.")
    command(key, "export")(export_key)
    command(key, "keyring")(set_keyring)


def init(
    no_keyring: Annotated[
        bool, typer.Option("--no-keyring", help="Keep the key out of the OS keyring.")
    ] = False,
    no_model: Annotated[
        bool, typer.Option("--no-model", help="Skip the 24 MB download; search by keywords.")
    ] = False,
    no_passphrase: Annotated[bool, typer.Option("--no-passphrase", help=_KEYRING_ALONE)] = False,
) -> None:
    """Create the vault, and show its recovery code once."""
    from tui.cli.model_download import try_fetch_model
    from vault.keys.slots import KeyFile

    home = Home()
    code, secret = new_vault.create(home, no_keyring=no_keyring, no_passphrase=no_passphrase)
    has_keyring = KeyFile(home.keys).has_keyring
    emit(
        {"recovery_code": code, "home": str(home.folder), "has_keyring": has_keyring},
        f"{new_vault.announcement(home, code)}\nNext: `memvault setup` connects your clients.",
    )
    if not no_model:
        try_fetch_model()
    if not has_keyring and not os.environ.get(PASSPHRASE_VARIABLE):
        with owner() as client:  # They have just typed it; do not ask again.
            client.call(UNLOCK, passphrase=secret)


def lock() -> None:
    """Close the vault and drop its key. It stays locked until `unlock`."""
    with owner() as client:
        emit(client.call(LOCK), "Locked. `memvault unlock` opens it again.")


def unlock() -> None:
    """Open the vault, from the OS keyring or with the passphrase."""
    from vault.keys.session_bus import remember_bus
    from vault.keys.slots import KeyFile

    home = Home()
    home.require_vault()
    remember_bus(home.folder)
    with owner() as client:
        has_passphrase = KeyFile(home.keys).has_passphrase
        secret = (has_passphrase and os.environ.get(PASSPHRASE_VARIABLE)) or None
        try:
            result = client.call(UNLOCK, passphrase=secret)
        except VaultError as error:
            if not (error.reason or "").startswith(("keyring", "no_keyring")):
                raise
            if not has_passphrase or (secret := ask_secret("Passphrase")) is None:
                raise _stays_locked(error, has_passphrase) from None
            result = client.call(UNLOCK, passphrase=secret)
    emit(result, "Unlocked.")


def recover() -> None:
    """Open the vault with its recovery code, and set a new passphrase.

    With no terminal, the code is read from standard input, and the new passphrase from
    MEMVAULT_NEW_PASSPHRASE, the next line of input, or MEMVAULT_PASSPHRASE.
    """
    Home().require_vault()
    given = (ask_secret("Recovery code") or "") if has_terminal() else read_stdin()
    if not (lines := given.lstrip().splitlines()):
        raise VaultError("invalid", "Give the recovery code, at the prompt or on standard input.")
    new = _new_passphrase(lines[1:], os.environ.get(PASSPHRASE_VARIABLE))
    with owner() as client:
        result = client.call(RECOVER, code=lines[0], new_passphrase=new)
    emit(result, "Unlocked, with the new passphrase.")


def passphrase(
    remove: Annotated[bool, typer.Option("--remove", help=_KEYRING_ALONE)] = False,
) -> None:
    """Change the passphrase.

    With no terminal, the present one is read from MEMVAULT_PASSPHRASE, and the new one from
    MEMVAULT_NEW_PASSPHRASE or standard input.
    """
    with owner() as client:
        if client.call(STATUS)["has_passphrase"]:
            client.passphrase = ask_secret("Present passphrase", PASSPHRASE_VARIABLE)
        if remove:
            tell(NO_GATE)
        piped = not (remove or has_terminal() or os.environ.get(NEW_PASSPHRASE_VARIABLE))
        new = None if remove else _new_passphrase(read_stdin().splitlines() if piped else [])
        result = client.call(PASSPHRASE_SET, new_passphrase=new)
    emit(result, "The passphrase is removed." if remove else "The passphrase is changed.")


def export_key(yes: Yes = False) -> None:
    """Print the raw SQLCipher key of vault.db, so that any SQLCipher tool can read it."""
    require_consent("Whoever has this key and vault.db can read everything. Print it?", yes)
    with owner() as client:
        result = client.call(KEY_EXPORT)
    emit(result, result["key"])


def set_keyring(
    enabled: Annotated[bool, typer.Option("--on/--off", help="Add or remove the entry.")] = True,
) -> None:
    """Let the OS keyring unlock the vault, or stop it from doing so."""
    from vault.keys.session_bus import remember_bus

    with owner() as client:
        remember_bus(client.home.folder)
        result = client.call(KEY_KEYRING, enabled=enabled)
    emit(result, f"The keyring {'now unlocks' if enabled else 'no longer unlocks'} this vault.")


def _stays_locked(cause: VaultError, has_passphrase: bool) -> VaultError:
    way_in = (
        f"To use the passphrase, run this in a terminal or set {PASSPHRASE_VARIABLE}."
        if has_passphrase
        else "`memvault recover` opens the vault with its recovery code."
    )
    return VaultError("locked", f"{cause.message} {way_in}", cause.reason)


def _new_passphrase(piped_lines: list[str], fallback: str | None = None) -> str:
    given = os.environ.get(NEW_PASSPHRASE_VARIABLE) or next(filter(None, piped_lines), fallback)
    new = choose_passphrase("New passphrase", given)
    if not new:
        raise VaultError(
            "invalid",
            f"Nothing was changed. Give the new passphrase at the prompt, on standard input or in "
            f"{NEW_PASSPHRASE_VARIABLE}.",
        )
    return new
