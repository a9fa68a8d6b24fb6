"""What `memvault import` shows and asks."""

import os
import re
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path

from rich.filesize import decimal
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from memvault.system.streams import TERMINAL, is_terminal
from sync.importers import run
from sync.importers.discover import Place, discover
from sync.importers.formats import claude_code, codex
from sync.importers.protocol import IMPORT_FOLLOW, IMPORT_LIST, Following
from sync.importers.report import Report
from sync.importers.scan import Origin
from tui.cli.framework import (
    emit,
    has_terminal,
    invocation,
    owner,
    read_answer,
    require_consent,
    tell,
)
from tui.cli.render import console, local_time, print_table, safe
from tui.wording import SHOWN_PROBLEMS, import_summary, undo_summary
from vault.model.errors import VaultError
from vault.model.text import count_of
from vault.server.client import Client
from vault.server.owner_client import OwnerClient

_STYLES = {"title": "bold", "plain": "", "quiet": "dim", "warning": "yellow"}
_QUIET_SECONDS = 2
_LOGGED_EVERY_SECONDS = 5


def invite_paste() -> None:
    tell("Paste the memories, then press Enter and Ctrl-D.")


def import_origins(
    origins: Sequence[Origin], options: run.Options, *, yes: bool, dry_run: bool
) -> None:
    with owner() as client:
        if dry_run:
            report = _preview(client, origins, options)
            return emit(
                {**report.as_json(), "dry_run": True}, lambda: print_report(report, done=False)
            )
        report = import_into(client, origins, options, yes=yes)
    return emit(report.as_json(), lambda: print_report(report, done=True))


def import_into(
    client: Client, origins: Sequence[Origin], options: run.Options, *, yes: bool
) -> Report:
    if not yes:
        options = _ask(client, origins, options)
    with _progress("Importing") as on_progress:
        report = run.run(client, origins, options, on_progress)
    return _require_something(report)


def listen_to_the_terminal() -> None:
    """The memories may have come down a pipe while a person sits at the keyboard."""
    if is_terminal(sys.stderr) and not has_terminal():
        with suppress(OSError), open(TERMINAL, "rb", buffering=0) as terminal:
            os.dup2(terminal.fileno(), 0)


def _preview(client: Client, origins: Sequence[Origin], options: run.Options) -> Report:
    with _progress("Reading") as on_progress:
        return _require_something(run.preview(client, origins, options, on_progress))


def _require_something(report: Report) -> Report:
    if report.has_failed:
        for problem in report.problems[1:SHOWN_PROBLEMS]:
            tell(f"Skipped {problem}")
        raise VaultError("invalid", f"Nothing was imported. {report.reason}", "unreadable")
    return report


def _ask(client: Client, origins: Sequence[Origin], options: run.Options) -> run.Options:
    while True:
        report = _preview(client, origins, options)
        if not has_terminal():
            if not invocation.as_json:
                print_report(report, done=False)
            require_consent("Import?", yes=False)
        if not report.added:
            return options
        print_report(report, done=False, stderr=True)
        choices = {"y": "import"}
        if report.added > report.kinds["turn"] + report.kinds["event"] and not options.confirm:
            choices["c"] = "import and confirm it all, rules included"
        if report.kinds["turn"] and not options.extract:
            choices["x"] = "first look for facts in what you said"
        if not options.private:
            choices["p"] = "first mark it all private, so that most agents do not see it"
        menu = "; ".join(f"{key}: {meaning}" for key, meaning in choices.items())
        answer = read_answer(f"\n{menu}; n: cancel. [{'/'.join(choices)}/N]").lower()
        answer = "y" if answer == "yes" else answer
        if answer not in choices:
            raise VaultError("invalid", "Nothing was imported.", "declined")
        if answer in ("y", "c"):
            return replace(options, confirm=options.confirm or answer == "c")
        options = (
            replace(options, extract=True) if answer == "x" else replace(options, private=True)
        )


@contextmanager
def _progress(doing: str) -> Iterator[run.OnProgress]:
    """A bar on a terminal, else a line now and then. A quick import shows neither."""
    out = console(stderr=True)
    columns = (
        TextColumn(doing),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.description}"),
    )
    bar = Progress(*columns, console=out, transient=True, redirect_stdout=False)
    task = bar.add_task("", total=1)
    due, latest = time.monotonic() + _QUIET_SECONDS, Report()

    def show(share: float, report: Report) -> None:
        nonlocal due, latest
        latest, counts = report, f"{report.added:,} new, {report.skipped:,} skipped"
        bar.update(task, completed=share, description=counts)
        if time.monotonic() >= due and share < 1:
            due = time.monotonic() + _LOGGED_EVERY_SECONDS
            bar.start() if out.is_terminal else tell(f"{doing}: {share:.0%}, {counts}")

    try:
        yield show
    except (VaultError, KeyboardInterrupt):
        if latest.id and latest.added:
            tell(
                f"Stopped after {count_of(latest.added, 'record')}. Run the same command again to "
                f"go on, or `memvault import --undo {latest.id}` to take them back."
            )
        raise
    finally:
        if bar.live.is_started:
            bar.stop()


def print_report(report: Report, *, done: bool, stderr: bool = False) -> None:
    out = console(stderr=stderr)
    for line, tone in import_summary(report, done=done):
        out.print(safe(line, _STYLES[tone]), soft_wrap=True)
    if done and report.added:
        out.print(safe(f"To take it back: memvault import --undo {report.id}", "dim"))


def import_discovered(pick: str | None, options: run.Options, *, yes: bool, dry_run: bool) -> None:
    """Nothing is opened until the owner picks it, and `--yes` picks nothing."""
    places = discover(Path.home(), os.environ)
    if pick is None and places and has_terminal() and not invocation.as_json:
        _print_places(places)
        pick = read_answer("Import which? Numbers, or Enter for none:")
        if not pick:
            return tell("Nothing was imported.")
    if pick is None:
        items = [
            {"number": number, **asdict(place), "paths": list(map(str, place.paths))}
            for number, place in enumerate(places, 1)
        ]
        reason = "nothing was picked; add --pick and numbers" if places else "nothing was found"
        result = {"format": None, "added": 0, "skipped": 0, "reason": reason, "items": items}
        emit(result, lambda: _print_places(places))
        return tell(f"Nothing was imported: {reason}.")
    offered = {str(number): place for number, place in enumerate(places, 1)}
    numbers = dict.fromkeys(re.findall(r"[^\s,]+", pick))
    if not numbers or not numbers.keys() <= offered.keys():
        raise VaultError("invalid", "Pick by the numbers that `memvault import --discover` shows.")
    paths = [path for number in numbers for path in offered[number].paths]
    return import_origins(paths, options, yes=yes, dry_run=dry_run)


def _print_places(places: Sequence[Place]) -> None:
    rows = (
        (n, p.product, p.holds, p.files, decimal(p.size), os.path.commonpath(p.paths))
        for n, p in enumerate(places, 1)
    )
    headings = ("", "Product", "Holds", "Files", "Size", "Where")
    print_table(headings, rows, "The usual places are empty. Name a file with `import PATH`.")


def follow(client: OwnerClient, is_on: bool) -> Following:
    formats = {"claude": claude_code, "codex": codex} if is_on else {}
    folders = {
        name: os.path.abspath(module.config_folder(Path.home(), os.environ))
        for name, module in formats.items()
    }
    return client.call(IMPORT_FOLLOW, clients=folders)


def set_following(is_on: bool) -> None:
    with owner() as client:
        result = follow(client, is_on)
    records = count_of(result["records"], "record")
    if is_on:
        lines = [
            f"Following the memory files in {' and '.join(result['folders'])}: {records} so far."
        ]
        lines += [*result["problems"], "To stop: memvault import --no-follow"]
    else:
        lines = [f"No files are followed. The vault keeps {records} from them."]
        lines += (
            [f"To erase them: memvault import --undo {result['id']}"] if result["records"] else []
        )
    emit(result, "\n".join(lines))


def list_imports() -> None:
    with owner() as client:
        result = client.call(IMPORT_LIST)
    rows = [
        (each["id"], local_time(each["at"]), each["records"], each["source"], each["file"])
        for each in result["items"]
    ]
    headings = ("Id", "When", "Records", "Source", "First file")
    emit(result, lambda: print_table(headings, rows, "Nothing has been imported yet."))


def undo_import(prefix: str, *, yes: bool, dry_run: bool) -> None:
    with owner() as client:
        found = [e for e in client.call(IMPORT_LIST)["items"] if e["id"].startswith(prefix)]
        if len(found) != 1 or not prefix:
            raise VaultError("not_found", "That names no single import. See `import --list`.")
        import_id, records = found[0]["id"], count_of(found[0]["records"], "record")
        if dry_run:
            return emit({**found[0], "dry_run": True}, f"This would erase {records}.")
        require_consent(f"Erase its {records}, also any that you have confirmed or edited?", yes)
        result = run.undo(client, import_id)
    return emit(result, "\n".join(undo_summary(result)))
