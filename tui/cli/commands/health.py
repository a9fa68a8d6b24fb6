"""`check` and `doctor`."""

from typing import Annotated, cast

import typer

from tui.cli.framework import command, emit, owner
from vault.home import Home
from vault.model.errors import VaultError
from vault.model.text import count_of
from vault.protocol.daemon import CHECK, REPAIR, Checked, ProblemInfo, Repaired

_UNOPENABLE: ProblemInfo = {
    "code": "damaged",
    "message": "The database is too damaged to open.",
    "fix": "Run `memvault check --repair`.",
}


class Diagnosis(Checked):
    notes: list[ProblemInfo]
    system: dict[str, str]


def register(app: typer.Typer) -> None:
    command(app, "check", "The vault")(check)
    command(app, "doctor", "The vault")(doctor)


def check(
    repair: Annotated[
        bool,
        typer.Option(
            "--repair",
            help="Rebuild the index. If there is damage, salvage what is readable into a new "
            "database, and keep the original.",
        ),
    ] = False,
) -> None:
    """Verify every page, every signature, and every record against its signed history."""
    with owner() as client:
        try:
            report = client.call(REPAIR if repair else CHECK)
        except VaultError as error:
            if error.reason != "damaged":
                raise
            # Unlocking is what found the damage, and the daemon now holds the key for a repair.
            report = client.call(REPAIR) if repair else {"ok": False, "problems": [_UNOPENABLE]}
    lines = _repair_lines(cast(Repaired, report)) if repair else []
    _finish(report, [*lines, *_problem_lines(report["problems"])], "The vault is sound.")


def doctor() -> None:
    """Look for what is wrong with this installation. Its output is safe to paste in public."""
    from tui.cli.diagnosis import describe_system, diagnose

    problems: list[ProblemInfo] = []
    notes: list[ProblemInfo] = []
    for code, message, fix, is_fault in diagnose(Home()):
        # A full disk, say, is found in the folder and then again by the daemon.
        if all(each["code"] != code for each in problems + notes):
            (problems if is_fault else notes).append({"code": code, "message": message, "fix": fix})
    system = describe_system()
    lines = [
        ", ".join(f"{name} {value}" for name, value in system.items()),
        *_problem_lines(problems),
        *_problem_lines(notes, "Note"),
    ]
    report: Diagnosis = {"ok": not problems, "problems": problems, "notes": notes, "system": system}
    _finish(report, lines, "No problems found.")


def _finish(report: Checked, lines: list[str], all_well: str) -> None:
    emit(report, "\n".join([*lines, all_well] if report["ok"] else lines))
    if not report["ok"]:
        raise typer.Exit(1)


def _problem_lines(problems: list[ProblemInfo], label: str = "Problem") -> list[str]:
    return [f"{label}: {each['message']} {each['fix']}" for each in problems]


def _repair_lines(report: Repaired) -> list[str]:
    if not report["salvaged"]:
        return ["Rebuilt the search index and the totals."]
    lines = [f"Salvaged {count_of(report['kept'], 'record')} into a new database."]
    if report["held"]:
        lines.append(f"Altered, and so held in the inbox for you: {', '.join(report['held'])}.")
    if report["lost"]:
        lines.append(
            f"Lost: {count_of(len(report['lost']), 'record')}. `memvault import FILE --own` brings "
            "back those that a backup has."
        )
    if report["incomplete_tables"]:
        lines.append(f"Could not read all of: {', '.join(report['incomplete_tables'])}.")
    return [*lines, f"The original is kept as {report['original']}."]
