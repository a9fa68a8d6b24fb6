import random

import numpy as np

from tests.vault.recall.harness import NOW, Harness
from vault.model.times import DAY
from vault.recall.contents import vectors
from vault.recall.entries import Embedding

WORDS = ["kiln", "ferry", "ladder", "invoice", "parrot", "gasket", "Lisbon", "violin", "Bo", "Cy"]


def outcome(vault, query):
    hits = vault.search(query, 20, project="mine")
    return [(vault.records[h.number].text, round(h.score, 4), round(h.overlap, 4)) for h in hits]


def test_records_out_of_scope_change_no_result_and_no_score(either, tmp_path):
    (tmp_path / "crowded").mkdir()
    crowded = Harness(tmp_path / "crowded", either.index.status()["model"] or "nobody/none")
    chance = random.Random(7)
    turn = {"kind": "turn", "status": "recorded", "conversation": "c"}
    try:
        for i in range(30):
            text = " ".join(chance.choices(WORDS, k=4)) + chance.choice("?.")
            for vault in (either, crowded):
                vault.add(text, project="mine", speaker=("Ana", "Bo")[i % 2], **turn)
            unseen = chance.choice([{"project": "theirs"}, {"project": "mine", "hidden": True}])
            crowded.add("kiln kiln ferry?", speaker="Cy", **turn, **unseen)
        for query in ("kiln", "ferry to Lisbon", "Bo's violin", "Cy parrot", "gasket today"):
            assert outcome(either, query)
            assert outcome(crowded, query) == outcome(either, query)
    finally:
        crowded.close()


def test_scope_is_applied_before_the_best_are_chosen(either):
    either.add("A note that mentions a kiln among many other things", project="mine")
    either.add_many([f"kiln {i}" for i in range(300)], project="theirs")
    assert len(either.find("kiln", project="mine")) == 1


def test_a_change_of_standing_or_project_shows_at_once(either):
    record = either.add("The van is grey", project="a")
    assert either.find("van", project="a")
    either.change(record, project="b")
    assert not either.find("van", project="a")
    assert either.find("van", project="b")
    either.change(record, held=True)
    assert not either.find("van", project="b")


def test_time_bounds(without_model):
    vault = without_model
    past = {"occurred_at": NOW - 10 * DAY, "created_at": NOW - 10 * DAY}
    vault.add("van ended", ended_at=NOW - 5 * DAY, **past)
    vault.add("van expired", expires_at=NOW + DAY, lapses_at=NOW - DAY, **past)
    vault.add("van new")
    for _ in ("as written", "as loaded"):
        assert vault.find("van", since=NOW) == ["van new"]
        assert set(vault.find("van", until=NOW - 10 * DAY)) == {"van ended", "van expired"}
        assert set(vault.find("van", unexpired_at=NOW - DAY)) == {"van ended", "van new"}
        assert set(vault.find("van", as_of=NOW - 6 * DAY)) == {"van ended", "van expired"}
        assert vault.find("van", as_of=NOW - 5 * DAY) == ["van expired"]
        vault.restart("nobody/none")


def test_vector_search_keeps_the_exact_top_ten_in_a_narrow_scope(monkeypatch):
    monkeypatch.setattr(vectors, "_BLOCK_ROWS", 1024)
    chance = np.random.default_rng(3)
    points = chance.standard_normal((5001, 64), np.float32) + 1
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    index = vectors.VectorIndex("m", 64)
    index.put([(n, Embedding.of("m", points[n : n + 1])) for n in range(1, 5001)])
    for share in (1, 0.01):
        mask = chance.random(5001) < share
        mask[0] = False
        kept = 0
        for query in points[:50]:
            exact = np.argsort(np.where(mask, -(points @ query), 9))[:10]
            found = index.nearest(query, mask, 10)
            assert np.allclose(index.similarities(query, found), points[found] @ query, atol=1e-3)
            kept += len(np.intersect1d(exact, found))
        assert kept >= 495
