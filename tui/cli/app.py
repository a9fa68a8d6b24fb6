"""The command tree, and the one place where a failure becomes a message and an exit status."""

import io
import os
import sys
from typing import Annotated

import typer

from memvault.system.streams import is_broken_pipe
from tui.cli.commands import (
    agents,
    approvals,
    backup,
    connect,
    credentials,
    daemon,
    demo,
    documents,
    export,
    forget,
    health,
    importing,
    keys,
    memory,
    mirror,
    model,
    records,
    review,
    service,
    setup,
    sync,
    timeline,
    uninstall,
)
from tui.cli.framework import has_terminal
from tui.cli.help import Group
from tui.failure import from_os_error, report_failure
from vault import __version__
from vault.model.complaints import complaint
from vault.model.errors import VaultError

# In the order in which `--help` shows them.
_GROUPS = (
    setup, demo, keys, connect, memory, timeline, documents, records, forget, review, agents,
    approvals, credentials, backup, importing, export, sync, mirror, daemon, health, model, service,
    uninstall,
)  # fmt: skip


def build_app() -> typer.Typer:
    app = typer.Typer(
        name="memvault",
        cls=Group,
        help="One encrypted memory on your own machine, for any AI agent. "
        "With no command, opens the terminal UI.",
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback(invoke_without_command=True)(_home_screen)
    for group in _GROUPS:
        group.register(app)
    return app


def run(argv: list[str]) -> int:
    _speak_utf8()
    as_json = "--json" in argv[: argv.index("--") if "--" in argv else None]
    try:
        status = build_app()(argv, prog_name="memvault", standalone_mode=False)
        sys.stdout.flush()
        return status if isinstance(status, int) else 0
    except VaultError as error:
        return report_failure(error, as_json)
    except OSError as error:
        if is_broken_pipe(error):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        return report_failure(from_os_error(error), as_json)
    except (KeyboardInterrupt, EOFError, typer.Abort):
        print("\nmemvault: Cancelled.", file=sys.stderr)
        return 130
    except Exception as error:
        if os.environ.get("MEMVAULT_DEBUG"):
            raise
        return report_failure(_explain(error), as_json)


def _home_screen(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    home: Annotated[
        str | None, typer.Option("--home", metavar="DIR", help="The vault's folder.")
    ] = None,
) -> None:
    if home is not None:
        os.environ["MEMVAULT_HOME"] = home
    if version:
        print(f"memvault {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is not None:
        return
    if not (has_terminal() and sys.stdout.isatty()):
        raise VaultError(
            "invalid", "The terminal UI needs a terminal. `memvault --help` lists the commands."
        )
    from tui.app import run_tui
    from vault.home import Home

    run_tui(Home())


def _explain(error: Exception) -> VaultError:
    if (format_message := getattr(error, "format_message", None)) is not None:
        context = getattr(error, "ctx", None)
        path = context.command_path if context else "memvault"
        message = format_message()
        if message.startswith("Usage:"):  # A group of commands was named alone.
            return VaultError("invalid", f"Name a command.\n\n{message}", "usage")
        if (option := getattr(error, "param", None)) and hasattr(error.__cause__, "errors"):
            message = complaint(option.opts[0], error.__cause__.errors()[0])  # type: ignore[union-attr]
        return VaultError("invalid", f"{message} See `{path} --help`.", "usage")
    return VaultError(
        "unavailable",
        f"This is a bug ({type(error).__name__}). Run it again with MEMVAULT_DEBUG=1, and please "
        "report what that prints.",
        "internal",
    )


def _speak_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
