"""`secret set`, `list`, `rm`, `allow`, `disallow` and `run`."""

import os
import shlex
import sys
from typing import Annotated

import typer

from memvault.system.streams import is_terminal
from memvault.types import CommandOutput
from tui.cli.commands.approvals import Expires, InProject
from tui.cli.framework import (
    Json,
    ProjectOption,
    ask_secret,
    command,
    emit,
    group,
    owner,
    project_argument,
    read_stdin,
    tell,
)
from vault.agents.local_time import pinned
from vault.keys.session_bus import remember_bus
from vault.model.errors import VaultError
from vault.model.text import count_of, printable
from vault.protocol.authority import (
    SECRET_ALLOW,
    SECRET_DISALLOW,
    SECRET_LIST,
    SECRET_REMOVE,
    SECRET_RUN,
    SECRET_SET,
    CredentialInfo,
)
from vault.server.owner_client import OwnerClient

Name = Annotated[str, typer.Argument(help="The credential's name.")]
Words = Annotated[
    list[str], typer.Argument(metavar="command", help="After `--`: the program and its arguments.")
]
Variable = Annotated[
    str | None,
    typer.Option(
        "--env", metavar="VAR", help="Carries the value; the name in capitals by default."
    ),
]
Timeout = Annotated[float, typer.Option(metavar="SECONDS", help="Stop the command after this.")]

_TIMED_OUT = 124  # As timeout(1) has it.


def register(app: typer.Typer) -> None:
    secret = group(app, "secret", "Authority", "Credentials that agents can use but never see.")
    # Stray words are taken in, because the usual complaint about them would repeat the value.
    lenient = {"allow_extra_args": True, "ignore_unknown_options": True}
    command(secret, "set", context_settings=lenient)(set_secret)
    command(secret, "list")(list_secrets)
    command(secret, "rm")(remove_secret)
    for function in (allow, disallow, run):
        command(secret, function.__name__)(function)


def set_secret(context: typer.Context, name: Name) -> None:
    """Keep a credential in the OS keyring. The value comes from a prompt or standard input."""
    if context.args:
        raise VaultError(
            "invalid",
            "Nothing was stored. Give only the name, and the value at the prompt or on standard "
            "input: arguments stay in your shell's history.",
        )
    if is_terminal(sys.stdin):
        value = ask_secret(f"Value of {printable(name)}") or ""
    else:
        value = read_stdin().removesuffix("\n").removesuffix("\r")
    with _owner_with_keyring() as client:
        result = client.call(SECRET_SET, name=name, value=value)
    done = "Replaced" if result["replaced"] else "Stored"
    emit(result, f"{done} {name} in the OS keyring. `memvault secret allow` lets an agent use it.")


def list_secrets() -> None:
    """List credentials and their allowed uses. Values are never shown."""
    with owner() as client:
        result = client.call(SECRET_LIST)
    emit(result, lambda: _print_credentials(result["items"]))


def remove_secret(
    name: Name,
    force: Annotated[
        bool, typer.Option("--force", help="Remove the name even if the keyring is out of reach.")
    ] = False,
) -> None:
    """Delete a credential from the OS keyring, with its allowed uses."""
    with _owner_with_keyring() as client:
        result = client.call(SECRET_REMOVE, name=name, force=force)
    if not result["value_removed"]:
        tell("The keyring was out of reach, so the value is still in it.")
    emit(result, f"Removed {name}.")


def allow(
    name: Name,
    words: Words,
    agent: Annotated[str, typer.Option(help="The agent that may run it.")],
    project: InProject,
    expires: Expires,
    variable: Variable = None,
    use: Annotated[
        str | None, typer.Option(help="What the agent calls it; the program's name by default.")
    ] = None,
    timeout: Timeout = 30,
) -> None:
    """Let an agent run one exact command that gets the credential in a variable.

    The command runs in this folder, with no shell, and the agent gets its output with the value
    masked. Allow only programs and scripts that the agent cannot edit.

    `memvault secret allow github --agent codex -p site --expires 7d --env GH_TOKEN -- gh pr list`
    """
    with _owner_with_keyring() as client:
        result = client.call(
            SECRET_ALLOW,
            name=name,
            agent=agent,
            project=project_argument(project),
            expires_at=pinned(expires, end_of_day=True),
            use=use,
            **_command(words, variable, timeout),
        )
    emit(
        result,
        f"{agent} may run `{shlex.join(result['command'])}` in {result['project']}, as the use "
        f"{result['use']!r}, with {name} in {result['env']}.",
    )


def disallow(
    name: Name,
    use: Annotated[str | None, typer.Option(help="Only this use.")] = None,
    agent: Annotated[str | None, typer.Option(help="Only for this agent.")] = None,
    project: ProjectOption = None,
) -> None:
    """Withdraw a credential's allowed uses, and keep its value."""
    with owner() as client:
        result = client.call(
            SECRET_DISALLOW, name=name, use=use, agent=agent, project=project_argument(project)
        )
    emit(result, f"Withdrew {count_of(result['removed'], 'use')} of {name}.")


def run(name: Name, words: Words, variable: Variable = None, timeout: Timeout = 300) -> None:
    """Run a command with a credential yourself, as an agent's would run.

    Its output is shown when it ends, with the value masked, and its exit status is passed on.
    """
    with _owner_with_keyring() as client:
        result = client.call(SECRET_RUN, name=name, **_command(words, variable, timeout))
    emit(result, lambda: _print_output(result))
    if result["truncated"]:
        tell("The output was cut at 32 KiB.")
    if result["timed_out"]:
        tell(f"The command was stopped after {timeout:g} seconds. --timeout gives it longer.")
        raise typer.Exit(_TIMED_OUT)
    status = result["exit_code"]
    raise typer.Exit(status if status >= 0 else 128 - status)


def _owner_with_keyring() -> OwnerClient:
    """The daemon may have been started by a client that did not tell it of the session's bus."""
    client = owner()
    remember_bus(client.home.folder)
    return client


def _command(words: list[str], variable: str | None, timeout: float) -> Json:
    return {
        "command": words,
        "env": variable,
        "folder": os.getcwd(),
        "path": os.environ.get("PATH"),
        "timeout": timeout,
    }


def _print_output(result: CommandOutput) -> None:
    for text, stream in ((result["stdout"], sys.stdout), (result["stderr"], sys.stderr)):
        stream.write(printable(text) if stream.isatty() else text)
        stream.flush()


def _print_credentials(credentials: list[CredentialInfo]) -> None:
    from tui.cli.render import local_time, print_table

    rows: list[tuple[str, ...]] = []
    for credential in credentials:
        rows += [
            (
                credential["name"],
                each["use"],
                each["agent"],
                each["project"],
                "expired" if each["expired"] else local_time(each["expires_at"]),
                shlex.join(each["command"]),
            )
            for each in credential["uses"]
        ] or [(credential["name"], "", "", "", "", "No agent may use it.")]
    empty = "No credentials. `memvault secret set NAME` stores one."
    print_table(("Name", "Use", "Agent", "Project", "Until", "Command"), rows, empty)
