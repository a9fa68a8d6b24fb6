"""File events for mirrored folders. They are hints: each only brings the next scan forward."""

import logging
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from sync.mirror.pages import SUBFOLDERS

log = logging.getLogger(__name__)


class Watcher:
    def __init__(self, on_event: Callable[[], None]) -> None:
        self._on_event = on_event
        self._watched: dict[Path, int] = {}
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None

    def follow(self, folders: Iterable[Path]) -> None:
        """Not their whole trees: a mirror may stand at the top of a large repository."""
        wanted = {}
        for path in (folder / name for folder in folders for name in ("", *SUBFOLDERS)):
            with suppress(OSError):
                wanted[path] = path.stat().st_ino
        if wanted != self._watched or (self._thread and not self._thread.is_alive()):
            self.close()
            self._watched, self._stop = wanted, threading.Event()
            if wanted:
                self._thread = threading.Thread(target=self._run, name="mirror watch", daemon=True)
                self._thread.start()

    def close(self) -> None:
        self._stop.set()
        if self._thread is not None:
            self._thread.join()
        self._thread, self._watched = None, {}

    def _run(self) -> None:
        import watchfiles

        # The first timeout stands in for any change made before the watch was in place.
        is_first = True
        try:
            for changes in watchfiles.watch(
                *self._watched,
                watch_filter=lambda _, path: path.endswith(".md") or Path(path) in self._watched,
                recursive=False,
                debounce=400,
                step=200,
                rust_timeout=1000,
                yield_on_timeout=True,
                stop_event=self._stop,
            ):
                if changes or is_first:
                    self._on_event()
                is_first = False
        except (OSError, RuntimeError) as error:
            log.warning("a mirror cannot be watched, only rescanned: %s", type(error).__name__)
