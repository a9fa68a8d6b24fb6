"""`memvault export`."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from tui.cli.framework import (
    Json,
    ask_yes_no,
    choose_passphrase,
    command,
    emit,
    has_terminal,
    owner,
    project_argument,
    tell,
)
from vault.home import Home
from vault.model.errors import VaultError
from vault.model.text import count_of
from vault.server.owner_client import OwnerClient

_PLAIN_SUFFIXES = {".csv": "csv", ".md": "markdown", ".json": "pam"}


def register(app: typer.Typer) -> None:
    command(app, "export", "Moving memory")(export_memory)


def export_memory(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The file to write.", readable=False)
    ],
    format: Annotated[
        Literal["bundle", "pam", "markdown", "csv"] | None,
        typer.Option(help="Only a bundle, the default, is encrypted."),
    ] = None,
    recipients: Annotated[
        list[str] | None,
        typer.Option(
            "--recipient",
            "-r",
            metavar="AGE_KEY",
            help="Encrypt to this age or SSH public key, not a passphrase. Repeat it for more.",
        ),
    ] = None,
    projects: Annotated[
        list[str] | None,
        typer.Option("--project", "-p", help="Only this project. Repeat it for more."),
    ] = None,
    with_global: Annotated[
        bool, typer.Option("--global", help="Global memories: alone, or with those projects.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", "--yes", "-y", help="Replace FILE if it exists.")
    ] = False,
) -> None:
    """Write your memory to a file: an encrypted bundle, or plain text.

    The bundle's passphrase is asked for, or read from MEMVAULT_EXPORT_PASSPHRASE.
    """
    from sync import export
    from sync.bundle.envelope import Lock
    from sync.bundle.wording import describe_left_out
    from tui.cli.stages import showing_stages

    if str(file) == "-":
        raise VaultError("invalid", "An export is written to a file, not to standard output.")
    if recipients and format not in (None, "bundle"):
        raise VaultError(
            "invalid", "Only a bundle is encrypted. Leave out --format or --recipient."
        )
    home, file = Home(), Path(os.path.expanduser(file))
    home.require_vault()
    if not force and file.is_file() and file.stat().st_size and has_terminal():
        force = ask_yes_no(f"{file} already exists. Replace it?")
    export.check_destination(file, home.folder, overwrite=force)
    lock = None
    if format in (None, "bundle"):
        secret = None if recipients else _bundle_passphrase()
        lock = Lock(passphrase=secret, recipients=tuple(recipients or ()))
    with owner() as client, showing_stages() as on_progress:
        result = export.export(
            client,
            file,
            format or "bundle",
            lock=lock,
            projects=[project_argument(each) or "" for each in projects or ()],
            with_global=with_global,
            overwrite=force,
            on_progress=on_progress,
        )
    if lock is None:
        tell(export.PLAIN_WARNING)
    elif format is None and (meant := _PLAIN_SUFFIXES.get(file.suffix.lower())):
        tell(f"That file is an encrypted bundle. For plain text, add --format {meant}.")
    if result["left_out"]:
        tell(describe_left_out(result["left_out"]))
    documents = f" and {count_of(result['documents'], 'document')}" * bool(result["documents"])
    summary = f"Exported {count_of(result['records'], 'record')}{documents} to {result['path']}."
    restore = "\n`memvault import FILE --own` restores it." if lock else ""
    emit(result, summary + restore)


def export_bundle(client: OwnerClient, file: str) -> Json:
    """The whole vault, to a file that is not there yet."""
    from sync import export
    from sync.bundle.envelope import Lock
    from tui.cli.stages import showing_stages

    path = Path(os.path.expanduser(file))
    export.check_destination(path, client.home.folder, overwrite=False)
    lock = Lock(passphrase=_bundle_passphrase())
    with showing_stages() as on_progress:
        return export.export(client, path, lock=lock, on_progress=on_progress)


def _bundle_passphrase() -> str | None:
    from sync.bundle.envelope import PASSPHRASE_VARIABLE

    given = os.environ.get(PASSPHRASE_VARIABLE)
    return choose_passphrase("Choose a passphrase for the bundle", given)
