"""`mirror`: keep memories as plain Markdown in a folder."""

import os
from typing import Annotated

import typer

from sync.mirror.protocol import MIRROR_START, MIRROR_STATUS, MIRROR_STOP, MirrorInfo
from tui.cli.framework import command, emit, owner, project_argument, tell
from tui.wording import MIRROR_WARNING
from vault.model.errors import VaultError
from vault.model.text import count_of


def register(app: typer.Typer) -> None:
    command(app, "mirror", "Moving memory")(mirror)


def mirror(
    folder: Annotated[
        str | None, typer.Argument(metavar="[DIR]", help="Leave it out to list the mirrors.")
    ] = None,
    projects: Annotated[
        list[str] | None,
        typer.Option("--project", "-p", help="Only this project. Repeat it for more."),
    ] = None,
    no_global: Annotated[
        bool, typer.Option("--no-global", help="Leave out the profile and other global memories.")
    ] = False,
    stop: Annotated[bool, typer.Option("--stop", help="Stop, and leave the files.")] = False,
    delete: Annotated[bool, typer.Option("--delete", help="Stop, and delete its files.")] = False,
) -> None:
    """Keep memories as plain Markdown in a folder. Edits there come back unconfirmed."""
    if folder == "" or (folder is None and (projects or no_global or stop or delete)):
        raise VaultError("invalid", "Name the mirror's folder, as in `memvault mirror ~/memory`.")
    with owner() as client:
        if folder is None:
            mirrors = client.call(MIRROR_STATUS)
            listing = "\n".join(map(_summary, mirrors["items"]))
            emit(mirrors, listing or "There is no mirror. `memvault mirror DIR` starts one.")
            return
        folder = os.path.abspath(os.path.expanduser(folder))
        if stop or delete:
            result = client.call(MIRROR_STOP, folder=folder, delete_files=delete)
            left = count_of(len(result["files"]), "file")
            kept = (
                f" It left {left}, which forgetting no longer reaches." if result["files"] else ""
            )
            emit(result, f"Stopped the mirror in {result['folder']}.{kept}")
            return
        chosen = [project_argument(each) for each in projects or ()]
        result = client.call(
            MIRROR_START, folder=folder, projects=chosen, with_global=not no_global
        )
    for line in (f"Warning: {MIRROR_WARNING}", *result["problems"]):
        tell(line)
    emit(result, _summary({**result, "problems": []}))


def _summary(mirror: MirrorInfo) -> str:
    projects = mirror["projects"]
    scopes = ["global"] * mirror["global"] + (["every project"] if projects is None else projects)
    records = count_of(mirror["records"], "memory", "memories")
    files = count_of(len(mirror["files"]), "file")
    heading = f"{mirror['folder']} mirrors {records} in {files} ({', '.join(scopes)})."
    return "\n  ".join([heading, *mirror["problems"]])
