"""What triage keeps of real prompts and of chat, and what it retires, through a real daemon.

    MEMVAULT_TEST_DATA=FOLDER python -m tests.bench.triage [prompts] [memora] [prefeval] [cost]

Each set has a part that thresholds were chosen on, and a part that was held out. The targets are
judged on the held-out part, and the command exits with 1 if one is missed.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import psutil

from tests.bench.corpus import data_file
from tests.support.vaults import RunningVault
from vault.model.errors import VaultError

LABELS = Path(__file__).with_name("data") / "prompt-labels.json"
PERSONAS_TUNED_ON = 3
CURRENT = ("proposed", "confirmed")


class Table:
    def __init__(self):
        self.missed = False
        print(f"{'':52}{'tuned on':>18}{'held out':>18}  target")

    def row(self, name, tuned, held_out, at_least=None, at_most=None):
        """Each part is a list of booleans."""
        share = sum(held_out) / max(1, len(held_out))
        is_met = share >= at_least if at_most is None else share <= at_most
        self.missed |= not is_met
        cells = [
            f"{sum(part)}/{len(part)} {sum(part) / max(1, len(part)):6.1%}"
            for part in (tuned, held_out)
        ]
        target = f">= {at_least:.0%}" if at_most is None else f"<= {at_most:.0%}"
        print(f"{name:52}{cells[0]:>18}{cells[1]:>18}  {target}{'' if is_met else '  MISSED'}")


def say_alone(vault, text):
    """Whether a prompt is saved, and whether it is suggested, by a vault that holds no other."""
    name = f"agent-{len(vault.tokens)}"
    vault.add_agent(name, isolated=True)
    with vault.agent(name, project="work") as client:
        try:
            client.remember(text, kind="turn", speaker="user")
        except VaultError:  # A client's notice, with nothing of the user's in it.
            return False, False
        closed = client.call("conversation.close")
    return bool(closed["extracted"]), bool(closed["suggested"])


def prompts(vault, table):
    lasting = set(json.loads(LABELS.read_text("utf-8"))["lasting"])
    parts = [], []
    for index, text in enumerate(data_file("prompts.json")):
        sure, suggested = say_alone(vault, text)
        # In blocks, since a prompt is often sent twice in a row.
        row = {"lasts": index in lasting, "sure": sure, "noticed": sure or suggested}
        parts[index // 50 % 2].append(row | {"idle": not row["lasts"]})
    for name, among, counted, at_least, at_most in (
        ("Prompts: lasting ones that are sure", "lasts", "sure", 0.5, None),
        ("Prompts: sure ones that are lasting", "sure", "lasts", 0.6, None),
        ("Prompts: lasting ones, sure or suggested", "lasts", "noticed", 0.85, None),
        ("Prompts: the others, sure or suggested", "idle", "noticed", None, 0.2),
    ):
        values = [[row[counted] for row in part if row[among]] for part in parts]
        table.row(name, *values, at_least, at_most)


def prefeval(vault, table):
    rows = data_file("prefeval.json")
    topics = sorted({row["topic"] for row in rows})
    for field, at_least, at_most in (("preference", 0.9, None), ("request", None, 0.05)):
        parts = [], []
        for row in rows:
            parts[topics.index(row["topic"]) % 2].append(say_alone(vault, row[field])[0])
        table.row(f"PrefEval: {field}s that are kept", *parts, at_least, at_most)


def live_through(vault, persona):
    """Play a persona's conversations in order, and return what became of each."""
    client = vault.agent(project="chat")
    records_of, outcome = {}, {"kept": [], "junk": [], "ended": [], "standing": []}
    for conversation in persona["conversations"]:
        name, stating = str(conversation["id"]), set()
        for turn in conversation["turns"]:
            fields = {"kind": "turn", "speaker": turn["speaker"], "conversation": name}
            turn_id = client.remember(turn["text"], **fields)["id"]
            if turn["states_it"]:
                stating.add(turn_id)
        extracted = client.call("conversation.close", conversation=name)["extracted"]
        if conversation["kind"] == "no_memory":
            outcome["junk"].append(bool(extracted))
        elif conversation["operation"] != "delete":
            records = [vault.owner.call("get", id=record_id) for record_id in extracted]
            ids = [record["id"] for record in records if stating & set(record["derived_from"])]
            records_of[conversation["id"]] = ids
            outcome["kept"].append(bool(ids))
    ended = {conversation["ends"] for conversation in persona["conversations"]}
    for name, ids in records_of.items():
        if ids:
            retired = any(vault.owner.call("get", id=id)["status"] not in CURRENT for id in ids)
            outcome["ended" if name in ended else "standing"].append(retired)
    return outcome


def memora(vault, table):
    outcomes = []
    for persona in data_file("memora.json"):
        vault.empty()
        outcomes.append(live_through(vault, persona))
    parts = outcomes[:PERSONAS_TUNED_ON], outcomes[PERSONAS_TUNED_ON:]
    for name, key, at_least, at_most in (
        ("Memora: statements that are kept", "kept", 0.8, None),
        ("Memora: ended statements that are retired", "ended", 0.6, None),
        ("Memora: standing statements that are retired", "standing", None, 0.05),
        ("Memora: idle chats that yield something", "junk", None, 0.15),
    ):
        values = [[value for outcome in part for value in outcome[key]] for part in parts]
        table.row(name, *values, at_least, at_most)


def cost(vault, table):
    """The daemon's growth when triage loads. `tests.bench.hooks` times the prompt hook."""
    client = vault.agent(project="cost")
    client.remember("Hello.", kind="turn", speaker="assistant")
    client.recall("hello")
    daemon = psutil.Process(vault.process.pid)
    before = daemon.memory_info().rss
    for number, text in enumerate(("i prefer tabs", "fix the build, and never touch the lockfile")):
        client.remember(text, kind="turn", speaker="user", conversation=str(number))
    growth = (daemon.memory_info().rss - before) / 1e6
    table.missed |= growth > 60
    print(f"The daemon grows by {growth:.0f} MB; the target is at most 60")


def main():
    sets = {run.__name__: run for run in (cost, prompts, memora, prefeval)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="*", help=", ".join(sets))
    chosen = parser.parse_args().sets or sets
    table = Table()
    for name in chosen:
        with tempfile.TemporaryDirectory() as folder, RunningVault(folder, model=True) as vault:
            sets[name](vault, table)
    sys.exit(table.missed)


if __name__ == "__main__":
    main()
