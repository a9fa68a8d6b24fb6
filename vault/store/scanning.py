"""Reading all the text in the vault, for work that must not miss a word that the index would."""

import json
from collections.abc import Callable, Container, Iterable, Iterator
from pathlib import PurePath

from vault.model.record import AnyRecord
from vault.store.reader import RecordReader

Test = Callable[[str], bool]

_AT_ONCE = 500


def records_by_text(
    everything: RecordReader[AnyRecord],
    wanted: Test,
    *,
    skip: Container[str] = (),
    also: Iterable[str] = (),
) -> Iterator[AnyRecord]:
    """The records whose text or quote is `wanted`, oldest first, a few in memory at a time."""
    query = "SELECT id, CAST(text AS TEXT) || ' ' || coalesce(quote, '') FROM records"
    rows = everything.connection.execute(query)
    found = [name for name, text in rows if name not in skip and wanted(text)]
    ids = list(dict.fromkeys([*found, *also]))
    for start in range(0, len(ids), _AT_ONCE):
        records = everything.by_ids(ids[start : start + _AT_ONCE])
        yield from (record for record in records if record.id not in skip)


def ids_by_labels(everything: RecordReader[AnyRecord], wanted: Test) -> set[str]:
    """The records with a `wanted` key, tag, speaker, file name or attachment."""
    execute = everything.connection.execute
    labelled = execute(
        "SELECT id, key, tags, nullif(nullif(speaker, 'user'), 'assistant'), details ->> 'file', "
        "(SELECT group_concat(value ->> 'name', ' ') FROM json_each(attachments)) FROM records "
        "WHERE key NOT NULL OR tags != '[]' OR speaker NOT IN ('user', 'assistant') "
        "OR attachments != '[]' OR (batch NOT NULL AND kind != 'turn')"
    )
    found = set()
    for name, key, tags, speaker, file, attached in labelled:
        labels = (key, *json.loads(tags), speaker, file and PurePath(str(file)).stem, attached)
        if any(wanted(str(label)) for label in labels if label):
            found.add(name)
    files = execute("SELECT record, CAST(content AS BLOB) FROM attachments")
    texts = ((name, content) for name, content in files if b"\0" not in content[:1024])
    return found | {name for name, content in texts if wanted(content.decode(errors="replace"))}


def ids_by_revisions(everything: RecordReader[AnyRecord], wanted: Test) -> set[str]:
    """The records with an earlier revision whose words are `wanted`."""
    rows = everything.connection.execute(
        "SELECT record, content ->> 'text', content ->> 'quote', content ->> 'key', "
        "content ->> 'tags' FROM revisions WHERE json_valid(content)"
    )
    return {name for name, *texts in rows if any(wanted(str(text)) for text in texts if text)}
