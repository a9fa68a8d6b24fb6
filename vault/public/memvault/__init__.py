"""The Python client of memvault. It needs only the standard library.

from memvault import Client

with Client(token, project="orchard") as memory:
    memory.remember("Fixtures are regenerated weekly")
    print(memory.context()["text"])
"""

# Nothing in this package imports `vault`, `sync` or `tui`: a user's program may have its own.
from memvault.client import Client
from memvault.errors import VaultError

__all__ = ["Client", "VaultError"]
