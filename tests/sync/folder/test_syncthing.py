"""Two vaults, each with its own folder, and two real Syncthing instances between them."""

import socket
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from tests.support.programs import require
from tests.support.vaults import clean_environment, wait_for
from tests.sync.folder.devices import Device, readable_in

# Loopback only: nothing that finds, reaches or reports to another machine is on.
CONFIG = """<configuration version="36">
  <folder id="memory" path="{folder}" rescanIntervalS="1" fsWatcherEnabled="false">
    <device id="{me}"/><device id="{peer}"/><minDiskFree unit="%">0</minDiskFree>
    <pullerPauseS>1</pullerPauseS>
  </folder>
  <device id="{me}"/>
  <device id="{peer}"><address>tcp://127.0.0.1:{peer_port}</address></device>
  <gui enabled="false"/>
  <options>
    <listenAddress>tcp://127.0.0.1:{port}</listenAddress>
    <globalAnnounceEnabled>false</globalAnnounceEnabled>
    <localAnnounceEnabled>false</localAnnounceEnabled>
    <relaysEnabled>false</relaysEnabled>
    <natEnabled>false</natEnabled>
    <stunKeepaliveStartS>0</stunKeepaliveStartS>
    <autoUpgradeIntervalH>0</autoUpgradeIntervalH>
    <urAccepted>-1</urAccepted>
    <crashReportingEnabled>false</crashReportingEnabled>
    <startBrowser>false</startBrowser>
    <setLowPriority>false</setLowPriority>
    <reconnectionIntervalS>5</reconnectionIntervalS>
    <minHomeDiskFree unit="%">0</minHomeDiskFree>
  </options>
</configuration>"""


class Syncthing:
    def __init__(self, root):
        self.home, self.folder = root / "syncthing", root / "shared"
        self.folder.mkdir(parents=True)
        self.environment = clean_environment(root) | {"STNOUPGRADE": "1", "STMONITORED": "1"}
        self.output("generate", "--no-default-folder", "--skip-port-probing")
        self.id = self.output("serve", "--device-id").strip()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def command(self, *arguments):
        return [require("syncthing"), *arguments, f"--home={self.home}"]

    def output(self, *arguments):
        return subprocess.check_output(self.command(*arguments), env=self.environment, text=True)

    @contextmanager
    def sharing_with(self, peer):
        (self.home / "config.xml").write_text(
            CONFIG.format(
                folder=self.folder, me=self.id, port=self.port, peer=peer.id, peer_port=peer.port
            )
        )
        command = self.command("serve", "--no-browser", "--no-restart")
        with subprocess.Popen(command, env=self.environment) as process:
            try:
                yield
            finally:
                process.terminate()


@pytest.fixture
def folders(tmp_path):
    one, other = Syncthing(tmp_path / "one"), Syncthing(tmp_path / "other")

    @contextmanager
    def online():
        with ExitStack() as running:
            running.enter_context(one.sharing_with(other))
            running.enter_context(other.sharing_with(one))
            yield

    return one.folder, other.folder, online


def test_two_vaults_converge_through_syncthing(folders, make_vault, vaults):
    here, there, online = folders
    a, b = make_vault(), make_vault()
    van = a.owner.remember("The van is grey")["id"]
    trial = a.owner.remember("The trial ends in May")["id"]
    code = a.owner.call("sync.init", folder=str(here))["code"]

    def memories(vault):
        return sorted(vault.records(), key=lambda each: each["id"])

    def names(folder):
        return {each.name for each in folder.iterdir()}

    def is_settled():
        states = [vault.owner.call("sync.status") for vault in (a, b)]
        is_calm = all(each["state"] == "ok" and not each["unpublished"] for each in states)
        return is_calm and names(here) == names(there) and memories(a) == memories(b)

    with online():
        wait_for(lambda: list(there.glob("*.card.age")), 90)
        b.owner.call("sync.join", folder=str(there), code=code)
        wait_for(is_settled, 90)
    a.owner.call("edit", id=van, text="The van is green")
    b.owner.call("edit", id=van, text="The van is red")
    b.owner.call("edit", id=trial, text="The trial ends in June")
    a.owner.call("erase", ids=[trial])
    with online():
        # Over a minute if a segment is replaced in mid-copy, and its download has to go stale.
        wait_for(is_settled, 150, pause=0.2)

    assert {(each["text"], each["held"]) for each in memories(b)} == {
        ("The van is red", False),
        ("The van is green", True),
    }
    assert a.owner.call("sync.status")["conflicts"] == 1
    (there / ".stfolder").rmdir()
    assert "trial" not in readable_in(there, Device(vaults.new(), there).pair(code))
