"""The loopback port, for programs that cannot use the vault's own socket."""

import socket

from memvault.system.sockets import BACKLOG, SocketListener
from vault.model.errors import VaultError


def listen_loopback(port: int) -> SocketListener:
    try:
        return SocketListener(socket.create_server(("127.0.0.1", port), backlog=BACKLOG))
    except OSError as error:
        raise VaultError(
            "unavailable", f"Cannot listen on 127.0.0.1:{port}: {error.strerror}. Try another port."
        ) from None
