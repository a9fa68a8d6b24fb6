"""A guard on ranking, on a dialogue that it was not tuned on. See tests/bench/locomo.py."""

import json
from statistics import mean

from tests.bench.locomo import ask, load
from tests.support.data import data_folder


def test_recall_on_a_real_dialogue(model_vault):
    dialogue = json.loads((data_folder() / "locomo.json").read_text(encoding="utf-8"))[-1]
    client = model_vault.agent(project="dialogue")
    labels = load(client, dialogue, ("text", "speaker", "conversation", "occurred_at"), "turn")
    model_vault.wait_until_indexed()
    assert mean(ask(client, labels, each, 0).recall for each in dialogue["questions"]) >= 0.82
