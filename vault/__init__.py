"""The vault itself: its rules, storage, search, daemon and agent doors."""

from memvault.version import __version__

__all__ = ["__version__"]
