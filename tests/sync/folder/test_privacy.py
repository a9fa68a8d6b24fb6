"""Marked subjects, planted everywhere on two devices, stay private and can be forgotten."""

import random

import pytest

from tests.support.chat import Chat
from tests.support.pages import decrypted_pages
from tests.sync.folder.devices import readable_in
from tests.sync.vaults import OWNER, dumped, edit, records, remember, texts
from vault.model.cuts import GAP
from vault.model.times import DAY
from vault.service.caller import importer
from vault.service.forgetting.forget import Selector, forget
from vault.service.privacy.subjects import mark
from vault.service.upkeep import integrity

ABOUT = ["{} lent me a ladder.", "I met {} at noon.", "The note from {} came.", "Ask {} first."]
THINGS = ["roof", "kiln", "fence", "boiler", "gutter", "porch", "attic", "cellar"]


@pytest.fixture
def two(first, second):
    return first, second


def settle(*devices):
    for device in (*devices, *devices, devices[0]):
        device.now()


def erase(device, **selector):
    return forget(device.vault, OWNER, Selector(**selector))


def everything_on(device):
    on_disk = decrypted_pages(device.vault, device.vault.keys.database_key)
    return (on_disk.decode(errors="replace") + readable_in(device.folder, device)).lower()


class Talk:
    """Plants the names among unrelated sentences, in every kind of record."""

    def __init__(self, seed, names):
        self.dice, self.names = random.Random(seed), names
        self.unrelated = []

    def text(self):
        said = []
        for _ in range(self.dice.randint(1, 3)):
            said.append(f"Part {len(self.unrelated)} of the {self.dice.choice(THINGS)} was red.")
            self.unrelated.append(said[-1])
        for name in self.dice.sample(self.names, self.dice.randint(0, len(self.names))):
            said.insert(self.dice.randint(0, len(said)), self.dice.choice(ABOUT).format(name))
        return " ".join(said)

    def plant(self, vault):
        chat = Chat(vault, self.dice.choice(["scout", "scribe"]))
        for _ in range(2):
            chat.say(self.text())
            chat.say(self.text(), "assistant")
        chat.save(self.text(), kind="lesson")
        chat.save(self.text(), kind="handoff")
        chat.close(self.text())
        old = {"occurred_at": vault.now() - DAY, "speaker": "user", "conversation": chat.name[:8]}
        remember(vault, self.text(), importer("chat"), kind="turn", **old)


@pytest.mark.parametrize("seed", range(3))
def test_a_subject_stays_private_and_then_leaves_no_trace(two, seed):
    first, second = two
    talk = Talk(seed, ["Quillfeather", "Marrowgate"])
    for device in two:
        talk.plant(device.vault)
    settle(*two)
    mark(first.vault, OWNER, about="quillfeather")
    settle(*two)
    for device in two:
        talk.plant(device.vault)
    settle(*two)
    for device in two:
        with device.vault.reading(Chat(device.vault, "ordinary").caller.viewer) as visible:
            current = visible.where("TRUE")
            shown = [*current, *(old for record in current for old in visible.revisions(record))]
        assert shown and "Quillfeather" not in str(shown)

    talk.plant(second.vault)  # The first device has not seen these when it forgets.
    assert "quillfeather" in everything_on(first) and "marrowgate" in everything_on(second)
    erase(first, about="Quillfeather")
    erase(second, about="Marrowgate")
    settle(*two)

    assert dumped(first.vault) == dumped(second.vault)
    for device in two:
        stored = everything_on(device)
        assert "quillfeather" not in stored and "marrowgate" not in stored
        left = " ".join(texts(device.vault))
        assert [sentence for sentence in talk.unrelated if sentence not in left] == []
        assert integrity.check(device.vault) == []


@pytest.mark.parametrize("edits_first", [True, False])
def test_a_cut_wins_over_an_edit_made_elsewhere_and_keeps_its_mark(two, edits_first):
    first, second = two
    turn = Chat(first.vault).say("The roof leaks. Zoltan has the ladder.", "assistant")
    settle(*two)
    steps = [
        lambda: edit(second.vault, turn, sensitivity="sensitive"),
        lambda: erase(first, about="Zoltan"),
    ]
    for step in steps if edits_first else steps[::-1]:
        step()
    settle(second, first)
    for device in two:
        (record,) = records(device.vault)
        assert (record.text, record.sensitivity) == (f"The roof leaks. {GAP}", "sensitive")
        assert "zoltan" not in everything_on(device)
        assert integrity.check(device.vault) == []
