import json

from tests.support.data import data_folder
from vault.model.triage import triage


def test_most_stated_preferences_and_few_requests_yield_a_proposal():
    rows = json.loads((data_folder() / "prefeval.json").read_text("utf-8"))
    assert sum(bool(triage(row["preference"])) for row in rows) >= 0.8 * len(rows)
    assert sum(bool(triage(row["request"])) for row in rows) <= 0.05 * len(rows)
