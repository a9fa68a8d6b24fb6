"""Agents: a name, a revocable token and a grant."""

import hashlib
import json
import secrets
from dataclasses import asdict

from vault.files import make_private_folder, write_atomically
from vault.model.complaints import did_you_mean
from vault.model.errors import VaultError
from vault.model.scope import Grant
from vault.model.text import one_line, require_agent_name
from vault.model.times import format_time
from vault.protocol.access import AgentInfo
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.directory import Agent
from vault.service.vault import Vault
from vault.store import directory


def hash_token(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()


def add_agent(vault: Vault, caller: Caller, name: str, grant: Grant) -> str:
    """Returns its token. Adding a name again replaces that agent's grant and token."""
    require_agent_name(name)
    for other in vault.directory.agents:
        # Token files must stay apart where file names ignore case.
        if other != name and other.lower() == name.lower():
            raise VaultError("invalid", f"There is an agent {other}. Use that name, or another.")
    token = f"mva_{secrets.token_urlsafe(32)}"
    with vault.change(caller) as change:
        directory.add_agent(change.connection, name, hash_token(token), change.now)
        save_grant(change, name, grant)
        change.note("add_agent", name)
        make_private_folder(vault.home.tokens)
        write_atomically(vault.home.agent_token_file(name), token.encode())
    return token


def change_grant(vault: Vault, caller: Caller, name: str, grant: Grant) -> None:
    if not grant.is_within(require_agent(vault, name).grant):
        caller.require_gate("Widening what an agent may do")
    with vault.change(caller) as change:
        save_grant(change, name, grant)
        change.note("change_grant", name)


def set_muted(vault: Vault, caller: Caller, name: str, muted: bool) -> None:
    require_agent(vault, name)
    with vault.change(caller) as change:
        directory.update_agent(change.connection, name, muted=muted)
        change.note("mute_agent" if muted else "unmute_agent", name)


def revoke_agent(vault: Vault, caller: Caller, name: str) -> None:
    require_agent(vault, name)
    with vault.change(caller) as change:
        directory.update_agent(change.connection, name, token_hash=None)
        change.note("revoke_agent", name)
    vault.home.agent_token_file(name).unlink(missing_ok=True)


def save_grant(change: Change, name: str, grant: Grant) -> None:
    directory.update_agent(change.connection, name, grant_terms=json.dumps(asdict(grant)))


def require_agent(vault: Vault, name: str) -> Agent:
    if name not in vault.directory.agents:
        hint = did_you_mean(name, vault.directory.agents)
        raise VaultError(
            "not_found",
            f"There is no agent {one_line(name, 64)!r}.{hint} See `memvault agent list`.",
        )
    return vault.directory.agents[name]


def present_agent(agent: Agent) -> AgentInfo:
    grant = agent.grant
    return {
        "name": agent.name,
        "projects": None if grant.projects is None else list(grant.projects),
        "profile": grant.profile,
        "write": grant.write,
        "sensitive": grant.sensitive,
        "isolated": grant.isolated,
        "capture": grant.capture,
        "muted": agent.muted,
        "revoked": agent.token_hash is None,
        "created_at": format_time(agent.created_at),
    }
