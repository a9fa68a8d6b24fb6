"""Credentials, with a real daemon and a real Secret Service."""

import base64
import json
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count

import psutil
import pytest
from pyrage import decrypt, x25519

from tests.support.keyring import secret_service
from tests.support.pages import decrypted_pages
from tests.support.vaults import PASSPHRASE, RunningVault, wait_for
from tests.vault.agents.support import RawBridge, request
from vault.model.errors import VaultError
from vault.service.creation import create_vault

VALUE = "-".join(("quince", "8Hq2ZtL5", "vN0xR7wd"))
PRINT_IT = "import os; print(os.environ['TOKEN'])"
CALL_THE_SERVER = """
import http.client, os, sys
connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
connection.request("GET", "/", headers={"Authorization": os.environ["API_TOKEN"]})
answer = connection.getresponse().read().decode()
print(answer)
print(answer, file=sys.stderr)
"""
numbers = count()


@pytest.fixture(scope="module")
def keyring():
    with secret_service() as service:
        yield service


@pytest.fixture(scope="module")
def vault(keyring, tmp_path_factory):
    with RunningVault(tmp_path_factory.mktemp("credentials"), create=False) as running:
        running.environment |= keyring.environment
        create_vault(running.home, PASSPHRASE, use_keyring=False)
        running.start()
        running.add_agent("scout")
        yield running


@pytest.fixture
def name(vault):
    name = f"mail-{next(numbers)}"
    vault.owner.call("secret.set", name=name, value=VALUE)
    return name


@pytest.fixture
def echo_server():
    class Echo(BaseHTTPRequestHandler):
        def do_GET(self):
            token = self.headers["Authorization"].encode()
            server.received.append(token.decode())
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"you sent " + b" or ".join([token, base64.b64encode(token)]))

    with HTTPServer(("127.0.0.1", 0), Echo) as server:
        server.received = []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def allow(vault, name, code=PRINT_IT, **terms):
    command = [sys.executable, "-I", "-S", "-c", code]
    defaults = {"agent": "scout", "project": "site", "expires_at": "1h", "env": "TOKEN"}
    return vault.owner.call("secret.allow", name=name, **defaults | {"command": command} | terms)


def refusal(call, *arguments, **options):
    with pytest.raises(VaultError) as caught:
        call(*arguments, **options)
    return caught.value


def entries_of(keyring, name):
    return [value for entry, value in keyring.entries().items() if f"/{name}/" in entry]


def export_of(vault):
    """The plain tar inside a bundle of the whole vault."""
    identity, bundle = x25519.Identity.generate(), vault.user_home / "bundle.age"
    vault.cli("export", bundle, "--recipient", identity.to_public())
    return decrypt(bundle.read_bytes(), [identity])


def test_an_agent_calls_a_server_with_a_token_that_it_never_sees(vault, keyring, echo_server):
    vault.cli("secret", "set", "api-token", input=VALUE + "\n")
    allowed = vault.run(
        "secret", "allow", "api-token", "--agent", "scout", "--project", "site", "--expires", "1h",
        "--use", "ping", "--", sys.executable, "-c", CALL_THE_SERVER, echo_server.server_port,
    )  # fmt: skip
    assert allowed.returncode == 0, allowed.stderr
    agent = vault.agent("scout", "site")
    briefing = agent.context()
    assert "name api-token, use ping" in briefing["text"]

    output = agent.use_secret("api-token")

    assert echo_server.received == entries_of(keyring, "api-token") == [VALUE]
    assert output["stdout"] == output["stderr"] == "you sent [masked] or [masked]\n"
    audit = vault.owner.call("audit", agent="scout")
    assert ("use_secret", "api-token ping") in [
        (e["action"], e.get("note")) for e in audit["items"]
    ]
    seen = json.dumps([output, briefing, audit, vault.owner.call("secret.list")]).encode()
    files = [path.read_bytes() for path in vault.home.folder.rglob("*") if path.is_file()]
    pages, exported = decrypted_pages(vault), export_of(vault)
    assert b"api-token" in pages and b"use_secret" in exported
    assert not any(VALUE.encode() in each for each in (seen, pages, exported, *files))


def test_a_use_holds_for_its_agent_and_project_alone(vault, name):
    allow(vault, name)
    others = [
        vault.agent("bystander", "site"),
        vault.agent("scout", "elsewhere"),
        vault.agent("scout"),
        vault.agent("scout", "site", audience="shared"),
        vault.agent("scout", "site", temporary=True),
    ]
    for other in others:
        known, unknown = refusal(other.use_secret, name), refusal(other.use_secret, VALUE)
        assert (known.code, known.message) == ("forbidden", unknown.message)
        assert name not in other.context()["text"]
    notes = [each.get("note") for each in vault.owner.call("audit", agent="bystander")["items"]]
    assert {f"{name}: not_allowed", "unknown credential: not_allowed"} <= set(notes)


def test_an_agent_chooses_among_uses_and_cannot_change_one(vault, name):
    allow(vault, name, "print('one')", use="first")
    allow(vault, name, "print('two')", use="second")
    agent = vault.agent("scout", "site")
    assert "first, second" in refusal(agent.use_secret, name).message
    assert agent.use_secret(name, "second")["stdout"] == "two\n"
    assert refusal(agent.use_secret, name, "third").code == "forbidden"
    assert refusal(agent.call, "secret.use", name=name, command=["env"]).code == "invalid"
    vault.owner.call("secret.disallow", name=name, use="second")
    assert agent.use_secret(name)["stdout"] == "one\n"


def test_a_use_expires(vault, name):
    allow(vault, name, expires_at="2s")
    agent = vault.agent("scout", "site")
    wait_for(lambda: f"name {name}," not in agent.context()["text"])
    assert refusal(agent.use_secret, name).reason == "expired"


def test_a_use_follows_its_project_to_a_new_name(vault, name):
    allow(vault, name, project="draft")
    vault.owner.call("project.rename", project="draft", to="final")
    assert vault.agent("scout", "final").use_secret(name)["stdout"] == "[masked]\n"


def test_the_command_inherits_nothing_of_the_daemon(vault, name):
    allow(vault, name, command=["env"])
    lines = vault.agent("scout", "site").use_secret(name)["stdout"].splitlines()
    assert {line.partition("=")[0] for line in lines} == {"HOME", "PATH", "LANG", "TOKEN"}


@pytest.mark.parametrize(
    "terms",
    [{"command": []}, {"command": ["env | sort"]}, {"command": ["echo", VALUE]}, {"env": "PATH"},
     {"env": "A=B"}, {"agent": "nobody"}, {"expires_at": "2001-01-01"}, {"folder": "relative"},
     {"use": "two words"}, {"timeout": 301}],
)  # fmt: skip
def test_bad_terms_allow_nothing(vault, name, terms):
    error = refusal(allow, vault, name, **terms)
    assert error.code in ("invalid", "not_found", "secret_detected")
    assert VALUE not in error.message
    assert refusal(vault.agent("scout", "site").use_secret, name).reason == "not_allowed"


@pytest.mark.parametrize("value", ["", "\n", "a\0b", "\ud800", "x" * 8193])
def test_a_bad_value_leaves_the_old_one(vault, keyring, name, value):
    error = refusal(vault.owner.call, "secret.set", name=name, value=value)
    assert error.code in ("invalid", "too_large")
    assert entries_of(keyring, name) == [VALUE]


def test_a_value_given_as_an_argument_is_refused_and_not_repeated(vault):
    done = vault.run("secret", "set", "mail", VALUE)
    assert done.returncode != 0
    assert "shell's history" in done.stderr and VALUE not in done.stderr


def test_replacing_and_removing_leave_nothing_in_the_keyring(vault, keyring, name):
    allow(vault, name)
    ungated = vault.as_owner(passphrase=None)
    assert refusal(ungated.call, "secret.set", name=name, value="x").reason == "passphrase_required"
    vault.owner.call("secret.set", name=name, value="line one\nline two é")
    assert entries_of(keyring, name) == ["line one\nline two é"]
    assert vault.agent("scout", "site").use_secret(name)["stdout"] == "[masked]\n"
    vault.cli("secret", "rm", name)
    assert entries_of(keyring, name) == []
    vault.owner.call("secret.set", name=name, value=VALUE)
    assert refusal(vault.agent("scout", "site").use_secret, name).reason == "not_allowed"


def test_keyring_trouble_is_told_apart_and_changes_nothing(vault, keyring, name):
    allow(vault, name)
    agent = vault.agent("scout", "site")
    with keyring.locked():
        assert refusal(agent.use_secret, name).reason == "keyring_locked"
        assert refusal(vault.owner.call, "secret.remove", name=name).reason == "keyring_locked"
    with keyring.stopped():
        error = refusal(vault.owner.call, "secret.set", name="new", value=VALUE)
        assert "Install gnome-keyring" in error.message
    assert "new" not in [each["name"] for each in vault.owner.call("secret.list")["items"]]
    assert agent.use_secret(name)["exit_code"] == 0
    keyring.delete(f"/{name}/")
    assert refusal(agent.use_secret, name).reason == "keyring_entry_missing"


def test_a_frozen_keyring_holds_up_no_other_request(vault, keyring, name):
    allow(vault, name)
    with ThreadPoolExecutor() as pool, keyring.frozen():
        use = pool.submit(refusal, vault.agent("scout", "site").use_secret, name)
        assert vault.agent("scout", "site").remember("The kiln is cold")["outcome"] == "created"
        assert use.result().reason == "keyring_timeout"


def test_locking_the_vault_ends_a_running_command(vault, name, tmp_path):
    code = "import time; open('started', 'w'); time.sleep(600)"
    allow(vault, name, code, folder=str(tmp_path), timeout=60)
    with ThreadPoolExecutor() as pool:
        use = pool.submit(vault.agent("scout", "site").use_secret, name)
        wait_for((tmp_path / "started").exists)
        vault.owner.call("lock")
        vault.owner.call("unlock")
        assert (use.result()["exit_code"], use.result()["timed_out"]) == (-9, False)


@pytest.fixture
def endless(vault, name, tmp_path):
    """Allows a command whose child never ends. Returns a function that waits for that child."""
    code = (
        "import os, time; os.fork() or print(os.getpid(), file=open('pid', 'w')); time.sleep(600)"
    )
    allow(vault, name, code, folder=str(tmp_path), timeout=300)
    file = tmp_path / "pid"
    return lambda: psutil.Process(int(wait_for(lambda: file.exists() and file.read_text())))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_cancelling_the_tool_call_ends_the_command(vault, name, endless):
    cancel = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 90}}
    with RawBridge(vault, "scout", "--project", "site") as bridge:
        use = request(90, "tools/call", name="use_secret", arguments={"name": name})
        bridge.exchange(use + request(91, "ping"))
        child = endless()
        bridge.exchange(json.dumps(cancel).encode() + b"\n" + request(92, "ping"))
        wait_for(lambda: has_ended(child))


def test_over_tcp_hanging_up_ends_it_and_having_sent_all_does_not(vault, name, endless):
    vault.stop()
    vault.start("--tcp", "0")
    with socket.create_connection(("127.0.0.1", vault.owner.call("status")["tcp_port"])) as tcp:
        hello = request(1, "hello", token=vault.tokens["scout"], project="site")
        tcp.sendall(hello + request(2, "secret.use", name=name))
        tcp.shutdown(socket.SHUT_WR)
        child = endless()
        with tcp.makefile("rb") as replies:
            assert replies.readline() and replies.read(3) == b"   "
        assert not has_ended(child)
    wait_for(lambda: has_ended(child))


def test_a_command_does_not_outlive_a_killed_daemon(vault, name, endless):
    with ThreadPoolExecutor() as pool:
        pool.submit(vault.agent("scout", "site").use_secret, name)
        child = endless()
        vault.kill()
    vault.start()
    wait_for(lambda: has_ended(child))


def test_the_owner_runs_a_command_and_gets_its_status(vault, name):
    code = f"{PRINT_IT}; exit(3)"
    done = vault.run("secret", "run", name, "--env", "TOKEN", "--", sys.executable, "-c", code)
    assert (done.returncode, done.stdout) == (3, "[masked]\n")


def test_two_vaults_keep_credentials_of_one_name_apart(vault, keyring, name, make_vault):
    other = make_vault(create=False)
    other.environment |= keyring.environment
    create_vault(other.home, PASSPHRASE, use_keyring=False)
    other.start()
    other.owner.call("secret.set", name=name, value="another value")
    assert sorted(entries_of(keyring, name)) == ["another value", VALUE]
    other.owner.call("secret.remove", name=name)
    assert entries_of(keyring, name) == [VALUE]


def test_a_use_that_is_refused_because_the_agent_is_muted_is_in_the_audit(vault, name):
    allow(vault, name)
    scout = vault.agent("scout", "site")
    vault.cli("agent", "mute", "scout")
    try:
        with pytest.raises(VaultError, match="muted"):
            scout.call("secret.use", name=name)
    finally:
        vault.cli("agent", "unmute", "scout")
    assert f"{name}: paused" in json.dumps(vault.cli("audit", "--agent", "scout"))
