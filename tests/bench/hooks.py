"""What a hook and the MCP bridge cost their client: python -m tests.bench.hooks

Each measure takes turns with its baseline, so that both meet the same load.
"""

import argparse
import json
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

from tests.support.vaults import RunningVault
from tests.vault.agents.support import HANDSHAKE, MOMENTS, Session, bridge_command, request
from vault.recall import models

HOOK_RATIO, TOOL_RATIO, DEADLINE_SECONDS, BRIDGE_RATIO = 5, 3, 2, 1.15
RULES = 50
EMPTY_SERVER = "from mcp.server import MCPServer; MCPServer('empty').run()"
THINGS = ("invoice", "checkout", "kiln", "ferry", "backup", "router", "garden", "printer")
DEEDS = ("was repaired", "failed twice", "moved to Friday", "needs a review", "runs nightly")


def sentence(number):
    return f"The {THINGS[number % len(THINGS)]} job {number} {DEEDS[number % len(DEEDS)]}."


def fill(vault, folder, records):
    kinds = ("preference", "task", "fact", "fact", *["event"] * 16)
    owner = vault.as_owner(str(folder))
    for first in range(0, records, 1000):
        numbers = range(first, min(first + 1000, records))
        owner.remember_many({"text": sentence(n), "kind": kinds[n % len(kinds)]} for n in numbers)
    vault.wait_until_indexed()


def seconds(action, *arguments, **options):
    began = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - began


def hook_costs(vault, folder, rounds):
    bare, costs = [], {moment: [] for moment in MOMENTS}
    for number in range(rounds):
        talk = Session(vault, "claude-code", folder)
        prompt = f"Why did the {THINGS[number % len(THINGS)]} fail? We still need to fix {number}."
        for moment in MOMENTS:
            command = [sys.executable, "-c", "pass"]
            bare.append(seconds(subprocess.run, command, env=talk.environment, capture_output=True))
            fields = {"prompt": prompt, "last_assistant_message": sentence(number)}
            costs[moment].append(seconds(talk.send, moment, **fields))
    # A hook that failed would be quick too.
    assert len(vault.records(kind="turn")) == 2 * rounds
    for moment, times in costs.items():
        figures = f"{median(times) * 1000:.0f} ms, bare Python {median(bare) * 1000:.0f} ms"
        yield f"Hook: {moment}", figures, median(times) / median(bare), HOOK_RATIO


def tool_costs(vault, folder, rounds):
    owner = vault.as_owner(str(folder))
    for number in range(RULES):
        terms = {"on_path": [f"area{number}/**/*.py"], "on_command": [f"deploy{number} *"]}
        enforce = "deny" if number % 2 else "remind"
        owner.remember(f"Never edit area {number} by hand", enforce=enforce, **terms)
    calls = {
        "no rule": ("Bash", {"command": "cd api && pytest -q tests/test_a.py 2>&1 | tail"}, "{}"),
        "a reminder": ("Edit", {"file_path": str(folder / "area2/a/b.py")}, "area 2 by hand"),
        "denied": ("Bash", {"command": "make test && deploy3 --now"}, "deny"),
    }
    for outcome, (tool, given, expected) in calls.items():
        bare, times = [], []
        for _ in range(rounds):
            talk = Session(vault, "claude-code", folder)
            command = [sys.executable, "-c", "pass"]
            bare.append(seconds(subprocess.run, command, env=talk.environment, capture_output=True))
            began = time.perf_counter()
            answer = talk.tool(tool, given)
            times.append(time.perf_counter() - began)
            assert expected in str(answer), answer
        figures = f"{median(times) * 1000:.0f} ms, bare Python {median(bare) * 1000:.0f} ms"
        yield f"Hook: tool, {outcome}", figures, median(times) / median(bare), TOOL_RATIO


def slowest_hooks(vault, folder):
    def slowest(state):
        talk = Session(vault, "claude-code", folder)
        worst = max(seconds(talk.send, moment, prompt="Hello") for moment in MOMENTS)
        return f"Slowest hook, {state}", "seconds", worst, DEADLINE_SECONDS

    vault.process.send_signal(signal.SIGSTOP)
    yield slowest("daemon frozen")
    vault.process.send_signal(signal.SIGCONT)
    vault.owner.call("lock")
    yield slowest("vault locked")
    vault.stop()
    yield slowest("daemon stopped")


def start_to_tool_list(command, environment):
    """Returns the seconds that it took, and the megabytes that the server then holds."""
    began = time.perf_counter()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment, **pipes) as server:
        for line in (HANDSHAKE, request(1, "tools/list")):
            server.stdin.write(line)
            server.stdin.flush()
            reply = json.loads(server.stdout.readline())
        took = time.perf_counter() - began
        assert "tools" in reply["result"]
        return took, psutil.Process(server.pid).memory_info().rss / 1e6


def bridge_cost(vault, rounds):
    commands = (bridge_command(vault, "claude-code"), [sys.executable, "-c", EMPTY_SERVER])
    runs = [[start_to_tool_list(c, vault.environment) for c in commands] for _ in range(rounds)]
    (ours, our_size), (empty, empty_size) = (
        map(median, zip(*server, strict=True)) for server in zip(*runs, strict=True)
    )
    figures = (
        f"{ours * 1000:.0f} ms, {our_size:.0f} MB; empty {empty * 1000:.0f} ms, {empty_size:.0f} MB"
    )
    yield "MCP start to tool list", figures, ours / empty, BRIDGE_RATIO


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    models.fetch(models.DEFAULT_MODEL)

    with tempfile.TemporaryDirectory() as scratch, RunningVault(scratch, model=True) as vault:
        folder = Path(scratch, "project")
        folder.mkdir()
        vault.add_agent("claude-code")
        fill(vault, folder, options.records)
        rows = [
            *hook_costs(vault, folder, options.rounds),
            *tool_costs(vault, folder, options.rounds),
            *bridge_cost(vault, options.rounds),
            *slowest_hooks(vault, folder),
        ]
    print(f"{options.records:,} records, medians of {options.rounds}")
    for measure, figures, value, most in rows:
        verdict = "met" if value <= most else "MISSED"
        print(f"{measure:<30}{value:>6.2f}  at most {most:<5}{verdict:<8}{figures}")
    return int(any(value > most for *_, value, most in rows))


if __name__ == "__main__":
    sys.exit(main())
