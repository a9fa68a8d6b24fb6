"""A real vault and daemon in a temporary folder, driven as its users drive it."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from unittest.mock import patch

import pytest

from memvault import launch
from tests.support.keyring import NO_KEYRING
from vault.home import Home
from vault.keys import slots
from vault.model.errors import VaultError
from vault.recall.models import cache_folder
from vault.server.client import Client
from vault.server.owner_client import OwnerClient
from vault.service.creation import create_vault

PASSPHRASE = "correct horse battery staple"
MEMVAULT = str(Path(sys.executable).with_name("memvault"))
MODEL_CACHE = cache_folder()
_IS_WINDOWS = sys.platform == "win32"
_WINDOWS_NEEDS = ("SYSTEMROOT", "TEMP")
_HOME_VARIABLES = ("HOME", "USERPROFILE") if _IS_WINDOWS else ("HOME",)


def clean_environment(user_home, *, model=False):
    """No variable of the developer's reaches a test, and no keyring of theirs."""
    return {
        **{name: os.environ[name] for name in _WINDOWS_NEEDS if name in os.environ},
        **dict.fromkeys(_HOME_VARIABLES, str(user_home)),
        "PATH": os.environ["PATH"],
        "LANG": "C.UTF-8",
        "HF_HUB_CACHE": str(MODEL_CACHE if model else Path(user_home, "no-models")),
        **NO_KEYRING,
    }


def create_test_vault(home):
    """Under pytest its passphrase is quick to stretch. Benchmarks, and `init`, pay in full."""
    cost = {"iterations": 1, "memory_kib": 128} if "PYTEST_VERSION" in os.environ else {}
    with patch.object(slots, "Stretching", partial(slots.Stretching, **cost)):
        return create_vault(home, PASSPHRASE, use_keyring=False)


def wait_for(condition, timeout=30, pause=0.02):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(pause)
    return value


def refusal(call, *arguments, **keywords):
    """The error that a call must end in."""
    with pytest.raises(VaultError) as raised:
        call(*arguments, **keywords)
    return raised.value


class RunningVault:
    """With `model`, the daemon embeds with the real model; without, it searches by keywords."""

    def __init__(self, folder, *, model=False, create=True):
        self.user_home = Path(folder, "home")
        self.user_home.mkdir(parents=True, exist_ok=True)
        self.home = Home(Path(folder, "vault"))
        self.environment = clean_environment(self.user_home, model=model) | {
            "MEMVAULT_HOME": str(self.home.folder),
            "MEMVAULT_PASSPHRASE": PASSPHRASE,
        }
        self.process = None
        self.tokens = {}
        self._clients = []
        self.owner = self.as_owner()
        if create:
            self.recovery_code = create_test_vault(self.home)
            self._blank_database = self.home.database.read_bytes()
            self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def start(self, *arguments, **popen_options):
        command = [sys.executable, "-P", "-m", "tui.serve", *arguments]
        self.process = subprocess.Popen(command, env=self.environment, **popen_options)

        def answers():
            assert self.process.poll() is None, "the daemon exited"
            if connection := launch.probe(self.home, 5):
                connection.close()
            return connection

        wait_for(answers, 120)

    def stop(self, how=signal.SIGTERM):
        """Stop whichever daemon has the vault, also one that a command started."""
        if _IS_WINDOWS and launch.is_running(self.home):
            with OwnerClient(self.home, start=False) as client:
                client.call("stop")
        elif self.process is not None and self.process.poll() is None:
            self.process.send_signal(how)
            self.process.send_signal(signal.SIGCONT)
            self.process.wait(60)
        elif launch.is_running(self.home):
            with suppress(VaultError), OwnerClient(self.home, start=False) as client:
                os.kill(client.call("stop" if how == signal.SIGTERM else "status")["pid"], how)
        assert launch.wait_until_stopped(self.home)

    def kill(self):
        self.stop(signal.SIGKILL)

    def restart(self):
        self.stop()
        self.start()

    def empty(self):
        """Put the database back as `init` left it, under the running daemon."""
        for client in self._clients:
            client.close()
        self._clients, self.tokens = [], {}
        self.owner = self.as_owner()
        self.owner.call("lock")
        self.home.database.write_bytes(self._blank_database)
        self.owner.call("unlock", passphrase=PASSPHRASE)

    def close(self):
        for client in self._clients:
            client.close()
        with suppress(ProcessLookupError):
            self.stop()

    def as_owner(self, project=None, passphrase=PASSPHRASE):
        client = OwnerClient(self.home, project=project, start=False, timeout=600)
        client.passphrase = passphrase
        self._clients.append(client)
        return client

    def add_agent(self, name, **grant):
        self.tokens[name] = self.owner.call("agent.add", name=name, **grant)["token"]
        return self.tokens[name]

    def agent(self, name="scout", project=None, **hello):
        """A new connection for `name`, who is added with the default grant if it is new."""
        token = self.tokens.get(name) or self.add_agent(name)
        client = Client(token, home=self.home, project=project, start=False, timeout=120, **hello)
        self._clients.append(client)
        return client

    def records(self, **wanted):
        return self.owner.call("list", **wanted)["items"]

    def wait_until_indexed(self, timeout=3600):
        """Asks seldom, so as not to slow what it waits for."""
        wait_for(lambda: self.owner.call("status")["index"]["pending"] == 0, timeout, pause=0.1)

    def run(self, *arguments, input="", cwd=None, **variables):
        """Run the installed command with no terminal. A variable set to None is removed."""
        environment = {k: v for k, v in (self.environment | variables).items() if v is not None}
        return subprocess.run(
            [MEMVAULT, *map(str, arguments)],
            env=environment,
            input=input,
            cwd=cwd or self.user_home,
            capture_output=True,
            encoding="utf-8",
            timeout=280,
        )

    def cli(self, *arguments, **options):
        """Run a command that must succeed, and return its JSON."""
        done = self.run(*arguments, "--json", **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)
