import os
import shutil
import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil

from memvault.system.transport import is_same_user
from tests.support.vaults import MEMVAULT, refusal, wait_for

WRITER = """
import sys
from vault.server.client import Client
with Client(project="yard") as client:
    for n in range(25):
        print(client.remember(f"crate {sys.argv[1]}-{n} is sealed")["id"])
"""


def daemons_of(vault):
    return [
        process
        for process in psutil.process_iter(["cmdline"])
        if {"tui.serve", str(vault.home.folder)} <= set(process.info["cmdline"] or ())
    ]


def test_eight_processes_start_one_daemon_and_lose_nothing(vault):
    environment = vault.environment | {"MEMVAULT_TOKEN": vault.add_agent("scout")}
    vault.stop()
    writers = [
        subprocess.Popen(
            [sys.executable, "-c", WRITER, str(n)],
            env=environment,
            stdout=subprocess.PIPE,
            text=True,
        )
        for n in range(8)
    ]
    ids = [line for writer in writers for line in writer.communicate(timeout=200)[0].split()]
    assert [writer.returncode for writer in writers] == [0] * 8
    (daemon,) = daemons_of(vault)
    assert "MEMVAULT_PASSPHRASE" not in daemon.environ()
    vault.restart()
    agent = vault.agent("scout", "yard")
    assert len({agent.get(each)["text"] for each in ids}) == 200


def test_an_acknowledged_write_survives_a_kill_and_the_client_reconnects(vault):
    agent = vault.agent(project="pots")
    saved = agent.remember("The kiln cools for nine hours")
    conversation = agent.greeting["conversation"]
    vault.kill()
    assert vault.home.socket.exists()
    assert refusal(agent.recall, "kiln").code == "unavailable"
    vault.start()
    assert [each["id"] for each in agent.recall("kiln")] == [saved["id"]]
    assert agent.greeting["conversation"] == conversation


def test_no_file_shows_a_stored_word_and_all_are_private(vault, tmp_path):
    attachment = tmp_path / "scan.txt"
    attachment.write_text("marmalade")
    vault.cli("remember", "Quince marmalade", "--project", "marmalade", "--attach", attachment)
    vault.agent().recall("marmalade")
    refusal(vault.agent().remember, "marmalade", kind="marmalade")
    for _ in ("running", "stopped"):
        assert stat.S_IMODE(vault.home.folder.stat().st_mode) == 0o700
        for path in vault.home.folder.rglob("*"):
            assert path.stat().st_mode & 0o077 == 0, path
            assert not path.is_file() or b"marmalade" not in path.read_bytes(), path
        vault.stop()
    assert [each["text"] for each in vault.cli("list")["items"]] == ["Quince marmalade"]


def test_a_second_daemon_is_refused_and_the_first_keeps_its_socket(shared_vault):
    second = shared_vault.run("serve")
    assert second.returncode == 1
    assert "already running" in second.stderr
    assert shared_vault.cli("status")["pid"] == shared_vault.process.pid


def test_a_stalled_client_holds_up_no_other(shared_vault):
    with socket.socket(socket.AF_UNIX) as stalled:
        stalled.connect(str(shared_vault.home.socket))
        stalled.sendall(b'{"jsonrpc": "2.0", "id": 1, "meth')
        assert shared_vault.agent().remember("Still here")["outcome"] == "created"


def test_threads_may_share_a_client(shared_vault):
    agent = shared_vault.agent(project="threads")
    texts = [f"Bolt {n} is tight" for n in range(40)]
    with ThreadPoolExecutor(8) as pool:
        stored = pool.map(lambda text: agent.get(agent.remember(text)["id"])["text"], texts)
        assert list(stored) == texts


def test_locking_lasts_across_restarts_and_an_open_connection_outlives_it(vault):
    agent = vault.agent()
    agent.remember("The kiln is electric")
    vault.cli("lock")
    assert refusal(agent.recall, "kiln").code == "locked"
    assert vault.run("recall", "kiln").returncode == 1
    vault.restart()
    assert vault.cli("status")["locked"]
    vault.cli("unlock")
    assert len(agent.recall("kiln")) == 1


def test_a_folder_too_deep_for_sqlite_is_refused_with_the_limit(make_vault, tmp_path):
    deep = tmp_path.joinpath(*["x" * 100] * 5)
    done = make_vault(create=False).run("init", "--no-keyring", "--no-model", "--home", deep)
    assert done.returncode == 1
    assert "480 bytes" in done.stderr
    assert not deep.exists()


def test_a_folder_too_deep_for_a_socket_works(make_vault, tmp_path):
    vault = make_vault(create=False)
    deep = tmp_path.joinpath(*["a folder with a long name, ünïcode, ? and % and #"] * 6)
    vault.environment["MEMVAULT_HOME"] = str(deep)
    try:
        vault.cli("init", "--no-keyring", "--no-model")
        vault.cli("remember", "Tea is in the left tin")
        assert len(vault.cli("recall", "tea")["items"]) == 1
        assert len(vault.cli("status")["socket"]) < 104
        assert vault.cli("check")["ok"]
        assert (deep / "vault.db").stat().st_size > 0
    finally:
        vault.run("stop")


def test_a_working_folder_with_its_own_vault_package_does_no_harm(vault, tmp_path):
    (tmp_path / "vault.py").write_text("raise SystemExit('the wrong package')")
    (tmp_path / "tui.py").write_text("raise SystemExit('the wrong package')")
    vault.stop()
    assert not vault.cli("status", cwd=tmp_path)["locked"]


def test_the_daemon_leaves_when_its_vault_is_deleted(vault):
    shutil.rmtree(vault.home.folder)
    wait_for(lambda: vault.process.poll() is not None, 60)


def test_the_peer_check_tells_users_apart(monkeypatch):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        assert is_same_user(ours)
        someone_else = os.getuid() + 1
        monkeypatch.setattr(os, "getuid", lambda: someone_else)
        assert not is_same_user(ours)


def test_with_no_vault_nothing_is_created(make_vault):
    vault = make_vault(create=False)
    done = subprocess.run([MEMVAULT, "status"], env=vault.environment, capture_output=True)
    assert done.returncode == 1
    assert b"memvault init" in done.stderr
    assert not vault.home.folder.exists()
