"""From a connection's `hello` to the caller of each request.

This runs for every request, so revoking, muting and pausing reach connections that are open.
"""

import hmac
from dataclasses import dataclass
from pathlib import Path

from vault.model.errors import VaultError
from vault.model.record import OWNER
from vault.model.scope import Viewer
from vault.service.access.agents import hash_token
from vault.service.access.exclusion import excluded_by
from vault.service.access.projects import Match, enter_project, match_project
from vault.service.caller import Caller
from vault.service.directory import Agent, Directory
from vault.service.vault import Vault


@dataclass(kw_only=True)
class Handshake:
    """What a connection said about itself in `hello`."""

    token_hash: bytes | None
    """None for the owner."""
    asked_project: str | None
    conversation: str
    shared: bool
    temporary: bool
    creates_project: bool = True
    match: Match | None = None

    @property
    def folder(self) -> Path | None:
        return self.match.folder.root if self.match and self.match.folder else None


def authenticate(directory: Directory, token_hash: bytes) -> Agent:
    for agent in directory.agents.values():
        if agent.token_hash and hmac.compare_digest(agent.token_hash, token_hash):
            return agent
    raise VaultError(
        "unauthenticated",
        "The token is unknown or was revoked. The owner can issue one with `memvault agent add`.",
    )


def token_hash_of(token: str, owner_token: str) -> bytes | None:
    token_hash = hash_token(token)
    return None if hmac.compare_digest(token_hash, hash_token(owner_token)) else token_hash


def identify_caller(vault: Vault, handshake: Handshake) -> Caller:
    agent = (
        None
        if handshake.token_hash is None
        else authenticate(vault.directory, handshake.token_hash)
    )
    project = _project(vault, handshake, agent)
    if agent is not None:
        return agent_caller(
            agent,
            project,
            handshake.conversation,
            shared=handshake.shared,
            temporary=handshake.temporary,
        )
    viewer = Viewer(
        project=project,
        conversation=handshake.conversation,
        shared=handshake.shared,
        temporary=handshake.temporary,
    )
    return Caller(name=OWNER, party="owner", viewer=viewer)


def agent_caller(
    agent: Agent,
    project: str | None,
    conversation: str | None = None,
    *,
    shared: bool = False,
    temporary: bool = False,
) -> Caller:
    _require_granted(agent, project)
    grant = agent.grant
    viewer = Viewer(
        agent=agent.name,
        project=project,
        conversation=conversation,
        profile=grant.profile,
        sensitive=grant.sensitive,
        isolated=grant.isolated,
        shared=shared,
        temporary=temporary,
    )
    return Caller(name=agent.name, party="agent", viewer=viewer, grant=grant)


def require_not_paused(vault: Vault, caller: Caller) -> None:
    if caller.party != "agent":
        return
    directory = vault.directory
    if directory.settings.paused:
        why, undo = "The owner has paused all memory", "resume"
    elif directory.agents[caller.name].muted:
        why, undo = "The owner has muted this agent", f"agent unmute {caller.name}"
    elif directory.is_excluded(caller.project):
        why, undo = "The owner has excluded this project from memory", "project include"
    else:
        return
    raise VaultError("paused", f"{why}. Carry on without it; `memvault {undo}` turns it back on.")


def _project(vault: Vault, handshake: Handshake, agent: Agent | None) -> str | None:
    match = handshake.match
    if agent is not None and (excluded := excluded_by(vault.directory, handshake.asked_project)):
        return excluded  # Before its own project is made: even a folder's name is not to be kept.
    # Found again if the project was renamed or merged under an open connection.
    if match is None or not (match.name is None or match.name in vault.directory.projects):
        match = match_project(vault.directory, handshake.asked_project)
        if agent is not None:
            _require_granted(agent, match.name)
        if handshake.creates_project and not handshake.temporary:
            match = enter_project(vault, handshake.asked_project)
        handshake.match = match
    return match.name


def _require_granted(agent: Agent, project: str | None) -> None:
    if not agent.grant.covers(project):
        raise VaultError(
            "forbidden",
            f"The agent {agent.name} has no grant for that project. The owner can give one with "
            f"`memvault agent edit {agent.name} --project NAME`.",
            "project_not_granted",
        )
