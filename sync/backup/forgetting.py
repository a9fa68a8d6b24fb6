"""Which backups an erasure makes stale, and what its receipt says of those that remain."""

from pathlib import Path

from sync.backup import catalog
from sync.backup.catalog import Catalog, Generation
from vault.model.text import count_of
from vault.service.caller import THE_VAULT
from vault.service.change import Change
from vault.store import exports


def is_forgetting(change: Change) -> bool:
    """Whether somebody asked for an erasure in it, or it only cleared away what had run out."""
    return bool((change.erased or change.rewritten) and _forgotten(change))


def mark_stale(change: Change) -> None:
    """Runs in the erasing transaction, so that a crash cannot lose the debt."""
    if not is_forgetting(change):
        return
    # The owner's forgetting is of words, which an older backup may have in a record that has
    # lapsed since. Any other is of records, and spares the backups from before they came.
    is_owner = change.caller.is_owner
    since = 0 if is_owner else exports.first_event_of(change.connection, _forgotten(change))
    with catalog.editing(change.connection) as listed:
        for each in listed.generations:
            if each.stale_since is None and (each.last_event is None or each.last_event >= since):
                each.stale_since = change.now


def not_reached(listed: Catalog, forgotten_at: int) -> list[str]:
    """The backups that may still hold it, other than those that wait to be replaced."""
    lines = []
    ours = listed.in_folder()
    earlier = {each.path.parent for each in listed.generations if each not in ours and _lasts(each)}
    for folder in sorted(earlier):
        lines.append(f"The backups in {folder}, which is no longer in use, were not replaced.")
    if listed.folder is None or not Path(listed.folder).is_dir():
        return lines
    just_marked = [each for each in ours if each.stale_since == forgotten_at]
    if away := [each for each in just_marked if not each.path.is_file()]:
        lines.append(
            f"Not replaced: {count_of(len(away), 'backup')} no longer in {listed.folder}. Any "
            "that come back are deleted then."
        )
    if others := {*Path(listed.folder).glob("*.age")} - {each.path for each in ours}:
        lines.append(
            f"Not replaced: {count_of(len(others), 'other backup')} in {listed.folder} that this "
            f"vault did not write, such as {min(others).name}."
        )
    return lines


def _lasts(generation: Generation) -> bool:
    """On a disk that is unplugged, it must be taken to be there."""
    return generation.path.is_file() or not generation.path.parent.is_dir()


def _forgotten(change: Change) -> list[str]:
    """If lapsing counted too, no backup would ever be more than a day old."""
    if change.caller == THE_VAULT:
        return []
    is_owner = change.caller.is_owner
    forgotten = []
    for name in (*change.erased, *change.rewritten):
        pair = change.touched.get(name)
        if pair is None:
            is_asked = is_owner  # A document, or the tombstone of a record that was never here.
        elif pair.after is not None:
            is_asked = pair.after.revised_by != THE_VAULT.name
        elif pair.before is None or pair.before.kind == "scratch":
            is_asked = False
        else:
            lapses_at = pair.before.lapses_at
            is_asked = is_owner or lapses_at is None or lapses_at > change.now
        if is_asked:
            forgotten.append(name)
    return forgotten
