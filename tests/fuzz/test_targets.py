"""Keeps the fuzz targets alive between real runs, on their seeds and seeded damage to them."""

import random

import pytest

from tests.fuzz import load_target, seeds_of, target_names


@pytest.mark.parametrize("name", target_names())
def test_damaged_seeds_are_read_or_refused_but_never_crash(name):
    target, dice = load_target(name), random.Random(0)
    seeds = seeds_of(target)
    assert seeds
    for seed in seeds:
        target.run(seed)
    for _ in range(200):
        data = bytearray(dice.choice(seeds))
        start = dice.randrange(len(data) + 1)
        data[start : start + dice.randrange(4)] = dice.randbytes(dice.randrange(3))
        target.run(bytes(data))
