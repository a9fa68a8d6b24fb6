"""How long work tells a progress bar where it is."""

from collections.abc import Callable
from typing import NamedTuple


class Progress(NamedTuple):
    stage: str
    done: int = 0
    total: int | None = None


OnProgress = Callable[[Progress], None]


def unwatched(_progress: Progress) -> None:
    """For callers that show no progress."""
