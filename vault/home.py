"""Where a vault's files are. The public client needs this too, so it is defined there."""

from memvault.home import Home

__all__ = ["Home"]
