"""Backups: choosing their folder, making one now, and restoring one."""

from pathlib import Path
from typing import TYPE_CHECKING

from sync.backup.protocol import BACKUP_NOW, BACKUP_OFF, BACKUP_SET, BackupInfo
from tui.backup_wording import HOW_BACKUPS_GO, SUGGESTED_FOLDER, made, same_disk_caution
from tui.dialogs.form import Field, Form, Values
from tui.dialogs.messages import Notice, Question
from tui.dialogs.progress import Report, with_progress
from tui.display import CAUTION, MUTED, line
from tui.flows.deciding import done
from tui.flows.exporting import as_on_progress
from tui.flows.places import typed_path
from tui.link import in_thread
from tui.shell import Shell
from tui.widgets.blocks import Block, bullet, gap, paragraph
from vault.model.presentation import Json

if TYPE_CHECKING:
    from sync.bundle.reading import Bundle


async def choose_folder(app: Shell, cancel: str = "Cancel") -> None:
    app.require_own_vault("A backup")

    async def save(values: Values) -> BackupInfo:
        await app.link.call(BACKUP_SET, folder=str(typed_path(values["folder"])))
        return await app.link.call(BACKUP_NOW)

    present = app.status and app.status.get("backup_folder")
    field = Field("folder", "Folder", "path", present or SUGGESTED_FOLDER, required=True)
    intro = "Best on another disk, or in a folder that a cloud service copies. It is all encrypted."
    form = Form("Back up every day", [field], save, intro, "Back up", cancel)
    if backup := await app.push_screen_wait(form):
        cautions = same_disk_caution(Path(backup["file"]).parent, app.home)
        blocks = [paragraph(made(backup)), gap, paragraph(HOW_BACKUPS_GO)]
        blocks += [paragraph(each, CAUTION) for each in cautions]
        await app.push_screen_wait(Notice("Backups are on", blocks))


async def back_up_now(app: Shell) -> None:
    app.flash(line("Backing up…", MUTED))
    app.flash(done(made(await app.link.call(BACKUP_NOW))))


async def turn_off(app: Shell) -> None:
    words = [paragraph("Those that were made stay, and forgetting no longer reaches them.")]
    if await app.push_screen_wait(Question("Stop making backups?", words, "Stop", danger=True)):
        await app.link.call(BACKUP_OFF)
        app.flash(done("Backups are off"))


async def restore(app: Shell, file: str = "") -> None:
    if (bundle := await open_backup(app, file)) is None:
        return
    preview = await _merge(app, bundle, dry_run=True)
    if await app.push_screen_wait(Question("Restore this backup?", preview, "Restore")):
        await restore_opened(app, bundle)


async def open_backup(app: Shell, file: str = "", cancel: str = "Cancel") -> "Bundle | None":
    """It needs no vault, so a wrong file or code leaves no empty one behind."""
    from sync.backup.restoring import find_backup, recovery_key
    from sync.bundle.reading import open_bundle

    async def read(values: Values) -> "Bundle":
        key = recovery_key(values["code"])
        path = await in_thread(lambda: find_backup(typed_path(values["path"]), key))

        async def work(report: Report) -> "Bundle":
            return await in_thread(lambda: open_bundle(path, key, as_on_progress(report), own=True))

        return await with_progress(app, "Opening", work)

    fields = [
        Field(
            "path", "Backup", "path", file, "its file, or its folder for the newest", required=True
        ),
        Field("code", "Recovery code", "secret", hint="of the vault that made it", required=True),
    ]
    return await app.push_screen_wait(Form("Restore a backup", fields, read, "", "Open", cancel))


async def restore_opened(app: Shell, bundle: "Bundle") -> None:
    await app.push_screen_wait(Notice("Restored", await _merge(app, bundle, dry_run=False)))


async def _merge(app: Shell, bundle: "Bundle", *, dry_run: bool) -> list[Block]:
    from sync.bundle.importing import import_bundle
    from sync.bundle.wording import describe_bundle, describe_import

    async def work(report: Report) -> Json:
        on_progress = as_on_progress(report)
        return await app.link.run(
            lambda it: import_bundle(it, bundle, own=True, dry_run=dry_run, on_progress=on_progress)
        )

    result = await with_progress(app, "Comparing" if dry_run else "Restoring", work)
    outcome = [paragraph(describe_import(result)), *map(bullet, result["out_of_reach"])]
    return [paragraph(describe_bundle(bundle), MUTED), gap, *outcome]
