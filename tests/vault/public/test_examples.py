"""The examples of docs/frameworks.md, as written, against a stand-in for the vendors' APIs."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import agents
import pytest

from memvault.documents import Documents
from tests.support.docs import page

REPLY, RULE = "Take the blue van.", "Never load a van past its limit"
EXAMPLES = re.findall(r"^```python\n(.*?)^```$", page("frameworks.md"), re.DOTALL | re.MULTILINE)


def anthropic_reply(request):
    content, stop = {"type": "text", "text": REPLY}, "end_turn"
    if "tools" in request and len(request["messages"]) == 1:
        create = {"command": "create", "path": "/memories/vans.md", "file_text": "In the garage"}
        content = {"type": "tool_use", "id": "1", "name": "memory", "input": create}
        stop = "tool_use"
    return {"role": "assistant", "content": [content], "stop_reason": stop, "usage": {}}


def openai_reply(_request):
    content = [{"type": "output_text", "text": REPLY, "annotations": []}]
    message = {"type": "message", "id": "m", "role": "assistant", "status": "completed"}
    return {"id": "r", "output": [message | {"content": content}]}


class Vendor(BaseHTTPRequestHandler):
    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.requests.append(request)
        reply = anthropic_reply if "/messages" in self.path else openai_reply
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply(json.loads(request))).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def requests(monkeypatch):
    agents.set_tracing_disabled(True)  # Traces go to the vendor, whatever the base URL.
    with HTTPServer(("127.0.0.1", 0), Vendor) as server:
        server.requests = []
        for vendor in ("ANTHROPIC", "OPENAI"):
            monkeypatch.setenv(f"{vendor}_BASE_URL", f"http://127.0.0.1:{server.server_port}")
            monkeypatch.setenv(f"{vendor}_API_KEY", "not-a-key")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server.requests
        server.shutdown()


@pytest.mark.parametrize(
    ("adapter", "namespace", "in_second_run"),
    [
        ("langgraph", "langgraph-thread", REPLY),
        ("anthropic", "anthropic-memory", "already exists"),
        ("openai_agents", "openai-session", REPLY),
    ],
)
def test_it_is_briefed_and_finds_its_state_again(
    blank_vault, requests, monkeypatch, capsys, adapter, namespace, in_second_run
):
    (example,) = (text for text in EXAMPLES if f"from memvault.{adapter} " in text)
    monkeypatch.setenv("MEMVAULT_HOME", str(blank_vault.home.folder))
    monkeypatch.setenv("MEMVAULT_TOKEN", blank_vault.add_agent("scout"))
    blank_vault.owner.remember(RULE, kind="constraint")

    for is_second in (False, True):
        names = {}
        exec(example, names)
        names["memory"].close()
        assert capsys.readouterr().out == f"{REPLY}\n"
        assert RULE in requests[0] and (in_second_run in requests[-1]) == is_second
        requests.clear()
    assert Documents(blank_vault.agent("scout", "depot")).namespaces([namespace])
