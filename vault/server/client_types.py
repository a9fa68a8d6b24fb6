"""The first release's path to `memvault.types`."""

from memvault.types import *  # noqa: F403
