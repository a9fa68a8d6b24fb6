import random

import numpy as np

from vault.recall.contents import vectors
from vault.recall.entries import Embedding

RECORDS, DIMENSION = 30, 32


def unit_vectors(chance, count):
    points = chance.standard_normal((count, DIMENSION), np.float32)
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def test_editing_and_replacing_records_takes_no_more_room():
    chance = np.random.default_rng(1)
    index = vectors.VectorIndex("m", DIMENSION)
    index.put([(1, Embedding.of("m", unit_vectors(chance, 2)))])
    for number in range(1, 100):
        index.put([(number, Embedding.of("m", unit_vectors(chance, 2)))])
        index.remove(number)
        index.put([(number + 1, Embedding.of("m", unit_vectors(chance, 2)))])
    assert (index.count, index.rows) == (1, 3)


def test_reused_rows_answer_for_their_new_record_alone(monkeypatch):
    monkeypatch.setattr(vectors, "_BLOCK_ROWS", 7)  # So that runs of rows straddle blocks.
    dice, chance = random.Random(2), np.random.default_rng(2)
    index, held = vectors.VectorIndex("m", DIMENSION), {}
    numbers = np.arange(RECORDS)
    for _ in range(200):
        gone, *written = dice.sample(range(1, RECORDS), 4)
        index.remove(gone)
        held.pop(gone, None)
        held |= {number: unit_vectors(chance, dice.randint(1, 3)) for number in written}
        index.put([(number, Embedding.of("m", held[number])) for number in written])

        sought = dice.choice(sorted(held))
        query = held[sought][-1]
        expected = [(held[n] @ query).max() if n in held else np.nan for n in numbers]
        assert np.allclose(index.similarities(query, numbers), expected, atol=2e-3, equal_nan=True)
        assert list(index.nearest(query, numbers > 0, 1)) == [sought]
        assert list(index.nearest(query, numbers > 0, index.rows)) == sorted(held)
        assert index.count == len(held)
