"""Runs the periodic work that nobody asks for. `assembly` lists the chores."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from vault.bug_log import log_bug
from vault.model.errors import VaultError
from vault.model.times import DAY
from vault.service.vault import Vault
from vault.store import admission

_FIRST_BRIEFING_SECONDS = 0.3
_FIRST_ROUND_SECONDS = 5
_ROUND_SECONDS = 600
_REPLIES_KEPT = 30 * DAY

log = logging.getLogger(__name__)


@contextmanager
def in_background(vault: Vault, tidy: Callable[[], None]) -> Iterator[None]:
    stopping = threading.Event()

    def run() -> None:
        # Whoever started the daemon is waiting for a briefing, and loading the index would slow it.
        if not stopping.wait(_FIRST_BRIEFING_SECONDS):
            run_chores(vault, open_index)
        delay = _FIRST_ROUND_SECONDS
        while not stopping.wait(delay):
            delay = _ROUND_SECONDS
            tidy()

    thread = threading.Thread(target=run, name="housekeeping", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()


def run_chores(vault: Vault, *chores: Callable[[Vault], None]) -> None:
    """A chore that fails does not stop the others, and is tried again in the next round."""
    for chore in chores:
        try:
            chore(vault)
        except VaultError as error:
            log.warning("%s was put off: %s", chore.__name__, error.reason)
        except Exception as error:
            log_bug(log, chore.__name__, error)


def open_index(vault: Vault) -> None:
    _ = vault.index


def drop_old_replies(vault: Vault) -> None:
    with vault.database.write() as connection:
        admission.drop_replies(connection, vault.now() - _REPLIES_KEPT)
