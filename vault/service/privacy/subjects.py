"""The owner names a subject or a conversation, and marks it as sensitive."""

from vault.model.errors import VaultError
from vault.model.record import Record
from vault.model.text import count_of, one_line, require_storable
from vault.protocol.records import Marked
from vault.service.caller import Caller
from vault.service.privacy import marks
from vault.service.privacy.matching import Subject
from vault.service.vault import Vault
from vault.store import scanning, totals
from vault.store.reader import Reader, UnverifiedReader
from vault.store.tombstones import Mark

_MANY, _VERY_MANY = 40, 1000


def require_subject(words: str) -> Subject:
    subject = Subject(require_storable(words, "about"))
    if not 0 < len(subject.terms) <= marks.MOST_TERMS:
        raise VaultError(
            "invalid",
            f"Nothing was changed: a subject is 1 to {marks.MOST_TERMS} words, such as a name, and "
            f"{one_line(words, 40)!r} has {len(subject.terms)}. No words would match everything.",
        )
    return subject


def breadth_warning(everything: UnverifiedReader, subject: Subject, reached: int) -> str | None:
    total = totals.where(everything.connection, "TRUE")
    is_most = reached >= _MANY and 2 * reached >= total
    if reached and (subject.is_bare or is_most or reached >= _VERY_MANY):
        return f"That subject is very common: it is in {reached:,} of {count_of(total, 'record')}."
    return None


def mark(
    vault: Vault,
    owner: Caller,
    *,
    about: str | None = None,
    conversation: str | None = None,
    sensitive: bool = True,
    dry_run: bool = False,
) -> Marked:
    """Mark what is stored and what is said later. Without `sensitive`, take such a mark back."""
    if (about is None) == (conversation is None):
        raise VaultError("invalid", "Nothing was marked: give a subject or a conversation.")
    subject = None if about is None else require_subject(about)
    if not (sensitive or dry_run):
        owner.require_gate("Changing who sees a sensitive record")
    with vault.snapshot() as everything:
        found = _naming(everything, subject) if subject else _within(everything, conversation)
    ids = [record.id for record in found if (record.sensitivity == "sensitive") != sensitive]
    if dry_run:
        return {"marked": ids, "count": len(ids)}
    kind: Mark = "sensitive" if sensitive else "ordinary"
    with vault.change(owner) as change:
        records = change.records.by_ids(ids)
        if sensitive and any(r.layer == "policy" and r.is_current(change.now) for r in records):
            owner.require_gate("Keeping a rule from agents")
        for record in records:
            change.revise(record, sensitivity="sensitive" if sensitive else "personal")
        if subject is not None:
            marks.add_subject(change, kind, subject)
        else:
            marks.add_conversation(change, kind, str(conversation))
        change.note("mark" if sensitive else "unmark")
    ids = list(change.touched)
    return {"marked": ids, "count": len(ids)}


def _naming(everything: Reader, subject: Subject) -> list[Record]:
    names = subject.is_named_by
    others = scanning.ids_by_labels(everything, names) | scanning.ids_by_revisions(
        everything, names
    )
    return list(scanning.records_by_text(everything, names, also=others))


def _within(everything: Reader, conversation: str | None) -> list[Record]:
    if not (found := everything.where("conversation = ?", conversation)):
        raise VaultError(
            "not_found",
            f"There is no conversation {one_line(str(conversation), 40)!r}. See `memvault "
            "conversation list`.",
        )
    return found
