"""This release's number."""

__version__ = "1.1.0"


def is_older(version: str) -> bool:
    """Whether `version` came before this release."""
    return _numbers(version) < _numbers(__version__)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdecimal()]
