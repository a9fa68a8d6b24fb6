"""`documents`: what frameworks keep in the vault."""

import os
from pathlib import Path
from typing import Annotated

import typer

from tui.cli.framework import (
    ProjectOption,
    Yes,
    command,
    emit,
    group,
    owner,
    project_argument,
    require_consent,
    tell,
)
from tui.document_wording import NO_DOCUMENTS, describe_erasure, namespace_name, size_in_words
from vault.model.briefing import SHORT_ID
from vault.model.text import count_of, one_line, printable
from vault.protocol.documents import (
    DOCUMENTS_FORGET,
    DOCUMENTS_LIST,
    DOCUMENTS_SHOW,
    NamespaceContents,
    NamespaceInfo,
)

NamespaceId = Annotated[str, typer.Argument(help="An id from `documents list`, or its start.")]


def register(app: typer.Typer) -> None:
    documents = group(
        app, "documents", "Memories", "Frameworks' checkpoints, sessions, stores and memory files."
    )
    command(documents, "list")(list_documents)
    command(documents, "show")(show_documents)
    command(documents, "export")(export_documents)
    command(documents, "forget")(forget_documents)


def list_documents(
    project: ProjectOption = None,
    agent: Annotated[str | None, typer.Option(help="Only this agent's.")] = None,
) -> None:
    """List each thread, session, store namespace and memory folder, the latest first."""
    with owner() as client:
        result = client.call(DOCUMENTS_LIST, agent=agent, project=project_argument(project))
    emit(result, lambda: _print_namespaces(result["items"]))


def show_documents(
    id: NamespaceId,
    limit: Annotated[int, typer.Option("--limit", "-n", help="At most 1,000.")] = 20,
) -> None:
    """Print the latest documents of one of them, as text."""
    with owner() as client:
        result = client.call(DOCUMENTS_SHOW, id=id, limit=limit)
    emit(result, lambda: _print_contents(result))


def export_documents(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The file to write.", readable=False)
    ],
    project: ProjectOption = None,
    force: Annotated[
        bool, typer.Option("--force", "--yes", "-y", help="Replace FILE if it exists.")
    ] = False,
) -> None:
    """Write every document exactly, as JSON Lines, not encrypted. A bundle holds them too."""
    from sync import export
    from sync.bundle.wording import describe_left_out

    with owner() as client:
        path = Path(os.path.expanduser(file))
        result = export.export_documents(client, path, project_argument(project), overwrite=force)
    tell(export.PLAIN_WARNING)
    if result["left_out"]:
        tell(describe_left_out(result["left_out"]))
    emit(result, f"Exported {count_of(result['documents'], 'document')} to {result['path']}.")


def forget_documents(
    id: NamespaceId,
    keys: Annotated[
        list[str] | None,
        typer.Option("--key", help="Only this file or store item. Repeat it for more."),
    ] = None,
    yes: Yes = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
) -> None:
    """Erase one of them for good."""
    with owner() as client:
        result = client.call(DOCUMENTS_FORGET, id=id, keys=keys, dry_run=True)
        if not dry_run:
            require_consent(f"Erase {describe_erasure(result)}?", yes)
            result = client.call(DOCUMENTS_FORGET, id=result["id"], keys=keys)
    emit(result, f"{'Would erase' if dry_run else 'Erased'} {describe_erasure(result)}.")


def _print_namespaces(namespaces: list[NamespaceInfo]) -> None:
    from tui.cli.render import local_time, print_table

    rows = [
        (
            namespace["id"][:SHORT_ID],
            local_time(namespace["changed_at"]),
            namespace["agent"],
            namespace["project"] or "global",
            namespace["documents"],
            size_in_words(namespace["bytes"]),
            namespace_name(namespace),
        )
        for namespace in namespaces
    ]
    print_table(("id", "changed", "agent", "project", "count", "size", "what"), rows, NO_DOCUMENTS)


def _print_contents(contents: NamespaceContents) -> None:
    from tui.cli.render import local_time

    for document in contents["items"]:
        warning = "  (changed outside memvault)" * document["damaged"]
        print(f"{local_time(document['updated_at'])}  {one_line(document['key'], 200)}{warning}")
        for line in printable(document["text"]).splitlines():
            print(f"    {line}")
    if earlier := contents["documents"] - len(contents["items"]):
        tell(f"And {earlier:,} earlier. Raise --limit, or use `memvault documents export`.")
