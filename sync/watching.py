"""File events. They are hints: each only brings a scan forward, and rescans catch the rest."""

import logging
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

log = logging.getLogger(__name__)


class Watcher:
    """Watches folders, not their whole trees, for files that `matters` accepts."""

    def __init__(
        self, on_event: Callable[[], None], matters: Callable[[str], bool] = lambda _: True
    ) -> None:
        self._on_event = on_event
        self._matters = matters
        self._watched: dict[Path, tuple[int, int]] = {}
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None

    def follow(self, folders: Iterable[Path]) -> None:
        """Call it after every scan: a folder that was replaced or remounted needs a new watch."""
        wanted = {}
        for folder in folders:
            with suppress(OSError):
                found = folder.stat()
                wanted[folder] = (found.st_dev, found.st_ino)
        if wanted != self._watched or self._stop.is_set():
            self.close()
            self._watched, self._stop = wanted, threading.Event()
            if wanted:
                self._thread = threading.Thread(target=self._run, name="watch", daemon=True)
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
                watch_filter=lambda _, path: self._matters(path) or Path(path) in self._watched,
                recursive=False,
                debounce=400,
                step=200,
                rust_timeout=1000,
                yield_on_timeout=True,
                stop_event=self._stop,
            ):
                if any(how.name == "deleted" and Path(p) in self._watched for how, p in changes):
                    self._stop.set()  # A new folder of that name may get the same inode.
                if changes or is_first:
                    self._on_event()
                is_first = False
        except (OSError, RuntimeError) as error:
            log.warning("a folder cannot be watched, only rescanned: %s", type(error).__name__)
