"""Taking memory out: an export, or a folder of Markdown that follows the vault."""

import os
from datetime import date
from typing import TYPE_CHECKING

from sync.mirror.protocol import MIRROR_START, MIRROR_STOP, MirrorInfo
from sync.progress import OnProgress, Progress
from tui.dialogs.form import Field, Form, Values, choice, tick
from tui.dialogs.messages import Notice, Question
from tui.dialogs.picker import Option, Picker
from tui.dialogs.progress import Report, with_progress
from tui.display import CAUTION, MUTED
from tui.flows.deciding import done
from tui.flows.passphrases import chosen_passphrase
from tui.flows.places import project_names, typed_path
from tui.shell import Shell
from tui.widgets.blocks import paragraph
from tui.wording import MIRROR_WARNING
from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.model.text import count_of

if TYPE_CHECKING:
    from sync.export import Format

_FORMATS: "dict[Format, tuple[str, str, str]]" = {
    "bundle": ("Bundle", "encrypted; all of it", ".age"),
    "markdown": ("Markdown", "not encrypted; to read", ".md"),
    "csv": ("CSV", "not encrypted; for a spreadsheet", ".csv"),
    "pam": ("Portable AI Memory", "not encrypted; for other products", ".json"),
}


def as_on_progress(report: Report) -> OnProgress:
    def on_progress(progress: Progress) -> None:
        report(progress.stage, progress.done / progress.total if progress.total else None)

    return on_progress


async def export(app: Shell) -> None:
    from sync import export as exports
    from sync.bundle.envelope import Lock
    from sync.bundle.wording import describe_left_out

    options = [Option(name, label, aside) for name, (label, aside, _) in _FORMATS.items()]
    if (format := await app.push_screen_wait(Picker("Export as", options))) is None:
        return
    label, _, suffix = _FORMATS[format]

    async def write(values: Values) -> Json:
        path, lock = typed_path(values["path"]), None
        if os.path.lexists(path):
            raise VaultError("invalid", f"{path} exists, and was left alone. Choose another name.")
        if format == "bundle":
            lock = Lock(passphrase=await chosen_passphrase(app, values))
        projects = [values["project"]] if values["project"] else []

        async def work(report: Report) -> Json:
            return await app.link.run(
                lambda owner: exports.export(
                    owner,
                    path,
                    format,
                    lock=lock,
                    projects=projects,
                    on_progress=as_on_progress(report),
                )
            )

        return await with_progress(app, "Exporting", work)

    fields = [
        Field("path", "File", "path", value=f"~/memvault-{date.today()}{suffix}", required=True),
        choice("project", "Project", await project_names(app), none="the whole vault"),
    ]
    intro = exports.PLAIN_WARNING
    if format == "bundle":
        intro = "Choose a passphrase for this file. memvault and age can both open it with that."
        fields.append(Field("passphrase", "Passphrase", "secret", required=True))
        fields.append(Field("again", "Again", "secret", required=True))
    if result := await app.push_screen_wait(
        Form(f"Export: {label}", fields, write, intro, "Export")
    ):
        count = paragraph(f"{count_of(result['records'], 'record')} written to:", "bold")
        blocks = [count, paragraph(str(result["path"]), MUTED)]
        if result["left_out"]:
            blocks.append(paragraph(describe_left_out(result["left_out"]), CAUTION))
        app.push_screen(Notice("Exported", blocks))


async def start_mirror(app: Shell) -> None:
    app.require_own_vault("A mirror")

    async def start(values: Values) -> MirrorInfo:
        return await app.link.call(
            MIRROR_START,
            folder=str(typed_path(values["folder"])),
            projects=[values["project"]] if values["project"] else [],
            with_global=values["with_global"],
        )

    fields = [
        Field("folder", "Folder", "path", hint="such as ~/notes/memory", required=True),
        choice("project", "Project", await project_names(app), none="all projects"),
        tick("with_global", "Include what applies to every project", True),
    ]
    if await app.push_screen_wait(
        Form("Mirror to Markdown", fields, start, MIRROR_WARNING, "Start")
    ):
        app.flash(done("Mirroring"))


async def stop_mirror(app: Shell, folder: str) -> None:
    words = [paragraph(f"The files in {folder} stay, and forgetting no longer reaches them.")]
    if await app.push_screen_wait(Question("Stop mirroring?", words, "Stop", danger=True)):
        await app.link.call(MIRROR_STOP, folder=folder)
        app.flash(done("Stopped mirroring"))
