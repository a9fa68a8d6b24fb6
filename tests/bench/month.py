"""A developer's month through the real hooks: python -m tests.bench.month [FILE] [--log FILE]

The daemon's clock moves with the conversations, no model calls a tool, and the owner never opens
the inbox. Then each check opens a conversation on day 29 and reads what it is told.
data/README.md describes the file.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.support.vaults import PASSPHRASE, RunningVault, wait_for
from tests.vault.agents.support import Session
from vault.agents.hooks import DEADLINE_SECONDS
from vault.model.times import to_instant
from vault.recall import models
from vault.service.creation import create_vault

MONTH = Path(__file__).with_name("data") / "month.json"
FIRST_MONDAY = datetime(2031, 3, 3, tzinfo=UTC)
TURN_TAKES = timedelta(minutes=4)
TARGET = 0.75


class Player:
    def __init__(self, vault, log):
        self.vault, self.log = vault, log
        self.late = 0
        self.injected = 0

    def set_clock(self, moment):
        self.vault.owner.call("demo.clock", at=to_instant(moment))

    def open(self, client, repo):
        folder = self.vault.user_home / repo
        if client not in self.vault.tokens:
            self.vault.add_agent(client)
        if not folder.exists():
            subprocess.run(["git", "init", "-q", str(folder)], check=True)
        self.vault.wait_until_indexed()
        return Session(self.vault, client, folder)

    def timed(self, hook, *arguments):
        began = time.monotonic()
        answer = hook(*arguments)
        self.late += time.monotonic() - began > DEADLINE_SECONDS
        return answer

    def play(self, conversation):
        hour, minute = map(int, conversation["time"].split(":"))
        moment = FIRST_MONDAY + timedelta(days=conversation["day"] - 1, hours=hour, minutes=minute)
        self.set_clock(moment)
        talk = self.open(conversation["client"], conversation["repo"])
        self.timed(talk.start)
        print(f"\n=== day {conversation['day']}, {conversation['repo']}", file=self.log)
        for prompt, reply in conversation["turns"]:
            told = self.timed(talk.prompt, prompt)
            self.injected += told.count("\n- ")
            print(f"> {prompt}\n{told}".rstrip(), file=self.log)
            self.set_clock(moment := moment + TURN_TAKES)
            self.timed(talk.reply, reply)
        self.timed(talk.send, "end")

    def check(self, check):
        """What is wrong with what a new conversation is told."""
        talk = self.open(check["client"], check["repo"])
        told = self.timed(talk.start)
        if check["prompt"]:
            told += "\n" + self.timed(talk.prompt, check["prompt"])
        self.timed(talk.send, "end")
        faults = faults_in(told, check)
        print(f"\n=== {check['about']}: {faults}\n> {check['prompt']}\n{told}", file=self.log)
        return faults


def faults_in(told, check):
    # A briefing's lines are JSON strings.
    told = told.replace('\\"', '"').lower()
    unmarked = "\n".join(line for line in told.splitlines() if "outdated" not in line)
    lacking = [group for group in check["told"] if not any(w.lower() in unmarked for w in group)]
    stale = [words for words in check["not_told"] if words.lower() in unmarked]
    return [f"lacks {group}" for group in lacking] + [f"shows {words!r}" for words in stale]


@contextmanager
def vault_with_a_clock(folder, *, model):
    with RunningVault(folder, model=model, create=False) as vault:
        create_vault(vault.home, PASSPHRASE, use_keyring=False)
        start = str(to_instant(FIRST_MONDAY))
        command = [sys.executable, "-m", "tui.demo.daemon", str(vault.home.folder), start]
        with subprocess.Popen(command, env=vault.environment, stdin=subprocess.PIPE) as daemon:
            daemon.stdin.write(f"{PASSPHRASE}\n".encode())
            daemon.stdin.flush()
            wait_for(vault.home.socket.exists, 120)
            vault.owner.call("config.set", name="timezone", value="UTC")
            yield vault


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=MONTH)
    parser.add_argument("--log", default="/dev/null", help="write all that the hooks said here")
    parser.add_argument("--keywords", action="store_true", help="run without the embedding model")
    options = parser.parse_args()
    month = json.loads(options.file.read_text(encoding="utf-8"))
    if not options.keywords:
        models.fetch(models.DEFAULT_MODEL)
    with (
        tempfile.TemporaryDirectory() as folder,
        open(options.log, "w", encoding="utf-8") as log,
        vault_with_a_clock(folder, model=not options.keywords) as vault,
    ):
        player = Player(vault, log)
        for conversation in sorted(month["conversations"], key=lambda c: (c["day"], c["time"])):
            player.play(conversation)
        player.set_clock(FIRST_MONDAY + timedelta(days=28, hours=9))
        results = [(check["about"], player.check(check)) for check in month["checks"]]
    for about, faults in results:
        if faults:
            print(f"FAILED {about}: {'; '.join(faults)}")
    passed = sum(not faults for _, faults in results)
    prompts = sum(len(conversation["turns"]) for conversation in month["conversations"])
    print(f"{passed} of {len(results)} checks pass ({passed / len(results):.0%})")
    print(f"{player.injected} lines were added to {prompts} prompts")
    if player.late:
        print(f"{player.late} hooks ran out of time, so run this again on an idle machine")
    return passed / len(results) < TARGET


if __name__ == "__main__":
    sys.exit(main())
