"""Recall@10 on LoCoMo, through the socket of a real daemon.

    MEMVAULT_TEST_DATA=FOLDER python -m tests.bench.locomo [--model NAME|none] [--text-alone]

It exits with 1 if the default model, given every field, scores under the target.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from tests.bench import corpus
from tests.support.vaults import RunningVault
from vault.recall import models

TARGET, MULTI_HOP_TARGET = 0.855, 0.60
CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
FIELDS = ("text", "speaker", "conversation", "occurred_at")
TECHNICAL = Path(__file__).with_name("data") / "technical-turns.json"
TUNED_ON = 3
"""The ranking's weights were fitted on this many dialogues, from the first."""


class Answer(NamedTuple):
    recall: float
    milliseconds: float
    category: int
    dialogue: int


def load(client, dialogue, fields, kind):
    """Returns each turn's label by its record's id."""
    items = [{"kind": kind} | {name: turn[name] for name in fields} for turn in dialogue["turns"]]
    ids = [id for batch in corpus.batches(items) for id in client.remember_many(batch)]
    return dict(zip(ids, (turn["id"] for turn in dialogue["turns"]), strict=True))


def ask(client, labels, question, position):
    begun = time.perf_counter()
    found = client.recall(question["question"], limit=10)
    elapsed = (time.perf_counter() - begun) * 1000
    evidence = set(question["evidence"])
    recall = len(evidence & {labels[item["id"]] for item in found}) / len(evidence)
    return Answer(recall, elapsed, question["category"], position)


def measure(vault, label, fields, kind="turn", *, embedded):
    dialogues = corpus.dialogues()
    clients = [vault.agent(project=f"{label} {each['name']}") for each in dialogues]
    labels = [load(*pair, fields, kind) for pair in zip(clients, dialogues, strict=True)]
    if embedded:
        vault.wait_until_indexed()
    return [
        ask(clients[position], labels[position], question, position)
        for position, dialogue in enumerate(dialogues)
        for question in dialogue["questions"]
    ]


def report(label, answers):
    groups = {
        "all": answers,
        "tuned on": [a for a in answers if a.dialogue < TUNED_ON],
        "held out": [a for a in answers if a.dialogue >= TUNED_ON],
    } | {name: [a for a in answers if a.category == number] for number, name in CATEGORIES.items()}
    times = [answer.milliseconds for answer in answers]
    print(f"{label}: median {median(times):.1f} ms, 95th percentile {corpus.p95(times):.1f} ms")
    for name, group in groups.items():
        if group:
            print(f"  {name:12} {mean(a.recall for a in group):.3f}  ({len(group)} questions)")


def technical_turns(vault, *, embedded):
    """Recall of turns that stand alone: with their conversation and speaker, and without."""
    dialogue = json.loads(TECHNICAL.read_text("utf-8"))
    recalls = []
    for kind, fields in (("turn", FIELDS), ("event", ["text"])):
        client = vault.agent(project=f"technical {kind}")
        labels = load(client, dialogue, fields, kind)
        if embedded:
            vault.wait_until_indexed()
        recalls.append(mean(ask(client, labels, q, 0).recall for q in dialogue["questions"]))
    return recalls


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default="default", help="a name, a folder, or `none`")
    parser.add_argument("--text-alone", action="store_true", help="also with no other field")
    options = parser.parse_args()
    corpus.dialogues()
    name = None if options.model == "none" else models.full_name(options.model)
    if name:
        models.fetch(name)
    embedded = bool(name)
    with tempfile.TemporaryDirectory() as folder, RunningVault(folder, model=embedded) as vault:
        if name:
            vault.owner.call("model.use", name=name)
        print(f"Recall@10 with {name or 'keywords alone'}")
        answers = measure(vault, "full", FIELDS, embedded=embedded)
        report("Turns with speaker, conversation and time", answers)
        turns, events = technical_turns(vault, embedded=embedded)
        print(f"Self-contained technical turns: {turns:.3f} as turns, {events:.3f} as events")
        if options.text_alone:
            report("Turns, text alone", measure(vault, "turns", ["text"], embedded=embedded))
            apart = measure(vault, "events", ["text"], "event", embedded=embedded)
            report("Unrelated events, text alone", apart)
    overall = mean(answer.recall for answer in answers)
    multi_hop = mean(answer.recall for answer in answers if answer.category == 1)
    if name == models.DEFAULT_MODEL and (overall < TARGET or multi_hop < MULTI_HOP_TARGET):
        sys.exit(f"Under the targets of {TARGET} overall and {MULTI_HOP_TARGET} for multi-hop.")


if __name__ == "__main__":
    main()
