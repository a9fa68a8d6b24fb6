"""The index follows edits, erasure, restarts and its own repair."""

import random
import threading
from dataclasses import replace

import pytest

from tests.vault.recall.harness import NO_MODEL
from vault.recall import terms
from vault.recall.entries import IndexChange
from vault.recall.models import DEFAULT_MODEL


def index_bytes(vault):
    tables = ("recall_words_data", "recall_words_idx", "recall_vectors")
    with vault.db.read() as connection:
        rows = [row for t in tables for row in connection.execute(f"SELECT * FROM {t}")]
    return b"\n".join(value for row in rows for value in row if isinstance(value, bytes))


def test_erasure_leaves_neither_token_nor_vector(with_model):
    vault = with_model
    vault.add_turns("What is the codeword?", "Keep it safe.")
    record = vault.add("The codeword is plumtree")
    vector = vault.index.embed(record.text).vectors
    token = terms.terms_of("plumtree")[0].token.encode()[3:]  # FTS5 shares tokens' beginnings.
    assert vault.find("plumtree")[0] == record.text
    assert token in index_bytes(vault)
    assert vector in index_bytes(vault)
    assert b"plumtre" not in index_bytes(vault)
    vault.erase(record)
    assert record.text not in vault.find("plumtree")
    assert token not in index_bytes(vault)
    assert vector not in index_bytes(vault)


def test_an_edit_replaces_the_words_and_the_vector(with_model):
    record = with_model.add("The van is grey")
    assert with_model.search("van")[0].overlap == 1
    with_model.change(record, text="Our puppy sleeps a lot")
    assert with_model.search("puppy")[0].overlap == 1
    with_model.settle()
    [hit] = with_model.search("van")
    assert hit.overlap == 0
    assert hit.similarity < with_model.search("dog")[0].similarity


def test_a_record_erased_while_it_is_being_embedded_gets_no_vector(with_model, monkeypatch):
    embedder = with_model.index._indexer.embedder(30)
    encode, begun, erased = embedder.encode, threading.Event(), threading.Event()

    def slow(texts, **options):
        begun.set()
        erased.wait(30)
        return encode(texts, **options)

    monkeypatch.setattr(embedder, "encode", slow)
    doomed, edited, _ = with_model.add_many(["The codeword is plumtree", "A grey van", "Tea"])
    assert begun.wait(30)
    with_model.erase(doomed)
    with_model.change(edited, text="A sleepy puppy")
    erased.set()
    with_model.settle()
    with with_model.db.read() as connection:
        stored = dict(connection.execute("SELECT number, vectors FROM recall_vectors"))
    assert doomed.number not in stored
    assert stored[edited.number] == with_model.index.embed("A sleepy puppy").vectors
    assert with_model.search("A sleepy puppy")[0].similarity > 0.99


def test_a_transaction_that_fails_leaves_the_index_alone(without_model):
    record = without_model.add("The van is grey")
    with pytest.raises(OSError, match="full"), without_model.db.write() as connection:
        without_model.index.write(connection, [IndexChange(record, replace(record, text="Tea"))])
        raise OSError("full")
    without_model.add("Something else")
    assert without_model.find("van") == [record.text]
    assert without_model.find("tea") == []


def test_any_history_of_changes_searches_like_a_fresh_load(without_model):
    vault, chance, live = without_model, random.Random(11), []
    words = ["kiln", "ferry", "ladder", "invoice", "parrot", "gasket"]

    def results():
        return [vault.search(word, 100) for word in words]

    for step in range(150):
        text = " ".join(chance.choices(words, k=3))
        if len(live) < 5 or chance.random() < 0.5:
            live += vault.add_turns(text, text + "?", conversation=chance.choice("ab"))
        elif chance.random() < 0.5:
            vault.erase(live.pop(chance.randrange(len(live))))
        else:
            vault.change(chance.choice(live), **chance.choice([{"text": text}, {"hidden": True}]))
        if step % 3 == 0:
            results()  # Fills the caches that the next changes must keep right.
    followed = results()
    vault.restart(NO_MODEL)
    assert results() == followed
    vault.index.rebuild()
    assert results() == followed


def test_writes_made_while_the_index_loads_are_kept(without_model):
    without_model.add_many([f"Old note {i}" for i in range(3000)])
    without_model.restart(NO_MODEL)
    for i in range(30):
        without_model.add(f"Fresh entry {i}")
    assert len(without_model.find("fresh", 100)) == 30
    assert without_model.index.status()["pending"] == 3030


def test_vectors_survive_a_restart(with_model):
    with_model.add("Our puppy sleeps a lot")
    before = with_model.search("dog")
    with_model.restart(DEFAULT_MODEL)
    assert with_model.index.status() == {"pending": 0, "model": DEFAULT_MODEL, "notice": None}
    assert with_model.search("dog") == before


def test_another_way_of_splitting_words_rebuilds_the_index_at_start(without_model, monkeypatch):
    without_model.add("The van is grey")
    with without_model.db.write() as connection:
        connection.execute("INSERT INTO recall_words (recall_words) VALUES ('delete-all')")
    monkeypatch.setattr(terms, "VERSION", "newer")
    without_model.restart(NO_MODEL)
    assert without_model.find("van") == ["The van is grey"]


def test_a_record_that_was_edited_behind_the_index_can_still_be_erased(without_model):
    vault = without_model
    record, _ = vault.add_many(["The van is grey", "The kiln is hot"])
    vault.records[record.number] = replace(record, text="The kiln is entirely different")
    vault.erase(record)
    assert vault.find("van") == []
    assert vault.find("kiln") == ["The kiln is hot"]
    assert terms.terms_of("van")[0].token.encode()[3:] not in index_bytes(vault)


def test_a_mismatch_is_counted_and_a_rebuild_mends_it(without_model):
    vault = without_model
    vault.add_many(["The van is grey", "The kiln is hot"])
    assert vault.index.count_mismatches() == 0
    with vault.db.write() as connection:
        connection.execute("DELETE FROM recall_entries WHERE number = 1")
        connection.execute("UPDATE records SET tags = '{' WHERE number = 1")
    assert vault.index.count_mismatches() == 1
    vault.index.rebuild()
    assert vault.index.count_mismatches() == 0
    assert vault.find("van") == ["The van is grey"]
