"""Once the model is cached, no process of ours reaches for the network. `strace` is the witness."""

import json
import re
import subprocess
import sys

from tests.support.programs import require
from tests.support.vaults import MEMVAULT

A_DAY_OF_USE = f"""
set -e
memvault() {{ "{MEMVAULT}" "$@"; }}
memvault init
memvault agent add claude-code
memvault remember "The kiln cools for nine hours"
memvault recall "how long until the pottery oven is cold" --json > found.json
memvault hook claude-code < prompt.json
"{sys.executable}" mcp_client.py
memvault export all.md --format markdown
memvault import all.md --dry-run || true
memvault doctor
memvault stop
"""
MCP_CLIENT = f"""
import asyncio, os, mcp
async def main():
    server = mcp.StdioServerParameters(
        command={MEMVAULT!r}, args=["mcp", "--agent", "claude-code"], env=dict(os.environ))
    async with mcp.Client(server) as client:
        assert not (await client.call_tool("recall", {{"query": "kiln"}})).is_error
asyncio.run(main())
"""


def network_calls(vault, *command):
    trace = vault.user_home / "trace"
    calls = "trace=connect,sendto,sendmsg,sendmmsg"
    strace = [require("strace"), "-f", "--seccomp-bpf", "-e", calls, "-o", trace]
    subprocess.run([*strace, *command], env=vault.environment, cwd=vault.user_home, check=True)
    return re.findall(r".*AF_INET.*", trace.read_text(errors="replace"))


def test_a_day_of_use_opens_no_network_connection(make_vault, model_on_disk):
    vault = make_vault(create=False, model=True)
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "The kiln?"}
    (vault.user_home / "prompt.json").write_text(json.dumps(prompt))
    (vault.user_home / "mcp_client.py").write_text(MCP_CLIENT)
    # The daemon is traced too, so a failure must stop it or the trace would never end.
    assert network_calls(vault, "bash", "-c", f"trap 'memvault stop' EXIT\n{A_DAY_OF_USE}") == []
    found = json.loads((vault.user_home / "found.json").read_text())
    assert [each["text"] for each in found["items"]] == ["The kiln cools for nine hours"]


def test_the_witness_would_notice_one(make_vault):
    script = (
        "import socket; server = socket.create_server(('127.0.0.1', 0)); "
        "socket.create_connection(server.getsockname())"
    )
    assert len(network_calls(make_vault(create=False), sys.executable, "-c", script)) == 1
