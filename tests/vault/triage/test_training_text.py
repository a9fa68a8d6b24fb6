import random

from vault.triage.labels import CLASSES
from vault.triage.training.examples import read_examples, vary


def test_the_text_is_well_formed_and_an_epoch_follows_from_its_seed():
    examples = read_examples()
    assert {example.label for example in examples} == set(CLASSES)
    some = examples[::20]
    assert vary(some, random.Random(1)) == vary(some, random.Random(1))
    assert vary(some, random.Random(1)) != vary(some, random.Random(2))
