"""One file, imported on two devices that then exchange their state."""

import pytest

from sync.importers.daemon import intake
from sync.importers.daemon.offer import Offer
from sync.importers.offers import offer_of
from tests.sync.importers.support import FIXTURES, Found
from tests.sync.vaults import OWNER, erase, exchange, records


@pytest.mark.parametrize("forgotten_copy", [0, 1])
def test_each_line_is_there_once_and_forgotten_everywhere(pair, forgotten_copy):
    items = [*Found(FIXTURES / "memory-list.txt").items, *Found(FIXTURES / "gemini.jsonl").items]
    offers = [Offer.model_validate(offer_of(item), strict=False) for item in items]
    ids = [
        intake.take(vault, OWNER, offers, f"i{number}", confirm=number == 1)[0].record.id
        for number, vault in enumerate(pair)
    ]
    exchange(*pair)
    exchange(*pair)
    for vault in pair:
        live = records(vault, "status != 'superseded'")
        assert sorted(record.text for record in live) == sorted(item.text for item in items)
        assert all(record.confirmed and not record.held for record in live if record.is_state)

    erase(pair[1], ids[forgotten_copy])
    exchange(*pair)
    assert not any(record.text == items[0].text for vault in pair for record in records(vault))
