"""Work that nobody asks for: erasing turns past their retention, and each feature's own."""

import logging
import threading

from vault.bug_log import log_bug
from vault.model.errors import VaultError
from vault.model.times import DAY
from vault.service.caller import THE_VAULT
from vault.service.feature import Feature
from vault.service.forgetting.forget import remove_copies
from vault.store.erasure import is_rewrite_due

_FIRST_ROUND_SECONDS = 5
_ROUND_SECONDS = 600
_REPLIES_KEPT = 30 * DAY
_CLOCK_SLACK = 7 * DAY
_LAPSED = "kind = 'turn' AND lapses_at <= ?"

log = logging.getLogger(__name__)


class Housekeeping(Feature):
    def start(self) -> None:
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="housekeeping", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def tidy(self) -> None:
        vault = self.vault
        with vault.database.write() as connection:
            connection.execute("DELETE FROM replies WHERE at < ?", (vault.now() - _REPLIES_KEPT,))
        self._erase_lapsed_turns()
        if is_rewrite_due(vault.database):
            vault.scrub(rewrite=True)

    def _erase_lapsed_turns(self) -> None:
        vault = self.vault
        with vault.database.read() as connection:
            recent = connection.execute("SELECT at FROM events ORDER BY number DESC LIMIT 100")
            trusted = min((at for (at,) in recent), default=0)
        # Erasing cannot be undone, so a clock that has leapt ahead is not believed until a hundred
        # events bear it out. Whole days, so that a large vault is rewritten at most once a day.
        horizon = min(vault.now(), trusted + _CLOCK_SLACK) // DAY * DAY
        with vault.reading() as everything:
            if not everything.count(_LAPSED, horizon, most=1):
                return
        with vault.change(THE_VAULT) as change:
            for turn in change.records.where(f"{_LAPSED} LIMIT 20000", horizon):
                change.erase(turn, fingerprint=False)
        remove_copies(vault, change.erased)

    def _run(self) -> None:
        delay = _FIRST_ROUND_SECONDS
        while not self._stopping.wait(delay):
            delay = _ROUND_SECONDS
            for feature in self.vault.features:
                try:
                    feature.tidy()
                except VaultError as error:
                    log.warning("%s put off its tidying: %s", type(feature).__name__, error.reason)
                except Exception as error:
                    log_bug(log, f"the tidying of {type(feature).__name__}", error)
