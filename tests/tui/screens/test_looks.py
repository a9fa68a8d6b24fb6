"""After a deliberate change, `pytest tests/tui/screens/test_looks.py --snapshot-update`."""

import re

import pytest

from tests.tui.pictures import colours_of, screen_lines
from tests.tui.scenes import frozen_demo, visit, walk
from tui.screens.conversation import Reader
from tui.screens.documents import Documents
from tui.screens.main import SECTIONS, MainScreen
from tui.screens.people import Page

READABLE = 4.5
"""The contrast that WCAG asks of text."""
JARGON = re.compile(r"\b(?:layer|episode|grant|handoff|supersede|sensitive|held\b)", re.IGNORECASE)


@pytest.fixture(scope="module")
def stage():
    with frozen_demo() as demo:
        yield demo


@pytest.fixture
def user_home():
    """The demo keeps to its own folder, in the environment that `frozen_demo` set."""


def luminance(colour):
    channels = [int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5)]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


def faint_words(app):
    faint = []
    for segment in (each for line in screen_lines(app) for each in line):
        darker, lighter = sorted(luminance(each) + 0.05 for each in colours_of(segment, app))
        if any(map(str.isalnum, segment.text)) and lighter / darker < READABLE:
            faint.append(segment.text)
    return faint


@pytest.mark.parametrize(("size", "theme"), [((80, 24), "light"), ((140, 40), "dark")], ids=str)
async def test_the_main_screens(stage, snapshot, size, theme):
    ids = [each["id"] for each in stage.owner().call("list")["items"]]
    async with visit(stage, size) as ui:
        ui.app.theme = f"memvault-{theme}"
        async for name in walk(ui):
            text = ui.text
            for each in ids:
                text = text.replace(each, "x" * len(each))
            assert text == snapshot(name=name)
            assert not JARGON.search(text), name
            if ui.app.screen is ui.app.main:  # Behind a dialog, the screen is dimmed on purpose.
                assert faint_words(ui.app) == [], name


def test_no_key_is_explained_in_jargon():
    pages = (*SECTIONS, Reader, Page, Documents)
    keys = [key for page in (*pages, MainScreen) for key in page._merged_bindings]
    said = [f"{binding.description} {binding.tooltip}" for _, binding in keys]
    assert [
        words for words in (*said, *(page.HELP for page in pages)) if JARGON.search(words)
    ] == []


async def test_without_colour_the_cursor_and_the_focus_still_show(stage, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with visit(stage, (80, 24)) as ui:
        await ui.press("2")
        await ui.see("▌◆ Delivery is free", "┏━ To review")
        await ui.press("j", "l")
        await ui.see("▌◆ Approval for concierge", "╭─ To review")
        styles = [each.style for line in screen_lines(ui.app) for each in line if each.style]
        colours = {colour for style in styles for colour in (style.color, style.bgcolor) if colour}
        assert all(colour.is_default for colour in colours)
