"""What the recall benchmarks share: LoCoMo, turns made from it, and timing."""

import json
import os
import random
import re
import statistics
import sys
import time
from pathlib import Path

BATCH = 1000
TURNS_PER_CONVERSATION = 25
_LONGEST_TURN = 200
"""The peer refuses longer texts."""


def data_file(name):
    folder = os.environ.get("MEMVAULT_TEST_DATA")
    if not folder:
        sys.exit(f"Skipped: set MEMVAULT_TEST_DATA to the folder that holds {name}.")
    return json.loads(Path(folder, name).read_text(encoding="utf-8"))


def dialogues():
    return data_file("locomo.json")


def questions():
    asked = [each["question"] for dialogue in dialogues() for each in dialogue["questions"]]
    asked = list(dict.fromkeys(asked))
    random.Random(1).shuffle(asked)
    return asked


def distinct_turns():
    """Without end: turns of three LoCoMo sentences each, seeded, and no two the same."""
    turns = [turn for dialogue in dialogues() for turn in dialogue["turns"]]
    sentences = [
        (turn["speaker"], sentence)
        for turn in turns
        for sentence in re.split(r"(?<=[.!?]) +", " ".join(turn["text"].split()))
        # The peer also refuses a text that says where something was written down.
        if len(sentence) > 12 and not re.search(r"journal|notes?\b|guide", sentence)
    ]
    chance, seen = random.Random(2), set()
    while True:
        picked = chance.sample(sentences, 3)
        text = " ".join(sentence for _, sentence in picked)
        if len(text) <= _LONGEST_TURN and hash(text) not in seen:
            conversation = f"c{len(seen) // TURNS_PER_CONVERSATION}"
            seen.add(hash(text))
            yield {
                "kind": "turn",
                "text": text,
                "speaker": picked[0][0],
                "conversation": conversation,
            }


def batches(items, size=BATCH):
    return [items[start : start + size] for start in range(0, len(items), size)]


def milliseconds(call, *arguments, **options):
    begun = time.perf_counter()
    call(*arguments, **options)
    return (time.perf_counter() - begun) * 1000


def p95(samples):
    return statistics.quantiles(samples, n=20)[-1]


def say(message):
    print(message, file=sys.stderr, flush=True)
