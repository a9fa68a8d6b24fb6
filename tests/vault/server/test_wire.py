"""Bad input on the socket: each gets a clear error, and the daemon carries on."""

import json
import socket

import pytest

from tests.support.vaults import refusal


class Line:
    """The twenty-line client that any language can write."""

    def __init__(self, vault, **hello):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(30)
        self.socket.connect(str(vault.home.socket))
        self.replies = self.socket.makefile("rb")
        if hello:
            self.greeting = self.call("hello", **hello)

    def send(self, line):
        self.socket.sendall(line + b"\n")
        return json.loads(self.replies.readline())

    def call(self, method, **params):
        request = {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}
        return self.send(json.dumps(request).encode())

    def is_closed(self):
        return self.replies.readline() == b""


@pytest.fixture(scope="module")
def token(shared_vault):
    return shared_vault.add_agent("raw")


@pytest.fixture
def line(shared_vault, token):
    connection = Line(shared_vault, token=token, protocol=1, project="wire")
    yield connection
    connection.replies.close()
    connection.socket.close()


def code_of(reply):
    return reply["error"]["data"]["code"]


def test_hello_says_who_and_where(line):
    result = line.greeting["result"]
    assert (result["protocol"], result["agent"], result["project"]) == (1, "raw", "wire")
    assert result["conversation"]


@pytest.mark.parametrize(
    ("sent", "number", "code"),
    [
        (b"{not json", -32700, "invalid"),
        (b"\xff\xfe", -32700, "invalid"),
        (b'{"id": NaN, "method": "get"}', -32700, "invalid"),
        (b'{"id": 1' + b"0" * 5000 + b"}", -32700, "invalid"),
        (b"[]", -32600, "invalid"),
        (b"42", -32600, "invalid"),
        (b'{"id": 1e999, "method": "get"}', -32600, "invalid"),
        (b'{"id": 1, "method": 5}', -32600, "invalid"),
        (b'{"id": 1, "method": "get", "params": ["x"]}', -32600, "invalid"),
        (b'{"id": "\\ud800", "method": "\\ud800"}', -32601, "invalid"),
        (b"[" * 65 + b"]" * 65, -32000, "too_large"),
        (b"[" * 2_000_000, -32000, "too_large"),
        (b"[" + b"[]," * 2_000_000 + b"[]]", -32000, "too_large"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_line_that_is_no_request_is_answered_and_the_connection_goes_on(line, sent, number, code):
    reply = line.send(sent)
    assert (reply["error"]["code"], code_of(reply)) == (number, code)
    assert "result" in line.call("context")


@pytest.mark.parametrize(
    ("method", "params", "code", "named"),
    [
        ("remember", {}, "invalid", "text"),
        ("remember", {"text": ""}, "invalid", "text"),
        ("remember", {"text": " \n\t\u200b"}, "invalid", "text"),
        ("remember", {"text": 5}, "invalid", "text"),
        ("remember", {"text": "a\0b"}, "invalid", "NUL"),
        ("remember", {"text": "a\ud800"}, "invalid", "surrogate"),
        ("remember", {"text": "é" * 32769}, "too_large", "64 KiB"),
        ("remember", {"text": "a", "kind": "rumour"}, "invalid", "kind"),
        ("remember", {"text": "a", "tags": "ops"}, "invalid", "tags"),
        ("remember", {"text": "a", "tags": ["\ud800"]}, "invalid", "tags"),
        ("remember", {"text": "a", "key": "k" * 201}, "too_large", "key"),
        ("remember", {"text": "a", "quote": "\0"}, "invalid", "quote"),
        ("remember", {"text": "a", "confidence": 1.5}, "invalid", "confidence"),
        ("remember", {"text": "a", "confidence": 10**400}, "invalid", "confidence"),
        ("remember", {"text": "a", "expires_at": "soon"}, "invalid", "soon"),
        ("remember", {"text": "a", "expires_at": "999999999w"}, "invalid", "too long"),
        ("remember", {"text": "a", "occurred_at": "0001-01-01T00:00+14:00"}, "invalid", "time"),
        ("remember", {"text": "a", "\ud800": 1}, "invalid", ""),
        ("remember_many", {"items": [{"text": "a"}] * 1001}, "too_large", "1,000"),
        ("remember_many", {"items": [{"text": "fine"}, {"text": ""}]}, "invalid", "Item 1"),
        ("remember_many", {"items": [{"text": "fine"}, "text"]}, "invalid", "items.1"),
        ("recall", {"query": "a", "limit": "many"}, "invalid", "limit"),
        ("recall", {"query": "a", "limit": True}, "invalid", "limit"),
        ("recall", {"query": "a", "limit": 0}, "invalid", "limit"),
        ("recall", {"query": "a", "limit": 101}, "invalid", "100"),
        ("recall", {"query": "\ud800"}, "invalid", "query"),
        ("recall", {"query": "a" * 70_000}, "too_large", "query"),
        ("recall", {"query": "a", "timezone": "../../etc"}, "invalid", "time zone"),
        ("context", {"budget": -1}, "invalid", "budget"),
        ("get", {"id": ""}, "invalid", "id"),
        ("get", {"id": "%"}, "not_found", "id"),
        ("update", {"id": "a"}, "invalid", "Nothing to change"),
        ("hello", {"token": "again"}, "invalid", "hello"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_bad_parameters_name_their_cause_and_store_nothing(
    shared_vault, line, method, params, code, named
):
    before = shared_vault.records()
    reply = line.call(method, **params)
    assert (reply["id"], code_of(reply)) == (7, code)
    assert named in reply["error"]["message"]
    assert shared_vault.records() == before
    assert "result" in line.call("context")


def test_text_at_the_limit_and_brackets_inside_text_are_fine(line):
    text = '[{"\\' * 16384
    saved = line.call("remember", text=text, kind=None)["result"]
    assert line.call("get", id=saved["id"])["result"]["text"] == text


def test_a_line_past_the_size_limit_is_answered_and_closed(shared_vault, line):
    assert code_of(line.send(b"x" * (17 << 20))) == "too_large"
    assert line.is_closed()
    assert not shared_vault.owner.call("status")["locked"]


@pytest.mark.parametrize(
    ("hello", "code"),
    [
        ({"token": "mva_wrong"}, "unauthenticated"),
        ({"protocol": 1}, "unauthenticated"),
        ({"token": None, "protocol": 2}, "invalid"),
        ({"token": None, "audience": "everyone"}, "invalid"),
        ({"token": None, "project": ""}, "invalid"),
        ({"token": None, "project": "/tmp/\0"}, "invalid"),
    ],
)
def test_a_failed_hello_closes_the_connection(shared_vault, token, hello, code):
    line = Line(shared_vault, **{name: token if v is None else v for name, v in hello.items()})
    assert code_of(line.greeting) == code
    assert line.is_closed()


def test_nothing_works_before_hello(shared_vault):
    assert code_of(Line(shared_vault).call("recall", query="a")) == "unauthenticated"


def test_a_notification_gets_no_reply(line):
    line.socket.sendall(b'{"jsonrpc": "2.0", "method": "context"}\n\n')
    assert line.call("context")["id"] == 7


def test_a_retry_with_a_request_id_acts_once(shared_vault):
    agent = shared_vault.agent(project="retry")
    turn = {"kind": "turn", "request_id": "r1", "expires_at": "2h"}
    assert agent.remember("Hello", **turn)["id"] == agent.remember("Hello", **turn)["id"]
    assert refusal(agent.remember, "Other words", **turn).code == "invalid"
    batch = [{"text": "Hello", "kind": "turn", "request_id": f"item{n}"} for n in range(2)]
    assert agent.remember_many(batch) == agent.remember_many(batch)
    assert len(shared_vault.records(project="retry")) == 3
