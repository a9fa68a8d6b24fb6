"""The one exception that crosses the socket. It is defined in the public client."""

from memvault.errors import VaultError

__all__ = ["VaultError"]
