"""Bringing memory in: choose a source, see what would come, agree."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from rich import filesize

from sync.importers.protocol import ImportInfo
from tui.dialogs.form import Field, Form, Values, choice, tick
from tui.dialogs.import_preview import ImportPreview
from tui.dialogs.messages import Notice, Question
from tui.dialogs.picker import Option, Picker
from tui.dialogs.progress import Report, with_progress
from tui.display import CAUTION, MUTED
from tui.flows.deciding import done
from tui.flows.exporting import as_on_progress
from tui.flows.places import project_names, typed_path
from tui.link import Declined, in_thread
from tui.shell import Shell
from tui.widgets.blocks import Block, bullet, gap, paragraph, section
from tui.wording import import_summary, undo_summary
from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.model.text import count_of

if TYPE_CHECKING:
    from sync.importers.report import Report as Findings

_STYLES = {"title": "bold", "plain": "", "quiet": MUTED, "warning": CAUTION}
_DATE_ORDERS = [
    Option("", "as the files show"),
    Option("dmy", "day first", "01/02 is in February"),
    Option("mdy", "month first", "01/02 is in January"),
]
_SOURCES = "A ChatGPT or Claude export, an agent's notes, a memvault bundle, Markdown or CSV."


async def import_memory(app: Shell, cancel: str = "Cancel") -> None:
    from sync.importers.discover import discover
    from sync.importers.scan import is_bundle

    places = [] if app.is_demo else await in_thread(lambda: discover(Path.home(), os.environ))
    paths: Sequence[Path] | None = ()
    if places:
        options = [
            Option(each.paths, f"{each.product}: {each.holds}", filesize.decimal(each.size))
            for each in places
        ]
        options.append(Option((), "A file or folder of my choice…"))
        intro = "Found on this machine. Nothing has been read yet."
        picker = Picker("Import from", options, intro=intro, cancel=cancel.lower())
        if (paths := await app.push_screen_wait(picker)) is None:
            return

    async def check(values: Values) -> Values:
        chosen = paths or [typed_path(values["path"])]
        if not os.path.exists(chosen[0]):
            raise VaultError("not_found", f"There is nothing at {chosen[0]}. Check the path.")
        return {**values, "paths": chosen, "project": values["project"] or None}

    form = [
        *(
            []
            if paths
            else [Field("path", "Path", "path", hint="a file or a folder", required=True)]
        ),
        choice("project", "Project", await project_names(app), none="as the files say"),
        Field("dates", "Dates", "choice", options=_DATE_ORDERS),
        tick("extract", "Propose facts from what I said in conversations"),
        tick("confirm", "Confirm all that it adds, rules included"),
        tick("private", "Private: hidden from most agents"),
        Field("encoding", "Encoding", hint="only if letters look wrong: windows-1250"),
    ]
    intro = "You will see what would come in before anything does." if paths else _SOURCES
    if wanted := await app.push_screen_wait(Form("Import", form, check, intro, "Preview", cancel)):
        is_ours = await in_thread(lambda: is_bundle(wanted["paths"][0]))
        if is_ours and wanted["private"]:
            raise VaultError("invalid", "A bundle keeps its own marks. Import it without Private.")
        await (_import_bundle if is_ours else _import_files)(app, wanted)


async def undo_import(app: Shell, batch: ImportInfo) -> None:
    from sync.importers import run

    count = count_of(batch["records"], "record")
    words = [paragraph(f"Its {count} are erased, and what they replaced is current again.")]
    if await app.push_screen_wait(Question("Undo this import?", words, "Undo it", danger=True)):
        result = await app.link.run(lambda owner: run.undo(owner, batch["id"]))
        app.flash(done(" ".join(undo_summary(result))))


async def _import_files(app: Shell, wanted: Values) -> None:
    from sync.importers import run

    options = run.Options(
        project=wanted["project"],
        extract=wanted["extract"],
        confirm=wanted["confirm"],
        private=wanted["private"],
        encoding=wanted["encoding"].strip() or None,
        date_order=wanted["dates"] or None,
    )

    async def go(title: str, step: "Callable[..., Findings]") -> "Findings":
        async def work(report: Report) -> "Findings":
            def on_progress(share: float, so_far: "Findings") -> None:
                report(f"{count_of(so_far.added, 'record')} so far", share)

            return await app.link.run(lambda c: step(c, wanted["paths"], options, on_progress))

        return await with_progress(app, title, work)

    found = await go("Reading", run.preview)
    if not (found.added or found.marked):
        title = "Nothing could be read" if found.has_failed else "Nothing new"
        await app.push_screen_wait(Notice(title, [paragraph(found.reason or "")]))
        return
    preview = ImportPreview(_findings(found, done=False), is_private=options.private)
    if await app.push_screen_wait(preview):
        options = replace(options, private=preview.is_private)
        with _warning_if_stopped(app):
            stored = await go("Importing", run.run)
        await app.push_screen_wait(Notice("Imported", _findings(stored, done=True)))


def _findings(found: "Findings", *, done: bool) -> list[Block]:
    return [paragraph(text, _STYLES[tone]) for text, tone in import_summary(found, done=done)]


async def _import_bundle(app: Shell, wanted: Values) -> None:
    from sync.bundle.envelope import Key, needs_passphrase
    from sync.bundle.importing import import_bundle
    from sync.bundle.reading import Bundle, open_bundle
    from sync.bundle.wording import describe_bundle, describe_import

    path = wanted["paths"][0]

    async def unlock(values: Values) -> tuple[Bundle, bool]:
        def read(report: Report) -> Bundle:
            if "identity" in values:
                key = Key.from_file(typed_path(values["identity"]))
            else:
                key = Key(passphrase=values["passphrase"])
            return open_bundle(path, key, as_on_progress(report), own=values["own"])

        opened = await with_progress(app, "Opening", lambda report: in_thread(lambda: read(report)))
        return opened, values["own"]

    form = [
        Field("passphrase", "Passphrase", "secret", hint="the bundle's own", required=True)
        if needs_passphrase(path)
        else Field(
            "identity", "Key file", "path", hint="the age or SSH key that opens it", required=True
        ),
        tick("own", "It is my own: keep its rules and confirmations"),
    ]
    if not (
        opened := await app.push_screen_wait(Form("Open the bundle", form, unlock, "", "Open"))
    ):
        return
    bundle, own = opened

    async def go(title: str, *, dry_run: bool) -> list[Block]:
        async def work(report: Report) -> Json:
            terms = {"own": own, "project": wanted["project"], "dry_run": dry_run}
            on_progress = as_on_progress(report)
            return await app.link.run(
                lambda owner: import_bundle(owner, bundle, **terms, on_progress=on_progress)
            )

        result = await with_progress(app, title, work)
        outcome = describe_import(result)
        return [
            paragraph(describe_bundle(bundle), MUTED),
            gap,
            paragraph(outcome),
            section("Out of reach", [bullet(each) for each in result["out_of_reach"]], CAUTION),
        ]

    preview = await go("Comparing", dry_run=True)
    if await app.push_screen_wait(Question("Import this bundle?", preview, "Import")):
        with _warning_if_stopped(app):
            outcome = await go("Importing", dry_run=False)
        await app.push_screen_wait(Notice("Imported", outcome))


@contextmanager
def _warning_if_stopped(app: Shell) -> Iterator[None]:
    """An import is stored in parts, so stopping it does not take back what came in."""
    try:
        yield
    except Declined:
        app.notify("What came in before the stop stays. Import it again to finish.", timeout=8)
        raise
