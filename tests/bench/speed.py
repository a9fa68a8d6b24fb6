"""Every speed and memory target, as ratios in one run, beside Compartment from PyPI.

    MEMVAULT_TEST_DATA=FOLDER python -m tests.bench.speed [--peer COMMAND] [--quick]

Without `--peer`, Compartment is installed into a temporary virtual environment. It exits with 1
if a target is missed.
"""

import argparse
import asyncio
import itertools
import multiprocessing
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import AsyncExitStack, closing
from pathlib import Path
from statistics import median
from typing import NamedTuple

from mcp import StdioServerParameters

from tests.bench import corpus, export_memory, products, scale, waits
from vault.recall import models
from vault.server.client import Client

SAMPLES = 150
_EMPTY_SERVER = "from mcp.server import MCPServer; MCPServer('empty').run()"


class Row(NamedTuple):
    measure: str
    ours: float
    beside: str
    other: float
    most: float
    """The highest ratio that meets the target."""

    @property
    def is_met(self):
        return self.ours <= self.most * self.other

    def __str__(self):
        return (
            f"| {self.measure} | {self.ours:.1f} | {self.beside}: {self.other:.1f} "
            f"| {self.ours / self.other:.2f} | {self.most:.2f} "
            f"| {'yes' if self.is_met else 'NO'} |"
        )


async def timed(awaitable):
    begun = time.perf_counter()
    await awaitable
    return (time.perf_counter() - begun) * 1000


async def exercise(contenders, count):
    """Load, search and save through MCP. The products take turns, to meet the same machine."""
    turns = list(itertools.islice(corpus.distinct_turns(), count + 2 * SAMPLES))
    new, asked = [turn["text"] for turn in turns[count:]], corpus.questions()
    figures = {product: defaultdict(list) for product in contenders}
    async with AsyncExitStack() as stack:

        async def client_of(product):
            session = await stack.enter_async_context(products.connected(product.server))
            await product.search(session, asked[-1])
            return session

        sessions = {}
        for product in contenders:
            corpus.say(f"Loading {count:,} turns into {type(product).__name__}…")
            sessions[product] = session = await client_of(product)
            figures[product]["load"] = await timed(product.load(session, turns[:count])) / 1000
        for action, inputs in (("search", asked[:SAMPLES]), ("save", new[:SAMPLES])):
            for some, product in itertools.product(corpus.batches(inputs, 25), contenders):
                await asyncio.sleep(0.3)  # The other's threads spin for a while after a call.
                act = getattr(product, action)
                figures[product][action] += [await timed(act(sessions[product], x)) for x in some]
        for product in contenders:
            _, other = await client_of(product), await client_of(product)
            figures[product]["memory"] = product.megabytes()
        ours, first = contenders[-1], sessions[contenders[-1]]
        for text, (one, another) in zip(
            new[SAMPLES:], corpus.batches(asked[SAMPLES:], 2), strict=False
        ):
            await ours.save(other, text)
            figures[ours]["after save"].append(await timed(ours.search(first, one)))
            figures[ours]["usual"].append(await timed(ours.search(first, another)))
    return figures.values()


async def start_row(server):
    async def start(each):
        begun = time.perf_counter()
        async with products.connected(each):
            return (time.perf_counter() - begun) * 1000

    empty = StdioServerParameters(command=sys.executable, args=["-c", _EMPTY_SERVER])
    pairs = [(await start(server), await start(empty)) for _ in range(7)]
    ours, bare = map(median, zip(*pairs, strict=True))
    return Row("MCP start to tool list, ms", ours, "empty server", bare, 1.15)


def import_turns(home, token, count, begun):
    turns = list(itertools.islice(corpus.distinct_turns(), 2 * count, 4 * count))
    with Client(token, home=home, project="bench", start=False) as client:
        begun.set()
        for batch in corpus.batches(turns):
            client.remember_many(batch)


def import_row(vault, count):
    """Another process imports twice as many turns again, while they are being embedded."""
    client, asked = vault.agent("bench", "bench"), itertools.cycle(corpus.questions()[::-1])
    idle = [corpus.milliseconds(client.recall, next(asked)) for _ in range(SAMPLES)]
    context = multiprocessing.get_context("spawn")
    begun = context.Event()
    arguments = (vault.home.folder, vault.tokens["bench"], count, begun)
    importer = context.Process(target=import_turns, args=arguments)
    importer.start()
    assert begun.wait(120)
    busy = []
    while importer.is_alive():
        busy.append(corpus.milliseconds(client.recall, next(asked)))
    assert importer.exitcode == 0
    measure = "`recall` during a bulk import, p95, ms"
    return Row(measure, corpus.p95(busy), "idle", corpus.p95(idle), 3)


def paste_rows(vault):
    vault.add_agent("claude-code")
    times = waits.long_prompts(vault, vault.user_home / "bench")
    short = times.pop("short")
    return [
        Row(f"60 KB of {name} through the prompt hook, ms", took, "short prompt", short, 3)
        for name, took in times.items()
    ]


def peer_rows(folder, peer_command, count):
    with (
        closing(products.Compartment(folder / "peer", peer_command)) as compartment,
        closing(products.Memvault(folder / "ours")) as memvault,
    ):
        peer, ours = asyncio.run(exercise([compartment, memvault], count))
        alone = [asyncio.run(start_row(memvault.server)), import_row(memvault.vault, count)]
        alone += paste_rows(memvault.vault)

    def beside_peer(measure, name, most, summary=float):
        return Row(measure, summary(ours[name]), "peer", summary(peer[name]), most)

    after_save, usual = median(ours["after save"]), median(ours["usual"])
    return [
        beside_peer("Search, median, ms", "search", 1 / 8, median),
        beside_peer("Search, p95, ms", "search", 1 / 3, corpus.p95),
        beside_peer("Durable save, median, ms", "save", 1 / 3, median),
        beside_peer("Loading until all is indexed, s", "load", 1 / 2),
        beside_peer("All processes with three clients, MB", "memory", 0.7),
        Row("Search after another client's save, ms", after_save, "usual", usual, 1.5),
        *alone,
    ]


def scale_rows(small, medium, large):
    return [
        Row(
            "No daemon to first briefing, ms",
            small.first_briefing,
            "bare Python",
            small.bare_start,
            30,
        ),
        Row(
            f"The same at {large.records:,}, ms",
            large.first_briefing,
            f"at {small.records:,}",
            small.first_briefing,
            1.2,
        ),
        Row(f"`recall` at {medium.records:,}, ms", medium.recall, "floor", medium.floor, 3),
        Row(f"`recall` at {large.records:,}, ms", large.recall, "floor", large.floor, 1.5),
        Row(
            f"`context` at {large.records:,}, ms",
            large.context,
            f"at {small.records:,}",
            small.context,
            2,
        ),
        Row(f"Daemon at {large.records:,}, MB", large.megabytes, "limit", 400, 1),
        Row("Exact top ten lost, %", 100 * (1 - large.kept_of_exact), "limit", 1, 1),
        Row("Idle CPU, ms each second", large.idle_cpu_ms, "one clock tick in 5 s", 2, 1.01),
    ]


def memory_rows(count):
    small, large = export_memory.extra_memory(count), export_memory.extra_memory(10 * count)
    return [
        Row(f"Extra for `{name}` at {10 * count:,}, MB", large[name], f"at {count:,}", each, 1.5)
        for name, each in small.items()
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer", help="an installed `compartment` command")
    parser.add_argument("--quick", action="store_true", help="a tenth of the records, to try it")
    parser.add_argument("--only", choices=["peer", "scale"], help="one half of the table")
    options = parser.parse_args()
    corpus.dialogues()
    models.fetch(models.DEFAULT_MODEL)
    count = 1000 if options.quick else 10_000
    rows = []
    if options.only != "scale":
        with tempfile.TemporaryDirectory() as folder:
            command = options.peer or products.install_peer(Path(folder, "peer-venv"))
            rows += peer_rows(Path(folder), command, count)
    if options.only != "peer":
        measured = scale.measure([count // 10, count, count * 10])
        scale.print_figures(measured)
        rows += scale_rows(*measured) + memory_rows(count)
    print("\n| Measure | memvault | Beside | Ratio | At most | Met |\n|---|---|---|---|---|---|")
    print(*rows, sep="\n")
    sys.exit(not all(row.is_met for row in rows))


if __name__ == "__main__":
    main()
