"""The two waits at a hook: the first briefing of the day, and a long paste.

    MEMVAULT_TEST_DATA=FOLDER python -m tests.bench.waits

`tests.bench.speed` runs the same in large vaults.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.bench import corpus
from tests.support.vaults import PASSPHRASE, RunningVault
from tests.vault.agents.support import Session

PASTE_BYTES = 60_000
_ROUNDS = 9
_SOURCE = Path(__file__).parents[2] / "vault"


def first_briefing(vault, folder):
    """Milliseconds for a hook that has to start and unlock the daemon, and for a bare Python."""
    ours, bare = [], []
    for _ in range(_ROUNDS):
        vault.stop()
        talk = Session(vault, "claude-code", folder, MEMVAULT_PASSPHRASE=PASSPHRASE)
        command = [sys.executable, "-c", "pass"]
        bare += [corpus.milliseconds(subprocess.run, command) for _ in range(3)]
        began = time.perf_counter()
        briefing = talk.start()
        ours.append((time.perf_counter() - began) * 1000)
        assert "<memvault-briefing>" in briefing, briefing
    vault.stop()
    return median(ours), median(bare)


def pastes(number):
    """Other ones for each number, so that no cache of the last round helps."""
    code = "".join(path.read_text("utf-8") for path in sorted(_SOURCE.rglob("*.py")))
    prose = " ".join(turn["text"] for each in corpus.dialogues() for turn in each["turns"])
    log = "".join(
        f"2031-03-04T10:{n % 60:02}:{n * 7 % 60:02}Z ERROR worker-{n % 9} request "
        f"{hash((number, n)) % 16**12:x} failed: timeout after {n % 997} ms\n"
        for n in range(1000)
    )
    starts = {"code": number * PASTE_BYTES, "prose": number * PASTE_BYTES // 2, "log": 0}
    return {
        name: "why does this fail?\n\n" + text[starts[name] :][:PASTE_BYTES]
        for name, text in (("code", code), ("prose", prose), ("log", log))
    }


def long_prompts(vault, folder):
    """Milliseconds through the prompt hook for each kind of paste, and for a short prompt."""
    asked, times = iter(corpus.questions()), {}
    for number in range(_ROUNDS):
        for name, text in {"short": next(asked), **pastes(number)}.items():
            talk = Session(vault, "claude-code", folder)
            talk.start()
            vault.wait_until_indexed()
            times.setdefault(name, []).append(corpus.milliseconds(talk.prompt, text))
    # A hook that failed would be quick too.
    assert len(vault.records(kind="turn", agent="claude-code")) == 4 * _ROUNDS
    return {name: median(each) for name, each in times.items()}


def main():
    with tempfile.TemporaryDirectory() as scratch, RunningVault(scratch, model=True) as vault:
        folder = Path(scratch, "bench")
        vault.add_agent("claude-code")
        vault.as_owner("bench").remember("The kiln cools for nine hours")
        times = long_prompts(vault, folder)
        cold, bare = first_briefing(vault, folder)
    print(f"First briefing: {cold:.0f} ms, {cold / bare:.1f} times a bare Python start")
    for name, took in times.items():
        print(f"Prompt, {name}: {took:.0f} ms, {took / times['short']:.1f} times a short one")


if __name__ == "__main__":
    main()
