"""`review`: the weekly round."""

from collections.abc import Sequence
from typing import Annotated

import typer

from memvault.types import Record
from tui.cli.framework import ProjectOption, command, emit, owner, project_to_read
from tui.cli.render import console, local_time, print_records, safe
from vault.model.briefing import SHORT_ID
from vault.model.errors import VaultError
from vault.protocol.records import (
    REVIEW,
    REVIEW_ACCEPT,
    REVIEW_DISMISS,
    REVIEW_KEEP_BOTH,
    REVIEW_SUPERSEDE,
    Review,
    WithReason,
)

Pair = tuple[str, str] | None


def register(app: typer.Typer) -> None:
    command(app, "review", "Decide")(review)


def review(
    project: ProjectOption = None,
    keep_both: Annotated[
        Pair, typer.Option(metavar="ID ID", help="Stop listing a pair: both are true.")
    ] = None,
    supersede: Annotated[
        Pair, typer.Option(metavar="OLD NEW", help="End OLD in favour of NEW.")
    ] = None,
    accept: Annotated[
        int | None, typer.Option(metavar="NUMBER", help="Save a suggestion as your own record.")
    ] = None,
    dismiss: Annotated[
        int | None, typer.Option(metavar="NUMBER", help="Drop a suggestion.")
    ] = None,
) -> None:
    """The weekly round: likely changes, suggestions, look-alikes, stale tasks and expiries."""
    if sum(option is not None for option in (keep_both, supersede, accept, dismiss)) > 1:
        raise VaultError(
            "invalid",
            "Nothing was done. Give only one of --keep-both, --supersede, --accept and --dismiss.",
        )
    with owner(project_to_read(project)) as client:
        if keep_both:
            emit(client.call(REVIEW_KEEP_BOTH, ids=list(keep_both)), "Kept both.")
        elif supersede:
            old, new = supersede
            emit(client.call(REVIEW_SUPERSEDE, keep=new, drop=old), f"{new} replaces {old}.")
        elif accept is not None:
            saved = client.call(REVIEW_ACCEPT, number=accept)
            emit(saved, f"Saved as {saved['id'][:SHORT_ID]}.")
        elif dismiss is not None:
            emit(client.call(REVIEW_DISMISS, number=dismiss), "Dismissed.")
        else:
            found = client.call(REVIEW)
            emit(found, lambda: _print_round(found))


def _print_round(found: Review) -> None:
    out = console()
    if not any(found.values()):
        out.print(safe("Nothing needs a look."))
    expiring: list[WithReason] = [
        {**r, "why": f"expires {local_time(r['expires_at'])}"} for r in found["expiring"]
    ]
    suggested: list[Record] = [
        {
            **suggestion["turn"],
            "id": str(suggestion["number"]),
            "text": suggestion["text"],
            "kind": suggestion["kind"],
            "project": suggestion["project"],
            "speaker": None,
        }
        for suggestion in found["suggestions"]
    ]
    parts: Sequence[tuple[str, str, Sequence[Sequence[Record]]]] = (
        (
            "Outdated?",
            "memvault review --supersede OLD NEW, or --keep-both OLD NEW",
            [[pair["older"], {**pair["newer"], "text": pair["said"]}] for pair in found["changes"]],
        ),
        ("Worth keeping?", "memvault review --accept NUMBER, or --dismiss NUMBER", [suggested]),
        (
            "Look-alikes",
            "memvault review --supersede OLD NEW, or --keep-both ID ID",
            [[pair["older"], pair["newer"]] for pair in found["look_alikes"]],
        ),
        ("Untouched for two weeks", "memvault complete ID, or revoke ID", [found["stale"]]),
        (
            "Expiring within a week",
            "memvault confirm ID keeps a proposal; edit ID --expires WHEN moves an expiry",
            [expiring],
        ),
    )
    for heading, next_step, groups in parts:
        if any(groups):
            out.print(safe(heading, "bold"), safe(f" {next_step}", "dim"))
            for records in groups:
                print_records(records, "")
                out.print()
