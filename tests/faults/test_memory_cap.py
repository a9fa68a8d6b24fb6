"""Input past a limit is refused while the daemon may use little more memory than it has."""

import json
import resource
import sys

import psutil
import pytest

from memvault import launch
from memvault.client import REQUEST_BYTES
from memvault.documents import Documents, put
from tests.support.pages import decrypted_pages

HEADROOM = 160 << 20


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_oversized_requests_are_refused_under_a_cap(vault):
    agent = vault.agent()
    agent.remember("The kiln is electric")
    daemon = psutil.Process(vault.process.pid)
    cap = daemon.memory_info().data + HEADROOM
    daemon.rlimit(resource.RLIMIT_DATA, (cap, cap))
    hello = {"id": 1, "method": "hello", "params": {"token": vault.tokens["scout"]}}
    room = REQUEST_BYTES - 100
    for line in (
        b"x" * (30 * REQUEST_BYTES),
        b"[" * room,
        b"[" + b"{}," * (room // 3) + b"{}]",
        b"[" + b'"",' * (room // 3) + b'""]',
        b"[" + b"0," * (room // 2) + b"0]",
        b'{"id": 1, "method": "remember", "params": {"text": "' + b"x" * room + b'"}}',
    ):
        with launch.probe(vault.home, 60) as connection, connection.makefile("rb") as replies:
            connection.sendall(json.dumps(hello).encode() + b"\n")
            replies.readline()
            connection.sendall(line)
            connection.sendall(b"\n")
            assert json.loads(replies.readline())["error"]["data"]["code"] == "too_large"
    assert len(agent.recall("kiln")) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_forgetting_with_too_little_memory_to_rewrite_says_what_is_owed(vault):
    ballast = [put(("threads",), str(number), bytes(4 << 20), "bytes") for number in range(16)]
    Documents(vault.agent()).write(ballast)
    fact = vault.owner.remember("The codeword is plumtree")["id"]
    vault.restart()
    vault.owner.call("erase", ids=[fact], dry_run=True)
    daemon = psutil.Process(vault.process.pid)
    daemon.rlimit(resource.RLIMIT_DATA, (daemon.memory_info().data + (40 << 20), -1))

    receipt = vault.owner.call("erase", ids=[fact])

    assert receipt["erased"] == [fact]
    assert "free memory" in receipt["owed"]
    daemon.rlimit(resource.RLIMIT_DATA, (-1, -1))
    assert vault.owner.call("erase", ids=[vault.owner.remember("A jar")["id"]])["owed"] is None
    assert b"plumtree" not in decrypted_pages(vault)
