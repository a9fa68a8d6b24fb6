"""What `sync status` says: the devices, and everything in the folder that needs a look."""

from collections import defaultdict
from collections.abc import Iterator

from sync.folder import cards
from sync.folder.clocks import last_written
from sync.folder.link import Link
from sync.folder.protocol import DeviceInfo
from vault.model.errors import VaultError
from vault.model.text import count_of, one_line
from vault.model.times import DAY, format_optional, format_time
from vault.protocol.daemon import ProblemInfo

_NOTICE_LASTS = 7 * DAY
_FILES_LISTED = 20
_WAIT = "Nothing is lost. Let the sharing tool finish"

# What is wrong with a file, and what to do about it.
_FILE_PROBLEMS = {
    "stray": ("not memvault's, and left alone", "Move it out: sync wants a folder of its own."),
    "arriving": (
        "still being copied, or not downloaded",
        f"{_WAIT}, and set it to keep this folder available offline.",
    ),
    "damaged": (
        "half-copied or damaged, and not read",
        f"{_WAIT}. If it stays, delete it: the device that wrote it publishes it again.",
    ),
    "too_large": ("over the limit of 512 MiB, and not read", "Move it out of the folder."),
    "unreadable": ("not readable", "Check its permissions, and that it is downloaded."),
    "conflict_copy": (
        "a conflict copy or a renamed file",
        "Nothing to do: it counts once, and goes when the original is compacted.",
    ),
    "other_key": (
        "encrypted to a key that this device does not have",
        f"{_WAIT}. If it stays, it is from another sync folder, or this device needs `memvault "
        "sync join` with the current code.",
    ),
    "forged": ("not validly signed, and not read", "Delete it, and check who can write here."),
    "newer_format": ("from a newer memvault", "Upgrade memvault on this device."),
    "unknown_member": (
        "from a device that is not paired, and not read",
        f"{_WAIT}. If it stays, run `memvault sync join` there with the current code.",
    ),
    "removed_member": ("from a removed device, and not read", "Run `memvault sync now`."),
    "not_merged": (
        "merged only in part",
        "Upgrade memvault on this device, and run `memvault check`. It is tried again at the "
        "daemon's next start.",
    ),
}
MAY_HOLD_MEMORIES = _FILE_PROBLEMS.keys() - {"stray", "conflict_copy", "not_merged"}
"""The problems of files whose contents this vault does not know."""


def devices(link: Link) -> list[DeviceInfo]:
    roster, written = link.roster, last_written(link)
    active = roster.active
    behind = link.members_behind & {card.member for card in link.cards.values()}
    # A device that paired twice is listed once, by its membership in force.
    members = sorted(roster.members, key=lambda each: (each.id in active, each.joined_at))
    return [
        {
            "id": member.device,
            "name": member.name,
            "this": member.device == link.vault.ledger.device,
            "removed": member.id not in active,
            "needs_upgrade": member.id in behind,
            "joined_at": format_time(member.joined_at),
            "last_seen_at": format_optional(written.get(member.id)),
        }
        for member in sorted({m.device: m for m in members}.values(), key=lambda m: m.joined_at)
    ]


def problems(link: Link, failure: VaultError | None) -> list[ProblemInfo]:
    if failure is None:
        return [*_file_problems(link), *_other_problems(link)]
    cause, _, fix = failure.message.partition(". ")
    found = [_problem(failure.reason or failure.code, f"{cause.rstrip('.')}.", fix)]
    return found + list(_file_problems(link)) if failure.reason == "folder_emptied" else found


def _file_problems(link: Link) -> Iterator[ProblemInfo]:
    faults = dict(link.faults)
    faults |= {s.digest: "not_merged" for s in link.segments() if s.kept_because == "not_merged"}
    for digest, card in link.cards.items():
        if not cards.is_trusted(link.roster, card):
            faults[digest] = "unknown_member"
    whole = link.files.whole
    by_name = link.files.odd | {whole[d][0]: why for d, why in faults.items() if d in whole}
    names = defaultdict(list)
    for name, code in sorted(by_name.items()):
        # Any age file looks like ours until it fails to open.
        is_stray = code == "other_key" and link.files.odd.get(name) == "conflict_copy"
        names["stray" if is_stray else code].append(one_line(name, 200))
    for code, files in names.items():
        wrong, fix = _FILE_PROBLEMS[code]
        for name in files[:_FILES_LISTED]:
            yield {**_problem(code, f"{name} is {wrong}.", fix), "file": name}
        if more := len(files[_FILES_LISTED:]):
            yield _problem(code, f"The same goes for {count_of(more, 'more file')}.", fix)


def _other_problems(link: Link) -> Iterator[ProblemInfo]:
    now, me, active = link.vault.now(), link.membership.me, link.roster.active
    if missing := link.missing():
        yield _problem(
            "missing_files",
            f"The folder has lost {count_of(len(missing), 'file')}.",
            "Nothing is lost here. Unless a replacement arrives, this device writes one in a "
            "minute, or at `memvault sync now`.",
        )
    if now - (link.membership.refilled_at or 0) < DAY:
        yield _problem(
            "folder_refilled",
            "The folder was found empty, and this device has filled it again.",
            "Find out what emptied it. This notice goes after a day.",
        )
    for other in active.values():
        if other.id in me.sees_ahead or me.id in other.sees_ahead:
            yield _problem(
                "wrong_clock",
                f"The clock of {other.name} is "
                f"{'ahead of' if other.id in me.sees_ahead else 'behind'} this device's.",
                "Nothing is lost, but times and expiries are off. Set both clocks right.",
            )
    segments = link.segments()
    if any(s.kept_because == "copied_vault" and now - s.read_at < _NOTICE_LASTS for s in segments):
        yield _problem(
            "copied_vault",
            "The folder has changes that were made in this device's name, but not by this vault: "
            "its own folder was copied to another machine, or put back from a backup.",
            "Memories still merge. If both copies are in use, run `memvault sync join` on the "
            "copy to make it a device of its own: until then each can spend the other's approvals.",
        )


def _problem(code: str, message: str, fix: str) -> ProblemInfo:
    return {"code": code, "message": message, "fix": fix}
