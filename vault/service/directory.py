"""Agents, projects and settings as of the last commit. Every request consults them."""

import json
from dataclasses import dataclass

from vault.model.scope import Grant
from vault.service.settings import Settings
from vault.store import directory
from vault.store.cipher import Connection
from vault.store.meta import get_value


@dataclass(frozen=True)
class Agent:
    name: str
    token_hash: bytes | None
    grant: Grant
    muted: bool
    created_at: int


@dataclass(frozen=True)
class Directory:
    agents: dict[str, Agent]
    projects: dict[str, bool]
    """Every project, and whether the owner has excluded it."""
    identities: dict[str, str]
    settings: Settings

    def is_excluded(self, project: str | None) -> bool:
        return self.projects.get(project or "", False)


def load_directory(connection: Connection) -> Directory:
    return Directory(
        {
            name: Agent(name, token_hash, _grant(json.loads(terms)), bool(muted), created_at)
            for name, token_hash, terms, muted, created_at in directory.agents(connection)
        },
        directory.projects(connection),
        directory.identities(connection),
        Settings.model_validate(get_value(connection, "settings", {})),
    )


def _grant(terms: dict[str, object]) -> Grant:
    projects = terms["projects"]
    as_tuple = tuple(projects) if isinstance(projects, list) else None
    return Grant(**{**terms, "projects": as_tuple})  # type: ignore[arg-type]
