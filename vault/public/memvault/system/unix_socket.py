"""The transport on Linux and macOS."""

import os
import socket
import sys

from memvault.errors import VaultError
from memvault.system.sockets import BACKLOG, SocketListener

assert sys.platform != "win32"

# macOS allows 103 bytes in a socket's path, and Linux 107.
_LONGEST_PATH = 100
_FILE_NAME = "vault.sock"

Connection = socket.socket


def socket_file(folder: str) -> str:
    """Derived from the folder alone: agent clients pass on almost no environment."""
    inside = os.path.join(folder, _FILE_NAME)
    if len(os.fsencode(inside)) <= _LONGEST_PATH:
        return inside
    import hashlib

    name = hashlib.sha256(os.fsencode(folder)).hexdigest()[:24]
    return f"/tmp/memvault-{os.getuid()}/{name}.sock"


def address_in(file: str) -> str:
    """What another program connects to."""
    return file


def connect(file: str, timeout: float | None) -> Connection | None:
    """None if no daemon listens."""
    connection = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
    connection.settimeout(timeout)
    try:
        if not file.endswith(_FILE_NAME):
            _require_private(os.path.dirname(file))
        connection.connect(file)
    except (FileNotFoundError, ConnectionRefusedError, NotADirectoryError):
        connection.close()
        return None
    except BaseException:
        connection.close()
        raise
    return connection


class Listener(SocketListener):
    """Only for the holder of the daemon's lock: it takes over a socket that a crash left."""

    def __init__(self, file: str) -> None:
        os.makedirs(os.path.dirname(file), mode=0o700, exist_ok=True)
        _require_private(os.path.dirname(file))
        if os.path.lexists(file):
            os.unlink(file)
        listening = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
        listening.bind(file)
        os.chmod(file, 0o600)
        listening.listen(BACKLOG)
        super().__init__(listening)


def has_hung_up(connection: Connection) -> bool:
    """Whether the other end has closed. One that has only finished sending has not."""
    try:
        connection.send(b"")
    except OSError:
        return True
    return False


def is_same_user(connection: Connection, *, or_root: bool = False) -> bool:
    """False too if the system will not say who the peer is."""
    try:
        if sys.platform == "darwin":
            peer = connection.getsockopt(0, 1, 76)  # LOCAL_PEERCRED: version, uid, groups.
        else:
            peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)  # pid, uid, gid
    except OSError:
        return False
    uid = int.from_bytes(peer[4:8], sys.byteorder)
    return len(peer) >= 8 and (uid == os.getuid() or (or_root and uid == 0))


def _require_private(folder: str) -> None:
    """Under /tmp, another user could have made the folder first, to collect tokens."""
    status = os.lstat(folder)
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise VaultError(
            "unavailable",
            f"{folder} must be a folder of yours with mode 0700. Fix or remove it.",
            "unsafe_socket_folder",
        )
