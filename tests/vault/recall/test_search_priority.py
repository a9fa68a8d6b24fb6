from concurrent.futures import ThreadPoolExecutor, wait

from tests.sync.vaults import OWNER
from vault.model.draft import Draft
from vault.recall import search_priority
from vault.service.writing.remember import Item, remember, remember_many

BATCH = [Item(Draft(text=f"Jar {number} holds quince")) for number in range(40)]


def test_a_batch_waits_for_a_search_and_a_single_write_does_not(local_vault, monkeypatch):
    monkeypatch.setattr(search_priority, "_LONGEST_PAUSE_SECONDS", 600)
    with ThreadPoolExecutor(1) as writer:
        with local_vault.index.priority.searching():
            writer.submit(remember, local_vault, OWNER, Item(Draft(text="Plums"))).result(60)
            batch = writer.submit(remember_many, local_vault, OWNER, BATCH)
            assert not wait([batch], 0.5).done
        assert len(batch.result(60)["ids"]) == len(BATCH)


def test_a_search_that_never_ends_does_not_stop_a_batch(local_vault):
    with local_vault.index.priority.searching():
        assert len(remember_many(local_vault, OWNER, BATCH)["ids"]) == len(BATCH)
