"""The join of two copies of one record. It is pure, commutative, associative and idempotent."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

from sync.state.fields import LOWEST_STAMP
from sync.state.key_conflicts import as_written
from sync.state.records import Entry
from vault.model.cuts import CUTS, GAP, cuts_of, without_sentences
from vault.model.record import CONTENT_FIELDS, STANDING_FIELDS, Record, RecordView
from vault.model.splitting import sentences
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
    for version in _after_cuts((*ours.revisions, ours.record, *theirs.revisions, theirs.record)):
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


def _after_cuts(versions: Sequence[Record]) -> Sequence[Record]:
    """Drop each version that lacks a cut. If that is the latest, it loses the sentences instead."""
    cuts = {stamp for version in versions for stamp in cuts_of(version)}
    if all(cuts_of(version) == cuts for version in versions):
        return versions
    latest = max(versions, key=lambda v: (v.revision, len(cuts_of(v)), content_json(v)))
    earlier = [v for v in versions if cuts_of(v) == cuts and v.revision < latest.revision]
    for stamp in cuts - cuts_of(latest):
        knowing = [version for version in versions if stamp in cuts_of(version)]
        kept = {GAP, *(said for version in knowing for said in sentences(version.text))}
        gone = [at for at, said in enumerate(sentences(latest.text)) if said not in kept]
        latest = replace(
            latest,
            text=without_sentences(latest.text, gone),
            quote=latest.quote if any(v.quote == latest.quote for v in knowing) else None,
            details={**latest.details, CUTS: sorted(cuts)},
            parent_revision=max((version.revision for version in earlier), default=None),
        )
    # The loser leaves no held copy, so a mark that it alone had would be lost in silence.
    last_uncut = max((v for v in versions if cuts_of(v) != cuts), key=attrgetter("revision"))
    if last_uncut.sensitivity == "sensitive" and latest.revision in cuts:
        latest = replace(latest, sensitivity="sensitive")
    return [*earlier, latest]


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
