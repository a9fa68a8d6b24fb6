import http.client
import json
import socket
from contextlib import closing, suppress

import psutil
import pytest

from tests.support.vaults import PASSPHRASE, RunningVault
from vault.service.creation import create_vault


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with RunningVault(tmp_path_factory.mktemp("tcp"), create=False) as vault:
        create_vault(vault.home, PASSPHRASE, use_keyring=False)
        vault.start("--tcp", "0")
        vault.port = vault.owner.call("status")["tcp_port"]
        vault.add_agent("scout")
        yield vault


def line(method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}) + "\n"


def exchange(vault, sent):
    """Every reply until the daemon hangs up."""
    replies = []
    with socket.create_connection(("127.0.0.1", vault.port), timeout=30) as connection:
        with suppress(OSError):
            connection.sendall(sent.encode())
            connection.shutdown(socket.SHUT_WR)
        with suppress(ConnectionResetError), connection.makefile("rb") as lines:
            replies.extend(map(json.loads, lines))
    return replies


def writing(vault, text):
    return line("hello", token=vault.tokens["scout"]) + line("remember", text=text)


def is_stored(vault, text):
    return any(each["text"] == text for each in vault.records())


def listening(vault):
    pid = vault.owner.call("status")["pid"]
    return [tuple(c.laddr) for c in psutil.Process(pid).net_connections() if c.status == "LISTEN"]


def test_it_is_off_unless_asked_for_and_then_on_loopback_alone(served, blank_vault):
    assert listening(blank_vault) == []
    assert listening(served) == [("127.0.0.1", served.port)]


def test_an_agent_works_over_it_with_its_token(served):
    greeting, written = exchange(served, writing(served, "Sent over TCP"))
    assert (greeting["result"]["agent"], written["result"]["status"]) == ("scout", "proposed")
    assert is_stored(served, "Sent over TCP")


@pytest.mark.parametrize(
    "first",
    [
        line("hello"),
        line("hello", token="wrong"),
        line("status"),
        "\n",
        "{}\n",
        "x" * 70_000 + "\n",
    ],
    ids=["no token", "wrong token", "no hello", "blank", "not a request", "too long"],
)
def test_the_first_line_is_the_only_chance(served, first):
    replies = exchange(served, first + writing(served, "Second try"))
    assert not any("result" in each for each in replies)
    assert not is_stored(served, "Second try")


@pytest.mark.parametrize(
    ("method", "headers"),
    [
        ("POST", {"Content-Type": "text/plain", "Origin": "https://page.example"}),
        ("OPTIONS", {"Access-Control-Request-Method": "POST", "Origin": "https://page.example"}),
        ("GET", {"Upgrade": "websocket", "Connection": "Upgrade"}),
    ],
    ids=["form or fetch", "preflight", "websocket"],
)
def test_a_web_page_cannot_use_it_even_with_a_token(served, method, headers):
    with (
        closing(http.client.HTTPConnection("127.0.0.1", served.port, timeout=30)) as browser,
        pytest.raises((http.client.HTTPException, ConnectionError)),
    ):
        browser.request(method, "/", "\n" + writing(served, "From a web page"), headers)
        browser.getresponse()
    assert not is_stored(served, "From a web page")


def test_a_port_that_is_taken_is_named(served, make_vault):
    other = make_vault(create=False)
    create_vault(other.home, PASSPHRASE, use_keyring=False)
    done = other.run("serve", "--tcp", served.port)
    assert done.returncode != 0 and f"127.0.0.1:{served.port}" in done.stderr
