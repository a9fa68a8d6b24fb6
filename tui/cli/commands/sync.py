"""`sync`: one memory on several machines, through a folder that they already share."""

import os
from pathlib import Path
from typing import Annotated

import typer

from sync.folder.protocol import (
    SYNC_CODE,
    SYNC_INIT,
    SYNC_JOIN,
    SYNC_LEAVE,
    SYNC_NOW,
    SYNC_REMOVE_DEVICE,
    SYNC_STATUS,
    DeviceInfo,
    SyncStatus,
)
from tui.cli.framework import (
    Yes,
    ask_secret,
    command,
    emit,
    group,
    has_terminal,
    owner,
    read_stdin,
    require_consent,
    tell,
)
from tui.wording import sync_summary
from vault.home import Home
from vault.model.errors import VaultError
from vault.model.text import count_of, printable, require_label
from vault.protocol.daemon import UNLOCK

Folder = Annotated[
    str, typer.Argument(metavar="DIR", help="A folder that Syncthing, Dropbox or the like shares.")
]
Name = Annotated[
    str | None, typer.Option("--name", help="What to call this device. By default its host name.")
]


def register(app: typer.Typer) -> None:
    commands = group(app, "sync", "Moving memory", "Use one memory on several machines.")
    for function in (init, join, now, status, devices, code, remove, leave):
        command(commands, function.__name__)(function)


def init(folder: Folder, name: Name = None) -> None:
    """Start syncing through a folder, and show the code that pairs other devices."""
    with owner() as client:
        result = client.call(SYNC_INIT, folder=_absolute(folder), name=name)
    emit(result, f"Syncing through {result['folder']}.\n\n{_pairing_help(result['code'])}")
    _warn(result)


def join(folder: Folder, name: Name = None) -> None:
    """Merge this vault with a sync folder, or restore a vault from one.

    It reads the pairing code, or the recovery code of a paired vault, from standard input. If
    there is no vault yet, it creates one.
    """
    path = _absolute(folder)
    given = ask_secret("Pairing code or recovery code") if has_terminal() else read_stdin(4096)
    if not given or not given.strip():
        raise VaultError("invalid", "No code was given. Send it on standard input.")
    if name is not None:
        require_label(name, "name")
    created, passphrase = {}, None
    if not Home().has_vault:
        created["recovery_code"], passphrase = _new_vault(Path(path), given)
    with owner() as client:
        if passphrase is not None:
            client.passphrase = passphrase
            client.call(UNLOCK, passphrase=passphrase)
        result = client.call(SYNC_JOIN, folder=path, code=given, name=name)
    emit({**result, **created}, f"Syncing through {result['folder']}. {sync_summary(result)}")
    _warn(result)


def now() -> None:
    """Publish every change and merge all that the folder holds. The daemon does so by itself."""
    with owner() as client:
        result = client.call(SYNC_NOW)
    emit(result, sync_summary(result))
    _warn(result)


def status() -> None:
    """Show the folder, the devices, and anything that needs a look."""
    with owner() as client:
        result = client.call(SYNC_STATUS)
    emit(result, lambda: _print_status(result))


def devices() -> None:
    """List the paired devices."""
    with owner() as client:
        items = client.call(SYNC_STATUS)["devices"]
    emit({"items": items}, lambda: _print_devices(items))


def code() -> None:
    """Show the pairing code again."""
    with owner() as client:
        result = client.call(SYNC_CODE)
    emit(result, _pairing_help(result["code"]))


def remove(
    device: Annotated[str, typer.Argument(help="Its name, or the start of its id.")],
    yes: Yes = False,
) -> None:
    """Shut out a lost device: move the folder to a new key, and list the credentials to rotate."""
    require_consent(f"Remove {device}, and rewrite the folder under a new key?", yes)
    with owner() as client:
        result = client.call(SYNC_REMOVE_DEVICE, device=device)
    names = ", ".join(result["rotate"])
    emit(
        result,
        f"Removed {result['name']} ({result['removed']}). The other devices get the new key by "
        "themselves, and the old pairing code no longer works.\nIt keeps what it already had. "
        "Take the folder away from it in your sharing tool too.\n"
        + (f"Rotate these credentials: {names}." if names else "No credentials need rotating."),
    )


def leave(yes: Yes = False) -> None:
    """Stop syncing this vault. It keeps its memories, and so do the folder and other devices."""
    require_consent("Stop syncing? What you forget here will no longer leave the folder.", yes)
    with owner() as client:
        result = client.call(SYNC_LEAVE)
    emit(result, f"No longer syncing through {result['left']}.")


def _absolute(folder: str) -> str:
    if not folder.strip():
        raise VaultError("invalid", "The folder's name is empty. Name the shared folder.")
    return os.path.abspath(os.path.expanduser(folder))


def _new_vault(folder: Path, given: str) -> tuple[str, str | None]:
    from sync.folder.pairing import read_roster, require_apart
    from tui.cli.new_vault import create_to_restore

    # A wrong code or folder must not leave an empty vault behind.
    require_apart(Home().folder, folder)
    read_roster(folder, given)
    return create_to_restore(Home())


def _pairing_help(pairing_code: str) -> str:
    return (
        f"Pairing code: {pairing_code}\n\nOn each other machine, run `memvault sync join DIR` and "
        "enter it. Keep it secret: with the folder, it opens every memory."
    )


def _warn(result: SyncStatus) -> None:
    if result["conflicts"]:
        tell(_conflicts(result))
    if result["problems"]:
        tell(
            f"Sync has {count_of(len(result['problems']), 'problem')}. See `memvault sync status`."
        )


def _conflicts(result: SyncStatus) -> str:
    waiting = count_of(result["conflicts"], "concurrent change")
    return f"The inbox holds {waiting} for you to decide on. See `memvault list --inbox`."


def _print_status(result: SyncStatus) -> None:
    from tui.cli.render import local_time, print_fields

    if not result["enabled"]:
        print("Sync is off. Start it with `memvault sync init DIR`.")
        return
    print_fields(
        [
            ("Folder", result["folder"]),
            ("State", {"attention": "needs a look"}.get(result["state"], result["state"])),
            ("Last sync", local_time(result["last_sync_at"], seconds=True)),
            ("Not yet sent", count_of(result["unpublished"], "record")),
            ("Segments", result["segments"]),
            ("Conflicts", _conflicts(result) if result["conflicts"] else None),
        ]
    )
    print()
    _print_devices(result["devices"])
    for problem in result["problems"]:
        print(printable(f"\n{problem['message']}\n  {problem['fix']}"))


def _print_devices(items: list[DeviceInfo]) -> None:
    from tui.cli.render import local_time, print_table

    print_table(
        ("Id", "Paired", "Last wrote", "Device"),
        (
            (
                each["id"],
                local_time(each["joined_at"]),
                local_time(each["last_seen_at"]),
                each["name"]
                + " (this one)" * each["this"]
                + " (removed)" * each["removed"]
                + " (upgrade memvault there)" * each.get("needs_upgrade", False),
            )
            for each in items
        ),
        "Sync is off, so no device is paired.",
    )
