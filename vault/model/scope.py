"""Who may see which record, and which project a new record belongs to.

The database's `visible` view is what enforces this. The search index uses `Viewer.sees` so that
it can filter before it ranks, and a property test keeps the two in step.
"""

import re
from dataclasses import dataclass
from typing import Protocol

from memvault.types import Scope as Scope
from vault.model.record import LAYER_OF, OWNER, Kind

_LOCAL_WORDS = re.compile(
    r"\bhere\b|\b(?:in|for|on) this (?:repo|repository|project|codebase|folder|workspace)\b",
    re.IGNORECASE,
)


class Labelled(Protocol):
    """What decides a record's visibility."""

    @property
    def project(self) -> str | None: ...
    @property
    def kind(self) -> str: ...
    @property
    def sensitivity(self) -> str: ...
    @property
    def source(self) -> str: ...
    @property
    def isolated(self) -> bool: ...
    @property
    def for_agent(self) -> str | None: ...
    @property
    def status(self) -> str: ...
    @property
    def held(self) -> bool: ...
    @property
    def hidden(self) -> bool: ...
    @property
    def scratch_of(self) -> str | None: ...


@dataclass(frozen=True, kw_only=True)
class Grant:
    projects: tuple[str, ...] | None = None
    """None grants every project, future ones too."""
    profile: bool = True
    write: bool = True
    sensitive: bool = False
    isolated: bool = False
    capture: bool = True
    """Whether its hooks may store the conversation's turns."""

    def covers(self, project: str | None) -> bool:
        return project is None or self.projects is None or project in self.projects

    def is_within(self, other: "Grant") -> bool:
        return (
            (other.projects is None or self.projects is not None)
            and all(other.covers(project) for project in self.projects or ())
            and self.profile <= other.profile
            and self.write <= other.write
            and self.sensitive <= other.sensitive
            and self.capture <= other.capture
            and self.isolated >= other.isolated
        )


@dataclass(frozen=True, kw_only=True)
class Viewer:
    """One connection's window on the vault."""

    agent: str | None = None
    """None is the owner, who with no `project` sees every project."""
    project: str | None = None
    conversation: str | None = None
    profile: bool = True
    sensitive: bool = False
    isolated: bool = False
    shared: bool = False
    temporary: bool = False

    def sees(self, record: Labelled) -> bool:
        if self.temporary or (self.shared and record.sensitivity != "public"):
            return False
        in_project = record.project is None or record.project == self.project
        if self.agent is None:
            return in_project or self.project is None
        own = record.source == self.agent
        return (
            in_project
            and not (record.held or record.hidden or record.status == "rejected")
            and (own or not (self.isolated or record.isolated))
            and (own or self.sensitive or record.sensitivity != "sensitive")
            and record.for_agent in (None, self.agent)
            and (self.profile or record.kind not in _PROFILE_KINDS)
            and (
                record.kind != "scratch"
                or (record.scratch_of == self.conversation and (own or record.source == OWNER))
            )
        )


EVERYTHING = Viewer()
_PROFILE_KINDS = frozenset(kind for kind, layer in LAYER_OF.items() if layer == "profile")


def default_scope(kind: Kind, text: str) -> Scope:
    """A person is the same in every project, unless they say that they mean this one."""
    if LAYER_OF[kind] != "profile" or kind == "correction" or _LOCAL_WORDS.search(text):
        return "project"
    return "global"
