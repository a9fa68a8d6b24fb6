"""The bars that frame every screen: tabs and the off switch above, status and keys below."""

from collections.abc import Iterable
from typing import NamedTuple

from textual import events, getters
from textual.content import Content
from textual.timer import Timer
from textual.widget import Widget

from tui.display import ACCENT, BAD, CAUTION, GOOD, MUTED, dotted, key_hint, line
from tui.shell import Shell
from vault.model.text import count_of

_FLASH_SECONDS = 6
_WIDE_BAR = 110
# The last keys give way when there is no room. Selecting works in every list, so it is last.
_KEY_ORDER = {"back": -3, "open": -2, "forget_all": -1, "scope": 1, "tick": 2, "tick_all": 2}


class Part(NamedTuple):
    content: Content
    action: str = ""
    """Run when it is clicked."""


class Bar(Widget):
    """One line with parts at each end. Those on the left give way when there is no room."""

    ALLOW_SELECT = False
    app = getters.app(Shell)

    def __init__(self) -> None:
        super().__init__()
        self._drawn: list[Part] = []

    def parts(self) -> tuple[list[Part], list[Part]]:
        raise NotImplementedError

    def on_mount(self) -> None:
        self.app.status_changed.subscribe(self, lambda _: self.refresh())

    def render(self) -> Content:
        left, right = self.parts()
        room = self.size.width - _width(right)
        while len(left) > 1 and _width(left) > room:
            left.pop()
        if _width(left) > room:
            left = [Part(left[0].content.truncate(max(room, 1), ellipsis=True))]
        self._drawn = [*left, Part(Content.blank(max(0, room - _width(left)))), *right]
        return Content().join(part.content for part in self._drawn)

    async def on_click(self, event: events.Click) -> None:
        x = event.x
        for part in self._drawn:
            if 0 <= x < part.content.cell_length and part.action:
                await self.app.run_action(part.action, self.screen)
            x -= part.content.cell_length


class TopBar(Bar):
    def __init__(self, titles: Iterable[str]) -> None:
        super().__init__()
        self._titles = list(titles)
        self.active = 0

    def parts(self) -> tuple[list[Part], list[Part]]:
        is_wide = self.size.width >= _WIDE_BAR
        brand = [Part(Content.styled(" memvault  ", f"bold {ACCENT}"))] if is_wide else []
        tabs = [self._tab(number, title, is_wide) for number, title in enumerate(self._titles)]
        switch = self._switch("Memory ")
        if _width([*brand, *tabs]) + switch.cell_length > self.size.width:
            switch = self._switch("")
        return [*brand, *tabs], [Part(switch, "toggle_memory")]

    def _tab(self, number: int, title: str, is_wide: bool) -> Part:
        waiting = self.app.waiting if title == "Inbox" else None
        badge = f" •{waiting if waiting < 100 else '99+'}" if waiting else ""
        digit = "¹²³⁴⁵⁶⁷⁸⁹"[number] if is_wide else ""  # Raised, so as not to read as a count.
        if number == self.active:
            label = Content.styled(f" {digit}{title}{badge} ", f"bold reverse {ACCENT}")
        else:
            label = Content.assemble((digit, MUTED), title, (badge, f"bold {CAUTION}"))
            # With little room, neighbours share one space.
            label = label.pad(int(is_wide or number != self.active + 1), int(is_wide))
        return Part(label, f"open_section({number})")

    def _switch(self, what: str) -> Content:
        if self.app.trouble:
            return Content.styled(" ✕ No daemon ", f"bold {BAD}")
        if self.app.status and self.app.status["paused"]:
            return Content.styled(f" ○ {what}OFF ", f"bold reverse {CAUTION}")
        return Content.styled(f" ● {what}on " if self.app.status else "", GOOD)


class StatusLine(Bar):
    """What just happened, for a few seconds. Otherwise how things stand."""

    def __init__(self) -> None:
        super().__init__()
        self._flash: Content | None = None
        self._timer: Timer | None = None

    def on_mount(self) -> None:
        self.app.flashed.subscribe(self, self._show)

    def parts(self) -> tuple[list[Part], list[Part]]:
        demo = [Part(Content.styled(" demo vault ", "italic $secondary"))]
        return [Part(" " + self._message())], demo if self.app.is_demo else []

    def _show(self, message: Content | None) -> None:
        if self._timer is not None:
            self._timer.stop()
        self._flash = message
        self._timer = self.set_timer(_FLASH_SECONDS, lambda: self._show(None)) if message else None
        self.refresh()

    def _message(self) -> Content:
        status = self.app.status
        if self.app.trouble:
            return dotted(key_hint("ctrl+r", "try again"), line(self.app.trouble, BAD))
        if self.app.selection_size:
            count = line(f"{self.app.selection_size:,} selected", "bold")
            return dotted(count, key_hint("esc", "select none"), self._flash)
        if self._flash:
            return self._flash
        if status and status["paused"]:
            off = line("No agent can read or store anything", CAUTION)
            return dotted(off, key_hint("P", "turn memory on"))
        if not status or not status["counts"]:
            return Content()
        counts, notices = status["counts"], len(status["warnings"])
        return dotted(
            count_of(counts["records"], "record"),
            count_of(counts["projects"], "project"),
            count_of(counts["agents"], "agent"),
            f"{count_of(notices, 'notice')} in Vault" if notices and not self.app.is_demo else None,
        )


class KeyBar(Bar):
    """The keys that apply now. The way to all the others is always in view."""

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def parts(self) -> tuple[list[Part], list[Part]]:
        keys = {}
        for _, binding, enabled, _ in self.screen.active_bindings.values():
            if binding.show and enabled and binding.action not in keys:
                key = self.app.get_key_display(binding)
                keys[binding.action] = self._key(key, binding.description.lower(), binding.key)
        always = [self._key("?", "help", "question_mark")]
        if self.size.width >= _WIDE_BAR:
            always = [self._key("^p", "commands", "ctrl+p"), *always, self._key("q", "quit", "q")]
        return [
            keys[action] for action in sorted(keys, key=lambda action: _KEY_ORDER.get(action, 0))
        ], always

    def _key(self, shown: str, what: str, key: str) -> Part:
        return Part(key_hint(shown, what).pad(1, 1), f"app.simulate_key({key!r})")


def _width(parts: list[Part]) -> int:
    return sum(part.content.cell_length for part in parts)
