"""A gauge and a bar chart, drawn in text."""

import math
from collections.abc import Sequence

from textual.content import Content

from tui.display import ACCENT

_EIGHTHS = " ▁▂▃▄▅▆▇█"


def gauge(share: float, width: int, style: str = ACCENT) -> Content:
    filled = math.ceil(max(0.0, min(1.0, share)) * width)
    return Content.assemble(("━" * filled, style), ("─" * (width - filled), "$rule"))


def bars(values: Sequence[int], cell: int, height: int, style: str) -> list[Content]:
    """Each value takes `cell` columns. Anything above zero shows."""
    top = max(values, default=0) or 1
    heights = [math.ceil(value / top * height * 8) for value in values]
    thickness = max(1, cell - 1)
    lines = []
    for level in reversed(range(height)):
        parts = [
            (_EIGHTHS[max(0, min(8, each - level * 8))], style) if each or level else ("▁", "$rule")
            for each in heights
        ]
        lines.append(Content.assemble(*(((m * thickness).ljust(cell), s) for m, s in parts)))
    return lines
