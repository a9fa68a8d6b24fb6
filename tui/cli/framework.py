"""What every command shares: `--json` and `--home`, the owner's connection, and prompts."""

import functools
import getpass
import inspect
import json
import os
import shutil
import sys
import textwrap
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

import typer

from memvault.system.streams import is_terminal
from tui.cli.help import Command, Group
from vault import __version__
from vault.home import Home
from vault.model.errors import VaultError
from vault.model.text import printable
from vault.protocol import Result
from vault.protocol.access import PROJECT_FIND, FoundProject
from vault.server.owner_client import OwnerClient

Json = dict[str, Any]
Function = TypeVar("Function", bound=Callable[..., Any])

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]
ProjectOption = Annotated[
    str | None, typer.Option("--project", "-p", help="A project's name, or its folder.")
]


@dataclass
class Invocation:
    as_json: bool = False
    new_project: str | None = None
    """A name that may be a slip. Connecting does not create it; saving there does."""


invocation = Invocation()

_SHARED_OPTIONS = {
    "as_json": (
        Annotated[bool, typer.Option("--json", help="Print one JSON object.")],
        False,
    ),
    "home": (
        Annotated[str | None, typer.Option("--home", metavar="DIR", help="The vault's folder.")],
        None,
    ),
}


def command(
    app: typer.Typer, name: str, panel: str | None = None, **settings: Any
) -> Callable[[Function], Function]:
    """Add a command that also takes `--json` and `--home`."""

    def register(function: Function) -> Function:
        @functools.wraps(function)
        def run(*, as_json: bool, home: str | None, **arguments: Any) -> None:
            invocation.as_json, invocation.new_project = as_json, None
            if home is not None:
                os.environ["MEMVAULT_HOME"] = home
            function(**arguments)

        own = inspect.signature(function)
        shared = [
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind
            )
            for name, (kind, default) in _SHARED_OPTIONS.items()
        ]
        run.__signature__ = own.replace(parameters=[*own.parameters.values(), *shared])  # type: ignore[attr-defined]
        run.__annotations__ = function.__annotations__ | {p.name: p.annotation for p in shared}
        app.command(name, cls=Command, rich_help_panel=panel, **settings)(run)
        return function

    return register


def group(app: typer.Typer, name: str, panel: str, help: str) -> typer.Typer:
    commands = typer.Typer(cls=Group, help=help, no_args_is_help=True)
    app.add_typer(commands, name=name, rich_help_panel=panel)
    return commands


def emit(result: Result, for_people: str | Callable[[], None]) -> None:
    """The command's one result: JSON with `--json`, else a sentence or a function that prints."""
    if invocation.as_json:
        print(json.dumps(result))
    elif isinstance(for_people, str):
        print(printable(for_people))
    else:
        for_people()


def tell(message: str) -> None:
    """Progress and warnings. They go to standard error, so they never mix with a result."""
    print(fitted(message), file=sys.stderr)


def fitted(text: str) -> str:
    """A terminal would break a long line inside a word. A path or a code is never broken."""
    if not sys.stderr.isatty():
        return printable(text)
    width = shutil.get_terminal_size().columns - 1
    wrapper = textwrap.TextWrapper(max(width, 20), break_long_words=False, break_on_hyphens=False)
    return "\n".join(map(wrapper.fill, printable(text).split("\n")))


def owner(project: str | None = None, *, start: bool = True) -> OwnerClient:
    """A connection as the owner, which asks for the passphrase when the daemon wants it."""
    project = project_argument(project)
    creates = project is None or project != invocation.new_project
    client = OwnerClient(
        Home(), project=project, create_project=creates, ask=_ask_passphrase, start=start
    )
    greeting = client.hello()
    if greeting["version"] != __version__:
        tell(
            f"The running daemon is memvault {greeting['version']}, and this command is "
            f"{__version__}. Run `memvault stop`; the next command starts the new one."
        )
    if greeting.get("notice"):
        tell(greeting["notice"])
    return client


def project_argument(project: str | None) -> str | None:
    """`.` and paths that start like `./x` mean a folder. Anything else relative is a name."""
    if project is not None and (project in (".", "..") or project.startswith(("./", "../", "~/"))):
        return os.path.abspath(os.path.expanduser(project))
    return project


def project_to_read(project: str | None) -> str | None:
    """Says so if there is no such project."""
    if new := _if_new(project):
        hint = new["hint"] or " See `memvault project list`."
        tell(f"There is no project {new['name']!r}.{hint}")
    return new["name"] if new else project_argument(project)


def project_to_write(project: str | None) -> str | None:
    """Says so if it is new, and looks like a slip for one that exists."""
    if (new := _if_new(project)) and new["hint"]:
        undo = "`memvault project merge` moves one into another."
        tell(f"The project {new['name']!r} is new.{new['hint']} {undo}")
    return project_argument(project)


def _if_new(project: str | None) -> FoundProject | None:
    if not project:
        return None
    with owner() as client:
        if client.hello()["version"] != __version__:
            return None  # An older daemon cannot say.
        found = client.call(PROJECT_FIND, project=project_argument(project))
    if found["exists"] or found["name"] is None:
        return None
    invocation.new_project = found["name"]
    return found


def has_terminal() -> bool:
    return is_terminal(sys.stdin) and is_terminal(sys.stderr)


def ask_yes_no(question: str, default: bool = False) -> bool:
    answer = read_answer(f"{question} [{'Y/n' if default else 'y/N'}]").lower()
    return answer in ("y", "yes") if answer else default


def ask_text(question: str, default: str = "") -> str:
    """A terminal puts quotes around a file that is dropped on it."""
    return (
        read_answer(f"{question} [{default}]" if default else f"{question}:").strip("'\"")
        or default
    )


def read_answer(prompt: str) -> str:
    """Ctrl-D cancels: it must not pass for Enter, which takes the default."""
    print(fitted(prompt), end=" ", file=sys.stderr, flush=True)
    if not (line := sys.stdin.readline()):
        raise EOFError
    return line.strip()


def require_consent(question: str, yes: bool) -> None:
    """With no terminal nothing waits for an answer."""
    if yes:
        return
    if not has_terminal():
        raise VaultError("invalid", "Nothing was done: there is no terminal to ask on. Add --yes.")
    if not ask_yes_no(question):
        raise VaultError("invalid", "Nothing was done.", "declined")


def ask_secret(prompt: str, variable: str | None = None) -> str | None:
    """From the environment variable, else a hidden prompt. None if there is neither."""
    if variable and (value := os.environ.get(variable)):
        return value
    return getpass.getpass(f"{prompt}: ") if has_terminal() else None


def choose_passphrase(prompt: str, given: str | None) -> str | None:
    """A weak one that is typed must be insisted on. One that a script gave gets a warning."""
    from vault.keys.strength import weakness

    if given:
        if warning := weakness(given):
            tell(warning)
        return given
    while value := ask_secret(prompt):
        if ask_secret("Again") != value:
            tell("Those differ. Try again.")
        elif not (warning := weakness(value)) or ask_yes_no(f"{warning}\nUse it anyway?"):
            break
    return value


def read_stdin(most: int = 1 << 20) -> str:
    content = sys.stdin.buffer.read(most) if sys.stdin else b""
    try:
        # PowerShell saves text as UTF-16.
        return content.decode(
            "utf-16" if content[:2] in (BOM_UTF16_LE, BOM_UTF16_BE) else "utf-8-sig"
        )
    except UnicodeDecodeError:
        raise VaultError("invalid", "Standard input is not UTF-8. Convert it first.") from None


def _ask_passphrase(refusal: VaultError) -> str | None:
    return ask_secret("Passphrase to unlock" if refusal.code == "locked" else "Vault passphrase")
