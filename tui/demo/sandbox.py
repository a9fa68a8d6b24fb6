"""Making the demo's vault in a temporary folder, and leaving nothing behind."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from memvault import launch
from memvault.system.processes import start_detached
from tui.demo.stage import Stage
from tui.demo.story import FIRST_DAY, live
from vault.home import Home
from vault.model.errors import VaultError
from vault.model.times import DAY
from vault.service.creation import create_vault

PASSPHRASE = "demo"

_NO_KEYRING = {"PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring"}
_PATIENCE_SECONDS = 120


@contextmanager
def demo_vault(today: int | None = None) -> Iterator[Stage]:
    """`today` is the instant at which the story ends. Pictures fix it, to come out the same."""
    start = (today or time.time_ns() // 1000) - (FIRST_DAY + 1) * DAY
    with ExitStack() as stack:
        home = Home(tempfile.mkdtemp(prefix="memvault-demo-"))
        stack.callback(shutil.rmtree, home.folder, ignore_errors=True)
        create_vault(home, PASSPHRASE, use_keyring=False)
        stack.enter_context(_daemon(home, start))
        stage = stack.enter_context(Stage(home, PASSPHRASE, today))
        live(stage)
        yield stage


@contextmanager
def _daemon(home: Home, start: int) -> Iterator[None]:
    environment = {k: v for k, v in os.environ.items() if not k.startswith("MEMVAULT_")}
    process = start_detached(
        [sys.executable, "-P", "-m", "tui.demo.daemon", str(home.folder), str(start)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=environment | _NO_KEYRING,
        bufsize=0,
    )
    assert process.stdin
    try:
        with suppress(BrokenPipeError):
            process.stdin.write(f"{PASSPHRASE}\n".encode())
        _wait_until_serving(home, process)
        yield
    finally:
        process.stdin.close()
        try:
            process.wait(30)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _wait_until_serving(home: Home, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if connection := launch.probe(home, _PATIENCE_SECONDS):
            connection.close()
            return
        time.sleep(0.02)
    raise VaultError(
        "unavailable",
        "The demo's daemon did not start. `memvault doctor` looks for the cause.",
        "start_failed",
    )
