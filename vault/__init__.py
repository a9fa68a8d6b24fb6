"""The vault itself: its rules, storage, search, daemon and agent doors."""

__version__ = "1.0.0"
