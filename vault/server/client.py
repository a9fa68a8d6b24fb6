"""The first release's path to the Python client. New programs import `memvault`."""

from memvault import Client, VaultError

__all__ = ["Client", "VaultError"]
