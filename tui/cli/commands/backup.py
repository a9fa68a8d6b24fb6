"""`backup`: bundles that the daemon writes by itself, and restoring one."""

import os
from pathlib import Path
from typing import Annotated

import typer

from sync.backup.protocol import BACKUP_NOW, BACKUP_OFF, BACKUP_SET, BACKUP_STATUS, BackupStatus
from tui.backup_wording import HOW_BACKUPS_GO, made, same_disk_caution
from tui.cli.framework import (
    Yes,
    ask_secret,
    command,
    emit,
    group,
    has_terminal,
    owner,
    read_stdin,
    tell,
)
from vault.model.errors import VaultError
from vault.server.owner_client import OwnerClient


def register(app: typer.Typer) -> None:
    backup = group(app, "backup", "Moving memory", "Encrypted backups that make themselves.")
    command(backup, "set")(set_folder)
    command(backup, "now")(back_up)
    command(backup, "status")(status)
    command(backup, "restore")(restore)
    command(backup, "off")(turn_off)


def set_folder(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="On another disk, or in a cloud.")],
) -> None:
    """Back up to a folder: now, and then daily while anything changes."""
    with owner() as client:
        state = start_backups(client, folder)
    emit(state, f"{made(state['items'][0])}\n{HOW_BACKUPS_GO}")


def start_backups(client: OwnerClient, folder: str) -> BackupStatus:
    if not folder.strip():
        raise VaultError("invalid", "Nothing was changed: the folder's name is empty.", "usage")
    path = os.path.abspath(os.path.expanduser(folder))
    client.call(BACKUP_SET, folder=path)
    client.call(BACKUP_NOW)
    state = client.call(BACKUP_STATUS)
    for line in (*state["problems"], *same_disk_caution(Path(path), client.home)):
        tell(line)
    return state


def back_up() -> None:
    """Make a backup at once. It needs no passphrase."""
    with owner() as client:
        result = client.call(BACKUP_NOW)
        problems = client.call(BACKUP_STATUS)["problems"]
    for problem in problems:
        tell(problem)
    emit(result, made(result))


def status() -> None:
    """List the backups, and say what keeps the next one from being made."""
    with owner() as client:
        state = client.call(BACKUP_STATUS)
    emit(state, lambda: _print_status(state))
    for problem in state["problems"]:
        tell(problem)


def restore(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A backup, or its folder for the newest.")
    ],
    yes: Yes = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only check it, and show what it would add.")
    ] = False,
) -> None:
    """Merge a backup into this vault, or into a new one if there is none.

    It needs the recovery code of the vault that made it: at the prompt, or on standard input.
    """
    from sync.backup.restoring import find_backup, recovery_key
    from tui.cli.bundle_import import import_bundle

    code = ask_secret("Recovery code") if has_terminal() else read_stdin()
    key = recovery_key(code or "")
    path = find_backup(Path(os.path.expanduser(file)), key)
    import_bundle(path, own=True, yes=yes, dry_run=dry_run, project=None, key=key)


def turn_off() -> None:
    """Stop making backups. Those that were made stay, and forgetting no longer reaches them."""
    with owner() as client:
        emit(client.call(BACKUP_OFF), "Backups are off. `memvault backup set DIR` turns them on.")


def _print_status(state: BackupStatus) -> None:
    from rich.filesize import decimal

    from tui.cli.render import local_time, print_fields, print_table

    if not state["enabled"]:
        print("Backups are off. `memvault backup set DIR` turns them on.")
        return
    since = "changed; the next backup comes within a day" if state["changed"] else "unchanged"
    print_fields([("Folder", state["folder"]), ("The vault", since)])
    rows = [
        (
            local_time(it["made_at"]),
            f"{it['records']:,}",
            decimal(it["bytes"]),
            Path(it["file"]).name,
        )
        for it in state["items"]
    ]
    print_table(("Made", "Records", "Size", "File"), rows, "There is no backup in it.")
