"""The sockets that the daemon listens on, and who may connect to them."""

import os
import socket
import struct
import sys
from pathlib import Path

from memvault.launch import require_private_folder
from vault.model.errors import VaultError

_BACKLOG = 256


def listen_unix(path: Path) -> socket.socket:
    """Only for the holder of the daemon's lock: it takes over a socket that a crash left."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    require_private_folder(path.parent)
    path.unlink(missing_ok=True)
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
    listener.bind(str(path))
    path.chmod(0o600)
    listener.listen(_BACKLOG)
    return listener


def listen_loopback(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port), backlog=_BACKLOG)
    except OSError as error:
        raise VaultError(
            "unavailable", f"Cannot listen on 127.0.0.1:{port}: {error.strerror}. Try another port."
        ) from None


def is_same_user(connection: socket.socket) -> bool:
    """False too if the system will not say who the peer is."""
    try:
        if sys.platform == "darwin":
            # LOCAL_PEERCRED at level 0 gives a struct xucred: version, uid, then groups.
            _, uid = struct.unpack_from("II", connection.getsockopt(0, 1, 76))
        else:
            peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
            _, uid, _ = struct.unpack("iII", peer)
    except (OSError, struct.error):
        return False
    return bool(uid == os.getuid())
