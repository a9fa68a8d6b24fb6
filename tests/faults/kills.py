"""Kill the daemon at a random moment of each kind of work, and see that its promises held."""

import multiprocessing
import os
import random
import threading
import time
from collections import Counter
from contextlib import suppress
from itertools import count

from memvault import launch
from memvault.documents import Documents, put, value_of
from sync.backup.restoring import recovery_key
from sync.bundle.reading import open_bundle
from sync.daemon import ReplicatedVault, whole_api
from sync.importers import run as importing
from tests.faults.killed_migration import kill_a_migration
from tests.support.pages import decrypted_pages
from tests.support.vaults import PASSPHRASE, RunningVault, wait_for
from vault.model.cuts import GAP
from vault.model.errors import VaultError
from vault.server import daemon
from vault.service.creation import create_vault

WORK = (
    "writes",
    "forgetting",
    "import",
    "sync",
    "migration",
    "passphrase",
    "backup",
    "cuts",
    "documents",
)
_SINGLE_STEP_SECONDS = {"import": 0.15}

# Forking from a process that has done the imports makes a start ten times cheaper.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload([__name__])
_API = whole_api()


def _serve(home, environment):
    os.environ.clear()
    os.environ.update(environment)
    daemon.serve(home, _API, ReplicatedVault, None)


class Victim:
    """One vault, a second that syncs with it, and all that the first has acknowledged."""

    def __init__(self, folder, seed):
        self.dice = random.Random(seed)
        self.numbers = count()
        self.kept, self.doubtful, self.forgotten = {}, {}, {}
        self.passphrases = [PASSPHRASE]
        self.tally = Counter()
        self.vault = RunningVault(folder / "victim", create=False)
        self.peer = RunningVault(folder / "peer")
        self.backup_key = recovery_key(create_vault(self.vault.home, PASSPHRASE, use_keyring=False))
        self._start()
        self._unlock()
        self.owner = self.vault.owner
        self.key = self.owner.call("key.export")["key"]
        self.owner.call("config.set", name="daily_proposals", value=10**6)
        self.agent = self.vault.agent(project="yard")
        shared = str(folder / "shared")
        os.mkdir(shared)
        code = self.owner.call("sync.init", folder=shared)["code"]
        self.peer.owner.call("sync.join", folder=shared, code=code)

    def close(self):
        self._kill()
        self.vault.close()
        self.peer.close()

    def survive(self, work):
        """One round: start the work, kill the daemon, start another, and verify."""
        if work == "migration":
            self.tally["killed in mid-migration"] += kill_a_migration(_PROCESSES, self.dice)
            self.tally[work] += 1
            return
        self.afterwards = lambda: None
        steps = getattr(self, f"_{work}")()
        next(steps)  # Each kind of work sets itself up before its first `yield`.
        failures = []
        # Work that yields again has had an acknowledgement. The kill comes after one to three of
        # those, at a random point of the next step, however slow the machine is.
        wanted, reached, step_seconds = self.dice.randint(1, 3), threading.Event(), [0.0]

        def carry_on():
            try:
                started = time.monotonic()
                for done, _ in enumerate(steps, start=1):
                    if done == wanted:
                        step_seconds[0] = (time.monotonic() - started) / done
                        reached.set()
            except VaultError as error:
                self.tally["killed in mid-request"] += error.reason == "disconnected"
                if error.reason not in ("disconnected", "not_running"):
                    failures.append(error)
            finally:
                reached.set()

        worker = threading.Thread(target=carry_on)
        worker.start()
        if work not in _SINGLE_STEP_SECONDS:
            reached.wait()
        time.sleep(self.dice.uniform(0, _SINGLE_STEP_SECONDS.get(work, step_seconds[0])))
        self._kill()
        worker.join()
        assert not failures, failures
        self._start()
        self._unlock()
        self.afterwards()
        self._verify()
        self.tally[work] += 1

    def _writes(self):
        yield
        while True:
            text = self._text()
            self.kept[self.agent.remember(text)["id"]] = text
            batch = [self._text() for _ in range(5)]
            self.afterwards = lambda batch=batch: self._all_or_none(batch)
            ids = self.agent.remember_many({"text": each} for each in batch)
            self.kept |= zip(ids, batch, strict=True)
            self.tally["acknowledged writes"] += 6
            yield

    def _forgetting(self):
        texts = [self._text() for _ in range(10)]
        ids = self.agent.remember_many({"text": each} for each in texts)
        self.kept |= zip(ids, texts, strict=True)
        yield
        for record_id in ids:
            self.doubtful[record_id] = self.kept.pop(record_id)
            self.owner.call("erase", ids=[record_id])
            self.forgotten[record_id] = self.doubtful.pop(record_id)
            self.tally["acknowledged forgets"] += 1
            yield

    def _import(self):
        texts = [self._text() for _ in range(60)]
        file = self.vault.user_home / f"notes{next(self.numbers)}.md"
        file.write_text("".join(f"- {each}\n" for each in texts))

        def again():
            importing.run(self.owner, [file], importing.Options())
            stored = Counter(each["text"] for each in self.vault.records())
            assert [stored[each] for each in texts] == [1] * len(texts)

        self.afterwards = again
        yield
        importing.run(self.owner, [file], importing.Options())

    def _sync(self):
        def converged():
            for _ in range(2):
                self.owner.call("sync.now")
                self.peer.owner.call("sync.now")
            here, there = ({r["id"] for r in v.records()} for v in (self.vault, self.peer))
            assert here == there

        self.afterwards = converged
        self.peer.owner.remember_many({"text": self._text()} for _ in range(40))
        self.peer.owner.call("sync.now")
        yield
        while True:
            text = self._text()
            self.kept[self.agent.remember(text)["id"]] = text
            self.tally["acknowledged writes"] += 1
            self.owner.call("sync.now")
            yield

    def _backup(self):
        """From here on the folder stays set, so later forgets replace backups too."""
        folder = self.vault.user_home / "backups"
        self.owner.call("backup.set", folder=str(folder))
        acknowledged = []

        def restorable():
            held = []
            for file in folder.glob("*.age"):
                with suppress(FileNotFoundError):  # The new daemon may be replacing it.
                    held.append(open_bundle(file, self.backup_key).files["memories.jsonl"])
            return [bytes(each).decode() for each in held]

        def whole_and_cleared():
            for text in acknowledged[-1:]:
                assert any(text in each for each in restorable()), "an acknowledged backup was lost"
            self.owner.call("backup.now")
            assert not list(folder.glob(".*")), "an unfinished backup was left"
            stored = {each["id"] for each in self.vault.records()}
            gone = [v for k, v in (self.forgotten | self.doubtful).items() if k not in stored]
            assert not any(text in each for each in restorable() for text in gone)

        self.afterwards = whole_and_cleared
        yield
        while True:
            text, slip = self._text(), self._text()
            kept_id, slip_id = self.agent.remember_many([{"text": text}, {"text": slip}])
            self.kept[kept_id], self.doubtful[slip_id] = text, slip
            self.owner.call("backup.now")
            acknowledged.append(text)
            self.tally["acknowledged backups"] += 1
            self.owner.call("erase", ids=[slip_id])
            self.forgotten[slip_id] = self.doubtful.pop(slip_id)
            yield

    def _cuts(self):
        turns = {}
        for _ in range(6):
            stays, name = f"{self._text()}.", f"w{next(self.numbers):06}y"
            text = f"{stays} Ask {name} for the lid."
            turns[self.agent.remember(text, kind="turn", speaker="assistant")["id"]] = stays, name
        self.owner.call("sync.now")

        def whole_or_cut():
            for turn, (stays, name) in turns.items():
                is_cut = self.owner.get(turn)["text"] == f"{stays} {GAP}"
                assert is_cut or self.owner.get(turn)["text"] == f"{stays} Ask {name} for the lid."
                assert is_cut or name not in self.forgotten.values(), "a cut was undone"

        self.afterwards = whole_or_cut
        yield
        for turn, (stays, name) in turns.items():
            self.owner.call("erase", about=name)
            self.kept[turn], self.forgotten[name] = f"{stays} {GAP}", name
            self.tally["acknowledged cuts"] += 1
            yield

    def _documents(self):
        documents, namespace = Documents(self.agent), ("files", self._text())
        versions = [b""]  # The last that was acknowledged, and the one being written.

        def together():
            found = [value_of(each) for each in documents.scan(namespace)] or [b""] * 3
            assert found in ([version] * 3 for version in versions), "a write was torn or lost"

        self.afterwards = together
        yield
        while True:
            versions.append(self.dice.randbytes(200_000))
            documents.write([put(namespace, key, versions[-1], "bytes") for key in "abc"])
            del versions[0]
            self.tally["acknowledged documents"] += 3
            yield

    def _passphrase(self):
        yield
        while True:
            self.passphrases.append(f"passphrase {next(self.numbers)}")
            self.owner.call("passphrase.set", new_passphrase=self.passphrases[-1])
            self.owner.passphrase = self.passphrases[-1]
            del self.passphrases[:-1]
            self.tally["acknowledged passphrases"] += 1
            yield

    def _text(self):
        return f"Crate q{next(self.numbers):06}z is sealed"

    def _all_or_none(self, batch):
        assert len({each["text"] for each in self.vault.records()} & set(batch)) in (0, len(batch))

    def _verify(self):
        stored = {each["id"]: each["text"] for each in self.vault.records()}
        assert self.kept.items() <= stored.items(), "an acknowledged write was lost"
        assert not self.forgotten.keys() & stored.keys(), "an acknowledged forget was undone"
        if self.forgotten:
            pages = decrypted_pages(self.vault, self.key)
            assert not any(text.encode() in pages for text in self.forgotten.values())
        assert self.owner.call("check") == {"ok": True, "problems": []}

    def _start(self):
        arguments = (self.vault.home, self.vault.environment)
        self.process = _PROCESSES.Process(target=_serve, args=arguments)
        self.process.start()
        wait_for(lambda: launch.probe(self.vault.home, 5), 120).close()

    def _unlock(self):
        """With the last acknowledged passphrase, or the one that was being set."""
        for passphrase in self.passphrases:
            try:
                self.vault.owner.call("unlock", passphrase=passphrase)
            except VaultError as error:
                if error.reason != "wrong_passphrase":
                    raise
            else:
                self.vault.owner.passphrase, self.passphrases = passphrase, [passphrase]
                return
        raise AssertionError("no passphrase opens the vault")

    def _kill(self):
        with suppress(ProcessLookupError):
            self.process.kill()
        self.process.join()
        assert launch.wait_until_stopped(self.vault.home)
