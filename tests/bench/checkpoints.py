"""A checkpoint's write and read, beside LangGraph's SQLite saver: python -m tests.bench.checkpoints

Both sync every commit to the same disk, and take turns, so that both meet the same load.
"""

import argparse
import random
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from langchain_core.messages import AIMessage, HumanMessage
from langgraph.checkpoint.base import empty_checkpoint
from langgraph.checkpoint.sqlite import SqliteSaver

from memvault.langgraph import MemvaultSaver
from tests.support.vaults import RunningVault

RATIO = 3
THREAD_MESSAGES = (2, 20, 200)
WORDS = "the van leaves depot at six with crates of plums for market and returns by noon".split()  # noqa: SIM905


def chat(length):
    chance = random.Random(length)
    return [
        (AIMessage if number % 2 else HumanMessage)(" ".join(chance.choices(WORDS, k=80)))
        for number in range(length)
    ]


def timed(action, *arguments):
    began = time.perf_counter()
    result = action(*arguments)
    return result, time.perf_counter() - began


def costs(savers, messages, rounds):
    """For each saver, the median seconds of a write, of a read, and of both."""
    thread = {"configurable": {"thread_id": str(len(messages)), "checkpoint_ns": ""}}
    latest, runs = [thread] * len(savers), [[] for _ in savers]
    for step in range(rounds):
        checkpoint = empty_checkpoint() | {"channel_values": {"messages": messages}}
        for number, saver in enumerate(savers):
            metadata = {"source": "loop", "step": step}
            latest[number], write = timed(saver.put, latest[number], checkpoint, metadata, {})
            found, read = timed(saver.get_tuple, thread)
            assert found.checkpoint == checkpoint
            runs[number].append((write, read, write + read))
    return [[median(times) for times in zip(*run, strict=True)] for run in runs]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200)
    options = parser.parse_args()
    ratios = []
    with (
        tempfile.TemporaryDirectory() as scratch,
        RunningVault(scratch) as vault,
        closing(sqlite3.connect(Path(scratch, "reference.db"))) as database,
    ):
        database.execute("PRAGMA synchronous = FULL")
        savers = [MemvaultSaver(vault.agent()), SqliteSaver(database)]
        print(f"Medians of {options.rounds}, in ms. The target for both is {RATIO} times.")
        for length in THREAD_MESSAGES:
            ours, theirs = costs(savers, chat(length), options.rounds)
            for measure, our, their in zip(("write", "read", "both"), ours, theirs, strict=True):
                figures = (
                    f"{our * 1000:>8.2f}  SQLite {their * 1000:>6.2f}{our / their:>7.2f} times"
                )
                print(f"{length:>4} messages, {measure:<6}{figures}")
            ratios.append(ours[-1] / theirs[-1])
    return int(max(ratios) > RATIO)


if __name__ == "__main__":
    sys.exit(main())
