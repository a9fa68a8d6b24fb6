"""The main screens of the demo vault, on a fixed day. Snapshots and screenshots both walk these."""

import os
import tempfile
import time
from contextlib import asynccontextmanager, contextmanager
from unittest import mock

from textual.content import Content

from tests.tui.driver import opened
from tui import display
from tui.demo.sandbox import demo_vault
from vault.model.times import parse_time, to_datetime

TODAY = parse_time("2031-06-12T14:00:00Z")

# Each scene is reached from the one before it, and shows these words when it is ready.
# >word moves to the row that says it.
SCENES = (
    ("now", "", "Since your last visit"),
    ("inbox", "2", "Would replace"),
    ("inbox-quote", ">commits", "In your words"),
    ("inbox-outdated", ">Parcelwing", "Said since"),
    ("inbox-suggestion", ">From", "Save this"),
    ("forget", ">commits f", "Forget for good?"),
    ("select", "escape A enter c", "Kinds"),
    ("browse", "escape escape slash p o s t g r e s enter", "matches"),
    ("timeline", "4 >Lisbon", "Yesterday"),
    ("conversation", "t 9 d enter enter", "↳ saved"),
    ("people", "5 >Marek", "Topics"),
    ("person", "slash t o m a s enter", "How it changed"),
    ("forget-person", "F", "close to it"),
    ("agents", "escape 6", "Access"),
    ("documents", "d v", "celadon"),
    ("allowed", "v 7 >book_travel", "661.60 of 900"),
    ("activity", "8", "Who did what"),
    ("vault", "9", "Start sync"),
    ("help", "2 question_mark", "Help: Inbox"),
)


@contextmanager
def frozen_demo():
    """The same on every machine: one date, one time zone, and no search model."""
    try:
        with (
            tempfile.TemporaryDirectory() as no_models,
            mock.patch.dict(os.environ, TZ="UTC", HF_HUB_CACHE=no_models),
            mock.patch.object(display, "now", lambda: to_datetime(TODAY)),
        ):
            for name in ("NO_COLOR", "COLORFGBG"):
                os.environ.pop(name, None)
            time.tzset()
            with demo_vault(TODAY) as stage:
                yield stage
    finally:
        time.tzset()


@asynccontextmanager
async def visit(stage, size):
    stage.go_back(days=2)
    stage.owner().call("visit")
    stage.return_to_today()
    async with opened(stage.home, size=size, demo=stage.passphrase) as ui:
        await ui.see("Memory on")
        yield ui


async def walk(ui):
    for name, keys, ready in SCENES:
        for key in keys.split():
            await (ui.go_to(key[1:]) if key[0] == ">" else ui.press(key))
            if key.isdigit() or key in ("enter", "A", "c", "t", "d"):
                await ui.settle()
        ui.app.flash(Content())  # Or it would be there, or not, by the machine's speed.
        await ui.settle()
        await ui.see(ready)
        yield name
