"""`connect` and `disconnect`: set an AI client up to use the vault, and undo that."""

from typing import TYPE_CHECKING, Annotated

import typer

from tui.cli.framework import (
    Yes,
    ask_yes_no,
    command,
    emit,
    has_terminal,
    owner,
    require_consent,
    tell,
)
from tui.cli.render import print_table
from vault.home import Home
from vault.model.errors import VaultError

if TYPE_CHECKING:
    from vault.agents.connect import Plan

_CLIENT_HELP = (
    "claude-code, claude-desktop, codex, gemini, antigravity, copilot, cursor, vscode, windsurf, "
    "zed, opencode, openclaw, lm-studio, chatgpt, or a name of your choice for any other MCP "
    "client."
)


def register(app: typer.Typer) -> None:
    command(app, "connect", "Start here")(connect)
    command(app, "disconnect", "Agents")(disconnect)


def connect(
    client: Annotated[str | None, typer.Argument(help=_CLIENT_HELP)] = None,
    yes: Yes = False,
    capture: Annotated[
        bool | None,
        typer.Option(help="Store your prompts and the visible replies. On for a new client."),
    ] = None,
    sensitive: Annotated[
        bool | None,
        typer.Option(help="Let it see sensitive records. Off for a new client."),
    ] = None,
    print_only: Annotated[
        bool, typer.Option("--print", help="Edit no file: print the entries to paste.")
    ] = False,
) -> None:
    """Give an AI client memory: add its agent, its MCP server and its hooks.

    Shows the change first, and keeps the rest of each file. With no CLIENT, lists the clients.
    """
    from vault.agents import connect as clients
    from vault.agents.config.clients import WEB_APPS, client_name

    if client is None:
        return _list_clients()
    if (name := client_name(client)) in WEB_APPS:
        return _print_web_profile(name, WEB_APPS[name])

    plan = clients.preview(name, Home(), by_hand=print_only)
    with owner() as vault:
        agent = clients.find_agent(vault, name)
        captures = capture if capture is not None else agent is None or agent["capture"]
        tell(f"{'Keeps' if agent else 'Adds'} the agent {name}. Its token stays in the vault.")
        for line in (
            *clients.describe(plan.changes),
            *plan.cautions,
            plan.capture_notice(captures),
        ):
            tell(line)
        if captures and plan.has_hooks:
            tell("To decline that, use --no-capture.")
        require_consent(f"Connect {plan.title}?", yes)
        if sensitive is None and agent is None and not yes and has_terminal():
            sensitive = ask_yes_no(
                f"May {plan.title} see sensitive records (health, money, legal, intimate)?"
            )
        plan = clients.connect(
            vault, name, capture=capture, sensitive=sensitive, by_hand=print_only
        )
        agent = clients.find_agent(vault, name) or {}
    result = {
        "client": name,
        "agent": name,
        "configured": plan.snippet is None,
        "changes": [vars(each) for each in plan.changes],
        "snippet": plan.snippet,
        "capture": captures and plan.has_hooks,
        "sensitive": agent.get("sensitive", False),
        "notes": plan.cautions + plan.notes,
    }
    emit(result, _outcome(plan, result["sensitive"] is True))
    return None


def disconnect(
    client: Annotated[str, typer.Argument(help="A client that `connect` set up.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", hidden=True)] = False,
) -> None:
    """Take memvault out of a client's files and revoke its agent. What it wrote stays."""
    from vault.agents import connect as clients
    from vault.agents.config.clients import client_name, find_client

    name, home = client_name(client), Home()
    changes = clients.remove_entries(name, home)
    for line in clients.describe(changes):
        tell(line)
    revoked = False
    try:
        if home.has_vault:
            with owner() as vault:
                revoked = clients.revoke_agent(vault, name)
    except VaultError as error:
        message = f"{name} has no entries left, but its agent is not revoked yet. {error.message}"
        raise VaultError(error.code, message, error.reason) from None

    if changes:
        outcome = f"Disconnected {name}. Restart it to finish. What it wrote stays in the vault."
    elif revoked:
        outcome = f"Revoked the agent {name}. If you pasted an entry for it, remove that by hand."
    elif find_client(name):
        outcome = f"{name} was not connected."
    else:
        raise VaultError(
            "not_found", f"There is no client or agent {name}. See `memvault connect`."
        )
    emit({"client": name, "changes": [vars(c) for c in changes], "revoked": revoked}, outcome)


def _list_clients() -> None:
    from vault.agents.connect import list_clients

    states = list_clients(Home())
    rows = [
        (s.name, s.title, "connected" if s.connected else "found" if s.installed else "not found")
        for s in states
    ]
    emit(
        {"items": [vars(each) for each in states]},
        lambda: print_table(("Client", "Name", "State"), rows, ""),
    )
    tell("Connect one with `memvault connect CLIENT`.")


def _print_web_profile(name: str, title: str) -> None:
    with owner() as vault:
        items = vault.call("web_profile")["items"]
    lines = [f"- {' '.join(each['text'].split())}" for each in items]
    profile = "\n".join(["About me, and how I like to work:", *lines]) if items else ""
    notes = [
        f"{title} runs on its vendor's servers and cannot reach a local socket, so it cannot be "
        "connected.",
        "Paste this profile into its custom instructions. It has no sensitive records."
        if items
        else "There is no profile to paste yet: the vault has no preferences or personal facts.",
        f"To bring in what {title} knows, export your data from its settings, or have it list its "
        "memories and save them in a text file. Then run `memvault import FILE`.",
    ]
    for note in notes:
        tell(note)
    emit({"client": name, "configured": False, "profile": profile, "notes": notes}, profile)


def _outcome(plan: "Plan", sees_sensitive: bool) -> str:
    if plan.snippet is not None:
        return plan.snippet.rstrip()
    done = "is connected. Restart it to begin." if plan.changes else "was connected already."
    sight = (
        "It may see sensitive records."
        if sees_sensitive
        else "It sees no sensitive records but its own; --sensitive allows them."
    )
    return "\n".join([f"{plan.title} {done}", sight, *plan.notes])
