"""Import a generated ChatGPT export while an agent keeps recalling.

    python -m tests.bench.big_import [--megabytes 500] [--no-model]

Targets: at most 300 MB of extra memory, and recall's 95th percentile at most 3 times idle. Extra
memory is the whole of the importing process plus what the daemon grows by.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import psutil

from tests.support.vaults import MEMVAULT, RunningVault

MB = 1_000_000
MEMORY_TARGET = 300
RECALL_TARGET = 3


class Writer:
    """Invented words with the frequencies of real ones."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        syllables = [a + b for a in "bdfgklmnprstv" for b in "aeiou"]
        self.words = [
            "".join(self.random.choices(syllables, k=self.random.randint(1, 4)))
            for _ in range(30_000)
        ]
        self.weights = list(accumulate(1 / rank for rank in range(1, len(self.words) + 1)))

    def text(self, least, most):
        count = self.random.randint(least, most)
        words = self.random.choices(self.words, cum_weights=self.weights, k=count)
        return " ".join(" ".join(words[at : at + 14]) + "." for at in range(0, count, 14))

    def id(self):
        return str(uuid.UUID(int=self.random.getrandbits(128)))

    def conversation(self, started):
        """As in real exports, much of the size is metadata and tool output, not what was said."""
        mapping, parent = {}, None
        for exchange in range(self.random.randint(2, 10)):
            for role, least, most in (("user", 8, 60), ("tool", 200, 900), ("assistant", 80, 400)):
                node = self.id()
                message = {
                    "id": node,
                    "author": {"role": role, "name": None, "metadata": {}},
                    "create_time": started + 60 * exchange,
                    "content": {"content_type": "text", "parts": [self.text(least, most)]},
                    "status": "finished_successfully",
                    "weight": 1.0,
                    "metadata": {"request_id": self.id(), "parent_id": parent, "citations": []},
                    "recipient": "all",
                }
                mapping[node] = {"id": node, "parent": parent, "message": message}
                parent = node
        title = self.text(3, 6)
        return {"id": self.id(), "title": title, "mapping": mapping, "current_node": parent}


def write_export(path, size, writer):
    with path.open("w", encoding="utf-8") as file:
        started, separator = 1_700_000_000, "["
        while file.tell() < size:
            file.write(separator + json.dumps(writer.conversation(started)))
            started, separator = started + 3600, ","
        file.write("]")


def time_recall(agent, writer):
    query = writer.text(3, 6)
    start = time.perf_counter()
    agent.recall(query)
    took = time.perf_counter() - start
    time.sleep(0.05)
    return took


def p95(times):
    return statistics.quantiles(times, n=20)[-1]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--no-model", action="store_true")
    arguments = parser.parse_args()
    writer = Writer(seed=1)
    with (
        tempfile.TemporaryDirectory() as folder,
        RunningVault(folder, model=not arguments.no_model) as vault,
    ):
        export = Path(folder, "conversations.json")
        write_export(export, arguments.megabytes * MB, writer)
        vault.owner.remember_many({"text": writer.text(8, 20)} for _ in range(1000))
        if not arguments.no_model:
            vault.wait_until_indexed()
        agent, daemon = vault.agent(), psutil.Process(vault.process.pid)
        before = [time_recall(agent, writer) for _ in range(60)]
        daemon_before = daemon.memory_info().rss

        during, importer_peak, daemon_peak = [], 0, daemon_before
        start = time.perf_counter()
        command = [MEMVAULT, "import", export, "--yes", "--json"]
        with psutil.Popen(command, env=vault.environment, stdout=subprocess.PIPE) as importer:
            while importer.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    importer_peak = max(importer_peak, importer.memory_info().rss)
                daemon_peak = max(daemon_peak, daemon.memory_info().rss)
                during.append(time_recall(agent, writer))
            result = json.load(importer.stdout)
        seconds = time.perf_counter() - start
        after = [time_recall(agent, writer) for _ in range(200)]
        if importer.returncode != 0 or result["skipped"]:
            sys.exit(f"The import failed: {result}")

    extra = (importer_peak + daemon_peak - daemon_before) / MB
    ratio = p95(during) / p95(before)
    print(f"{arguments.megabytes} MB: {result['added']:,} turns in {seconds:.0f} s")
    print(
        f"extra memory: {extra:.0f} MB (importer {importer_peak / MB:.0f}, daemon "
        f"+{(daemon_peak - daemon_before) / MB:.0f}); target {MEMORY_TARGET}"
    )
    print(
        f"recall, 95th percentile: {p95(during) * 1000:.1f} ms over {len(during)} calls, "
        f"{ratio:.1f} times idle before the import; target {RECALL_TARGET}"
    )
    print(f"after the import, in the grown vault: {p95(after) * 1000:.1f} ms")
    return 0 if extra <= MEMORY_TARGET and ratio <= RECALL_TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
