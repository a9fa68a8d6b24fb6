"""Files that other projects publish, with counts made independently of these readers."""

import re
from collections import Counter

from sync.importers import run
from tests.support.data import data_folder

_ROW = re.compile(r"\| `(.+?)` \| (\d+) \| (\d+) \| (\d+) \| (\d+)")
_QUEUED_PROMPTS = {"claude-code/record-catalogue.jsonl": 1}
"""The counts leave out prompts that were typed while the model worked."""


def test_every_sample_imports_with_its_counts(vault):
    folder = data_folder() / "imports"
    rows = _ROW.findall((folder / "SOURCES.md").read_text("utf-8"))
    assert len(rows) >= 30
    for name, *expected in rows:
        report = run.run(vault.owner, [folder / name], run.Options(project=name))
        records = [each for each in vault.records(project=name) if each["project"] == name]
        turns = [each for each in records if each["kind"] == "turn"]
        memories = [each for each in records if each["kind"] != "turn"]
        if name.startswith(("basic-memory", "mcp-memory")):
            # Their counts are of observations. Relations and plain bullets are imported as well.
            memories = [each for each in memories if "observation" in each["tags"]]
        speakers = Counter(each["speaker"] for each in turns)
        conversations = {each["conversation"] for each in turns}
        found = [len(conversations), speakers["user"], speakers["assistant"], len(memories)]
        found[1] -= _QUEUED_PROMPTS.get(name, 0)
        assert found == list(map(int, expected)), name
        assert report.added == len(records), name
        assert report.added or report.reason, name
