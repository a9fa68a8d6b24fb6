"""How much triage keeps of stated preferences, of requests, and of everyday chat.

    MEMVAULT_TEST_DATA=FOLDER python -m tests.bench.triage [--sample N]

`--sample` prints a seeded sample of the proposals from chat, to judge their precision.
"""

import argparse
import json
import os
import random
import time
from collections import Counter
from pathlib import Path

from vault.model.triage import triage

CHAT_TURNS = 1000


def share_kept(lines):
    return sum(bool(triage(line)) for line in lines) / len(lines)


def report_preferences(rows):
    topics = sorted({row["topic"] for row in rows})
    # The rules were tuned on every other topic; the rest show how they carry over.
    for label, chosen in (("all", topics), ("tuned on", topics[::2]), ("held out", topics[1::2])):
        part = [row for row in rows if row["topic"] in chosen]
        preferences = share_kept([row["preference"] for row in part])
        requests = share_kept([row["request"] for row in part])
        print(
            f"PrefEval, {label} ({len(part)} pairs): "
            f"{preferences:.1%} of preferences and {requests:.1%} of requests yield a proposal"
        )


def report_chat(dialogues, sample_size):
    # From the end, because the rules were tuned on the beginning.
    turns = [turn["text"] for dialogue in dialogues for turn in dialogue["turns"]][-CHAT_TURNS:]
    started = time.process_time()
    proposals = [candidate for turn in turns for candidate in triage(turn)]
    milliseconds = (time.process_time() - started) * 1000 / len(turns)
    kinds = dict(Counter(candidate.kind for candidate in proposals).most_common())
    print(f"LoCoMo: {len(proposals)} proposals from {len(turns)} turns {kinds}")
    print(f"{milliseconds:.2f} ms a turn")
    for candidate in random.Random(0).sample(proposals, min(sample_size, len(proposals))):
        print(f"  {candidate.kind}: {candidate.text}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=0)
    sample_size = parser.parse_args().sample
    if not (folder := os.environ.get("MEMVAULT_TEST_DATA")):
        parser.error("set MEMVAULT_TEST_DATA to the folder of prefeval.json and locomo.json")
    report_preferences(json.loads(Path(folder, "prefeval.json").read_text("utf-8")))
    report_chat(json.loads(Path(folder, "locomo.json").read_text("utf-8")), sample_size)


if __name__ == "__main__":
    main()
