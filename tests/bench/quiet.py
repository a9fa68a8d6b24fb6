"""Whether imported chats stay out of a project's prompts: python -m tests.bench.quiet

Imports LoCoMo's dialogues as the owner's past chats, sends real coding prompts to the hook's
method in a project, and then looks for the dialogues with `recall`. Needs MEMVAULT_TEST_DATA.
"""

import argparse
import json
import re
import sys
import tempfile
from datetime import datetime
from itertools import groupby
from pathlib import Path

from tests.support.data import data_folder
from tests.support.vaults import RunningVault
from vault.recall import models


def as_claude_export(dialogues):
    """The first speaker of each dialogue is the owner."""
    return [
        {
            "uuid": f"{dialogue['name']}-{name}",
            "name": "",
            "chat_messages": [
                {
                    "uuid": f"{dialogue['name']}-{turn['id']}",
                    "sender": "human"
                    if turn["speaker"] == dialogue["turns"][0]["speaker"]
                    else "assistant",
                    "text": turn["text"],
                    "created_at": datetime.fromisoformat(turn["occurred_at"]).isoformat(),
                }
                for turn in turns
            ],
        }
        for dialogue in dialogues
        for name, turns in groupby(dialogue["turns"], key=lambda turn: turn["conversation"])
    ]


def share_recalled(agent, dialogues):
    """Of the questions, those with a turn of their evidence among the ten results."""
    found = []
    for dialogue in dialogues:
        texts = {turn["id"]: turn["text"].strip() for turn in dialogue["turns"]}
        for asked in dialogue["questions"][::5]:
            results = {item["text"] for item in agent.recall(asked["question"])}
            found.append(any(texts[turn] in results for turn in asked["evidence"]))
    return sum(found) / len(found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dialogues", type=int, help="only the first few")
    options = parser.parse_args()
    dialogues = json.loads((data_folder() / "locomo.json").read_bytes())[: options.dialogues]
    prompts = json.loads((data_folder() / "prompts.json").read_bytes())
    models.fetch(models.DEFAULT_MODEL)
    with tempfile.TemporaryDirectory() as folder, RunningVault(folder, model=True) as vault:
        export = Path(folder, "conversations.json")
        export.write_text(json.dumps(as_claude_export(dialogues)), encoding="utf-8")
        vault.cli("import", export, "--yes")
        vault.wait_until_indexed()
        vault.add_agent("coder", capture=False)
        noisy = []
        for prompt in prompts:
            with vault.agent("coder", "shop") as agent:
                told = agent.call("hook.event", moment="prompt", text=prompt)["context"]
            if re.search(r"^- ", told, re.MULTILINE):
                noisy.append(prompt)
                print(f"> {prompt[:200]}\n{told}")
        recalled = share_recalled(vault.agent("coder", "shop"), dialogues)
    print(f"{len(noisy)} of {len(prompts):,} prompts brought up a past chat")
    print(f"recall finds evidence for {recalled:.0%} of every fifth question")
    return bool(noisy)


if __name__ == "__main__":
    sys.exit(main())
