"""Our macOS branches, against stand-ins for its system calls. They show what we ask of it."""

import errno
import fcntl
import os
import plistlib
import struct
import subprocess
import sys
from concurrent.futures import Future
from pathlib import Path
from types import SimpleNamespace

import keyring.core
import pytest

from memvault.system import cloud, files, folders, keyrings, login, unix_socket
from sync.folder.files import Files
from tests.support.vaults import PASSPHRASE, refusal, wait_for
from vault.home import Home
from vault.keys.os_keyring import OsKeyring
from vault.service.access.folders import identify
from vault.service.creation import create_vault

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stand-ins are built on Linux")
F_GETPATH, F_FULLFSYNC, SF_DATALESS = 50, 51, 0x40000000


@pytest.fixture(autouse=True)
def mac(monkeypatch):
    """Returns the paths that reached the disk itself."""
    flushed = []

    def control(descriptor, command, *_):
        path = os.readlink(f"/proc/self/fd/{descriptor}")
        if command == F_GETPATH:
            return os.fsencode(path).ljust(1024, b"\0")
        assert command == F_FULLFSYNC
        return flushed.append(Path(path))

    darwin = SimpleNamespace(platform="darwin", executable=sys.executable, byteorder=sys.byteorder)
    for module in (cloud, files, folders, keyrings, login, unix_socket):
        monkeypatch.setattr(module, "sys", darwin)
    monkeypatch.setattr(fcntl, "F_GETPATH", F_GETPATH, raising=False)
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", F_FULLFSYNC, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", control)
    return flushed


def test_a_person_has_time_for_the_keychains_dialog_and_is_told_what_to_press(monkeypatch):
    seconds_to_answer, result = 45, Future.result

    def after_the_dialog(future, timeout):
        if timeout < seconds_to_answer:
            raise TimeoutError
        return result(future, timeout)

    keychain = SimpleNamespace(get_password=lambda *_: "the key")
    monkeypatch.delenv("PYTHON_KEYRING_BACKEND")
    monkeypatch.setattr(keyring.core, "load_config", lambda: None)
    monkeypatch.setattr(
        keyring.core, "load_keyring", {"keyring.backends.macOS.Keyring": keychain}.get
    )
    monkeypatch.setattr(Future, "result", after_the_dialog)
    assert OsKeyring("vault", None).get("key") == "the key"
    seconds_to_answer = 3600
    assert "Always Allow" in refusal(OsKeyring("vault", None).get, "key").message


def test_the_keys_and_their_name_reach_the_disk_itself(mac, tmp_path):
    home = Home(tmp_path / "vault")
    create_vault(home, PASSPHRASE, use_keyring=False)
    written = [number for number, path in enumerate(mac) if "keys.json" in path.name]
    assert home.folder in mac[written[-1] :]


def test_a_network_disk_gets_a_plain_fsync(monkeypatch, tmp_path):
    def unsupported(*_):
        raise OSError(errno.ENOTSUP, "Operation not supported")

    synced = []
    monkeypatch.setattr(fcntl, "fcntl", unsupported)
    monkeypatch.setattr(os, "fsync", synced.append)
    files.write_atomically(tmp_path / "file", b"kept")
    assert len(synced) == 2


def test_an_evicted_sync_file_holds_up_no_round_and_is_fetched(monkeypatch, tmp_path):
    class Dataless:
        def __init__(self, found):
            self.found, self.st_flags = found, 0 if fetched else SF_DATALESS

        def __getattr__(self, name):
            return getattr(self.found, name)

    folder, fetched, lstat, open_path = Files(tmp_path), [], os.lstat, Path.open
    Files(tmp_path).write("content", b"age-encryption.org/v1\n")
    monkeypatch.setattr(os, "lstat", lambda path, **more: Dataless(lstat(path, **more)))
    monkeypatch.setattr(
        Path, "open", lambda path, *mode: fetched.append(path) or open_path(path, *mode)
    )

    folder.scan({})
    assert (folder.whole, list(folder.odd.values())) == ({}, ["arriving"])
    wait_for(lambda: fetched)
    folder.scan({})
    assert (len(folder.whole), folder.odd) == (1, {})


def test_the_launchd_agent_may_fetch_evicted_files(tmp_path):
    agent = plistlib.loads(login.service_for(Home(tmp_path)).content)
    assert agent["MaterializeDatalessFiles"] is agent["RunAtLoad"] is True
    assert agent["ProgramArguments"][-2:] == ["--home", str(tmp_path)]


def test_a_folder_is_one_project_and_one_vault_however_it_is_spelled(monkeypatch, tmp_path):
    on_disk, typed, open_file = tmp_path / "Cafe\u0301", tmp_path / "caf\u00e9", os.open
    on_disk.mkdir()

    def ignoring_spelling(path, *more, **options):
        return open_file(os.fspath(path).replace(str(typed), str(on_disk)), *more, **options)

    monkeypatch.setattr(os, "open", ignoring_spelling)
    assert identify(typed) == identify(on_disk)
    assert Home(typed / "not yet made").folder == on_disk / "not yet made"


def test_the_daemon_raises_the_usual_limit_on_descriptors():
    script = """import os, resource
from memvault.system.processes import prepare_daemon
resource.setrlimit(resource.RLIMIT_NOFILE, (256, 4096))
prepare_daemon()
print(len([os.dup(1) for _ in range(600)]))"""
    assert subprocess.check_output([sys.executable, "-c", script]) == b"600\n"


@pytest.mark.parametrize("is_same", [True, False])
def test_the_peer_is_read_from_local_peercred(is_same):
    def option(level, name, size):
        assert (level, name) == (0, 1)
        return struct.pack("IIh", 0, os.getuid() + (not is_same), 1).ljust(size, b"\0")

    assert unix_socket.is_same_user(SimpleNamespace(getsockopt=option)) is is_same


def test_the_vault_lies_in_application_support(monkeypatch):
    monkeypatch.setenv("HOME", "/Users/pat")
    assert Home().path == "/Users/pat/Library/Application Support/memvault"
