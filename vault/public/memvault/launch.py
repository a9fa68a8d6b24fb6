"""Find the daemon, or start it."""

import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from memvault.errors import VaultError
from memvault.home import Home
from memvault.system.locks import try_lock
from memvault.system.transport import Connection, connect

PASSPHRASE_VARIABLE = "MEMVAULT_PASSPHRASE"

# -P keeps the working folder off the import path: a user's project may have its own `vault`.
_DAEMON = ("-P", "-m", "tui.serve")
_HANDOVER = ("-P", "-m", "vault.server.handover")
_NOT_INHERITED = (
    PASSPHRASE_VARIABLE,
    "MEMVAULT_NEW_PASSPHRASE",
    "MEMVAULT_EXPORT_PASSPHRASE",
    "MEMVAULT_TOKEN",
)


def probe(home: Home, timeout: float | None) -> Connection | None:
    """A connection to the running daemon, or None if there is none."""
    return connect(str(home.socket), timeout)


def start_daemon(home: Home, timeout: float) -> Connection:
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
            elif connection := spawn(home, deadline, timeout):
                return connection
    finally:
        if lock is not None:
            lock.release()
    raise VaultError(
        "unavailable",
        "The daemon is not answering yet. Try again, or run `memvault doctor`.",
        "starting",
    )


def replace_daemon(home: Home, timeout: float) -> None:
    """Have a daemon of an older release replaced, if that is safe, and wait up to `timeout`.

    Another process does it, so that it is finished even if this one ends.
    """
    from memvault.system.streams import readable

    with _start_with_passphrase([*_HANDOVER, str(home.folder)]) as said:
        deadline = time.monotonic() + timeout
        while readable([said.fileno()], max(deadline - time.monotonic(), 0)):
            if not os.read(said.fileno(), 65536):
                return


def was_old_daemon_kept(home: Home) -> bool:
    """Whether replacing the daemon that runs now has been found unsafe, and still would be."""
    try:
        is_about_this_one = home.old_daemon_marker.stat().st_mtime >= home.socket.stat().st_mtime
    except OSError:
        return False
    return is_about_this_one and not os.environ.get(PASSPHRASE_VARIABLE)


def is_running(home: Home) -> bool:
    """Whether a daemon holds the vault, even one that is still starting or stopping."""
    if not home.daemon_lock.exists():
        return False
    lock = try_lock(home.daemon_lock)
    if lock is not None:
        lock.release()
    return lock is None


def wait_until_stopped(home: Home, timeout: float = 30) -> bool:
    deadline = time.monotonic() + timeout
    while is_running(home):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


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


def _start_with_passphrase(arguments: Sequence[str]) -> IO[bytes]:
    """Returns the program's standard error, which ends when the program does."""
    import subprocess

    from memvault.system.processes import start_orphan

    # The passphrase goes through a pipe, where it would not stay readable as an environment does.
    program = start_orphan(
        [sys.executable, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=_daemon_environment(),
    )
    assert program.stdin and program.stderr
    try:
        with program.stdin:
            program.stdin.write(os.fsencode(os.environ.get(PASSPHRASE_VARIABLE, "")))
    except OSError:
        pass  # It has ended already, and its standard error says why.
    return program.stderr


def spawn(
    home: Home, deadline: float, timeout: float, options: Sequence[str] = ()
) -> Connection | None:
    """Start the daemon. Only for the holder of `home.start_lock`."""
    from memvault.system.streams import readable

    errors = _start_with_passphrase([*_DAEMON, "--home", str(home.folder), "--spawned", *options])
    said, pipe = b"", errors.fileno()
    with errors:
        while True:
            connection = probe(home, timeout)
            if connection or time.monotonic() > deadline:
                return connection
            if readable([pipe], 0.01):
                if not (chunk := os.read(pipe, 65536)):
                    break  # It has ended.
                said += chunk
    if is_running(home):
        return None
    last_words = said.decode(errors="replace").strip().splitlines()[-1:]
    raise VaultError(
        "unavailable",
        f"The daemon could not start. {''.join(last_words)} `memvault doctor` may say more.",
        "start_failed",
    )
