"""Giving up on work that takes too long, whatever it is waiting for."""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # Importing `typing` would cost a hook several milliseconds.
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    Result = TypeVar("Result")


class OutOfTime(BaseException):
    """Not an Exception, so that no retry loop swallows it."""


if sys.platform == "win32":
    import threading

    def run_within(seconds: float, work: Callable[[], Result]) -> Result:
        """Nothing interrupts a thread, so late work runs on. The process should end soon."""
        results: list[Result] = []
        failures: list[BaseException] = []

        def run() -> None:
            try:
                results.append(work())
            except BaseException as error:
                failures.append(error)

        worker = threading.Thread(target=run, daemon=True)
        worker.start()
        worker.join(seconds)
        if results:
            return results[0]
        raise failures[0] if failures else OutOfTime

else:
    import signal

    def run_within(seconds: float, work: Callable[[], Result]) -> Result:
        """Only for the main thread."""

        def interrupt(*_: object) -> None:
            raise OutOfTime

        signal.signal(signal.SIGALRM, interrupt)
        signal.setitimer(signal.ITIMER_REAL, seconds)
        try:
            return work()
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
