"""The terminal UI on a small vault and on a large one: opening each screen, and scrolling.

    python -m tests.bench.tui [--records 100000] [--rounds 7]

Both daemons are running and the rounds alternate between them. The UI runs headless at 160x48, and
each timing ends when the rows have been drawn. The target is a ratio of at most 1.5.
"""

import argparse
import asyncio
import gc
import random
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

from textual.events import Key
from textual.widgets import Input

from tests.support.vaults import RunningVault
from tests.tui.driver import opened
from vault.model.limits import BATCH_ITEMS

SMALL = 1000
TARGET = 1.5
SIZE = (160, 48)
ROWS_SCROLLED = 50
PAGES_SCROLLED = 30

_PROJECTS = ("orchard", "harbour", "studio", "archive", "kitchen")
_KINDS = ["turn"] * 12 + ["fact"] * 4 + ["event", "task", "preference", "decision"]
_PEOPLE = ("Ines", "Marek", "Tomas")
_WORDS = ("crate", "kiln", "ledger", "rope", "invoice", "ladder", "ferry", "loom", "lamp", "seed")


def fill(vault, count):
    """Mostly turns, as in a real vault. All the rest are proposals, so the inbox is long too.

    Each day has three conversations, so the large vault is a longer life and not a busier one.
    """
    vault.owner.call("config.set", name="daily_proposals", value=count)
    chance, today = random.Random(1), datetime.now(UTC)
    agents = [vault.agent("scout", project) for project in _PROJECTS]
    size = min(BATCH_ITEMS, count // len(agents))
    for first in range(0, count, size):
        items = [
            {
                "text": f"Note {number}: ask {chance.choice(_PEOPLE)} about the "
                + " ".join(chance.choices(_WORDS, k=10)),
                "kind": (kind := chance.choice(_KINDS)),
                "origin": "user_stated",
                "speaker": "assistant" if kind == "turn" else None,
                "conversation": f"talk-{number // 20}",
                "occurred_at": (today - timedelta(days=(count - number) / 60)).isoformat(),
            }
            for number in range(first, min(first + size, count))
        ]
        agents[first // size % len(agents)].remember_many(items)


async def drawn(ui, condition):
    while not (ui.app.main and ui.app.main.is_mounted and condition()):
        await asyncio.sleep(0.001)
    painted = asyncio.Event()
    ui.app.main.call_after_refresh(painted.set)
    await painted.wait()


async def open_section(ui, key, title):
    if key:
        ui.app.post_message(Key(key, None))
    await drawn(ui, lambda: title == ui.app.main.section.TITLE and ui.app.main.section.is_loaded)


async def search(ui, words):
    """Without the pause that lets a person finish typing."""
    browse = ui.app.main.section
    with browse.prevent(Input.Changed):
        browse.query_one(Input).value = words
    before = browse.listing.border_title
    browse.reload(own=True)
    await drawn(ui, lambda: browse.listing.border_title != before)


async def open_page(ui):
    ui.app.main.section.listing.go_to(_PEOPLE[0])
    await open_section(ui, "enter", "Page")


async def scroll(ui, key, times):
    listing = ui.app.main.section.listing
    for _ in range(times):
        before = listing.current.key
        while listing.rows[-1].key == before:  # The next page has not arrived yet.
            await asyncio.sleep(0.001)
        ui.app.post_message(Key(key, None))
        await drawn(ui, lambda before=before: listing.current.key != before)


async def one_round(vault):
    timings = {}
    gc.collect()
    started = time.perf_counter()
    async with opened(vault.home, size=SIZE) as ui:
        await open_section(ui, None, "Now")
        timings["first paint (Now)"] = time.perf_counter() - started
        for name, step in (
            ("open Inbox", lambda: open_section(ui, "2", "Inbox")),
            ("open Browse", lambda: open_section(ui, "3", "Browse")),
            (f"scroll {ROWS_SCROLLED} rows", lambda: scroll(ui, "down", ROWS_SCROLLED)),
            (f"scroll {PAGES_SCROLLED} pages", lambda: scroll(ui, "pagedown", PAGES_SCROLLED)),
            ("search, many match", lambda: search(ui, "kiln")),
            ("search, none match", lambda: search(ui, "zeppelin")),
            ("open Timeline", lambda: open_section(ui, "4", "Timeline")),
            ("read a conversation", lambda: open_section(ui, "enter", "Conversation")),
            ("open People", lambda: open_section(ui, "5", "People")),
            ("a person's page", lambda: open_page(ui)),
        ):
            await ui.settle()
            started = time.perf_counter()
            await step()
            timings[name] = time.perf_counter() - started
    return timings


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        vaults = [stack.enter_context(RunningVault(folder / name)) for name in ("small", "large")]
        for vault, count in zip(vaults, (SMALL, options.records), strict=True):
            fill(vault, count)
        asyncio.run(one_round(vaults[0]))  # Imports and caches are not the vault's doing.
        rounds = [[asyncio.run(one_round(each)) for each in vaults] for _ in range(options.rounds)]
    print(f"{'median, ms':<20}{SMALL:>10,}{options.records:>10,}{'ratio':>8}")
    ratios = []
    for name in rounds[0][0]:
        small, large = (median(each[side][name] for each in rounds) * 1000 for side in (0, 1))
        ratios.append(large / small)
        print(f"{name:<20}{small:>10.0f}{large:>10.0f}{ratios[-1]:>8.2f}")
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
