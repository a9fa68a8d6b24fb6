"""Replaces a daemon of an older release: python -m vault.server.handover HOME

It is safe when the new daemon will be as unlocked as the old one was. Otherwise the old one serves
on, since locking the vault would take every agent's memory away without a word.
"""

import os
import sys
import time
from contextlib import suppress

from memvault import launch
from memvault.system.locks import try_lock
from memvault.version import is_older
from vault.home import Home
from vault.keys.slots import KeyFile
from vault.model.errors import VaultError
from vault.protocol.daemon import STATUS, STOP
from vault.server.owner_client import OwnerClient

_PATIENCE_SECONDS = 120


def hand_over(home: Home, passphrase: str) -> None:
    # While we hold this, other clients wait for the new daemon instead of starting their own.
    lock = try_lock(home.start_lock, patience=_PATIENCE_SECONDS)
    if lock is None:
        return
    try:
        with OwnerClient(home, start=False, timeout=_PATIENCE_SECONDS) as old:
            status = old.call(STATUS)
            if not is_older(status["version"]):
                return
            if not (status["locked"] or _can_unlock(home, passphrase)):
                home.old_daemon_marker.touch()
                return
            old.call(STOP)
        if launch.wait_until_stopped(home, _PATIENCE_SECONDS):
            home.old_daemon_marker.unlink(missing_ok=True)
            os.environ[launch.PASSPHRASE_VARIABLE] = passphrase
            options = [] if status["tcp_port"] is None else ["--tcp", str(status["tcp_port"])]
            launch.spawn(home, time.monotonic() + _PATIENCE_SECONDS, _PATIENCE_SECONDS, options)
    finally:
        lock.release()


def _can_unlock(home: Home, passphrase: str) -> bool:
    key_file = KeyFile(home.keys)
    with suppress(VaultError):
        key_file.unlock_with_keyring()
        return True
    with suppress(VaultError):
        return bool(passphrase and key_file.unlock_with_passphrase(passphrase))
    return False


if __name__ == "__main__":
    hand_over(Home(sys.argv[1]), os.fsdecode(sys.stdin.buffer.read()))
