"""Searches go first, because someone is waiting for each. Bulk work pauses while one runs.

Both are mostly Python, so they would otherwise share the interpreter's lock and a search would take
several times as long.
"""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Work = TypeVar("Work")

_BULK_RECORDS = 10
"""A smaller write has someone waiting for it too, and never pauses."""
# Between pauses bulk work gets a turn, so an unbroken stream of searches cannot stop it.
_TURN_SECONDS = 0.005
_LONGEST_PAUSE_SECONDS = 0.02


class SearchPriority:
    def __init__(self) -> None:
        self._all_done = threading.Condition()
        self._searches = 0
        self._turn_ends = 0.0

    @contextmanager
    def searching(self) -> Iterator[None]:
        with self._all_done:
            self._searches += 1
        try:
            yield
        finally:
            with self._all_done:
                self._searches -= 1
                if not self._searches:
                    self._all_done.notify_all()

    def paced(self, batch: Iterable[Work]) -> Iterator[Work]:
        """Iterate over bulk work, pausing between its items while a search runs."""
        for done, item in enumerate(batch):
            if done >= _BULK_RECORDS and self._searches and time.monotonic() >= self._turn_ends:
                self._pause()
            yield item

    def _pause(self) -> None:
        with self._all_done:
            if self._searches:
                self._all_done.wait(_LONGEST_PAUSE_SECONDS)
        self._turn_ends = time.monotonic() + _TURN_SECONDS
