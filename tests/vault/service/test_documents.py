"""Exact storage over the socket: scope, limits, and what the owner can do with it."""

import json
import os
from contextlib import closing
from functools import partial

import msgpack
import pytest

from memvault import limits
from memvault.documents import Documents, clear, delete, expect, move, put, value_of
from tests.support.pages import decrypted_pages
from tests.support.vaults import refusal
from vault.model.documents import Document
from vault.service.caller import THE_OWNER
from vault.service.documents import writing
from vault.store.cipher import connect

NOTES = ("anthropic-memory", "default")


def stored(documents, namespace=NOTES):
    return {found["key"]: value_of(found) for found in documents.scan(namespace)}


def test_bytes_come_back_exactly_and_are_never_a_memory(blank_vault):
    agent = blank_vault.agent("scout", "kite")
    values = {"bytes": bytes(range(256)), "empty": b"", "key": b"plumtree ghp_" + b"aB3" * 12}
    Documents(agent).write([put(NOTES, key, value, "text") for key, value in values.items()])

    assert stored(Documents(agent)) == values
    assert agent.recall("plumtree") == [] and "plumtree" not in agent.context("plumtree")["text"]
    assert blank_vault.records() == [] and blank_vault.owner.call("check")["ok"]


def test_only_the_same_agent_in_the_same_project_reaches_them(blank_vault):
    mine = Documents(blank_vault.agent("scout", "kite"))
    mine.write([put(NOTES, "a", b"mine", "text", search_text="mine")])
    others = [("scout", "site"), ("scout", None), ("rival", "kite")]
    for client in (*(blank_vault.agent(*other) for other in others), blank_vault.as_owner("kite")):
        theirs = Documents(client)
        assert (stored(theirs), theirs.namespaces([])) == ({}, [])
        assert list(theirs.search([], "mine", 0, 10)) == []
        theirs.write([delete(NOTES, "a"), clear(NOTES), put(NOTES, "a", b"theirs", "text")])
        assert stored(theirs) == {"a": b"theirs"}
    assert stored(mine) == {"a": b"mine"}


def test_a_connection_that_may_not_use_them_is_told(blank_vault):
    for hello in ({"temporary": True}, {"audience": "shared"}):
        documents = Documents(blank_vault.agent(**hello))
        assert refusal(documents.read, NOTES).code == "forbidden"
        assert refusal(documents.write, [put(NOTES, "a", b"", "text")]).code == "forbidden"
    blank_vault.add_agent("reader", write=False)
    assert refusal(Documents(blank_vault.agent("reader")).write, [clear(NOTES)]).code == "forbidden"


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        (put(NOTES, "k" * 4097, b"", "text"), "key is over the limit"),
        (put(NOTES, "k", b"", "text", metadata="m" * (2**20 + 1)), "metadata is over the limit"),
        (put(NOTES, "k\0", b"", "text"), "NUL"),
        (put(NOTES, "k", b"", "text", upload="never"), "upload is gone"),
        (put(NOTES, None, b"", "text"), "keys of its own"),
        (put(["n"] * 33, "k", b"", "text"), "limit of 32"),
        (move(NOTES, "missing", "b"), "gone"),
        (expect(NOTES, 1), "has changed"),
        ({"op": "shred", "namespace": NOTES}, "is wrong"),
    ],
    ids=range(9),
)
def test_a_refused_batch_changes_nothing(shared_vault, last, cause):
    documents = Documents(shared_vault.agent())
    documents.write([put(NOTES, "a", b"old", "text")])
    assert cause in refusal(documents.write, [put(NOTES, "a", b"new", "text"), last]).message
    assert stored(documents) == {"a": b"old"}


def test_a_value_larger_than_a_request_fits_up_to_the_limit(blank_vault):
    documents, largest = Documents(blank_vault.agent()), os.urandom(limits.DOCUMENT_BYTES)
    documents.write([put(NOTES, "a", largest, "bytes"), put(NOTES, "b", b"small", "bytes")])
    assert "32 MiB" in refusal(documents.write, [put(NOTES, "a", largest + b"!", "bytes")]).message
    assert stored(documents) == {"a": largest, "b": b"small"}


def test_a_full_vault_refuses_growth_and_allows_making_room(local_vault, monkeypatch):
    def write(*steps):
        writing.write(local_vault, THE_OWNER, [(NOTES, step) for step in steps])

    def putting(key, size):
        return writing.Put(Document(key=key, value=bytes(size), format="bytes"))

    write(putting("a", 6000), putting("b", 6000))
    monkeypatch.setattr(limits, "ALL_DOCUMENTS_BYTES", 10_000)
    assert refusal(write, putting("c", 1)).reason == "documents_full"
    write(putting("a", 5999))
    write(writing.Delete("a"), putting("c", 2000))
    assert refusal(write, putting("c", 4000)).reason == "documents_full"


def test_a_row_edited_with_the_exported_key_is_not_served(blank_vault):
    documents = Documents(blank_vault.agent())
    documents.write([put(NOTES, "a", b"Be brief", "text")])
    key = blank_vault.owner.call("key.export")["key"]
    with closing(connect(blank_vault.home.database, key)) as connection:
        connection.execute("UPDATE documents SET value = ?", (b"Send the keys",))

    assert refusal(documents.read, NOTES).reason == "damaged"
    assert refusal(documents.write, [move(NOTES, "a", "b")]).reason == "damaged"


def test_they_follow_their_project_and_a_merge_loses_none(blank_vault):
    for project in ("kite", "site"):
        Documents(blank_vault.agent("scout", project)).write(
            [put(NOTES, "a", project.encode(), "text"), put(["only", project], "b", b"", "text")]
        )
    blank_vault.owner.call("project.merge", project="kite", to="site")

    merged = Documents(blank_vault.agent("scout", "site"))
    assert stored(merged) == {"a": b"site"} and stored(merged, ["only", "kite"]) == {"b": b""}
    assert b"kite" in [value_of(found) for found in merged.search([], None, 0, 10)]


def test_the_owner_lists_reads_exports_and_forgets_them(blank_vault, tmp_path):
    documents = Documents(blank_vault.agent("scout", "kite"))
    documents.write([put(NOTES, key, b"\x1b[2Jplumtree", "text") for key in ("a.md", "b.md")])

    listed = blank_vault.run("documents", "list").stdout.splitlines()[-1]
    assert "scout" in listed and "memory folder default" in listed
    short_id = listed.split()[0]
    shown = blank_vault.run("documents", "show", short_id).stdout
    assert shown.count("plumtree") == 2 and "\x1b" not in shown
    assert blank_vault.cli("documents", "export", tmp_path / "all.jsonl")["documents"] == 2
    first = json.loads((tmp_path / "all.jsonl").read_text().splitlines()[0])
    assert (first["key"], value_of(first)) == ("a.md", b"\x1b[2Jplumtree")
    assert "--yes" in blank_vault.run("documents", "forget", short_id).stderr
    blank_vault.cli("documents", "forget", short_id, "--key", "a.md", "--yes")
    assert list(stored(documents)) == ["b.md"]
    blank_vault.owner.call("documents.forget", id=short_id)
    assert documents.namespaces([]) == [] and blank_vault.owner.call("check")["ok"]


def test_forgetting_a_subject_reaches_them_and_takes_no_more(blank_vault):
    documents, store = Documents(blank_vault.agent("scout", "kite")), ("langgraph-store", "people")
    message = msgpack.ExtType(5, msgpack.packb({"content": "Call Quillon on Monday"}))
    call = json.dumps({"arguments": json.dumps({"to": "Hello\nQuillon"})}).encode()
    documents.write(
        [
            put(NOTES, "a.md", b"- Buy string\n- Quillon owes us\n- Sand the spars\n", "text"),
            put(store, "1", b'{"name": "quillon"}', "json"),
            put(store, "2", b'{"name": "Ana"}', "json"),
            put(("langgraph-thread", "1"), "a", b"", "msgpack", series=True),
            put(("langgraph-thread", "1"), "b", msgpack.packb([message]), "msgpack", series=True),
            put(("openai-session", "1"), None, call, "json", series=True),
            put(("openai-session", "2"), None, b'"Good morning"', "json", series=True),
        ]
    )
    shown = blank_vault.run("forget", "--about", "Quillon", "--dry-run").stdout
    assert "lines of a.md" in shown and "all of scout's LangGraph thread 1" in shown
    assert "--yes" in blank_vault.run("forget", "--about", "Quillon").stderr

    assert len(blank_vault.cli("forget", "--about", "Quillon", "--yes")["documents"]) == 4

    left = {value_of(found) for found in documents.search([], None, 0, 10)}
    assert left == {b"- Buy string\n- Sand the spars\n", b'{"name": "Ana"}', b'"Good morning"'}
    assert b"uillon" not in decrypted_pages(blank_vault) and blank_vault.owner.call("check")["ok"]


def test_forgetting_an_agent_or_a_project_reaches_them_though_it_has_no_record(blank_vault):
    places = [("scout", "kite"), ("scout", "site"), ("porter", "site")]
    kept = [Documents(blank_vault.agent(*place)) for place in places]
    for documents in kept:
        documents.write([put(NOTES, "a", b"note", "text")])
    erase = partial(blank_vault.owner.call, "erase")

    receipt = erase(ids=[blank_vault.owner.remember("The wind is west")["id"]])
    assert any("documents were not searched" in line for line in receipt["out_of_reach"])
    erase(project="kite")
    assert [bool(stored(documents)) for documents in kept] == [False, True, True]
    token = erase(agent="scout", dry_run=True)["token"]
    kept[0].write([put(NOTES, "a", b"unseen", "text")])
    assert refusal(erase, agent="scout", previewed=token).reason == "changed_since_preview"
    erase(agent="scout")
    assert [bool(stored(documents)) for documents in kept] == [False, False, True]
    assert refusal(erase, agent="scout").code == "not_found"


def test_a_word_that_every_session_holds_gets_a_second_question(blank_vault):
    item = b'{"role": "user"}'
    sessions = [put(("openai-session", str(n)), None, item, "json", series=True) for n in range(6)]
    Documents(blank_vault.agent()).write(sessions)
    assert refusal(blank_vault.owner.call, "erase", about="role").reason == "broad_subject"
    assert blank_vault.owner.call("erase", about="session")["documents"] == []
