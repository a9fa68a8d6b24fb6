"""The owner's methods for who sees what: agents, projects, pausing and settings."""

from dataclasses import replace
from typing import Any, Literal

from pydantic import Field

from memvault.types import Briefing
from vault.model.complaints import did_you_mean
from vault.model.errors import VaultError
from vault.model.scope import Grant
from vault.protocol import Items
from vault.protocol.access import (
    AGENT_ADD,
    AGENT_CONTEXT,
    AGENT_EDIT,
    AGENT_LIST,
    AGENT_MUTE,
    AGENT_REVOKE,
    AGENT_UNMUTE,
    CONFIG_LIST,
    CONFIG_SET,
    PAUSE,
    PROJECT_EXCLUDE,
    PROJECT_FIND,
    PROJECT_INCLUDE,
    PROJECT_LIST,
    PROJECT_MERGE,
    PROJECT_REMOVE,
    PROJECT_RENAME,
    RESUME,
    AddedAgent,
    AgentInfo,
    Exclusion,
    FoundProject,
    MovedProject,
    Paused,
    ProjectInfo,
    RemovedProject,
    SettingInfo,
    SettingValue,
)
from vault.server.methods.memory import Context, request_of
from vault.server.params import Label, Params, Text
from vault.server.registry import Api, Call
from vault.service.access import agents, projects
from vault.service.access.admission import agent_caller, require_not_paused
from vault.service.configure import change_settings
from vault.service.reading import context
from vault.service.settings import EDITABLE, Settings

API = Api()


class Named(Params):
    name: Label


class AgentGrant(Named):
    """What is left out keeps its value, or for a new agent its default."""

    projects: list[Text] | None = Field(None, max_length=1000)
    all_projects: bool = False
    profile: bool | None = None
    write: bool | None = None
    sensitive: bool | None = None
    isolated: bool | None = None
    capture: bool | None = None


class SeeAs(Context):
    name: Label
    project: Text | None = None
    audience: Literal["private", "shared"] = "private"


class Project(Params):
    project: Text


class MoveProject(Project):
    to: Text


class Setting(Named):
    value: Any
    may_erase: bool = False


@API.for_owner(AGENT_ADD, gate="Adding an agent")
def add_agent(call: Call, params: AgentGrant) -> AddedAgent:
    token = agents.add_agent(call.vault, call.caller, params.name, _grant(call, params, Grant()))
    return {**_agent(call, params.name), "token": token}


@API.for_owner(AGENT_EDIT)
def edit_agent(call: Call, params: AgentGrant) -> AgentInfo:
    grant = _grant(call, params, agents.require_agent(call.vault, params.name).grant)
    agents.change_grant(call.vault, call.caller, params.name, grant)
    return _agent(call, params.name)


@API.for_owner(AGENT_LIST)
def list_agents(call: Call, params: Params) -> Items[AgentInfo]:
    return {"items": [agents.present_agent(each) for each in call.vault.directory.agents.values()]}


@API.for_owner(AGENT_MUTE)
def mute_agent(call: Call, params: Named) -> AgentInfo:
    agents.set_muted(call.vault, call.caller, params.name, True)
    return _agent(call, params.name)


@API.for_owner(AGENT_UNMUTE)
def unmute_agent(call: Call, params: Named) -> AgentInfo:
    agents.set_muted(call.vault, call.caller, params.name, False)
    return _agent(call, params.name)


@API.for_owner(AGENT_REVOKE)
def revoke_agent(call: Call, params: Named) -> AgentInfo:
    agents.revoke_agent(call.vault, call.caller, params.name)
    return _agent(call, params.name)


@API.for_owner(AGENT_CONTEXT)
def see_as_agent(call: Call, params: SeeAs) -> Briefing:
    """The briefing that the agent would get."""
    agent = agents.require_agent(call.vault, params.name)
    match = projects.match_project(call.vault.directory, params.project)
    caller = agent_caller(agent, match.name, shared=params.audience == "shared")
    if agent.token_hash is None:
        raise VaultError("unauthenticated", f"{agent.name} is revoked, so it sees nothing.")
    require_not_paused(call.vault, caller)
    if params.format == "agents-md":
        return context.rule_file(call.vault, caller, log=False)
    request = request_of(call, params, match.folder.root if match.folder else None)
    return context.context(call.vault, caller, request, log=False)


@API.for_owner(PROJECT_LIST)
def list_projects(call: Call, params: Params) -> Items[ProjectInfo]:
    return {"items": projects.list_projects(call.vault)}


@API.for_owner(PROJECT_FIND)
def find_project(call: Call, params: Project) -> FoundProject:
    return projects.find_project(call.vault.directory, params.project)


@API.for_owner(PROJECT_REMOVE)
def remove_project(call: Call, params: Project) -> RemovedProject:
    return {"removed": projects.remove_project(call.vault, call.caller, params.project)}


@API.for_owner(PROJECT_RENAME)
def rename_project(call: Call, params: MoveProject) -> MovedProject:
    moved = projects.rename_project(call.vault, call.caller, params.project, params.to)
    return {"project": params.to, "records": moved}


@API.for_owner(PROJECT_MERGE)
def merge_projects(call: Call, params: MoveProject) -> MovedProject:
    target = projects.require_project(call.vault, params.to)
    moved = projects.merge_projects(call.vault, call.caller, params.project, target)
    return {"project": target, "records": moved}


@API.for_owner(PROJECT_EXCLUDE)
def exclude_project(call: Call, params: Project) -> Exclusion:
    name = projects.set_excluded(call.vault, call.caller, params.project, True)
    return {"project": name, "excluded": True}


@API.for_owner(PROJECT_INCLUDE)
def include_project(call: Call, params: Project) -> Exclusion:
    name = projects.require_project(call.vault, params.project)
    return {
        "project": projects.set_excluded(call.vault, call.caller, name, False),
        "excluded": False,
    }


@API.for_owner(PAUSE)
def pause(call: Call, params: Params) -> Paused:
    return {"paused": change_settings(call.vault, call.caller, paused=True).paused}


@API.for_owner(RESUME)
def resume(call: Call, params: Params) -> Paused:
    return {"paused": change_settings(call.vault, call.caller, paused=False).paused}


@API.for_owner(CONFIG_LIST)
def list_settings(call: Call, params: Params) -> Items[SettingInfo]:
    return {
        "items": [
            {
                "name": name,
                "value": getattr(call.vault.settings, name),
                "help": Settings.model_fields[name].description or "",
            }
            for name in EDITABLE
        ]
    }


@API.for_owner(CONFIG_SET)
def set_setting(call: Call, params: Setting) -> SettingValue:
    if params.name not in EDITABLE:
        hint = did_you_mean(params.name, EDITABLE)
        raise VaultError("invalid", f"There is no such setting.{hint} Use: {', '.join(EDITABLE)}.")
    settings = change_settings(
        call.vault, call.caller, may_erase=params.may_erase, **{params.name: params.value}
    )
    return {"name": params.name, "value": getattr(settings, params.name)}


def _agent(call: Call, name: str) -> AgentInfo:
    return agents.present_agent(call.vault.directory.agents[name])


def _grant(call: Call, params: AgentGrant, base: Grant) -> Grant:
    flags = params.model_dump(exclude={"name", "projects", "all_projects"}, exclude_none=True)
    grant = replace(base, **flags)
    if params.all_projects:
        return replace(grant, projects=None)
    if params.projects is None:
        return grant
    names = (projects.enter_project(call.vault, each).name for each in params.projects)
    return replace(grant, projects=tuple(dict.fromkeys(filter(None, names))))
