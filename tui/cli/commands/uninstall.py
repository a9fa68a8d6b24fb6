"""`uninstall`: take memvault out of everything that it put itself into."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Annotated, TypedDict

import typer

from memvault.launch import PASSPHRASE_VARIABLE
from memvault.system.login import service_for
from tui.cli.commands import daemon, export, service
from tui.cli.framework import (
    Yes,
    ask_secret,
    ask_text,
    ask_yes_no,
    command,
    emit,
    fitted,
    has_terminal,
    owner,
    require_consent,
    tell,
)
from tui.failure import from_os_error
from vault.home import Home
from vault.model.errors import VaultError
from vault.model.text import count_of
from vault.protocol.access import AGENT_LIST
from vault.protocol.authority import SECRET_LIST, SECRET_REMOVE
from vault.protocol.daemon import KEY_KEYRING, STATUS, UNLOCK
from vault.server.owner_client import OwnerClient


class Outcome(TypedDict):
    export: str | None
    clients: list[str]
    service: bool
    keyring_entries: int
    vault_deleted: bool
    left: list[str]
    """What stays on purpose."""
    problems: list[str]


def register(app: typer.Typer) -> None:
    command(app, "uninstall", "The vault")(uninstall)


def uninstall(
    export_to: Annotated[
        str | None,
        typer.Option("--export", metavar="FILE", help="First write an encrypted bundle there."),
    ] = None,
    delete_vault: Annotated[
        bool, typer.Option("--delete-vault", help="Also delete the vault, for good.")
    ] = False,
    yes: Yes = False,
) -> None:
    """Remove memvault from your clients, from login and from the OS keyring.

    It offers an export first. The vault stays unless you ask for it to go. Stored credentials are
    deleted with the keyring's entries, and no export holds them.
    """
    from vault.agents.connect import clients_with_entries

    home, may_ask = Home(), has_terminal() and not yes
    clients = clients_with_entries(home)
    outcome: Outcome = {
        "export": None,
        "clients": [],
        "service": False,
        "keyring_entries": 0,
        "vault_deleted": False,
        "left": [],
        "problems": [],
    }
    going = [
        *(f"its entries in the settings of {name}" for name in clients),
        *["its start at login"] * service_for(home).file.exists(),
        *["its key and any stored credentials in the OS keyring"] * home.has_vault,
        *[f"the vault in {home.folder}, for good"] * (delete_vault and home.has_vault),
    ]
    if not going:
        return emit(outcome, f"There is nothing to remove: {home.folder} has no vault.")
    tell("\n  ".join(["This removes:", *going]))
    require_consent("Go on?", yes)
    client = _opened(home, outcome)
    if may_ask and client and export_to is None and ask_yes_no("Export your memory first?", True):
        export_to = ask_text("To which file?", f"~/memvault-{date.today()}.age")
    if export_to is not None:
        outcome["export"] = _export(client, export_to, outcome)
    if may_ask and client and not delete_vault:
        question = f"Type `delete` to delete the vault in {home.folder} too, or Enter to keep it"
        delete_vault = ask_text(question).lower() == "delete"

    _disconnect(home, client, clients, outcome)
    if client is not None:
        with client, _noting_failure(outcome):
            _clear_vault(client, outcome, will_go=delete_vault)
    with _noting_failure(outcome):
        outcome["service"] = service.remove_service(home) is not None
    with _noting_failure(outcome):
        daemon.stop_daemon(home)
    if delete_vault and home.has_vault and not outcome["problems"]:
        with _noting_failure(outcome):
            _delete(home, outcome)
    if home.has_vault:
        outcome["left"].insert(0, f"the vault in {home.folder}; `memvault setup` takes it up again")
    emit(outcome, fitted(_summary(outcome)))
    if outcome["problems"]:
        raise typer.Exit(1)
    return None


@contextmanager
def _noting_failure(outcome: Outcome) -> Iterator[None]:
    try:
        yield
    except VaultError as error:
        outcome["problems"].append(error.message)
    except OSError as error:
        outcome["problems"].append(from_os_error(error).message)


def _opened(home: Home, outcome: Outcome) -> OwnerClient | None:
    """Past the gate. A vault that will not open must not keep the clients' entries in place."""
    from vault.keys.slots import KeyFile

    if not home.has_vault:
        return None
    try:
        client = owner()
        if KeyFile(home.keys).has_passphrase:
            client.passphrase = ask_secret("Vault passphrase", PASSPHRASE_VARIABLE)
            if not client.passphrase:
                message = f"It needs the passphrase: use a terminal, or set {PASSPHRASE_VARIABLE}."
                raise VaultError("forbidden", message, "passphrase_required")
        client.call(UNLOCK, passphrase=client.passphrase)
    except VaultError as error:
        if error.reason == "wrong_passphrase":
            raise
        outcome["problems"].append(f"The vault and its keyring entries stay. {error.message}")
        return None
    return client


def _export(client: OwnerClient | None, file: str, outcome: Outcome) -> str:
    if client is None:
        causes = " ".join(outcome["problems"]) or "There is no vault."
        raise VaultError("unavailable", f"Nothing was exported, so nothing was removed. {causes}")
    result = export.export_bundle(client, file)
    if result["left_out"]:
        outcome["problems"].append("The export lacks damaged records. Run `memvault check`.")
    tell(f"Exported {count_of(result['records'], 'record')} to {result['path']}.")
    return str(result["path"])


def _disconnect(home: Home, client: OwnerClient | None, names: list[str], outcome: Outcome) -> None:
    from vault.agents import connect

    for name in names:
        with _noting_failure(outcome):
            connect.remove_entries(name, home)
            outcome["clients"].append(name)
            if client is not None:
                connect.revoke_agent(client, name)


def _clear_vault(client: OwnerClient, outcome: Outcome, *, will_go: bool) -> None:
    """Remove its keyring entries, and note what else only it knows of."""
    status = client.call(STATUS)
    agents = [each["name"] for each in client.call(AGENT_LIST)["items"] if not each["revoked"]]
    places: dict[str, Sequence[str | None]] = {
        "the backups in": [status.get("backup_folder")],
        "the sync folder": [status["sync"]["folder"]],
        "the unencrypted mirror": status["mirrors"],
        "any entry that you pasted for": agents,
    }
    outcome["left"] += [f"{what} {it}" for what, found in places.items() for it in found if it]
    for credential in client.call(SECRET_LIST)["items"]:
        client.call(SECRET_REMOVE, name=credential["name"])
        outcome["keyring_entries"] += 1
    if will_go or not status["has_keyring"]:
        return
    if status["has_passphrase"]:
        _drop_key(client.home, outcome)
        client.call(KEY_KEYRING, enabled=False)
    else:
        outcome["left"].append("the vault's key in the OS keyring, since it has no passphrase")


def _drop_key(home: Home, outcome: Outcome) -> None:
    from vault.keys.slots import KeyFile

    outcome["keyring_entries"] += KeyFile(home.keys).delete_keyring_entry()


def _delete(home: Home, outcome: Outcome) -> None:
    from vault.service.deletion import delete_vault

    _drop_key(home, outcome)
    others = delete_vault(home)
    outcome["vault_deleted"] = True
    if others:
        outcome["left"].append(f"what else is in {home.folder}, such as {others[0]}")


def _summary(outcome: Outcome) -> str:
    removed = [
        *[f"the entries for {', '.join(outcome['clients'])}"] * bool(outcome["clients"]),
        *["the start at login"] * outcome["service"],
        *[
            count_of(n, "keyring entry", "keyring entries")
            for n in [outcome["keyring_entries"]]
            if n
        ],
        *["the vault"] * outcome["vault_deleted"],
    ]
    lines = [
        f"Removed {'; '.join(removed) or 'nothing'}.",
        *(f"Left: {each}." for each in outcome["left"]),
        *(f"Not done: {each}" for each in outcome["problems"]),
        "Mend that, and run `memvault uninstall` again."
        if outcome["problems"]
        else "To remove the program too: `uv tool uninstall memvault`, or the same with pipx.",
    ]
    return "\n".join(lines)
