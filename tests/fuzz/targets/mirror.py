"""A mirror's file as anything may have written it, and any text as the mirror shows it."""

from contextlib import suppress

from sync.mirror import disk
from sync.plain import mirror_layout as layout
from sync.plain.mirror_pages import Page
from vault.model.errors import VaultError
from vault.model.record import Record
from vault.model.text import require_text

SEEDS = [
    b"# Memory\n\n## Constraints\n\n- Never _(unconfirmed)_ <!-- memvault:r1 -->\n  wrapped\n",
    b"## Project: kite\r\n* [x] Paint the fence\r\n### Later\r\n1. Sand it \xe2\x8f\x8e twice",
    b"Two labels that share a mark _(unconfirmed)_(unconfirmed)_",
]


def run(data):
    with suppress(VaultError):
        text = disk.as_text(data)
        for page, kind in ((Page("memory"), "fact"), (Page("heartbeat"), "task")):
            list(layout.parse(page, text))
            record = Record(
                id="r1",
                text=require_text(text),
                kind=kind,
                origin="owner",
                source="owner",
                created_at=0,
                occurred_at=0,
                policy_version=1,
                status="proposed",
            )
            # Else saving the file untouched would look like an edit.
            (line,) = layout.parse(page, layout.render(page, [record], with_global=True).decode())
            assert line.id == "r1" and not line.done and layout.reads_as(line, record.text)
