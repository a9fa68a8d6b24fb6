"""A real Secret Service of a test's own: gnome-keyring on a private D-Bus session.

with secret_service() as service:
    run(["memvault", "init"], env={**clean_environment, **service.environment})
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

from tests.support.programs import missing, require

NO_KEYRING = {"PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring"}
"""Keeps a process away from every keyring, the developer's own included."""

# With no service folders, the bus never starts a keyring or a prompt by itself.
BUS_CONFIGURATION = """<busconfig>
  <type>session</type>
  <listen>unix:dir={folder}</listen>
  <policy context="default">
    <allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
  </policy>
</busconfig>"""


class SecretService:
    def __init__(self, folder):
        self._folder = folder
        self._keyring = None
        configuration = folder / "bus.conf"
        configuration.write_text(BUS_CONFIGURATION.format(folder=folder))
        self._bus = subprocess.Popen(
            [require("dbus-daemon"), f"--config-file={configuration}", "--print-address"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        with self._bus.stdout:
            self.address = self._bus.stdout.readline().strip()
        self.environment = {
            "DBUS_SESSION_BUS_ADDRESS": self.address,
            "XDG_RUNTIME_DIR": str(folder),
            "PYTHON_KEYRING_BACKEND": "keyring.backends.SecretService.Keyring",
        }

    def start(self):
        """Start the keyring unlocked, with whatever it held before."""
        self._keyring = subprocess.Popen(
            [require("gnome-keyring-daemon"), "--foreground", "--unlock", "--components=secrets"],
            env={"HOME": str(self._folder), "PATH": os.environ["PATH"], **self.environment},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        with self._keyring.stdin:
            self._keyring.stdin.write(b"keyring password for tests")
        deadline = time.monotonic() + 30
        while not self._is_ready():
            assert self._keyring.poll() is None, "gnome-keyring-daemon ended"
            assert time.monotonic() < deadline, "gnome-keyring-daemon did not come up"
            time.sleep(0.02)

    def entries(self):
        """Every stored value, by its entry's name."""
        with self._collection() as collection:
            return {
                item.get_attributes()["username"]: item.get_secret().decode()
                for item in collection.get_all_items()
            }

    def delete(self, part_of_name):
        with self._collection() as collection:
            for item in list(collection.get_all_items()):
                if part_of_name in item.get_attributes()["username"]:
                    item.delete()

    @contextmanager
    def locked(self):
        with self._collection() as collection:
            collection.lock()
        try:
            yield
        finally:
            end(self._keyring)
            self.start()

    @contextmanager
    def stopped(self):
        end(self._keyring)
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def frozen(self):
        self._keyring.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._keyring.send_signal(signal.SIGCONT)

    def close(self):
        end(self._keyring)
        end(self._bus)

    def _is_ready(self):
        from secretstorage import SecretStorageException

        try:
            with self._collection() as collection:
                return not collection.is_locked()
        except SecretStorageException:
            return False

    @contextmanager
    def _collection(self):
        from jeepney.io.blocking import open_dbus_connection
        from secretstorage import Collection

        with closing(open_dbus_connection(self.address, auth_timeout=30)) as connection:
            yield Collection(connection)


def end(process):
    if process is not None:
        process.kill()
        process.wait()


@contextmanager
def secret_service():
    if sys.platform != "linux":
        missing("the Secret Service is tested on Linux only")
    # Not under pytest's folders, which can be too deep for a socket's path.
    with tempfile.TemporaryDirectory(prefix="keyring-", dir="/tmp") as folder:
        service = SecretService(Path(folder))
        try:
            service.start()
            yield service
        finally:
            service.close()
