"""Draws the pictures in this folder from the demo vault.

From the repository's root, with the test extra installed:  python -m assets.screenshots.make
"""

import asyncio
from pathlib import Path

from tests.tui.pictures import picture
from tests.tui.scenes import frozen_demo, visit, walk

FOLDER = Path(__file__).parent
ROOMY, SMALL = (132, 38), (80, 24)
UNUSED = ("help", "inbox-quote", "inbox-suggestion")
"""Scenes that no page shows."""


def save(name, ui):
    (FOLDER / f"{name}.svg").write_text(picture(ui.app), encoding="utf-8")
    print(f"{name}.svg")


async def draw(stage):
    async with visit(stage, ROOMY) as ui:
        async for name in walk(ui):
            if name not in UNUSED:
                save(name, ui)
    async with visit(stage, SMALL) as ui:
        await ui.press("T", "2")
        await ui.see("Would replace")
        await ui.settle()
        save("inbox-light-80x24", ui)


if __name__ == "__main__":
    with frozen_demo() as stage:
        asyncio.run(draw(stage))
