"""The join of two copies of one record. It is pure, commutative, associative and idempotent."""

from dataclasses import replace
from operator import attrgetter

from sync.state.fields import LOWEST_STAMP
from sync.state.key_conflicts import as_written
from sync.state.records import Entry
from vault.model.record import CONTENT_FIELDS, STANDING_FIELDS, Record, RecordView
from vault.store.rows import content_json

CONFLICT = "conflict"
"""In the `details` of the held copy of an edit: the record and the revision that it shows."""
FORGOTTEN_TEXT = "[forgotten]"
"""What is left of a revision whose held copy was forgotten."""

content_of = attrgetter(*CONTENT_FIELDS)
standing_of = attrgetter(*STANDING_FIELDS)


def join(ours: Entry, theirs: Entry) -> Entry:
    """Every revision of both, the greatest being current, and the later standing."""
    versions: dict[str, Record] = {}
    for version in (*ours.revisions, ours.record, *theirs.revisions, theirs.record):
        twin = versions.setdefault(version.revision, version)
        if content_of(twin) != content_of(version):
            # Equal stamps mean equal content, unless one was blanked, masked or made by a copy.
            versions[version.revision] = max(
                twin, version, key=lambda each: (each.text == FORGOTTEN_TEXT, content_json(each))
            )
    *earlier, current = (versions[stamp] for stamp in sorted(versions))
    standing = _later_standing(as_written(ours.record), as_written(theirs.record))
    values = dict(zip(STANDING_FIELDS, standing_of(standing), strict=True))
    return Entry(replace(current, **values), tuple(earlier))


def is_copy(record: RecordView) -> bool:
    return CONFLICT in record.details and record.supersedes is not None


def is_same(one: Entry, other: Entry) -> bool:
    return (
        content_of(one.record) == content_of(other.record)
        and standing_of(as_written(one.record)) == standing_of(as_written(other.record))
        and [*map(content_of, one.revisions)] == [*map(content_of, other.revisions)]
    )


def _later_standing(ours: Record, theirs: Record) -> Record:
    if is_copy(ours) and ours.standing_stamp == theirs.standing_stamp == LOWEST_STAMP:
        # Nobody decided this standing: each vault works it out from the original's revisions.
        return ours
    return max(ours, theirs, key=lambda each: (each.standing_stamp, repr(standing_of(each))))
