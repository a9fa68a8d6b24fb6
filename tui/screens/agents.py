"""Agents: what each may see, what it has been doing, and what it would be told."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from tui.display import CAUTION, GOOD, MUTED, ago, dotted, key_hint, line, when
from tui.flows import agents, connecting, forgetting
from tui.screens.documents import Documents
from tui.screens.section import ListSection
from tui.widgets.blocks import Block, empty_state, fields, gap, paragraph, section
from tui.widgets.row_list import Look, Row
from tui.widgets.trail import TrailEntry, trail_entries
from tui.wording import agent_projects, agent_terms
from vault.model.text import count_of
from vault.protocol.access import AGENT_LIST, AgentInfo
from vault.protocol.documents import DOCUMENTS_LIST
from vault.protocol.records import OVERVIEW_TRAIL

_RECENT_EVENTS = 400
_RECENT_ENTRIES = 8


class Agents(ListSection[list[AgentInfo], AgentInfo]):
    TITLE = "Agents"
    HELP = "The programs that use your memory, and what each may see and do."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "see_as", "See as", tooltip="The exact briefing that it would get"),
        Binding("e", "edit", "Edit access", tooltip="Change what it may see and do"),
        Binding("m", "mute(True)", "Mute", tooltip="Cut it off until you unmute it"),
        Binding("m", "mute(False)", "Unmute", tooltip="Let it use memory again"),
        Binding("r", "revoke", "Revoke", tooltip="End its token; what it wrote stays"),
        Binding(
            "d", "documents", "Documents", tooltip="The threads and files that programs keep here"
        ),
        Binding("C", "connect", "Connect", tooltip="Set up a client such as Claude Code"),
        Binding("a", "add", "Add", tooltip="Make a token for a program of your own"),
        Binding(
            "f", "forget", "Forget its records", tooltip="Forget all that it wrote", show=False
        ),
    ]

    @property
    def _agent(self) -> AgentInfo:
        assert self.selected is not None  # `check_action` has seen to it.
        return self.selected

    async def fetch(self) -> list[AgentInfo]:
        return await self.app.link.items(AGENT_LIST)

    def show(self, fetched: list[AgentInfo]) -> None:
        ordered = sorted(fetched, key=lambda each: (each["revoked"], each["name"]))
        empty = empty_state(
            "No agent can use this vault yet",
            "Connect a client such as Claude Code, Codex or Cursor, or add a program of your own.",
            ("C", "connect"),
            ("a", "add"),
        )
        self.listing.border_title = "Agents"
        self.listing.show((Row(each["name"], each, _look) for each in ordered), empty)

    def page(self, data: AgentInfo) -> list[Block]:
        terms = [_term(bool(data.get(name)), words) for name, words in agents.TERMS.items()]
        return [
            paragraph(dotted(line(data["name"], "bold"), _state(data))),
            gap,
            fields([("Projects", agent_projects(data)), ("Added", when(data["created_at"]))]),
            section("Access", terms),
        ]

    async def full_page(self, data: AgentInfo) -> list[Block]:
        trail = await self.app.link.call(OVERVIEW_TRAIL, agent=data["name"], limit=_RECENT_EVENTS)
        entries = trail_entries(trail)
        kept = await self.app.link.items(DOCUMENTS_LIST, agent=data["name"])
        count = count_of(sum(namespace["documents"] for namespace in kept), "document")
        return [
            *self.page(data),
            section(
                "Keeps", [paragraph(dotted(line(count), key_hint("d", "see them")))] * bool(kept)
            ),
            section("Recent writes", _recent([d for d in entries if d.event["type"] == "write"])),
            section("Recent reads", _recent([d for d in entries if d.event["type"] == "read"])),
        ]

    def can_tick(self, item: AgentInfo) -> bool:
        return not item["revoked"]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        live = [agent for agent in self.chosen if not agent["revoked"]]
        match action:
            case "mute":
                return bool(live) and all(agent["muted"] for agent in live) != parameters[0]
            case "revoke":
                return bool(live)
            case "edit" | "see_as":
                return bool(live) and not self.ticked
            case "forget":
                return self.selected is not None and not self.ticked
        return super().check_action(action, parameters)

    def action_see_as(self) -> None:
        self.act(agents.see_as, self._agent)

    def action_edit(self) -> None:
        self.act(agents.edit_access, self._agent)

    def action_mute(self, muted: bool) -> None:
        self.act(agents.set_muted, self.chosen, muted)
        self.set_ticked({})

    def action_revoke(self) -> None:
        self.act(agents.revoke, self.chosen)

    def action_documents(self) -> None:
        self.open(Documents())

    def action_add(self) -> None:
        self.act(agents.add)

    def action_connect(self) -> None:
        self.act(connecting.connect_client)

    def action_forget(self) -> None:
        self.act(forgetting.forget, {"agent": self._agent["name"]})


def _state(agent: AgentInfo) -> Content:
    if agent["revoked"]:
        return Content.styled("× revoked", MUTED)
    return Content.styled(*(("○ muted", CAUTION) if agent["muted"] else ("● active", GOOD)))


def _look(agent: AgentInfo) -> Look:
    state = _state(agent)
    is_active = not (agent["muted"] or agent["revoked"])
    aside = line(agent_projects(agent), MUTED) if is_active else state[2:]
    return Look(state[:2] + line(agent["name"]), aside, line(agent_terms(agent), MUTED))


def _term(is_granted: bool, words: str) -> Block:
    answer = Content.styled("yes ", GOOD) if is_granted else Content.styled("no  ", MUTED)
    return paragraph(answer + " " + line(words, "" if is_granted else MUTED))


def _recent(entries: list[TrailEntry]) -> list[Block]:
    lines = [(ago(each.event["at"]), each.words) for each in entries[:_RECENT_ENTRIES]]
    return [fields(lines) if lines else paragraph("None lately.", MUTED)]
