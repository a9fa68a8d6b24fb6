"""Life beside the first release: its talk, its running daemon, and a device that stays on it.

That release wrote `fixtures/v1/talk`: one conversation, as a vault, a bundle and a sync folder.
"""

import json
import shutil
import socket

import pytest

from memvault import Client, launch
from memvault.version import __version__
from sync.folder import envelope
from sync.folder.codes import identity_of
from tests.compatibility.make_fixtures import FIXTURES
from tests.support.pages import decrypted_pages
from tests.support.patched import start_patched
from tests.support.stories import everything_told
from tests.support.vaults import PASSPHRASE, wait_for
from tests.vault.agents.support import RawBridge, Session

TALK = FIXTURES / "v1" / "talk"
EXPECTED = json.loads((TALK / "expected.json").read_text())

AS_FIRST_RELEASE = """
import vault
vault.__version__ = "1.0.0"
from vault.server.methods.clients import HookEvent
known = "moment text turn private_words discarded repeat_briefing answer_by".split()
validate = HookEvent.model_validate
def refuse_new(given, **options):
    assert given.keys() <= set(known)
    return validate(given, **options)
HookEvent.model_validate = refuse_new
"""


def join_first_release(vault, tmp_path):
    folder = shutil.copytree(TALK / "sync", tmp_path / "shared")
    vault.owner.call("sync.join", folder=str(folder), code=EXPECTED["sync_code"], name="desk")
    return folder


def lines_by_version(folder, pattern):
    found = {}
    for file in folder.glob(pattern):
        opened = envelope.unseal(file.read_bytes(), [identity_of(EXPECTED["sync_code"])])
        found.setdefault(opened.header.version, []).extend(opened.lines)
    return {version: b"\n".join(lines).decode() for version, lines in found.items()}


@pytest.mark.parametrize("source", ["vault", "bundle", "sync"])
def test_old_talk_arrives_whole_with_the_marks_and_masks_that_it_lacked(
    make_vault, tmp_path, source
):
    vault = make_vault(create=source != "vault")
    if source == "vault":
        shutil.copytree(TALK / "vault", vault.home.folder)
        vault.start()
    elif source == "bundle":
        variables = {"MEMVAULT_EXPORT_PASSPHRASE": PASSPHRASE}
        vault.cli("import", TALK / "bundle.age", "--own", "--yes", **variables)
    else:
        join_first_release(vault, tmp_path)

    assert {each["id"] for each in vault.records()} == set(EXPECTED["ids"])
    told = everything_told(vault.agent("later", "kite"), "asthma inhaler tables", EXPECTED["ids"])
    assert "nine tables" in told
    assert not any(word in told for word in ("your asthma", "the inhaler", "Twice a day"))
    assert b"Xk29vLq81zTr" not in decrypted_pages(vault)
    assert [file.name for file in vault.home.folder.rglob("*.db")] == ["vault.db"]
    assert vault.owner.call("check")["ok"]


def test_a_device_on_the_first_release_gets_all_that_it_can_read(vault, tmp_path):
    folder = join_first_release(vault, tmp_path)
    vault.owner.remember("The kiln is electric")
    vault.agent().remember("When linking fails, pass -lm last", kind="lesson")
    receipt = vault.owner.call("erase", about="Odile")
    status = vault.owner.call("sync.now")

    content = lines_by_version(folder, "*.content.age")
    assert "kiln" in content[1]
    assert all(new in content[2] and new not in content[1] for new in ("-lm", "nine tables"))
    assert "Odile" not in content[1] + content[2]
    assert any("stay on laptop" in line for line in receipt["out_of_reach"])
    assert [each["name"] for each in status["devices"] if each["needs_upgrade"]] == ["laptop"]
    # It reads new keys from one of our cards, and reports the other as from a newer release.
    cards = lines_by_version(folder, "*.card.age")
    assert "desk" in cards[1]
    assert "desk" in cards[2]


def test_a_folder_without_older_devices_is_wholly_in_the_present_format(vault, tmp_path):
    folder = tmp_path / "shared"
    identity = identity_of(vault.owner.call("sync.init", folder=str(folder))["code"])
    vault.owner.remember("The kiln is electric")
    vault.owner.call("sync.now")
    files = (envelope.unseal(file.read_bytes(), [identity]) for file in folder.iterdir())
    assert {opened.header.version for opened in files} == {envelope.VERSION}


def version_of(vault):
    return vault.owner.call("status")["version"]


def test_an_old_daemon_is_replaced_only_if_the_new_one_can_unlock(vault, tmp_path):
    vault.home.agent_token_file("claude-code").write_text(vault.add_agent("claude-code"))
    start_patched(vault, AS_FIRST_RELEASE, "--tcp", "0")
    port = vault.owner.call("status")["tcp_port"]

    session = Session(vault, "claude-code", tmp_path / "kite")
    session.start()
    wait_for(vault.home.old_daemon_marker.exists)
    assert "memvault stop" in session.send("start", source="resume")["systemMessage"]
    session.prompt("why is the van grey?")
    done = vault.run("list", MEMVAULT_PASSPHRASE=None)
    assert "why is the van" in done.stdout
    assert "memvault stop" in done.stderr
    assert version_of(vault) == "1.0.0"

    assert vault.run("remember", "The van is grey").stderr == ""
    status = vault.owner.call("status")
    assert (status["version"], status["locked"], status["tcp_port"]) == (__version__, False, port)
    socket.create_connection(("127.0.0.1", port)).close()


@pytest.mark.parametrize("client", ["hook", "mcp"])
def test_an_agents_client_replaces_an_old_daemon_too(vault, tmp_path, client):
    vault.home.agent_token_file("claude-code").write_text(vault.add_agent("claude-code"))
    vault.owner.remember("The van is grey")
    start_patched(vault, AS_FIRST_RELEASE)
    if client == "hook":
        Session(vault, "claude-code", tmp_path / "kite", MEMVAULT_PASSPHRASE=PASSPHRASE).start()
        vault.process.wait(60)
        wait_for(lambda: launch.probe(vault.home, 5), 60).close()
    else:
        with RawBridge(vault, "claude-code", MEMVAULT_PASSPHRASE=PASSPHRASE) as bridge:
            assert "The van is grey" in bridge.call("context")
    assert version_of(vault) == __version__
    assert len(vault.owner.recall("van")) == 1


def test_a_newer_daemon_is_left_alone(vault, monkeypatch):
    start_patched(vault, "import vault; vault.__version__ = '1.10.0'")
    monkeypatch.setenv("MEMVAULT_PASSPHRASE", PASSPHRASE)
    with Client(vault.add_agent("scout"), home=vault.home) as client:
        assert client.hello()["version"] == "1.10.0"
