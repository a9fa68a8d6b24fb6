"""Thirty-two clients at once, some of them rude: python -m tests.bench.soak [SECONDS]"""

import json
import random
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress

import psutil

from memvault import launch
from tests.support.vaults import RunningVault
from vault.model.errors import VaultError
from vault.recall import models

WORDS = ["kiln", "glaze", "ferry", "invoice", "garden", "ladder", "piano", "harbour", "walnut"]
POLITE, EACH_RUDE_KIND = 23, 3
MOST_GROWTH = 0.02
"""Not zero: the vault's history grows with each edit, and SQLite's cache of its pages follows."""


class Soak:
    def __init__(self, vault):
        self.vault = vault
        self.over = threading.Event()
        self.latencies = []
        self.errors = Counter()
        self.rude_acts = Counter()

    def polite(self, number):
        """Keeps twenty records of its own, so that the vault's size stays level."""
        dice, own = random.Random(number), []
        agent = self.vault.agent(f"agent{number}", f"project{number % 4}")
        while not self.over.wait(dice.uniform(0, 0.8)):
            text, roll = f"{' '.join(dice.sample(WORDS, 4))} {dice.random()}", dice.random()
            started = time.perf_counter()
            try:
                if len(own) < 20:
                    own.append(agent.remember(text)["id"])
                elif roll < 0.01:
                    agent.forget(own.pop(0))
                elif roll < 0.1:
                    agent.update(dice.choice(own), text=text)
                elif roll < 0.3:
                    agent.context(text)
                else:
                    agent.recall(text)
            except VaultError as error:
                self.errors[error.code] += 1
            self.latencies.append(time.perf_counter() - started)

    def rude(self, act):
        while not self.over.is_set():
            with suppress(OSError), launch.probe(self.vault.home, 2) as connection:
                connection.sendall(request("hello", token=self.vault.tokens["rude"]))
                act(connection)
            self.rude_acts[act.__name__] += 1
            self.over.wait(0.5)

    def stall(self, connection):
        connection.sendall(request("recall", query="kiln")[:30])
        self.over.wait(15)

    def flood(self, connection):
        """Sends without ever reading, until the socket is full."""
        connection.sendall((request("context") + b"garbage\n") * 20_000)

    def vanish(self, connection):
        connection.sendall(request("recall", query="kiln") + b"x" * 2_000_000)


def request(method, **params):
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return json.dumps(message).encode() + b"\n"


def usual_megabytes(process, seconds, samples=60):
    """The median, since each forget holds a copy of a small vault for a moment."""
    sizes = []
    for _ in range(samples):
        time.sleep(seconds / samples)
        sizes.append(process.memory_info().rss / 1e6)
    return statistics.median(sizes)


def main(seconds=600):
    models.fetch(models.DEFAULT_MODEL)
    with tempfile.TemporaryDirectory() as folder, RunningVault(folder, model=True) as vault:
        for name in ("rude", *(f"agent{n}" for n in range(POLITE))):
            vault.add_agent(name)
        soak, daemon = Soak(vault), psutil.Process(vault.process.pid)
        acts = [soak.stall, soak.flood, soak.vanish] * EACH_RUDE_KIND
        clients = [threading.Thread(target=soak.polite, args=(n,)) for n in range(POLITE)]
        clients += [threading.Thread(target=soak.rude, args=(act,)) for act in acts]
        # SQLite keeps, for reuse, the descriptor of each reader that was open at one time.
        most_left_open = daemon.num_fds() + POLITE + len(clients)
        for client in clients:
            client.start()
        print(f"{len(clients)} clients\n{'Second':>7}{'MB':>7}{'Descriptors':>13}{'Threads':>9}")
        sizes = []
        for step in range(1, 11):
            sizes.append(usual_megabytes(daemon, seconds / 10))
            held = f"{sizes[-1]:>7.0f}{daemon.num_fds():>13}{daemon.num_threads():>9}"
            print(f"{step * seconds // 10:>7}{held}", flush=True)
        soak.over.set()
        for client in clients:
            client.join()
        cuts = statistics.quantiles(soak.latencies, n=20)
        print(f"Polite requests: {len(soak.latencies):,}; errors: {dict(soak.errors) or 0}")
        print(f"Median {cuts[9] * 1000:.0f} ms, 95th percentile {cuts[18] * 1000:.0f} ms")
        print(f"Rude connections: {dict(soak.rude_acts)}")
        sound = vault.owner.call("check")["ok"]
        print(f"check: {'passed' if sound else 'FAILED'}")
        left_open = daemon.num_fds()
    print(f"Descriptors once the rude have left: {left_open} (limit {most_left_open})")
    growth = sizes[-1] / sizes[4] - 1  # The first half fills the caches and the read log.
    print(f"Memory over the second half: {growth:+.1%} (limit {MOST_GROWTH:.0%})")
    level = growth <= MOST_GROWTH and left_open <= most_left_open
    return 0 if sound and level and not soak.errors else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
