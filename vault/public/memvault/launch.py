"""Find the daemon, or start it."""

import fcntl
import os
import socket
import sys
import time
from pathlib import Path

from memvault.errors import VaultError
from memvault.home import Home

PASSPHRASE_VARIABLE = "MEMVAULT_PASSPHRASE"

# -P keeps the working folder off the import path: a user's project may have its own `vault`.
_DAEMON = ("-P", "-m", "tui.serve")
_NOT_INHERITED = (
    PASSPHRASE_VARIABLE,
    "MEMVAULT_NEW_PASSPHRASE",
    "MEMVAULT_EXPORT_PASSPHRASE",
    "MEMVAULT_TOKEN",
)


def probe(home: Home, timeout: float | None) -> socket.socket | None:
    """A connection to the running daemon, or None if there is none."""
    connection = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
    connection.settimeout(timeout)
    try:
        if home.socket.parent != home.folder:
            require_private_folder(home.socket.parent)
        connection.connect(str(home.socket))
    except (FileNotFoundError, ConnectionRefusedError, NotADirectoryError):
        connection.close()
        return None
    except BaseException:
        connection.close()
        raise
    return connection


def start_daemon(home: Home, timeout: float) -> socket.socket:
    """Start the daemon unless another client is doing so, and connect to it."""
    home.require_vault()
    deadline = time.monotonic() + timeout
    lock = try_lock(home.start_lock, patience=timeout)
    try:
        while time.monotonic() < deadline:
            if connection := probe(home, timeout):
                return connection
            if lock is None or is_running(home):
                time.sleep(0.02)
            elif connection := _spawn(home, deadline, timeout):
                return connection
    finally:
        if lock is not None:
            os.close(lock)
    raise VaultError(
        "unavailable",
        "The daemon is not answering yet. Try again, or run `memvault doctor`.",
        "starting",
    )


def is_running(home: Home) -> bool:
    """Whether a daemon holds the vault, even one that is still starting or stopping."""
    if not home.daemon_lock.exists():
        return False
    lock = try_lock(home.daemon_lock)
    if lock is not None:
        os.close(lock)
    return lock is None


def wait_until_stopped(home: Home, timeout: float = 30) -> bool:
    deadline = time.monotonic() + timeout
    while is_running(home):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def try_lock(path: Path, patience: float = 0) -> int | None:
    """A descriptor that holds the lock until it is closed, or None if another process has it."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_CREAT, 0o600)
    except OSError as error:
        raise VaultError(
            "unavailable",
            f"Cannot write in {path.parent}: {error.strerror}. Make the folder writable.",
            "read_only",
        ) from None
    deadline = time.monotonic() + patience
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return descriptor
        except BlockingIOError:
            if time.monotonic() >= deadline:
                os.close(descriptor)
                return None
            time.sleep(0.01)


def require_private_folder(folder: Path) -> None:
    """Under /tmp, another user could have made the folder first, to collect tokens."""
    status = folder.lstat()
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise VaultError(
            "unavailable",
            f"{folder} must be a folder of yours with mode 0700. Fix or remove it.",
            "unsafe_socket_folder",
        )


def _daemon_environment() -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    if path := environment.get("PYTHONPATH"):  # An IDE puts the user's project there.
        folders = [entry for entry in path.split(os.pathsep) if not _shadows_daemon(Path(entry))]
        environment["PYTHONPATH"] = os.pathsep.join(folders)
    return environment


def _shadows_daemon(folder: Path) -> bool:
    return not (folder / "tui/serve.py").exists() and any(
        (folder / f"{package}{ending}").exists()
        for package in ("vault", "sync", "tui")
        for ending in (".py", "/__init__.py")
    )


def _spawn(home: Home, deadline: float, timeout: float) -> socket.socket | None:
    import subprocess
    import threading

    # The passphrase goes through a pipe, where it would not stay readable as an environment does.
    daemon = subprocess.Popen(
        [sys.executable, *_DAEMON, "--home", str(home.folder), "--spawned"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=_daemon_environment(),
        cwd="/",
        start_new_session=True,
    )
    assert daemon.stdin and daemon.stderr
    with daemon.stderr:
        try:
            with daemon.stdin:
                daemon.stdin.write(os.fsencode(os.environ.get(PASSPHRASE_VARIABLE, "")))
        except BrokenPipeError:
            pass
        while daemon.poll() is None:
            connection = probe(home, timeout)
            if connection or time.monotonic() > deadline:
                threading.Thread(target=daemon.wait, daemon=True).start()  # Leaves no zombie.
                return connection
            time.sleep(0.01)
        if is_running(home):
            return None
        last_words = daemon.stderr.read().decode(errors="replace").strip().splitlines()[-1:]
    raise VaultError(
        "unavailable",
        f"The daemon could not start. {''.join(last_words)} `memvault doctor` may say more.",
        "start_failed",
    )
