"""Frameworks' documents in bundles."""

import json
import os

import jsonschema

from memvault.documents import Documents, delete, move, put, value_of
from tests.support.bundles import members_of
from tests.support.schemas import published_schema

FILES, SESSION = ("anthropic-memory", "default"), ("openai-session", "s1")


def everything(documents):
    return list(documents.search([], None, 0, 1000))


def values(documents, namespace):
    return [value_of(found) for found in documents.scan(namespace)]


def append(documents, *items):
    documents.write([put(SESSION, None, item, "json", series=True) for item in items])


def test_they_come_back_exactly_from_ones_own_bundle_only(
    shared_vault, other_vault, project, save, load
):
    ours, theirs = (Documents(v.agent("scout", project)) for v in (shared_vault, other_vault))
    ours.write([put(FILES, key, os.urandom(9), "bytes", metadata="é") for key in "zam"])
    append(ours, *(os.urandom(size) for size in (0, 700_000, 700_000, 5_000_000, 9)))
    Documents(shared_vault.agent("scout", "elsewhere")).write([put(FILES, "a", b"", "text")])
    bundle = save(shared_vault, projects=[project])

    line = members_of(bundle)["documents.jsonl"].split(b"\n")[0]
    jsonschema.validate(json.loads(line), published_schema("document"))
    assert load(other_vault, bundle)["reasons"] == {"documents": 8}
    assert load(other_vault, bundle, own=True, dry_run=True)["documents"] == 8
    assert everything(theirs) == []
    assert [load(other_vault, bundle, own=True)["documents"] for _ in range(2)] == [8, 0]
    assert everything(theirs) == everything(ours)


def test_the_later_state_of_a_session_wins_whole(shared_vault, other_vault, project, save, load):
    ours, theirs = (Documents(v.agent("scout", project)) for v in (shared_vault, other_vault))
    append(ours, b"1", b"2", b"3")
    older = save(shared_vault, "older.age", projects=[project])
    ours.write([delete(SESSION, found["key"]) for found in everything(ours)[1:]])
    append(ours, b"two")
    newer = save(shared_vault, "newer.age", projects=[project])

    for bundle in (older, newer, older):
        load(other_vault, bundle, own=True)
    load(shared_vault, older, own=True)

    assert values(ours, SESSION) == values(theirs, SESSION) == [b"1", b"two"]


def test_what_the_owner_forgot_stays_gone(shared_vault, other_vault, project, save, load):
    ours, theirs = (Documents(v.agent("scout", project)) for v in (shared_vault, other_vault))
    ours.write([put(FILES, key, key.encode(), "text") for key in ("kept", "doomed")])
    append(ours, b"1")
    older = save(shared_vault, "older.age", projects=[project])
    load(other_vault, older, own=True)
    ours.write([move(FILES, "doomed", "moved")])
    for listed in shared_vault.owner.call("documents.list", project=project)["items"]:
        keys = [] if listed["series"] else ["moved"]
        shared_vault.owner.call("documents.forget", id=listed["id"], keys=keys)

    assert load(shared_vault, older, own=True)["reasons"] == {"forgotten": 2}
    newer = save(shared_vault, "newer.age", projects=[project])
    assert load(other_vault, newer, own=True)["erased_documents"] == 2
    for documents in (ours, theirs):
        assert [found["key"] for found in everything(documents)] == ["kept"]
