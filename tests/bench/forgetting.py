"""Forgetting at two sizes: ten times the records may take at most twelve times as long.

    python -m tests.bench.forgetting [--records 220] [--rounds 3]

Each exchange is a prompt, a fact that quotes it, and a reply of about 2 KB that repeats it. A tenth
as many exchanges of another agent and project stay. Times are CPU seconds of the forgetting thread,
with the rewrite of the database, and the median counts.
"""

import argparse
import random
import shutil
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.support.chat import Chat
from tests.support.local import open_local_vault
from tests.sync.vaults import OWNER
from vault.model.draft import Draft
from vault.service.forgetting.forget import Selector, forget, preview
from vault.service.writing.write_path import write

MOST_GROWTH = 12
SELECTORS = {
    "project": Selector(project="kite"),
    "agent": Selector(agent="scout"),
    "subject": Selector(about="Quillfeather"),
}


def fill(folder, count):
    dice = random.Random(5)
    words = ["".join(dice.choices("aeioubdgklmnrst", k=dice.randint(3, 9))) for _ in range(5000)]

    def sentence():
        return " ".join(dice.choices(words, k=10)).capitalize() + "."

    def talk(vault, agent, project, name, exchanges):
        for start in range(0, exchanges, 10):
            caller = Chat(vault, agent, project).caller
            with vault.change(caller) as change:
                for _ in range(min(10, exchanges - start)):
                    said = f"{name} {sentence().lower()}"
                    reply = " ".join([said, *(sentence() for _ in range(28))])
                    for draft in (
                        Draft(text=said, kind="turn", speaker="user"),
                        Draft(text=said, quote=said, counts_toward_limit=False),
                        Draft(text=reply, kind="turn", speaker="assistant"),
                    ):
                        write(change, caller, draft)

    with closing(open_local_vault(folder)) as vault:
        talk(vault, "scout", "kite", "Quillfeather", count // 3)
        talk(vault, "scribe", "loom", "Marrowgate", count // 30)


def measure(filled, selector):
    with closing(open_local_vault(shutil.copytree(filled, filled.with_name("copy")))) as vault:
        began = time.thread_time()
        preview(vault, selector)
        previewed = time.thread_time()
        receipt = forget(vault, OWNER, selector, broad=True)
        seconds = previewed - began, time.thread_time() - previewed
    shutil.rmtree(filled.with_name("copy"))
    assert receipt["count"]
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--records", type=int, default=220)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    worst = 0
    with tempfile.TemporaryDirectory() as scratch:
        sizes = {
            size: Path(scratch, str(size)) for size in (arguments.records, arguments.records * 10)
        }
        for size, folder in sizes.items():
            fill(folder, size)
        for name, selector in SELECTORS.items():
            rounds = [
                [measure(f, selector) for f in sizes.values()] for _ in range(arguments.rounds)
            ]
            for step, label in enumerate(("preview", "forget")):
                small, large = (statistics.median(r[at][step] for r in rounds) for at in (0, 1))
                print(f"{name:8}{label:8}{small:7.2f} s{large:7.2f} s{large / small:6.1f} times")
                worst = max(worst, large / small)
    sys.exit(worst > MOST_GROWTH)


if __name__ == "__main__":
    main()
