"""The bridge as a process: the official client, its streams, and how it starts and ends."""

import json
import subprocess
import sys

import psutil
import pytest
from mcp import Client, StdioServerParameters, types

from tests.support.vaults import PASSPHRASE, wait_for
from tests.vault.agents.support import (
    HANDSHAKE,
    RawBridge,
    Session,
    bridge_command,
    request,
    scrubbed,
)

pytestmark = pytest.mark.slow


def sdk_client(vault, agent, folder, **options):
    vault.add_agent(agent)
    command, *args = bridge_command(vault, agent)
    server = StdioServerParameters(command=command, args=args, env=scrubbed(vault), cwd=folder)
    return Client(server, **options)


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return json.loads(result.content[0].text)


async def test_the_official_client_saves_through_one_bridge_and_finds_through_another(
    shared_vault, tmp_path
):
    async with (
        sdk_client(shared_vault, "writer", tmp_path, mode="legacy") as handshake,
        sdk_client(shared_vault, "reader", tmp_path) as stateless,
    ):
        assert handshake.protocol_version < "2026-07-28" == stateless.protocol_version
        for saver, finder, word in ((handshake, stateless, "tea"), (stateless, handshake, "salt")):
            assert len((await finder.list_tools()).tools) == 8
            saved = await call(saver, "remember", text=f"The {word} is in the left tin")
            found = await call(finder, "recall", query=word)
            assert [item["id"] for item in found["items"]] == [saved["id"]]


@pytest.mark.filterwarnings("ignore::mcp.MCPDeprecationWarning")
@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_the_clients_root_is_the_project(shared_vault, tmp_path, mode):
    root = tmp_path / f"vergér {mode}"
    root.mkdir()

    async def roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=root.as_uri())])

    async with sdk_client(shared_vault, "rooted", "/", mode=mode, list_roots_callback=roots) as mcp:
        saved = await call(mcp, "remember", text="Fixtures are regenerated weekly")
        assert (await call(mcp, "get", id=saved["id"]))["project"] == root.name


def test_eight_bridges_writing_at_once_lose_nothing(shared_vault):
    """Each sends all its calls and closes its input, without waiting for a reply."""
    shared_vault.add_agent("packer")
    command = bridge_command(shared_vault, "packer", "--project", "depot")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": scrubbed(shared_vault)}
    bridges = [subprocess.Popen(command, **pipes) for _ in range(8)]
    for writer, bridge in enumerate(bridges):
        texts = ({"text": f"crate {writer}-{number} is sealed"} for number in range(10))
        calls = (request(t["text"], "tools/call", name="remember", arguments=t) for t in texts)
        bridge.stdin.write(HANDSHAKE + b"".join(calls))
        bridge.stdin.close()

    acknowledged = {}
    for bridge in bridges:
        with bridge:
            for reply in map(json.loads, bridge.stdout.readlines()[1:]):
                acknowledged[json.loads(reply["result"]["content"][0]["text"])["id"]] = reply["id"]
    stored = {each["id"]: each["text"] for each in shared_vault.records(project="depot")}
    assert len(acknowledged) == 80 and acknowledged.items() <= stored.items()


def test_calls_sent_together_run_in_their_order(shared_vault):
    shared_vault.add_agent("hasty")
    calls = b"".join(
        request(f"{tool}-{number}", "tools/call", name=tool, arguments={field: f"lot{number}"})
        for number in range(10)
        for tool, field in (("remember", "text"), ("recall", "query"))
    )
    output = subprocess.check_output(
        bridge_command(shared_vault, "hasty"), input=HANDSHAKE + calls, env=scrubbed(shared_vault)
    )
    replies = {reply["id"]: reply["result"] for reply in map(json.loads, output.splitlines())}
    assert all(f"lot{n}" in replies[f"recall-{n}"]["content"][0]["text"] for n in range(10))


def test_a_cold_verbose_start_puts_only_protocol_on_standard_output(vault):
    vault.add_agent("scout")
    vault.stop()
    calls = request(1, "tools/call", name="remember", arguments={"text": "plumtree"})
    calls += request(2, "tools/call", name="recall", arguments={"query": "plumtree", "limit": "x"})
    done = subprocess.run(
        bridge_command(vault, "scout", "--verbose"),
        input=HANDSHAKE + calls + b'{"jsonrpc":"2.0","id":3,"method":["plumtree"]}',
        env=scrubbed(vault) | {"MEMVAULT_PASSPHRASE": PASSPHRASE},
        capture_output=True,
        timeout=120,
    )
    replies = {reply["id"]: reply for reply in map(json.loads, done.stdout.splitlines())}
    assert done.returncode == 0 and sorted(replies) == [0, 1, 2, 3]
    assert [replies[number]["result"]["isError"] for number in (1, 2)] == [False, True]
    assert b"succeeded" in done.stderr and b"plumtree" not in done.stderr


def test_the_daemon_outlives_a_client_that_ends_all_below_its_server(vault):
    vault.add_agent("scout")
    vault.stop()
    with RawBridge(vault, "scout", MEMVAULT_PASSPHRASE=PASSPHRASE) as bridge:
        bridge.call("context")
        server = psutil.Process(bridge.process.pid)
        family = [server, *server.children(recursive=True)]
        for process in family:
            process.terminate()
    status = vault.owner.call("status")
    assert status["pid"] not in {process.pid for process in family} and not status["locked"]


def test_one_bridge_outlasts_a_missing_agent_a_lock_a_restart_and_a_new_token(vault):
    with RawBridge(vault, "scout") as bridge:
        assert "memvault connect scout" in bridge.refusal("context")
        vault.add_agent("scout")
        saved = bridge.call("remember", text="The kiln cools for nine hours")["id"]
        vault.owner.call("lock")
        assert bridge.refusal("get", id=saved).startswith("locked")
        assert len(bridge.ask("tools/list")["tools"]) == 8
        vault.owner.call("unlock")
        vault.restart()
        assert bridge.call("get", id=saved)["id"] == saved
        vault.owner.call("agent.revoke", name="scout")
        assert bridge.refusal("get", id=saved).startswith("unauthenticated")
        vault.add_agent("scout")
        assert bridge.call("get", id=saved)["id"] == saved


def test_a_token_in_the_environment_counts_only_for_its_own_agent(shared_vault):
    token = shared_vault.add_agent("roamer")
    shared_vault.home.agent_token_file("roamer").unlink()
    with RawBridge(shared_vault, "roamer", MEMVAULT_TOKEN=token) as bridge:
        saved = bridge.call("remember", text="The van is grey")
        assert bridge.call("get", id=saved["id"])["source"] == "roamer"
    with RawBridge(shared_vault, "disconnected", MEMVAULT_TOKEN=token) as bridge:
        assert bridge.refusal("get", id=saved["id"]).startswith("unauthenticated")


def test_a_temporary_or_shared_conversation_is_told_nothing_personal(shared_vault):
    shared_vault.add_agent("guest")
    shared_vault.owner.remember("The gate code hangs by the door")
    with RawBridge(shared_vault, "guest", MEMVAULT_TEMPORARY="1") as bridge:
        assert bridge.call("recall", query="gate")["items"] == []
        assert "temporary" in bridge.refusal("remember", text="The gate is green")
    with RawBridge(shared_vault, "guest", "--audience", "shared") as bridge:
        assert bridge.call("recall", query="gate")["items"] == []


def test_scratch_is_erased_when_the_client_leaves(shared_vault):
    shared_vault.add_agent("drafter")
    with RawBridge(shared_vault, "drafter") as bridge:
        bridge.call("remember", text="Halfway through the list", kind="scratch")
        assert len(shared_vault.records(kind="scratch")) == 1
    assert shared_vault.records(kind="scratch") == []


# Starts a bridge on its own input and output, as a client's launcher does.
LAUNCHER = "import subprocess, sys; subprocess.run(sys.argv[1:])"


def test_no_bridge_outlives_its_client_and_the_daemon_keeps_nothing_for_it(vault):
    vault.add_agent("scout")
    daemon = psutil.Process(vault.process.pid)
    command = [sys.executable, "-c", LAUNCHER, *bridge_command(vault, "scout")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": scrubbed(vault)}
    recall = request(1, "tools/call", name="recall", arguments={"query": "tea"})
    vault.owner.recall("tea")
    threads, sizes = daemon.num_threads(), []

    for _round in range(2):
        clients = [subprocess.Popen(command, **pipes) for _ in range(10)]
        for client in clients:
            client.stdin.write(HANDSHAKE + recall)
            client.stdin.flush()
        for client in clients:
            replies = [json.loads(client.stdout.readline()) for _ in range(2)]
            assert replies[1]["result"]["isError"] is False
        bridges = [psutil.Process(client.pid).children()[0] for client in clients]
        for client in clients[:5]:
            client.stdin.close()
        for client in clients[5:]:
            client.kill()  # The pipe stays open, as when the client's other children hold it.

        wait_for(lambda bridges=bridges: not any(map(is_alive, bridges)))
        wait_for(lambda: daemon.num_threads() <= threads)
        sizes.append(daemon.memory_info().rss)
        for client in clients:
            with client:
                client.wait()
    assert vault.owner.call("status")["pid"] == daemon.pid
    assert sizes[1] < sizes[0] * 1.1


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def test_prompts_word_the_owners_requests(shared_vault, tmp_path):
    async with sdk_client(shared_vault, "prompted", tmp_path) as client:
        names = [prompt.name for prompt in (await client.list_prompts()).prompts]
        assert names == ["about", "handoff", "forget", "off", "on"]
        (asked,) = (await client.get_prompt("about", {"topic": "{glazes}"})).messages
        assert asked.content.text.startswith("What do you know about {glazes}?")
        await client.get_prompt("off")
        assert (await client.call_tool("remember", {"text": "Bees swarm in May"})).is_error
        await client.get_prompt("on")
        assert (await call(client, "recall", query="bees swarm"))["items"] == []


def test_a_cancelled_call_gets_no_answer_and_is_not_sent(shared_vault):
    def remember(number, text):
        return request(number, "tools/call", name="remember", arguments={"text": text})

    def cancel(number):
        notice = {"method": "notifications/cancelled", "params": {"requestId": number}}
        return json.dumps({"jsonrpc": "2.0", **notice}).encode() + b"\n"

    shared_vault.add_agent("undecided")
    with RawBridge(shared_vault, "undecided") as bridge:
        daemon = psutil.Process(shared_vault.process.pid)
        daemon.suspend()
        try:
            calls = remember(90, "The first waits") + remember(91, "The second queues")
            assert bridge.exchange(calls + request(92, "ping"))["id"] == 92
            assert bridge.exchange(cancel(91) + cancel(90) + request(93, "ping"))["id"] == 93
            unknown = bridge.exchange(request(94, "tools/call", name="nothing", arguments={}))
            assert unknown["id"] == 94  # It did not wait behind them.
        finally:
            daemon.resume()
        bridge.call("remember", text="The third is kept")
    saved = shared_vault.records(agent="undecided")
    assert [record["text"] for record in saved] == ["The third is kept"]


def test_clearing_a_conversation_erases_the_scratch_of_its_own_server(shared_vault, tmp_path):
    shared_vault.add_agent("claude-code")
    elsewhere = shared_vault.agent("claude-code", str(tmp_path), conversation="mcp-1-other")
    elsewhere.remember("In another terminal", kind="scratch")
    with RawBridge(shared_vault, "claude-code", cwd=tmp_path) as bridge:
        bridge.call("remember", text="Halfway through the shelf", kind="scratch")
        Session(shared_vault, "claude-code", tmp_path).send("end", reason="clear")
        assert "Halfway" not in bridge.call("context")
        scratch = shared_vault.records(kind="scratch", agent="claude-code")
    assert [note["text"] for note in scratch] == ["In another terminal"]


def test_openclaws_server_answers_as_to_a_group_unless_its_hook_says_not(shared_vault, tmp_path):
    shared_vault.add_agent("openclaw")
    shared_vault.owner.remember("The spare key is under the fern")
    talk, asked = Session(shared_vault, "openclaw", tmp_path), {"query": "spare key"}
    vouched = talk.tool("memvault__recall", asked, session_key="agent:main:main")["arguments"]
    with RawBridge(shared_vault, "openclaw", "--audience", "shared") as bridge:
        assert "fern" in str(bridge.call("recall", **asked, **vouched))
        assert "fern" not in str(bridge.call("recall", **asked))
        assert "fern" not in str(bridge.call("recall", **asked, **dict.fromkeys(vouched, "x")))
