"""Three vaults work apart, and an unreliable courier carries files between their folders."""

import json
import os
import random
import re
from contextlib import suppress

import pytest

from sync.folder import compaction, publishing
from sync.state import snapshot
from tests.support.pages import decrypted_pages
from tests.sync.folder.devices import Device, copy_files, files_in, readable_in
from tests.sync.vaults import AGENT, OWNER, decide, dumped, edit, erase, findings, records, remember
from vault.model.errors import VaultError
from vault.model.times import HOUR

SEEDS = range(int(os.environ.get("MEMVAULT_TEST_SYNC_SEEDS", "6")))
STEPS = 120


class World:
    def __init__(self, vaults, folder, seed):
        self.random = random.Random(seed)
        self.devices = [Device(vaults.new(), folder / name) for name in "abc"]
        code = self.devices[0].begin()
        for device in self.devices[1:]:
            copy_files(self.devices[0].folder, device.folder)
            device.pair(code)
            device.vault.now.advance(self.random.choice((-HOUR, 0, HOUR)))
        self.ever_written = {}
        self.ever_deleted = set()
        self.said = set()
        self.forgotten = set()
        self.erased_ids = set()

    def step(self):
        device = self.random.choice(self.devices)
        moves = (self.write, self.edit, self.decide, self.forget, self.sync, self.deliver)
        self.random.choices(moves, weights=(4, 4, 2, 1, 7, 9))[0](device)

    def words(self):
        self.said.add(word := f"canary{len(self.said):03}x")
        return f"Note {word}"

    def pick(self, device):
        # Few records, and those in an order that does not hang on their random ids.
        known = sorted(records(device.vault), key=lambda each: each.text)[:8]
        return self.random.choice(known) if known else None

    def write(self, device):
        other = self.pick(device)
        options = [{}, {"key": "k1"}, {"key": "k2"}]
        if other and other.is_current(device.vault.now()):
            options += [{"replaces": other.id}, {"derived_from": (other.id,)}]
        caller = self.random.choice((OWNER, AGENT))
        remember(device.vault, self.words(), caller, **self.random.choice(options))

    def edit(self, device):
        if record := self.pick(device):
            edit(device.vault, record.id, text=self.words())

    def decide(self, device):
        if record := self.pick(device):
            action = self.random.choice(("confirm", "confirm", "reject", "revoke", "restore"))
            with suppress(VaultError):  # Not every decision fits every status.
                decide(device.vault, record.id, action)

    def forget(self, device):
        if record := self.pick(device):
            before = canaries(json.dumps(dumped(device.vault)))
            self.erased_ids.update(erase(device.vault, record.id)["erased"])
            self.forgotten |= before - canaries(json.dumps(dumped(device.vault)))

    def sync(self, device):
        before = files_in(device.folder)
        device.sync(asked=self.random.random() < 0.3 or not before)
        after = files_in(device.folder)
        self.ever_written |= after
        self.ever_deleted |= before.keys() - after.keys()

    def deliver(self, device):
        """Any files that were ever written, in any order, and any deletions, early or late."""
        names = list(self.ever_written)
        for name in self.random.sample(names, min(len(names), self.random.randint(1, 12))):
            path, luck = device.folder / name, self.random.random()
            if name in self.ever_deleted and luck < 0.7:
                path.unlink(missing_ok=True)
            elif luck > 0.9:
                path.with_suffix(".sync-conflict-1.age").write_bytes(self.ever_written[name])
            else:
                path.write_bytes(self.ever_written[name])

    def settle(self):
        """From now on the folders are one."""
        for device in self.devices:
            self.ever_written |= files_in(device.folder)
        files = {n: sealed for n, sealed in self.ever_written.items() if n not in self.ever_deleted}
        for _ in range(8):
            at_start = files
            for device in self.devices:
                for name in files_in(device.folder).keys() - files.keys():
                    (device.folder / name).unlink()
                for name, sealed in files.items():
                    (device.folder / name).write_bytes(sealed)
                device.now()
                files = files_in(device.folder)
            if files == at_start:
                return
        pytest.fail("the devices never stop writing")


def canaries(text):
    return set(re.findall(r"canary\d+x", text))


def tombstones(vault):
    with vault.database.read() as connection:
        return snapshot.tombstones(connection)


@pytest.mark.parametrize("seed", SEEDS)
def test_three_vaults_converge_and_forgotten_text_is_nowhere(vaults, tmp_path, monkeypatch, seed):
    # Tiny segments, so that transactions are split and compaction is frequent.
    monkeypatch.setattr(publishing, "MOST_ITEMS", 3 if seed % 2 else 50)
    monkeypatch.setattr(compaction, "MOST_SMALL", 3)
    world = World(vaults, tmp_path, seed)
    for _ in range(STEPS):
        world.step()
    for device in world.devices:
        world.write(device)
    world.forget(world.devices[0])
    world.settle()

    a = world.devices[0]
    newcomer = Device(vaults.new(), a.folder).pair(a.code()["code"])
    expected = dumped(a.vault)
    assert expected and world.forgotten
    assert not world.erased_ids & {each["id"] for each in expected}
    for device in (*world.devices, newcomer):
        assert dumped(device.vault) == expected
        assert tombstones(device.vault) == tombstones(a.vault)
        assert findings(device.vault) == []
        pages = decrypted_pages(device.vault, device.vault.keys.database_key).decode("latin-1")
        assert canaries(pages) == canaries(json.dumps(expected))
        assert canaries(readable_in(device.folder, device)) == canaries(json.dumps(expected))
    assert not world.forgotten & canaries(json.dumps(expected))
    for key in ("k1", "k2"):
        assert len([r for r in records(a.vault, f"key = '{key}'") if r.is_current(0)]) <= 1
