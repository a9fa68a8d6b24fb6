"""One file is imported on two devices, which then sync."""

import json

import pytest

from sync.importers.daemon import intake
from sync.importers.daemon.offer import Offer
from sync.importers.offers import offer_of
from tests.sync.importers.support import Found, chat
from tests.sync.vaults import OWNER, erase, in_use, records

LINES = ["The kiln is electric.", "The wheel squeaks."]


@pytest.mark.parametrize(
    "content", ["\n".join(LINES), json.dumps(chat("a", *LINES))], ids=["list", "chat"]
)
def test_each_line_is_in_use_once_and_is_forgotten_on_both(first, second, content):
    def exchange():
        for device in (first, second, first, second):
            device.now()

    sent = [json.dumps(offer_of(item)) for item in Found(content.encode()).items]
    for batch, device in (("one", first), ("two", second)):
        intake.take(device.vault, OWNER, list(map(Offer.model_validate_json, sent)), batch)
    exchange()
    assert in_use(first.vault) == in_use(second.vault) == LINES

    (wheel,) = records(second.vault, "text LIKE '%wheel%' AND status != 'superseded'")
    erase(second.vault, wheel.id)
    exchange()
    assert [records(device.vault, "text LIKE '%wheel%'") for device in (first, second)] == [[], []]
