"""`memvault import`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tui.cli.framework import ProjectOption, Yes, command, has_terminal, project_argument
from vault.model.errors import VaultError


def register(app: typer.Typer) -> None:
    command(app, "import", "Moving memory")(import_memory)


def import_memory(
    path: Annotated[
        str | None, typer.Argument(help="A file, zip or folder, or `-` for standard input.")
    ] = None,
    yes: Yes = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what it would add.")
    ] = False,
    project: ProjectOption = None,
    agent: Annotated[
        str | None, typer.Option(metavar="NAME", help="The agent that a persona is for.")
    ] = None,
    confirm: Annotated[
        bool, typer.Option("--confirm", help="Confirm all that it adds, rules included.")
    ] = False,
    extract: Annotated[
        bool, typer.Option("--extract", help="Also propose facts from what you said in chats.")
    ] = False,
    dates: Annotated[
        Literal["dmy", "mdy"] | None, typer.Option(help="How to read a date such as 01/02/2031.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The files' encoding, such as windows-1250.")
    ] = None,
    private: Annotated[
        bool,
        typer.Option(
            "--private", help="Mark all of it sensitive, and so hide it from most agents."
        ),
    ] = False,
    own: Annotated[
        bool, typer.Option("--own", help="Accept a bundle as your own, with its confirmations.")
    ] = False,
    identity: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The age or SSH key that opens a bundle.")
    ] = None,
    discover: Annotated[
        bool, typer.Option("--discover", help="List what other products keep on this machine.")
    ] = False,
    pick: Annotated[
        str | None, typer.Option(metavar="1,3", help="With `--discover`, import these.")
    ] = None,
    follow: Annotated[
        bool | None,
        typer.Option(
            "--follow/--no-follow",
            help="Keep taking in what Claude Code and Codex note for themselves.",
        ),
    ] = None,
    list_them: Annotated[bool, typer.Option("--list", help="List earlier imports.")] = False,
    undo: Annotated[
        str | None, typer.Option(metavar="ID", help="Take back one import as a whole.")
    ] = None,
) -> None:
    """Bring in memory from another product, or from a memvault bundle.

    Reads ChatGPT and Claude.ai exports, a pasted list, a repository's rule files, the memories and
    transcripts of Claude Code, Codex, Gemini CLI and Copilot, an OpenClaw workspace, Obsidian and
    basic-memory notes, Markdown, the MCP memory server's graph, mem0, Letta, PAM and CSV. It shows
    what it would add, and asks.
    """
    from sync.importers.run import Options
    from sync.importers.scan import is_bundle, origin_of
    from tui.cli import import_dialogue

    if sum((path is not None, discover, list_them, undo is not None, follow is not None)) > 1:
        raise _misuse("Give only one of PATH, --discover, --follow, --list and --undo.")
    if pick is not None and not discover:
        raise _misuse("--pick goes with --discover.")
    if follow is not None:
        if dry_run or private or project or confirm:
            raise _misuse("--follow takes no other option. For a preview, use --discover.")
        return import_dialogue.set_following(follow)
    if list_them:
        return import_dialogue.list_imports()
    if undo is not None:
        return import_dialogue.undo_import(undo, yes=yes, dry_run=dry_run)
    project = project_argument(project)
    options = Options(
        project=project,
        agent=agent,
        confirm=confirm,
        extract=extract,
        date_order=dates,
        encoding=encoding,
        private=private,
    )
    if discover:
        return import_dialogue.import_discovered(pick, options, yes=yes, dry_run=dry_run)
    if path == "" or (path is None and has_terminal()):
        raise _misuse("Name a file, a zip or a folder, or look for some with --discover.")

    if path == "-" and has_terminal():
        import_dialogue.invite_paste()
    origin = origin_of(Path(path or "-"))
    import_dialogue.listen_to_the_terminal()
    if is_bundle(origin):
        if agent or confirm or extract or private:
            raise _misuse("--agent, --confirm, --extract and --private are not for bundles.")
        from tui.cli.bundle_import import import_bundle

        return import_bundle(
            origin, own=own, yes=yes, dry_run=dry_run, project=project, identity=identity
        )
    if own or identity:
        raise _misuse("--own and --identity are for a memvault bundle, and this is not one.")
    return import_dialogue.import_origins([origin], options, yes=yes, dry_run=dry_run)


def _misuse(message: str) -> VaultError:
    return VaultError("invalid", f"Nothing was imported. {message}", "usage")
