"""The main screens of the demo vault, on a fixed day. Snapshots and screenshots both walk these."""

import os
import tempfile
import time
from contextlib import asynccontextmanager, contextmanager
from unittest import mock

from tests.tui.driver import opened
from tui import words
from tui.demo.sandbox import demo_vault
from vault.model.times import parse_time, to_datetime

TODAY = parse_time("2031-06-12T14:00:00Z")

# Each scene is reached from the one before it, and shows these words when it is ready.
SCENES = (
    ("now", "", "Since your last visit"),
    ("inbox", "2", "Would replace"),
    ("inbox-quote", "j j j j j", "In your words"),
    ("forget", "f", "Forget for good?"),
    ("browse", "escape slash p o s t g r e s enter", "matches"),
    ("agents", "4", "Grant"),
    ("authority", "5 j j", "661.60 of 900"),
    ("activity", "6", "Audit trail"),
    ("vault", "7", "Start sync"),
    ("help", "2 question_mark", "Help: Inbox"),
)


@contextmanager
def frozen_demo():
    """The same on every machine: one date, one time zone, and no search model."""
    try:
        with (
            tempfile.TemporaryDirectory() as no_models,
            mock.patch.dict(os.environ, TZ="UTC", HF_HUB_CACHE=no_models),
            mock.patch.object(words, "now", lambda: to_datetime(TODAY)),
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
            await ui.press(key)
            if key.isdigit() or key == "enter":
                await ui.settle()
        await ui.settle()
        await ui.see(ready)
        yield name
