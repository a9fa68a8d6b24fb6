"""Starting a shared folder, joining one, leaving it, and removing a device from it."""

import platform
from contextlib import suppress
from pathlib import Path

from sync.folder import cards, envelope
from sync.folder.codes import identity_of, is_pairing_code, new_pairing_code
from sync.folder.envelope import Unreadable
from sync.folder.files import Files
from sync.folder.link import Link
from sync.folder.membership import META_NAME, Membership, new_membership, place_of, save_membership
from sync.folder.roster import FolderKey, Member, Roster
from vault.model.errors import VaultError
from vault.model.text import one_line
from vault.service.caller import Caller
from vault.service.upkeep.new_device import become_new_device
from vault.service.vault import Vault
from vault.store import sync_index
from vault.store.meta import delete_value

_LOOKS_FOR_A_CARD = 3


def start(vault: Vault, owner: Caller, folder: Path, name: str | None) -> Link:
    require_apart(vault.home.folder, folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(folder, error) from None
    if any(names[0].endswith(".card.age") for names in _scanned(folder).whole.values()):
        raise VaultError(
            "invalid",
            f"{folder} is a sync folder already. Join it with `memvault sync join`, or choose an "
            "empty folder.",
            "folder_taken",
        )
    roster = Roster(keys=[FolderKey(code=new_pairing_code())], members=[])
    return _enrol(vault, owner, new_membership(vault, folder, _name(name), roster), "start_sync")


def _open_cards(folder: Path, identity: str) -> tuple[list[cards.Card], set[str]]:
    files = _scanned(folder)
    found: list[cards.Card] = []
    faults: set[str] = set()
    for digest in files.cards():
        try:
            opened = envelope.unseal(files.read(digest), [identity])
            found += [cards.to_card(opened)] if opened.header.kind == "card" else []
        except Unreadable as error:
            faults.add(error.fault)
        except OSError:
            continue
    return found, faults


def read_roster(folder: Path, code: str) -> Roster:
    """What a pairing code or a member's recovery code opens. It needs no vault."""
    # A running member replaces its card, which can vanish between our listing and our reading.
    for _ in range(_LOOKS_FOR_A_CARD):
        found, faults = _open_cards(folder, identity_of(code))
        if found or faults:
            break
    if found:
        latest = max(found, key=lambda each: len(each.roster.removed))
        return cards.absorb(latest.roster, found)
    if "newer_format" in faults:
        raise VaultError("invalid", f"{folder} is from a newer memvault. Upgrade.", "newer_format")
    if "other_key" in faults:
        source = (
            "Removing a device changes the code: `memvault sync code` on a paired device shows it."
            if is_pairing_code(code)
            else "A recovery code works only if its vault is paired with this folder."
        )
        raise VaultError(
            "unauthenticated", f"That code does not open {folder}. {source}", "wrong_code"
        )
    raise VaultError(
        "not_found",
        f"{folder} has no whole sync files yet. Wait until the sharing tool has copied them, or "
        "start with `memvault sync init` on the first device.",
        "not_a_sync_folder",
    )


def join(
    vault: Vault, owner: Caller, folder: Path, name: str | None, roster: Roster, old: Link | None
) -> Link:
    """A member that joins again only learns the folder's new place, or a key that it missed.

    A copy of a member becomes a device of its own.
    """
    if old is not None and is_same_group(old.roster, roster):
        roster, me = roster.joined_with(old.roster), old.membership.me
        if _is_copy(old):
            become_new_device(vault)
        elif me.id in roster.removed:
            name = name or me.name
        else:
            name = name or me.name
            me = me.model_copy(update={"name": name, "version": me.version + 1})
            news = {"folder": str(folder), "roster": roster.with_member(me).without()}
            return _enrol(vault, owner, old.membership.model_copy(update=news), "join_sync")
    return _enrol(
        vault, owner, new_membership(vault, folder, _name(name), roster.without()), "join_sync"
    )


def _is_copy(link: Link) -> bool:
    has_moved = link.membership.place not in (None, place_of(link.vault))
    return has_moved or any(each.kept_because == "copied_vault" for each in link.segments())


def is_same_group(one: Roster, other: Roster) -> bool:
    return one.keys[0] == other.keys[0]


def leave(link: Link, owner: Caller) -> None:
    """The folder and the other devices stay as they are."""
    with link.vault.change(owner) as change:
        delete_value(change.connection, META_NAME)
        sync_index.clear(change.connection)
        change.note("leave_sync")


def remove_device(link: Link, owner: Caller, wanted: str) -> list[Member]:
    """Returns its memberships. The next round moves the folder to the new key."""
    members = _find_device(link, wanted)
    roster = link.roster.without(each.id for each in members)
    membership = link.membership.model_copy(update={"roster": roster})
    with link.vault.change(owner) as change:
        save_membership(change.connection, membership)
        change.note("remove_device", members[0].device)
    link.membership = membership
    return members


def require_apart(home: Path, folder: Path) -> None:
    if home.is_relative_to(folder.resolve()) or folder.resolve().is_relative_to(home):
        raise VaultError(
            "invalid",
            f"The vault's own folder, {home}, must stay apart from the shared one: a live database "
            "is damaged by being synced. Choose another folder.",
        )


def _find_device(link: Link, wanted: str) -> list[Member]:
    """One that is removed already is found too, so that its credentials can be listed again."""
    everyone, removed = link.roster.members, link.roster.removed
    named = [each for each in everyone if each.device.startswith(wanted) or each.name == wanted]
    devices = {e.device for e in named if e.id not in removed} or {e.device for e in named}
    if not devices:
        raise VaultError(
            "not_found",
            f"No paired device is called {one_line(wanted, 60)!r}. See `memvault sync devices`.",
        )
    if len(devices) > 1:
        raise VaultError(
            "invalid", f"That fits several devices: {', '.join(sorted(devices))}. Give one id."
        )
    if link.vault.ledger.device in devices:
        raise VaultError(
            "invalid", "That is this device. Remove it from another, or run `memvault sync leave`."
        )
    return [each for each in everyone if each.device in devices]


def _enrol(vault: Vault, owner: Caller, membership: Membership, action: str) -> Link:
    link = Link(vault, membership)
    try:
        digest, _ = cards.write_card(link.files, membership, vault.now())
    except OSError as error:
        raise _unusable(membership.path, error) from None
    try:
        with vault.change(owner) as change:
            save_membership(change.connection, membership)
            sync_index.start_over(change.connection, vault.fingerprints.key)
            change.note(action)
    except VaultError:
        with suppress(OSError):
            link.files.delete(digest)
        raise
    return link


def _scanned(folder: Path) -> Files:
    files = Files(folder)
    try:
        files.scan({})
    except OSError as error:
        raise _unusable(folder, error) from None
    return files


def _name(name: str | None) -> str:
    return name or one_line(platform.node(), 60) or "device"


def _unusable(folder: Path, error: OSError) -> VaultError:
    cause = "It is a file" if isinstance(error, FileExistsError) else error.strerror
    return VaultError(
        "unavailable",
        f"{folder} cannot be used as the sync folder: {cause}. Check the path and its permissions.",
        "folder_unusable",
    )
