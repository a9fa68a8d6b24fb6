"""`forget`: a preview, a question, and a receipt."""

from collections.abc import Sequence
from typing import Annotated

import typer

from memvault.types import Record
from tui.cli.framework import (
    Yes,
    command,
    emit,
    has_terminal,
    owner,
    project_argument,
    require_consent,
)
from tui.cli.render import console, print_records, safe
from tui.wording import also_erased, why_erased
from vault.model.text import count_of
from vault.protocol.records import ERASE, ERASE_PREVIEW, ErasePreview, Receipt, WithReason


def register(app: typer.Typer) -> None:
    command(app, "forget", "Decide")(forget)


def forget(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...")] = None,
    conversation: Annotated[str | None, typer.Option(help="All of one conversation.")] = None,
    project: Annotated[str | None, typer.Option(help="All of one project.")] = None,
    agent: Annotated[str | None, typer.Option(help="All that one agent wrote.")] = None,
    keep_sources: Annotated[
        bool, typer.Option("--keep-sources", help="Keep the turns that it came from.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would go.")] = False,
    yes: Yes = False,
) -> None:
    """Erase records for good, with their versions, sources and all that was derived from them."""
    selector = {
        "ids": ids,
        "conversation": conversation,
        "project": project_argument(project),
        "agent": agent,
        "keep_sources": keep_sources,
    }
    with owner() as client:
        if dry_run or not yes:
            preview = client.call(ERASE_PREVIEW, **selector, dry_run=True)
            if dry_run:
                would_be = {**preview, "erased": preview["would_erase"], "dry_run": True}
                emit(would_be, lambda: _print_preview(preview, stderr=False))
                return
            if has_terminal():
                _print_preview(preview, stderr=True)
            require_consent(f"Erase {count_of(preview['count'], 'record')} for good?", yes)
        receipt = client.call(ERASE, **selector)
    lines = [f"Erased {count_of(receipt['count'], 'record')}.", *_aftermath(receipt)]
    emit(receipt, "\n".join(lines))


def _print_preview(preview: ErasePreview, *, stderr: bool) -> None:
    out = console(stderr=stderr)
    going: list[WithReason] = [{**r, "why": why_erased(r["why"])} for r in preview["items"]]
    sections: dict[str, Sequence[Record]] = {
        f"This would erase {count_of(preview['count'], 'record')}:": going,
        "These look alike and would stay. Add their ids to erase them too:": preview["look_alikes"],
        "These came from the same turns, and would stay:": preview["supported"],
    }
    for heading, records in sections.items():
        if records:
            out.print(safe(heading, "bold"))
            print_records(records, "", stderr=stderr)
            out.print()
    out.print(safe("\n".join(_aftermath(preview))))


def _aftermath(receipt: Receipt) -> list[str]:
    return [
        *(f"Also: {line}" for line in also_erased(receipt)),
        *(f"Out of reach: {line}" for line in receipt["out_of_reach"]),
    ]
