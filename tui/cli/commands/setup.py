"""`setup`: from nothing to briefed agents in one dialogue."""

from typing import Annotated, Literal

import typer

from tui.cli.framework import command, emit, fitted


def register(app: typer.Typer) -> None:
    command(app, "setup", "Start here")(setup)


def setup(
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Do not ask: connect and back up, import nothing.")
    ] = False,
    clients: Annotated[
        list[str] | None,
        typer.Option("--client", metavar="NAME", help="Only this client. Repeat it for more."),
    ] = None,
    no_capture: Annotated[
        bool, typer.Option("--no-capture", help="Do not store prompts and replies.")
    ] = False,
    imports: Annotated[
        Literal["rules", "all", "none"] | None,
        typer.Option(
            "--import", metavar="WHAT", help="The clients' rule files and notes, or history too."
        ),
    ] = None,
    backup: Annotated[
        str | None, typer.Option(metavar="DIR", help="By default ~/memvault-backups.")
    ] = None,
    no_backup: Annotated[bool, typer.Option("--no-backup", help="Set no backup folder.")] = False,
    no_keyring: Annotated[
        bool, typer.Option("--no-keyring", help="Keep the key out of the OS keyring.")
    ] = False,
    no_model: Annotated[
        bool, typer.Option("--no-model", help="Skip the 24 MB download; search by keywords.")
    ] = False,
) -> None:
    """Create the vault, connect your AI clients, bring in what they know, and start backups.

    It is safe to run again, and then offers only what is missing. With no terminal it asks
    nothing, and changes a client's files only with --yes or --client.
    """
    from tui.cli.setup_dialogue import Wishes, set_up, summary

    wishes = Wishes(
        yes=yes,
        clients=clients or [],
        capture=False if no_capture else None,
        imports=imports,
        backup=backup,
        no_backup=no_backup,
        no_keyring=no_keyring,
        no_model=no_model,
    )
    outcome = set_up(wishes)
    emit(outcome, fitted(summary(outcome)))
    if outcome["problems"]:
        raise typer.Exit(1)
