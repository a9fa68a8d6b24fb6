"""The open vault: a row of tabs, one section at a time, and the keys that work everywhere."""

from collections.abc import Awaitable, Callable
from typing import ClassVar

from textual import getters
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.screen import Screen

from tui.flows import connecting, deciding, exporting, importing, upkeep
from tui.screens.activity import Activity
from tui.screens.agents import Agents
from tui.screens.authority import Authority
from tui.screens.browse import Browse
from tui.screens.help import help_for
from tui.screens.inbox import Inbox
from tui.screens.now import Now
from tui.screens.people import People
from tui.screens.section import AnySection, Section
from tui.screens.timeline import Days
from tui.screens.vault import Vault
from tui.shell import Shell
from tui.theme import DARK, LIGHT, keep_theme
from tui.widgets.bars import KeyBar, StatusLine, TopBar

SECTIONS: tuple[type[AnySection], ...] = (
    Now,
    Inbox,
    Browse,
    Days,
    People,
    Agents,
    Authority,
    Activity,
    Vault,
)
_FLOWS: dict[str, Callable[[Shell], Awaitable[None]]] = {
    "connect": connecting.connect_client,
    "import": importing.import_memory,
    "export": exporting.export,
    "lock": upkeep.lock,
}


def _quiet(key: str, action: str, title: str, help: str = "") -> Binding:
    return Binding(key, action, title, show=False, tooltip=help)


class MainScreen(Screen[None]):
    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-broad")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (36, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("u", "undo", "Undo", tooltip="Take back your last decision"),
        _quiet("slash", "search", "Search", "Search all memory"),
        _quiet("v", "app.reveal", "Show private things", "Or cover them again"),
        _quiet("P", "toggle_memory", "Memory on or off", "For every agent at once"),
        _quiet("C", "flow('connect')", "Connect", "Set up a client such as Claude Code"),
        _quiet("I", "flow('import')", "Import", "From another assistant, notes or a bundle"),
        _quiet("E", "flow('export')", "Export", "An encrypted bundle, Markdown, CSV or PAM"),
        _quiet("L", "flow('lock')", "Lock", "Drop the key until you unlock"),
        _quiet("T", "toggle_theme", "Theme", "Light or dark"),
        _quiet("question_mark", "help", "Help", "The keys and marks of this screen"),
        _quiet("f1", "help", "Help"),
        _quiet("q", "app.quit", "Quit", "Agents keep their memory"),
        _quiet("colon", "app.command_palette", "Commands"),
        _quiet("left_square_bracket", "step_section(-1)", "Previous screen"),
        _quiet("right_square_bracket", "step_section(1)", "Next screen"),
        *(_quiet(str(n + 1), f"open_section({n})", s.TITLE) for n, s in enumerate(SECTIONS)),
    ]
    app = getters.app(Shell)

    def __init__(self) -> None:
        super().__init__()
        self._tabs = TopBar(each.TITLE for each in SECTIONS)
        self._body = Container(id="body")
        self._sections: dict[int, AnySection] = {}
        """Each is made when it is first opened, which keeps the first paint quick."""
        self._pages: list[AnySection] = []
        """Laid over the tab's section, the last on top: a conversation, or a subject's page."""

    @property
    def section(self) -> AnySection:
        return self._pages[-1] if self._pages else self._sections[self._tabs.active]

    def compose(self) -> ComposeResult:
        yield self._tabs
        yield self._body
        yield StatusLine()
        yield KeyBar()

    async def on_mount(self) -> None:
        await self.action_open_section(0)
        self.app.vault_changed.subscribe(self, lambda _: self.section.reload())
        self.app.forgot.subscribe(self, lambda _: self._wipe_sections())
        self.watch(self.app, "is_revealed", self._redraw_sections, init=False)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "undo":
            return bool(self.app.undoable) or self.app.is_deciding
        return True

    async def action_open_section(self, number: int) -> None:
        if number not in self._sections:
            made = SECTIONS[number]()
            made.display = False
            await self._body.mount(made)
            self._sections[number] = made
        self._tabs.active = number
        self._tabs.refresh()
        closed, self._pages = self._pages, []
        self._show_top()
        await self._body.remove_children(closed)

    async def on_section_opened(self, event: Section.Opened) -> None:
        if event.page is not None:
            event.page.display = False
            await self._body.mount(event.page)
            self._pages.append(event.page)
            self._show_top()
        elif self._pages:
            closed = self._pages.pop()
            self._show_top()
            await closed.remove()

    async def action_step_section(self, steps: int) -> None:
        await self.action_open_section((self._tabs.active + steps) % len(SECTIONS))

    async def action_search(self) -> None:
        await self.action_open_section(SECTIONS.index(Browse))
        await self.section.run_action("search")

    def action_flow(self, name: str) -> None:
        self.section.act(_FLOWS[name])

    def action_toggle_memory(self) -> None:
        self.section.act(upkeep.toggle_memory)

    def action_undo(self) -> None:
        section = self.section

        async def undo(app: Shell) -> None:
            section.return_to = [each["id"] for each in await deciding.undo(app)]

        section.act(undo)

    def action_toggle_theme(self) -> None:
        self.app.theme = LIGHT.name if self.app.current_theme.dark else DARK.name
        self.app.attempt(self._keep_theme)

    def action_help(self) -> None:
        self.app.push_screen(help_for(self.section))

    @property
    def _all_sections(self) -> list[AnySection]:
        return [*self._sections.values(), *self._pages]

    def _show_top(self) -> None:
        for section in self._all_sections:
            section.display = section is self.section
        self.section.opened()

    def _wipe_sections(self) -> None:
        for section in self._all_sections:
            section.wipe()

    def _redraw_sections(self) -> None:
        for section in self._all_sections:
            section.redraw()

    async def _keep_theme(self) -> None:
        keep_theme(self.app.home, self.app.theme)
