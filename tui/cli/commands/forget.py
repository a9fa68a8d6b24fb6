"""`forget` and `mark`: a preview, a question, and a receipt."""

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
from tui.wording import also_erased, removed_words, why_erased
from vault.model.errors import VaultError
from vault.model.text import count_of
from vault.protocol.records import (
    ERASE,
    ERASE_PREVIEW,
    MARK,
    CutPreview,
    ErasePreview,
    Receipt,
    WithReason,
)

_SHOWN = 20


def register(app: typer.Typer) -> None:
    command(app, "forget", "Decide")(forget)
    command(app, "mark", "Decide")(mark)


def forget(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="The records.")] = None,
    about: Annotated[
        str | None, typer.Option(metavar="WORDS", help="All that names a person or a subject.")
    ] = None,
    conversation: Annotated[str | None, typer.Option(help="All of one conversation.")] = None,
    project: Annotated[str | None, typer.Option(help="All of one project.")] = None,
    agent: Annotated[str | None, typer.Option(help="All that one agent wrote.")] = None,
    keep_sources: Annotated[
        bool, typer.Option("--keep-sources", help="Keep the turns that it came from.")
    ] = False,
    broad: Annotated[
        bool, typer.Option("--broad", help="Go on even if the subject is very common.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would go.")] = False,
    yes: Yes = False,
) -> None:
    """Erase records for good, with their versions, their sources and every repeat."""
    selector = {
        "ids": ids,
        "about": about,
        "conversation": conversation,
        "project": project_argument(project),
        "agent": agent,
        "keep_sources": keep_sources,
    }
    with owner() as client:
        if dry_run:
            shown = client.call(ERASE_PREVIEW, **selector, dry_run=True)
            would_be = {"erased": shown["would_erase"], "cut": shown["would_cut"], "dry_run": True}
            emit({**shown, **would_be}, lambda: _print_preview(shown, stderr=False))
            return
        receipt = None
        while receipt is None:
            token, agreed = None, broad
            if not yes or (about is not None and not broad and has_terminal()):
                preview = client.call(ERASE_PREVIEW, **selector, dry_run=True)
                _ask(preview, yes=yes, broad=broad)
                token, agreed = preview["token"], True
            try:
                receipt = client.call(ERASE, **selector, previewed=token, broad=agreed)
            except VaultError as error:
                if error.reason != "changed_since_preview":
                    raise
                console(stderr=True).print("The vault changed meanwhile, so nothing was erased.")
    emit(receipt, lambda: _print_receipt(receipt))


def mark(
    about: Annotated[
        str | None, typer.Option(metavar="WORDS", help="All that names a person or a subject.")
    ] = None,
    conversation: Annotated[str | None, typer.Option(help="All of one conversation.")] = None,
    off: Annotated[bool, typer.Option("--off", help="Take the mark back.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count the records.")] = False,
) -> None:
    """Mark a subject or a conversation as sensitive, in what is stored and what is said later."""
    with owner() as client:
        done = client.call(
            MARK, about=about, conversation=conversation, sensitive=not off, dry_run=dry_run
        )
    state = "no longer sensitive" if off else "sensitive"
    emit(done, f"{'Would be' if dry_run else 'Now'} {state}: {count_of(done['count'], 'record')}.")


def _ask(preview: ErasePreview, *, yes: bool, broad: bool) -> None:
    if not (preview["would_erase"] or preview["would_cut"] or preview["documents"]):
        return
    if not yes:
        if has_terminal():
            _print_preview(preview, stderr=True)
        work = _work("Erase", "cut", preview["count"], len(preview["would_cut"]))
        documents = ", and the frameworks' documents that it reaches" * bool(preview["documents"])
        require_consent(f"{work}{documents}, for good?", yes)
    if preview["warning"] and not broad:
        require_consent(f"{preview['warning']} Forget it in all of them?", False)


def _work(erase: str, cut: str, erased: int, shortened: int) -> str:
    more = f" and {cut} sentences from {count_of(shortened, 'other')}" if shortened else ""
    return f"{erase} {count_of(erased, 'record')}{more}"


def _print_preview(preview: ErasePreview, *, stderr: bool) -> None:
    going: list[WithReason] = [{**r, "why": why_erased(r["why"])} for r in preview["items"]]
    cuts: list[CutPreview] = [{**cut, "text": removed_words(cut)} for cut in preview["cuts"]]
    near = preview["related_items"] or preview["look_alikes"]
    cut_from = count_of(len(preview["would_cut"]), "record")
    sections: dict[str, Sequence[Record]] = {
        f"This would erase {count_of(preview['count'], 'record')}:": going,
        f"It would cut these sentences from {cut_from}, and leave the rest:": cuts,
        "These look alike or lie near it, and would stay. Add their ids to erase them too:": near,
        "These came from the same turns, and would stay:": preview["supported"],
    }
    _print_sections(sections, stderr=stderr)
    lines = [*_aftermath(preview), *filter(None, [preview["warning"]])]
    if not (going or cuts or preview["documents"]):
        lines = ["Nothing names that subject."]
    console(stderr=stderr).print(safe("\n".join(lines)))


def _print_receipt(receipt: Receipt) -> None:
    lines = [f"{_work('Erased', 'cut', receipt['count'], len(receipt['cut']))}."]
    if receipt["related"]:
        left = count_of(len(receipt["related"]), "related record")
        lines.append(f"Left {left}: {' '.join(name[:8] for name in receipt['related'][:_SHOWN])}")
    console().print(safe("\n".join([*lines, *_aftermath(receipt)])))
    if mentions := receipt["still_mentioned"]:
        heading = f"Still mentioned in {count_of(len(mentions), 'record')}:"
        _print_sections({heading: receipt["mentions"][:_SHOWN]}, stderr=False)
    elif receipt["searched"]:
        console().print("A search finds no other mention of it.")


def _print_sections(sections: dict[str, Sequence[Record]], *, stderr: bool) -> None:
    out = console(stderr=stderr)
    for heading, records in sections.items():
        if records:
            out.print(safe(heading, "bold"))
            print_records(records, "", stderr=stderr)
            out.print()


def _aftermath(receipt: Receipt) -> list[str]:
    return [
        *(f"Also: {line}" for line in also_erased(receipt)),
        *(f"Out of reach: {line}" for line in receipt["out_of_reach"]),
    ]
