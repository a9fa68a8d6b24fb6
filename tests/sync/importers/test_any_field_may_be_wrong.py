"""Formats drift, so each value of each JSON fixture is swapped in turn for one of another type."""

import json

import pytest

from tests.sync.importers.support import FIXTURES, Found
from vault.model.errors import VaultError

JSON_FIXTURES = sorted(p for p in FIXTURES.rglob("*") if p.suffix in (".json", ".jsonl", ".af"))
WRONG = [None, "x", 1e300, True, [[]], {"x": {}}]


def spoiled(value):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from ({**value, key: other} for other in (*WRONG, *spoiled(inner)))
    elif isinstance(value, list):
        for at, inner in enumerate(value):
            yield from (
                [*value[:at], other, *value[at + 1 :]] for other in (*WRONG, *spoiled(inner))
            )


@pytest.mark.parametrize("path", JSON_FIXTURES, ids=lambda path: path.name)
def test_a_wrong_value_gives_storable_items_or_a_refusal(path):
    text, is_lines = path.read_text("utf-8"), path.suffix == ".jsonl"
    whole = list(map(json.loads, text.splitlines())) if is_lines else json.loads(text)
    for value in spoiled(whole):
        content = "\n".join(map(json.dumps, value if is_lines else [value]))
        try:
            found = Found(content.encode())
        except VaultError as error:
            assert error.code == "invalid"
        else:
            assert found.items or found.skips or found.notices
            assert all(isinstance(item.text, str) and item.text for item in found.items)
