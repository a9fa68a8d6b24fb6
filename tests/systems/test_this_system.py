"""What `memvault.system` promises everywhere. `.ci/check-windows` runs this file too."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from memvault.home import Home
from memvault.system import files, folders, login, shell, streams, transport
from memvault.system.deadline import OutOfTime, run_within
from memvault.system.locks import try_lock
from tests.support.vaults import wait_for
from vault.keys import commands

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="for Windows")


@pytest.fixture
def address(tmp_path):
    files.make_private_folder(tmp_path)
    return transport.socket_file(str(tmp_path))


@pytest.fixture
def ends(address):
    with closing(transport.Listener(address)) as listener, ThreadPoolExecutor() as pool:
        accepted = pool.submit(listener.accept)
        with transport.connect(address, 30) as client, accepted.result() as server:
            server.settimeout(30)
            yield client, server


def test_a_long_line_arrives_whole_and_a_hang_up_is_seen(ends):
    (client, server), line = ends, os.urandom(1 << 19).hex().encode() + b"\n"
    threading.Thread(target=client.sendall, args=(line,)).start()
    with server.makefile("rb") as lines:
        assert lines.readline() == line
        assert transport.is_same_user(server) and not transport.has_hung_up(server)
        client.close()
        assert lines.readline() == b""
    assert transport.has_hung_up(server)


def test_a_silent_peer_times_out(ends):
    ends[0].settimeout(0.05)
    with pytest.raises(TimeoutError):
        ends[0].recv(1)


def test_a_stopped_listener_wakes_and_what_it_leaves_leads_nowhere(address):
    assert transport.connect(address, 5) is None
    with closing(transport.Listener(address)) as listener, ThreadPoolExecutor() as pool:
        accepted = pool.submit(listener.accept)
        listener.stop()
        assert accepted.result(30) is None
    assert transport.connect(address, 5) is None


@on_windows
def test_a_pipe_that_another_user_owns_is_not_used(address, monkeypatch):
    with closing(transport.Listener(address)):
        monkeypatch.setattr("memvault.system.win32.current_user", lambda: "S-1-5-21-1-2-3-1002")
        assert transport.connect(address, 5) is None


def test_a_lock_has_one_holder(tmp_path):
    lock = try_lock(tmp_path / "lock")
    assert lock.is_in_place and try_lock(tmp_path / "lock") is None
    lock.release()
    try_lock(tmp_path / "lock").release()


def test_a_file_is_replaced_byte_for_byte_once_a_reader_lets_go(tmp_path):
    path = tmp_path / "Töpferei 配方"
    files.write_atomically(path, b"old")
    closer = threading.Timer(0.1, path.open("rb").close)
    closer.start()
    files.write_atomically(path, b"a\nb\r\n\x1a")
    closer.join()
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"a\nb\r\n\x1a"]
    assert files.is_own(path) and not files.is_open_to_others(path)


def test_the_null_device_is_no_terminal():
    with open(os.devnull) as nothing:
        assert not streams.is_terminal(nothing)


def test_late_work_is_given_up():
    assert run_within(30, lambda: "in time") == "in time"
    with pytest.raises(OutOfTime):
        run_within(0.05, lambda: time.sleep(5))


def test_a_cancelled_command_ends_with_its_child(tmp_path):
    child = "import os, time; print(os.getpid(), file=open('pid', 'w')); time.sleep(600)"
    parent = "import subprocess, sys; subprocess.run([sys.executable, '-c', sys.argv[1]])"
    words, file = [sys.executable, "-c", parent, child], tmp_path / "pid"
    command = commands.prepare(words, "TOKEN", str(tmp_path), os.environ["PATH"], 120)
    output = commands.run(command, "value", lambda: file.exists() and bool(file.read_bytes()))
    assert output.exit_code != 0 and not output.timed_out

    def has_ended():
        try:
            return psutil.Process(int(file.read_bytes())).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(has_ended)


def test_a_hooks_line_runs_in_the_shell_and_can_be_read_back():
    line = shell.hook_line([sys.executable, "-V"], prefers_bash=False)
    assert subprocess.check_output(line, shell=True).startswith(b"Python 3")
    assert os.path.samefile(shell.words_of_hook_line(line)[0], sys.executable)


@on_windows
@pytest.mark.parametrize(
    ("prefers_bash", "start"), [(True, "'C:/No such"), (False, "& 'C:/No such")]
)
def test_a_path_that_needs_quotes_gets_those_of_the_clients_shell(prefers_bash, start):
    line = shell.hook_line([r"C:\No such\memvault.exe", "hook"], prefers_bash=prefers_bash)
    assert line.startswith(start)
    assert shell.words_of_hook_line(line)[:2] == ["C:/No such/memvault.exe", "hook"]


@on_windows
def test_an_editors_spelling_of_a_folder_and_the_task_for_login(tmp_path):
    from xml.etree import ElementTree

    assert folders.native_path("/c:/work/kiln") == r"c:\work\kiln"
    task = ElementTree.fromstring(login.service_for(Home(tmp_path / "R&D vault")).content)
    assert os.path.exists(task.findtext(".//{*}Command"))
    assert task.findtext(".//{*}Arguments").endswith('R&D vault"')
