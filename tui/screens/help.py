"""Help, read from the real key bindings so that it cannot fall behind them."""

from collections.abc import Iterator

from textual.app import App
from textual.binding import Binding
from textual.content import Content
from textual.dom import DOMNode

from tui.dialogs.messages import Notice
from tui.display import ACCENT, MUTED, dotted
from tui.screens.section import AnySection
from tui.widgets.blocks import Block, fields, paragraph, section
from tui.widgets.records import STANDINGS

_MOVING = (
    ("↑ ↓ j k", "Up and down"),
    ("← → h l tab", "Between panes"),
    ("g G ^u ^d", "First, last, and a page up or down"),
    ("enter esc", "Open the row, and go back"),
    ("1-9 [ ]", "Go to a screen, or to its neighbour"),
    ("^p :", "Find any command by name"),
)


def explained(node: DOMNode) -> Iterator[Binding]:
    """The bindings that have a line of help."""
    by_action = {
        binding.action: binding
        for kind in reversed(type(node).__mro__)
        for binding in vars(kind).get("BINDINGS", ())
        if isinstance(binding, Binding) and binding.tooltip
    }
    return (
        binding.with_key(binding.key.partition(",")[0], binding.key_display)
        for binding in by_action.values()
    )


def help_for(current: AnySection) -> Notice:
    marks = [(each.label, each.meaning) for each in STANDINGS]
    moving = [(Content.styled(keys, f"bold {ACCENT}"), what) for keys, what in _MOVING]
    blocks = [
        paragraph(current.HELP),
        section("Here", [_keys(current.app, current)]),
        section("Everywhere", [_keys(current.app, current.screen)]),
        section("Moving about", [fields(moving)]),
        section("Marks", [fields(marks)]),
        paragraph("\nThe mouse works too. Hold Shift to select text.", MUTED),
    ]
    return Notice(f"Help: {current.TITLE}", blocks, wide=True)


def _keys(app: App[None], node: DOMNode) -> Block:
    return fields(
        (
            Content.styled(app.get_key_display(each).ljust(5), f"bold {ACCENT}"),
            dotted(Content(each.description), each.tooltip),
        )
        for each in explained(node)
    )
