"""Vault: backups, sync and devices, export and import, projects, settings and keys."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from sync.backup.protocol import BACKUP_STATUS, BackupStatus
from sync.folder.protocol import SYNC_STATUS, DeviceInfo, SyncStatus
from sync.importers.protocol import IMPORT_LIST, ImportInfo
from sync.mirror.protocol import MIRROR_STATUS, MirrorInfo
from tui.display import CAUTION, GOOD, MUTED, ago, line
from tui.flows import backups, exporting, importing, syncing, upkeep
from tui.screens.section import ListSection
from tui.widgets.blocks import Block, empty_state, fields, gap, paragraph
from tui.widgets.row_list import Heading, ListEntry, Look, Row, RowList
from tui.wording import setting_word
from vault.model.text import count_of
from vault.protocol.access import CONFIG_LIST, PROJECT_LIST, ProjectInfo, SettingInfo
from vault.protocol.daemon import STATUS, VaultStatus

Fetched = tuple[
    VaultStatus,
    BackupStatus,
    SyncStatus,
    list[ImportInfo],
    list[MirrorInfo],
    list[ProjectInfo],
    list[SettingInfo],
]


@dataclass(frozen=True)
class MenuItem:
    """Something to read about and, with `action`, to do by pressing Enter."""

    title: str
    about: str
    action: Callable[..., Awaitable[None]] | None = None
    subject: Any = None
    aside: str = ""
    mark: tuple[str, str] = ("›", MUTED)
    facts: Sequence[tuple[str, str | None]] = field(default_factory=list)


class Vault(ListSection[Fetched, MenuItem]):
    TITLE = "Vault"
    HELP = "Where memory goes and comes from, and how the vault itself is kept."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "enter",
            "open",
            "Open",
            tooltip="Do what the row says",
            key_display="enter",
            priority=True,
        )
    ]

    def __init__(self) -> None:
        super().__init__()
        self.listing.has_notes = False

    async def fetch(self) -> Fetched:
        link = self.app.link
        status = await link.call(STATUS)
        rest = await asyncio.gather(
            link.call(BACKUP_STATUS),
            link.call(SYNC_STATUS),
            link.items(IMPORT_LIST),
            link.items(MIRROR_STATUS),
            link.items(PROJECT_LIST),
            link.items(CONFIG_LIST),
        )
        return (status, *rest)

    def show(self, fetched: Fetched) -> None:
        status, backed_up, sync, imports, mirrors, projects, settings = fetched
        groups = {
            "Backups": _backups(backed_up),
            "Sync": _sync(sync),
            "Export and import": _transfers(imports, mirrors),
            "Projects": map(_project, sorted(projects, key=lambda each: each["name"])),
            "Settings": _settings(status, settings, self.app.is_demo),
            "Safety": _safety(status),
        }
        notices = [MenuItem(each, "", mark=("!", CAUTION)) for each in status["warnings"]]
        entries: list[ListEntry] = []
        for title, group in {"Notices": [] if self.app.is_demo else notices, **groups}.items():
            rows = [Row(f"{title} {_identity(each)}", each, _look) for each in group]
            entries += [Heading(title), *rows] if rows else []
        self.listing.border_title = "Vault"
        self.listing.show(entries, empty_state(""))

    def page(self, data: MenuItem) -> list[Block]:
        about = [paragraph(data.about)] if data.about else []
        return [paragraph(data.title, "bold"), *about, gap, fields(data.facts)]

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        event.prevent_default()
        self.action_open()

    def action_open(self) -> None:
        entry = self.selected
        if entry and entry.action:
            self.act(entry.action, *([] if entry.subject is None else [entry.subject]))


def _identity(entry: MenuItem) -> str:
    return str(
        entry.subject.get("id", entry.title) if isinstance(entry.subject, dict) else entry.title
    )


def _look(entry: MenuItem) -> Look:
    return Look(Content.assemble(entry.mark, " ", line(entry.title)), line(entry.aside, MUTED))


def _backups(state: BackupStatus) -> Iterator[MenuItem]:
    about = "Adds what this vault lacks. What you have forgotten since stays forgotten."
    restore = MenuItem("Restore a backup", about, backups.restore, state["folder"])
    if not state["enabled"]:
        about = "Encrypted, to a folder of your choice. Your recovery code alone restores one."
        yield MenuItem("Back up every day", about, backups.choose_folder, aside="off")
        yield restore
        return
    last = ago(state["last_backup_at"]) if state["last_backup_at"] else "none yet"
    kept = (f"{ago(it['made_at'])}, {count_of(it['records'], 'record')}" for it in state["items"])
    yield MenuItem(
        "Back up now",
        "It also happens by itself, each day on which anything changed.",
        backups.back_up_now,
        aside="needs a look" if state["problems"] else last,
        mark=("!", CAUTION) if state["problems"] else ("●", GOOD),
        facts=[
            ("Folder", state["folder"]),
            *(("Problem", each) for each in state["problems"]),
            *(("Kept", each) for each in kept),
        ],
    )
    yield restore
    yield MenuItem("Change the folder", "The earlier backups stay behind.", backups.choose_folder)
    yield MenuItem("Stop making backups", "Those that were made stay.", backups.turn_off)


def _sync(sync: SyncStatus) -> Iterator[MenuItem]:
    if not sync["enabled"]:
        about = "Keep several machines in step through a folder that you already share."
        yield MenuItem("Start sync", about, syncing.start, aside="off")
        about = "Use the folder and the code of a device that has already started sync."
        yield MenuItem("Join another device", about, syncing.join)
        return
    is_well = sync["state"] == "ok"
    last = ago(sync["last_sync_at"]) if sync["last_sync_at"] else ""
    yield MenuItem(
        "Sync now",
        "It also happens by itself whenever the vault or the folder changes.",
        syncing.sync_now,
        aside=last if is_well else sync["state"],
        mark=("●", GOOD) if is_well else ("!", CAUTION),
        facts=[
            ("Folder", sync["folder"]),
            ("Not yet sent", f"{sync['unpublished']:,}" if sync["unpublished"] else None),
            ("Conflicts", f"{sync['conflicts']:,}, in the inbox" if sync["conflicts"] else None),
            *(("Problem", f"{each['message']} {each['fix']}") for each in sync["problems"]),
        ],
    )
    yield from map(_device, sync["devices"])
    yield MenuItem(
        "Add a device", "Shows the code that another device joins with.", syncing.show_code
    )
    yield MenuItem("Stop syncing", "This vault keeps all that it has.", syncing.leave)


def _device(device: DeviceInfo) -> MenuItem:
    seen = device["last_seen_at"] and f"seen {ago(device['last_seen_at'])}"
    is_other = not (device["this"] or device["removed"])
    return MenuItem(
        device["name"],
        "Enter removes this device, as you would if it were lost." if is_other else "",
        syncing.remove_device if is_other else None,
        device,
        "this device" if device["this"] else "removed" if device["removed"] else seen or "",
        ("×", MUTED) if device["removed"] else ("■", "$secondary"),
        [("Joined", device["joined_at"] and ago(device["joined_at"])), ("Id", device["id"])],
    )


def _transfers(imports: list[ImportInfo], mirrors: list[MirrorInfo]) -> Iterator[MenuItem]:
    about = "An encrypted bundle, or Markdown, CSV or Portable AI Memory."
    yield MenuItem("Export", about, exporting.export)
    about = "From another assistant, from notes, or from a bundle. You see a preview first."
    yield MenuItem("Import", about, importing.import_memory)
    for each in imports:
        yield MenuItem(
            each["file"] or each["source"],
            "Enter undoes this import.",
            importing.undo_import,
            each,
            count_of(each["records"], "record"),
            ("←", "$secondary"),
            [("From", each["source"]), ("When", ago(each["at"]))],
        )
    about = "Keeps a folder of Markdown files in step with the vault, for reading."
    yield MenuItem("Mirror to a folder", about, exporting.start_mirror)
    for mirror in mirrors:
        folder, about = mirror["folder"], "Enter stops this mirror."
        yield MenuItem(folder, about, exporting.stop_mirror, folder, "mirror", ("→", "$secondary"))


def _project(project: ProjectInfo) -> MenuItem:
    return MenuItem(
        project["name"],
        "Enter excludes, renames, merges or forgets this project.",
        upkeep.manage_project,
        project,
        "excluded" if project["excluded"] else count_of(project["records"], "record"),
        ("○", CAUTION) if project["excluded"] else ("●", GOOD),
        [("Known by", str(each)) for each in project["identities"]],
    )


def _settings(
    status: VaultStatus, settings: list[SettingInfo], is_demo: bool
) -> Iterator[MenuItem]:
    for each in settings:
        value = {"": "automatic", "True": "yes", "False": "no"}.get(
            shown := str(each["value"]), shown
        )
        title = setting_word(each["name"])
        yield MenuItem(title, f"{each['help']}.", upkeep.change_setting, each, value)
    if status["index"]["model"] is None and not is_demo:
        about = "Until then, search works by keywords alone."
        yield MenuItem("Fetch the search model", about, upkeep.fetch_model)


def _safety(status: VaultStatus) -> Iterator[MenuItem]:
    yield MenuItem("Lock", "Drops the key. No agent has any memory until you unlock.", upkeep.lock)
    about = "It unlocks the vault, and stands between an agent with a shell and your authority."
    aside = "" if status["has_passphrase"] else "none set"
    yield MenuItem("Change the passphrase", about, upkeep.change_passphrase, aside=aside)
    about = "With the keyring, the vault opens by itself when an agent needs it. Enter switches."
    is_on = status["has_keyring"]
    yield MenuItem(
        "Unlock from the keyring", about, upkeep.use_keyring, not is_on, "on" if is_on else "off"
    )
    about = "The raw SQLCipher key, with which other tools can read vault.db."
    yield MenuItem("Show the key", about, upkeep.show_key)
    yield MenuItem("Check the vault", "Compares every record with the signed ledger.", upkeep.check)
