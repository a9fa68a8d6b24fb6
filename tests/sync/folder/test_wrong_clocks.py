"""Retention erases on every device, so one wrong clock must not set it off."""

import pytest

from tests.support.chat import Chat
from tests.sync.folder.devices import Device
from tests.sync.vaults import OWNER, texts
from vault.model.draft import Draft
from vault.model.times import DAY
from vault.service.forgetting.retention import erase_lapsed_turns
from vault.service.writing.write_path import write

TURNS = "kind = 'turn'"


def use(device, *others):
    """Enough writing for a device to trust its own clock, and then its housekeeping."""
    with device.vault.change(OWNER) as change:
        for number in range(101):
            write(change, OWNER, Draft(text=f"Crate {change.now} {number}", kind="event"))
    erase_lapsed_turns(device.vault)
    for each in (device, *others):
        each.now()


def capture(device, text):
    Chat(device.vault).say(text, "assistant", captured=True)
    device.now()


@pytest.mark.parametrize("jumps", ["before joining", "later"])
def test_a_clock_that_is_a_year_fast_erases_no_turn(vaults, first, jumps):
    capture(first, "The kiln is warm.")
    fast = Device(vaults.new(), first.folder)
    fast.vault.now.advance(365 * DAY * (jumps == "before joining"))
    fast.pair(first.code()["code"], "fast")
    if jumps == "later":
        capture(fast, "The wheel is new.")
        first.now()
        fast.vault.now.advance(365 * DAY)
        use(first, fast)
    before = texts(first.vault, TURNS)

    for _ in range(2):
        use(fast, first)
        for device in (first, fast):
            device.vault.now.advance(2 * DAY)
    assert texts(first.vault, TURNS) == texts(fast.vault, TURNS) == before != []


def test_the_turns_of_a_device_that_has_gone_still_lapse(first, second):
    capture(first, "The kiln is warm.")
    second.now()
    use(second)
    second.vault.now.advance(182 * DAY)
    use(second)
    assert texts(second.vault, TURNS) == []
