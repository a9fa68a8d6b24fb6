"""Using the terminal UI as a person does: press keys, and read the screen."""

import asyncio
import os
import time
from contextlib import asynccontextmanager

from textual.events import Paste

from tests.tui.pictures import screen_lines
from tui.app import MemvaultApp
from tui.screens.section import SETTLING_SECONDS

PATIENCE = float(os.environ.get("MEMVAULT_TEST_PATIENCE", 60))


class Driver:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app

    @property
    def text(self):
        return "\n".join(line.text.rstrip() for line in screen_lines(self.app))

    @property
    def selected(self):
        return self.app.main.section.selected

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            assert self.app.is_running, self.app._exception
            assert time.monotonic() < deadline, f"it never came true on this screen:\n{self.text}"
            await asyncio.sleep(0.02)
        return value

    async def see(self, *words):
        await self.until(lambda: all(map(self.text.__contains__, words)))

    async def see_no(self, words):
        await self.until(lambda: words not in self.text)

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def type(self, text):
        """As one paste, which is much quicker than a key for each letter."""
        self.app.post_message(Paste(text))
        await self.pilot.pause()

    async def click(self, words):
        await self.see(words)
        y, row = next((y, row) for y, row in enumerate(self.text.split("\n")) if words in row)
        await self.pilot.click(offset=(row.index(words), y))

    async def fill(self, *texts):
        """Type each text into a field of its own, and send the form."""
        for number, text in enumerate(texts):
            if number:
                await self.press("tab")
            if text:
                await self.type(text)
        await self.press("enter")

    async def choose(self, label):
        await self.go_to(label)
        await self.press("enter")

    async def go_to(self, label):
        """Move to the row of the focused list that says `label`."""

        def keys():
            rows = getattr(self.app.focused, "rows", [])
            return [row.key for row in rows if label in row.look(row.data).text.plain]

        found = await self.until(keys)
        self.app.focused.go_to(*found)
        await self.pilot.pause()

    async def settle(self):
        """Wait until no section is fetching and the screen has stopped changing."""
        before = None
        while True:
            await asyncio.sleep(0.05)
            main = self.app.main
            is_busy = main and any(w.node is main.section for w in self.app.workers)
            text = None if is_busy else self.text
            if text is not None and text == before:
                return
            before = text

    async def look(self):
        """Take the moment that a person needs to notice a row that has changed."""
        await asyncio.sleep(SETTLING_SECONDS)


@asynccontextmanager
async def opened(home, *keys, size=(80, 24), passphrase=None, demo=None):
    """With `passphrase`, as if the owner had already been asked for it."""
    app = MemvaultApp(home, demo)
    app.link.passphrase = passphrase or demo
    async with app.run_test(size=size, notifications=True) as pilot:
        ui = Driver(pilot)
        if keys:
            await ui.see("True now")
            await ui.press(*keys)
            await ui.settle()
        yield ui
