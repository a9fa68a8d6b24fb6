"""Connecting a client: its agent in the vault, and its configuration files.

Nothing here prints or asks, so the command line and the terminal UI share it. Every function
blocks, and refuses with a `VaultError`.
"""

import difflib
import json
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from vault.agents.config.clients import CLIENTS, WEB_APPS, KnownClient, client_name, find_client
from vault.agents.config.files import Change
from vault.agents.config.setup import Setup, can_edit, hooks_snippet, snippet
from vault.home import Home
from vault.model.errors import VaultError
from vault.model.text import require_agent_name
from vault.server.client import Client

_GRANT_TERMS = ("projects", "profile", "write", "sensitive", "isolated", "capture")
_SIGNS = {"add": "+", "change": "~", "remove": "-"}
_CAPTURED = (
    "Captured from now on: what you type and the assistant's visible replies. Never captured: "
    "tool output, hidden reasoning, and text inside <private> tags."
)
_NOT_CAPTURED = "No conversation is captured: only what the model saves with `remember` is stored."


@dataclass(frozen=True)
class ClientState:
    name: str
    title: str
    installed: bool
    connected: bool


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What connecting would do, or did."""

    client: str
    """Also the name of its agent."""
    title: str
    changes: list[Change] = field(default_factory=list)
    snippet: str | None = None
    """What the user has to paste, where we do not know the file to edit."""
    has_hooks: bool = False
    cautions: list[str] = field(default_factory=list)
    """To read before agreeing."""
    notes: list[str] = field(default_factory=list)
    """What the user still has to do in the client."""

    def capture_notice(self, capture: bool) -> str:
        return _CAPTURED if capture and self.has_hooks else _NOT_CAPTURED


def list_clients(home: Home) -> list[ClientState]:
    return [
        ClientState(each.name, each.title, _is_installed(each), _is_connected(each, home))
        for each in CLIENTS
    ]


def outdated_clients(home: Home) -> list[str]:
    """The connected clients that lack a hook that connecting again would add."""
    outdated = []
    for client in CLIENTS:
        with suppress(VaultError):
            if _is_connected(client, home) and Setup(client, home).lacks_hooks():
                outdated.append(client.name)
    return outdated


def uses_another_vault(name: str, home: Home) -> bool:
    client = find_client(name)
    return client is not None and Setup(client, home).uses_another_vault()


def clients_with_entries(home: Home) -> list[str]:
    """Of this vault. One that was connected counts even if its file can no longer be read."""
    found = []
    for client in CLIENTS:
        try:
            setup = Setup(client, home)
            has_entries = not setup.uses_another_vault() and bool(setup.plan_removal().changes)
        except VaultError:
            has_entries = home.agent_token(client.name) is not None
        if has_entries:
            found.append(client.name)
    return found


def preview(name: str, home: Home, *, by_hand: bool = False) -> Plan:
    """With `by_hand`, the plan has a snippet to paste in place of changes."""
    return _plan(name, home, by_hand)[0]


def connect(
    owner: Client,
    name: str,
    *,
    capture: bool | None = None,
    sensitive: bool | None = None,
    by_hand: bool = False,
) -> Plan:
    """Connecting again keeps the agent's token, and each term that is left as None."""
    # A file that cannot be edited stops this before there is an agent.
    plan = preview(name, owner.home, by_hand=by_hand)
    terms = {"name": plan.client, "capture": capture, "sensitive": sensitive}
    agent = find_agent(owner, plan.client)
    if agent is None:
        owner.call("agent.add", **terms)
    elif owner.home.agent_token(plan.client) is None:
        grant = {term: agent[term] for term in _GRANT_TERMS}
        owner.call("agent.add", **grant | {k: v for k, v in terms.items() if v is not None})
    elif capture is not None or sensitive is not None:
        owner.call("agent.edit", **terms)
    # Read afresh: a running client may have saved its file while the passphrase was typed.
    plan, setup = _plan(name, owner.home, by_hand)
    if setup is not None:
        setup.save()
    return plan


def remove_entries(name: str, home: Home) -> list[Change]:
    """The half of disconnecting that needs no vault, so it works with a locked or lost one."""
    client = find_client(client_name(name))
    if client is None:
        return []
    setup = Setup(client, home).plan_removal()
    setup.save()
    return setup.changes


def revoke_agent(owner: Client, name: str) -> bool:
    """The other half. Returns whether there was an agent. What it wrote stays."""
    agent = find_agent(owner, client_name(name))
    if agent is not None:
        owner.call("agent.revoke", name=agent["name"])
    return agent is not None


def find_agent(owner: Client, name: str) -> dict[str, Any] | None:
    agents = owner.call("agent.list")["items"]
    return next((each for each in agents if each["name"] == name and not each["revoked"]), None)


def describe(changes: list[Change]) -> list[str]:
    """Lines for a person. Keys that get the same value, as hooks do, share one."""
    lines: list[str] = []
    for path, in_file in groupby(changes, lambda each: each.path):
        lines.append(f"In {path}:")
        for (action, value), alike in groupby(in_file, lambda each: (each.action, each.value)):
            lines.append(f"  {_SIGNS[action]} {', '.join(each.key for each in alike)}")
            if value is not None:
                lines.append(f"      {json.dumps(value, ensure_ascii=False)}")
    return lines


def _plan(typed: str, home: Home, by_hand: bool) -> tuple[Plan, Setup | None]:
    name = client_name(typed)
    if name in WEB_APPS:
        raise VaultError(
            "invalid",
            f"{WEB_APPS[name]} cannot reach this machine. `memvault connect {name}` prints a "
            "profile to paste there.",
        )
    client = find_client(require_agent_name(name))
    if client is None:
        cautions = [f"memvault does not know {name}, so it prints an MCP entry for you to paste."]
        close = difflib.get_close_matches(name, [each.name for each in CLIENTS], 1, 0.75)
        cautions += [f"Did you mean {each}?" for each in close]
        text = snippet(name, None, home)
        return Plan(client=name, title=name, snippet=text, cautions=cautions), None

    notes = [client.note] if client.note else []
    plan = Plan(client=name, title=client.title, has_hooks=client.has_hooks, notes=notes)
    if can_edit(client) and not by_hand:
        setup = Setup(client, home).plan_connection()
        return replace(plan, changes=setup.changes), setup
    text = snippet(name, client, home)
    plan = replace(plan, has_hooks=can_edit(client) and client.hooks_file is not None)
    if not can_edit(client):
        caution = (
            f"There is no {client.config_file()}, and {client.title} may keep that file "
            "elsewhere, so memvault prints an MCP entry for you to paste."
        )
    elif client.hooks_file:
        text += "\n" + hooks_snippet(client, home)
        caution = (
            f"Paste the first entry into {client.config_file()}, and the second into "
            f"{client.hooks_file()}."
        )
    else:
        caution = f"Paste the entry into {client.config_file()}."
    return replace(plan, snippet=text, cautions=[caution]), None


def _is_installed(client: KnownClient) -> bool:
    if client.program and shutil.which(client.program):
        return True
    places = [file if file.parent == Path.home() else file.parent for file in client.files()]
    if client.hooks_file and client.config_file().parent == Path.home():
        places.append(client.hooks_file().parent)  # Its own folder, which that file is not in.
    return any(map(os.path.exists, places))


def _is_connected(client: KnownClient, home: Home) -> bool:
    try:
        return home.agent_token(client.name) is not None and Setup(client, home).is_configured()
    except VaultError:
        return False
