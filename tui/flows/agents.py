"""Adding agents, changing what they may do, and looking through their eyes."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from textual.content import Content

from tui.dialogs.form import Field, Form, Values, tick
from tui.dialogs.messages import Notice, Question
from tui.dialogs.picker import Option, Picker
from tui.display import ACCENT, MUTED
from tui.flows.deciding import done
from tui.flows.places import agent_names, project_names
from tui.flows.selecting import agree_to_listed
from tui.link import in_thread
from tui.shell import Shell
from tui.widgets.blocks import Block, gap, hanging, paragraph
from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.protocol.access import (
    AGENT_ADD,
    AGENT_CONTEXT,
    AGENT_EDIT,
    AGENT_MUTE,
    AGENT_REVOKE,
    AGENT_UNMUTE,
    AddedAgent,
    AgentInfo,
)

TERMS = {
    "profile": "Reads what is known about you",
    "write": "Writes and proposes",
    "capture": "Has its conversations kept",
    "sensitive": "Sees private records",
    "isolated": "Is isolated from other agents",
}
_USUAL = {"projects": None, "profile": True, "write": True, "capture": True}


async def add(app: Shell) -> None:
    async def save(values: Values) -> AddedAgent:
        name = values["name"].strip()
        if name in await agent_names(app):  # Adding it again would end its token.
            raise VaultError("invalid", f"There is already an agent {name}. Choose another name.")
        return await app.link.call(AGENT_ADD, name=name, **_grant(values))

    fields = [Field("name", "Name", hint="such as research-bot", required=True), *_fields(_USUAL)]
    if agent := await app.push_screen_wait(Form("Add an agent", fields, save, accept="Add")):
        blocks = [
            paragraph("An MCP client starts it with:"),
            paragraph(f"memvault mcp --agent {agent['name']}", f"bold {ACCENT}"),
            gap,
            paragraph("A program on the socket needs its token, which is in:"),
            paragraph(str(app.home.agent_token_file(agent["name"])), MUTED),
        ]
        app.push_screen(Notice(f"Added {agent['name']}", blocks))


async def edit_access(app: Shell, agent: AgentInfo) -> None:
    fields = _fields(agent)

    async def save(values: Values) -> AgentInfo:
        grant = _grant(values)
        if values["projects"] == fields[0].value:  # A project's name may hold a comma.
            grant |= {"projects": None, "all_projects": False}
        return await app.link.call(AGENT_EDIT, name=agent["name"], **grant)

    if await app.push_screen_wait(Form(f"What {agent['name']} may do", fields, save)):
        app.flash(done(f"Changed the access of {agent['name']}"))


async def set_muted(app: Shell, agents: list[AgentInfo], muted: bool) -> None:
    names, verb = [agent["name"] for agent in agents], "Mute" if muted else "Unmute"
    if await agree_to_listed(app, verb, "agent", names):
        for name in names:
            await app.link.call(AGENT_MUTE if muted else AGENT_UNMUTE, name=name)
        app.flash(done(f"{verb}d {', '.join(names)}"))


async def revoke(app: Shell, agents: list[AgentInfo]) -> None:
    from vault.agents import connect

    names = [agent["name"] for agent in agents if not agent["revoked"]]
    clients = [] if app.is_demo else await in_thread(lambda: connect.list_clients(app.home))
    connected = [client for client in clients if client.name in names and client.connected]
    words = ["A revoked agent's token stops working at once. What it wrote stays in the vault."]
    words += [
        f"memvault is also taken out of {client.title}'s configuration." for client in connected
    ]
    question = Question(
        f"Revoke {', '.join(names)}?", [paragraph(" ".join(words))], "Revoke", danger=True
    )
    if await app.push_screen_wait(question):
        for name in names:
            await app.link.call(AGENT_REVOKE, name=name)
        app.flash(done(f"Revoked {', '.join(names)}"))
        for client in connected:
            await in_thread(partial(connect.remove_entries, client.name, app.home))


async def see_as(app: Shell, agent: AgentInfo) -> None:
    name, granted = agent["name"], agent["projects"]
    options = [Option(each, each) for each in granted or await project_names(app)]
    if granted is None or not options:
        options.append(Option("", "Outside any project"))
    project: str | None = options[0].value
    if len(options) > 1:
        project = await app.push_screen_wait(Picker(f"Where is {name} working?", options))
    if project is not None:
        briefing = await app.link.call(AGENT_CONTEXT, name=name, project=project or None)
        place = f" in {project}" if project else ""
        title = f"What {name} is told{place} · {briefing['tokens']:,} tokens"
        blocks = [_briefing_line(each) for each in briefing["text"].splitlines()]
        app.push_screen(Notice(title, blocks, wide=True))


def _briefing_line(text: str) -> Block:
    if text.startswith("- "):
        return hanging(Content.styled("- ", MUTED), paragraph(text[2:]))
    return paragraph(text, f"bold {ACCENT}" if text.startswith("#") else MUTED)


def _fields(agent: Mapping[str, Any]) -> list[Field]:
    projects = ", ".join(agent["projects"] or [])
    return [
        Field("projects", "Projects", value=projects, hint="all, or names separated by commas"),
        *(tick(name, words, agent.get(name, False)) for name, words in TERMS.items()),
    ]


def _grant(values: Values) -> Json:
    projects = [name for each in values["projects"].split(",") if (name := each.strip())]
    flags = {name: values[name] for name in TERMS}
    return {**flags, "projects": projects or None, "all_projects": not projects}
