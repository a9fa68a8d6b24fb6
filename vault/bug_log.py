"""Logging a bug without logging a memory."""

import logging
import traceback


def log_bug(log: logging.Logger, doing: str, error: BaseException) -> None:
    """An exception's message can hold a memory's text, so only its type and place are logged."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("%s failed with %s\n%s", doing, type(error).__name__, frames)
