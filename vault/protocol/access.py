"""The owner's methods for who sees what: agents, projects, pausing and settings."""

from typing import TypedDict

from memvault.types import Briefing
from vault.protocol import Internal, Items, Rpc


class AgentInfo(TypedDict):
    name: str
    projects: list[str] | None
    profile: bool
    write: bool
    sensitive: bool
    isolated: bool
    capture: bool
    muted: bool
    revoked: bool
    created_at: str


class AddedAgent(AgentInfo):
    token: str


class ProjectInfo(TypedDict):
    name: str
    excluded: bool
    records: int
    identities: list[str]


class FoundProject(TypedDict):
    name: str | None
    exists: bool
    hint: str
    """What may have been meant, to append to a sentence."""


class RemovedProject(TypedDict):
    removed: str


class MovedProject(TypedDict):
    project: str
    records: int


class Exclusion(TypedDict):
    project: str
    excluded: bool


class Paused(TypedDict):
    paused: bool


class SettingValue(TypedDict):
    name: str
    value: str | int | bool


class SettingInfo(SettingValue):
    help: str


AGENT_ADD = Rpc[AddedAgent]("agent.add")
AGENT_EDIT = Rpc[AgentInfo]("agent.edit")
AGENT_LIST = Rpc[Items[AgentInfo]]("agent.list")
AGENT_MUTE = Rpc[AgentInfo]("agent.mute")
AGENT_UNMUTE = Rpc[AgentInfo]("agent.unmute")
AGENT_REVOKE = Rpc[AgentInfo]("agent.revoke")
AGENT_CONTEXT = Rpc[Briefing]("agent.context")
PROJECT_LIST = Rpc[Items[ProjectInfo]]("project.list")
PROJECT_FIND = Internal[FoundProject]("project.find")
PROJECT_REMOVE = Rpc[RemovedProject]("project.remove")
PROJECT_RENAME = Rpc[MovedProject]("project.rename")
PROJECT_MERGE = Rpc[MovedProject]("project.merge")
PROJECT_EXCLUDE = Rpc[Exclusion]("project.exclude")
PROJECT_INCLUDE = Rpc[Exclusion]("project.include")
PAUSE = Rpc[Paused]("pause")
RESUME = Rpc[Paused]("resume")
CONFIG_LIST = Rpc[Items[SettingInfo]]("config.list")
CONFIG_SET = Rpc[SettingValue]("config.set")
