"""The error for an adapter whose framework is not installed."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def requiring(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        advice = f"{error}. This adapter needs: pip install 'memvault[{extra}]'"
        raise type(error)(advice, name=error.name) from error
