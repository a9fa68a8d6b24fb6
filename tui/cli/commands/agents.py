"""`agent` and `project`: who may see what."""

from collections.abc import Callable
from typing import Annotated

import typer

from tui.cli.framework import command, emit, group, owner, project_argument, project_to_write, tell
from tui.cli.render import print_table
from tui.wording import agent_projects, agent_state, agent_terms
from vault.model.text import count_of
from vault.protocol import Rpc
from vault.protocol.access import (
    AGENT_ADD,
    AGENT_EDIT,
    AGENT_LIST,
    AGENT_MUTE,
    AGENT_REVOKE,
    AGENT_UNMUTE,
    PROJECT_EXCLUDE,
    PROJECT_INCLUDE,
    PROJECT_LIST,
    PROJECT_MERGE,
    PROJECT_REMOVE,
    PROJECT_RENAME,
    AgentInfo,
)

Name = Annotated[str, typer.Argument(help="The agent's name.")]
Projects = Annotated[
    list[str] | None, typer.Option("--project", "-p", help="It may work here. Repeat for more.")
]
Project = Annotated[str, typer.Argument(help="A project's name, or its folder.")]


def register(app: typer.Typer) -> None:
    agent = group(app, "agent", "Agents", "Add agents, and decide what each may see and do.")
    command(agent, "add")(add_agent)
    command(agent, "edit")(edit_agent)
    command(agent, "list")(list_agents)
    for action, method, done, summary in (
        ("mute", AGENT_MUTE, "Muted", "Stop an agent from reading and writing, at once."),
        ("unmute", AGENT_UNMUTE, "Unmuted", "Let a muted agent read and write again."),
        (
            "revoke",
            AGENT_REVOKE,
            "Revoked",
            "Cancel an agent's token, at once. What it wrote stays.",
        ),
    ):
        command(agent, action, help=summary)(_agent_action(method, done))

    project = group(app, "project", "Agents", "List, rename, merge, exclude and remove projects.")
    command(project, "list")(list_projects)
    for function in (rename, merge, exclude, include):
        command(project, function.__name__)(function)
    command(project, "rm")(remove)


def add_agent(
    name: Name,
    project: Projects = None,
    no_profile: Annotated[
        bool, typer.Option("--no-profile", help="Hide your preferences and personal facts.")
    ] = False,
    read_only: Annotated[bool, typer.Option("--read-only", help="It may not write.")] = False,
    isolated: Annotated[
        bool, typer.Option("--isolated", help="It sees only its own records, and only it does.")
    ] = False,
    sensitive: Annotated[
        bool, typer.Option("--sensitive", help="It may see sensitive records.")
    ] = False,
) -> None:
    """Add an agent and print its token. With no --project it may work in any project.

    Adding a name again replaces that agent's access and token.
    """
    with owner() as client:
        result = client.call(
            AGENT_ADD,
            name=name,
            projects=_folders_resolved(project),
            profile=not no_profile,
            write=not read_only,
            isolated=isolated,
            sensitive=sensitive,
        )
    emit(result, result["token"])
    tell(f"Give it this token as MEMVAULT_TOKEN, or have it run `memvault mcp --agent {name}`.")


def edit_agent(
    name: Name,
    project: Projects = None,
    all_projects: Annotated[
        bool, typer.Option("--all-projects", help="Every project, future ones too.")
    ] = False,
    profile: Annotated[bool | None, typer.Option(help="See your profile.")] = None,
    write: Annotated[bool | None, typer.Option("--write/--read-only", help="Write.")] = None,
    isolated: Annotated[bool | None, typer.Option(help="See only its own records.")] = None,
    sensitive: Annotated[bool | None, typer.Option(help="See sensitive records.")] = None,
    capture: Annotated[bool | None, typer.Option(help="Have its hooks store turns.")] = None,
) -> None:
    """Change what an agent may do, and keep its token. --project replaces its list of projects."""
    with owner() as client:
        result = client.call(
            AGENT_EDIT,
            name=name,
            projects=_folders_resolved(project),
            all_projects=all_projects,
            profile=profile,
            write=write,
            isolated=isolated,
            sensitive=sensitive,
            capture=capture,
        )
    emit(result, lambda: _print_agents([result]))


def list_agents() -> None:
    """List the agents, and what each may do."""
    with owner() as client:
        result = client.call(AGENT_LIST)
    emit(result, lambda: _print_agents(result["items"]))


def list_projects() -> None:
    """List the projects, and how their folders are recognised."""
    with owner() as client:
        result = client.call(PROJECT_LIST)
    rows = [
        (p["name"], p["records"], "excluded" if p["excluded"] else "on", ", ".join(p["identities"]))
        for p in result["items"]
    ]
    empty = "No projects yet. Saving something with --project creates one."
    emit(result, lambda: print_table(("Project", "Records", "Memory", "Known by"), rows, empty))


def rename(
    project: Project, new_name: Annotated[str, typer.Argument(help="Its new name.")]
) -> None:
    """Rename a project. Its records, folders and agents follow."""
    with owner() as client:
        result = client.call(PROJECT_RENAME, project=project_argument(project), to=new_name)
    emit(result, f"Renamed to {new_name}, with {count_of(result['records'], 'record')}.")


def merge(project: Project, into: Project) -> None:
    """Move one project into another. This also relinks a folder that was moved."""
    with owner() as client:
        result = client.call(
            PROJECT_MERGE, project=project_argument(project), to=project_argument(into)
        )
    emit(result, f"Moved {count_of(result['records'], 'record')} into {result['project']}.")


def remove(
    project: Project, yes: Annotated[bool, typer.Option("--yes", "-y", hidden=True)] = False
) -> None:
    """Remove an empty project, such as one that a typing slip made."""
    with owner() as client:
        result = client.call(PROJECT_REMOVE, project=project_argument(project))
    emit(result, f"Removed the project {result['removed']}.")


def exclude(project: Project) -> None:
    """Turn memory off in one project: agents there read and store nothing."""
    with owner() as client:
        result = client.call(PROJECT_EXCLUDE, project=project_to_write(project))
    emit(result, f"Memory is off in {result['project']}. `project include` turns it back on.")


def include(project: Project) -> None:
    """Turn memory back on in an excluded project."""
    with owner() as client:
        result = client.call(PROJECT_INCLUDE, project=project_argument(project))
    emit(result, f"Memory is on in {result['project']}.")


def _agent_action(method: Rpc[AgentInfo], done: str) -> Callable[[str], None]:
    def act(name: Name) -> None:
        with owner() as client:
            emit(client.call(method, name=name), f"{done} {name}.")

    return act


def _folders_resolved(projects: list[str] | None) -> list[str | None] | None:
    return [project_to_write(each) for each in projects] if projects else None


def _print_agents(agents: list[AgentInfo]) -> None:
    rows = [(a["name"], agent_state(a), agent_terms(a), agent_projects(a)) for a in agents]
    empty = "No agents yet. Run `memvault connect CLIENT`, or `memvault agent add NAME`."
    print_table(("Agent", "State", "Access", "Projects"), rows, empty)
