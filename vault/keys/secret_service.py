"""keyring's Secret Service backend, on a bus that we choose and without prompts (Linux).

The stock backend reads the bus from the environment only, and waits for ever on the unlock prompt
of a locked collection, which nobody may be there to answer.
"""

import socket
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import secretstorage
from jeepney import DBusErrorResponse
from jeepney.io.blocking import DBusConnection, open_dbus_connection
from keyring.backends import SecretService
from keyring.errors import KeyringLocked, NoKeyringError
from secretstorage.util import add_match_rules

from memvault.system.transport import is_same_user
from vault.keys.session_bus import bus_addresses, remember_bus

_UNREACHABLE = (
    OSError,
    RuntimeError,
    ValueError,
    DBusErrorResponse,
    secretstorage.SecretStorageException,
)


class SessionKeyring(SecretService.Keyring):
    """When `call` ends or is cancelled, it hangs up, which frees a thread that is waiting."""

    def __init__(self, folder: Path | None, call: Future[Any]) -> None:
        self._folder = folder
        self._call = call

    def get_preferred_collection(self) -> secretstorage.Collection:
        failure: Exception = NoKeyringError()
        for address in bus_addresses(self._folder):
            with suppress(*_UNREACHABLE), ExitStack() as unless_chosen:
                connection = unless_chosen.enter_context(open_dbus_connection(address))
                collection = self._default_collection(connection)
                if collection.is_locked():
                    failure = KeyringLocked()
                    continue
                if self._folder is not None:
                    remember_bus(self._folder, address)
                unless_chosen.pop_all()  # The base class closes the one that it is given.
                return collection
        raise failure

    def _default_collection(self, connection: DBusConnection) -> secretstorage.Collection:
        self._call.add_done_callback(lambda _: _hang_up(connection))
        # After a reboot, another user could be listening at a remembered address under /tmp.
        if not is_same_user(connection.sock, or_root=True):
            raise PermissionError("the bus belongs to another user")
        add_match_rules(connection)
        return secretstorage.Collection(connection)


def _hang_up(connection: DBusConnection) -> None:
    # Not closed here: that could take the wake-up away from the thread that waits on it.
    with suppress(OSError):
        connection.sock.shutdown(socket.SHUT_RDWR)
