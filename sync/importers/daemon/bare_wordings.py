"""An imported line is stored under its heading, and stays forgotten under any other."""

from sync.importers.daemon.offer import provenance_of
from vault.model.record import RecordView
from vault.service.change import Change

# "Lives in Porto" says something else under another name, and must still get in.
_WORDS_THAT_STAND_ALONE = 5


def fingerprint_bare_wordings(change: Change) -> None:
    connection, fingerprints = change.connection, change.vault.fingerprints
    for record in change.erased_records:
        # Undoing an import erases too, but leaves no fingerprint.
        if (bare := _bare(record)) and fingerprints.matches(connection, record.text):
            fingerprints.add(connection, [bare], by_owner=change.caller.is_owner)


def _bare(record: RecordView) -> str | None:
    length = provenance_of(record).get("subject_length")
    if not isinstance(length, int) or not record.text[:length].endswith(": "):
        return None
    bare = record.text[length:]
    return bare if len(bare.split()) >= _WORDS_THAT_STAND_ALONE else None
