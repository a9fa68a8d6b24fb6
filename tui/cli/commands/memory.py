"""`remember`, `search`, `recall` and `context`."""

import base64
from pathlib import Path
from typing import Annotated

import typer

from memvault.types import Written
from tui.cli.framework import (
    Json,
    ProjectOption,
    command,
    emit,
    invocation,
    owner,
    project_to_read,
    project_to_write,
    read_stdin,
    tell,
)
from tui.cli.trigger_options import ApprovalOption, EnforceOption, OnCommand, OnPath, Reads
from tui.wording import when_it_applies
from vault.agents.local_time import local_zone, pinned
from vault.model import limits
from vault.model.errors import VaultError
from vault.model.phrases import phrases_of
from vault.model.record import KINDS
from vault.model.text import count_of
from vault.protocol.access import AGENT_CONTEXT
from vault.protocol.memory import CONTEXT, GET, RECALL, REMEMBER
from vault.protocol.subjects import SEARCH

KIND_HELP = f"One of {', '.join(KINDS)}."

Since = Annotated[
    str | None, typer.Option(metavar="WHEN", help="A date, `yesterday`, `last week`, or `7d` ago.")
]
Until = Annotated[str | None, typer.Option(metavar="WHEN", help="A date counts whole.")]
AsOf = Annotated[str | None, typer.Option(metavar="WHEN", help="What was held true then.")]
Expires = Annotated[
    str | None, typer.Option(metavar="WHEN", help="A time, a date, or a span such as `2h`.")
]
SensitivityOption = Annotated[str | None, typer.Option(help="public, personal or sensitive.")]


def register(app: typer.Typer) -> None:
    for function in (remember, search, recall, context):
        command(app, function.__name__, "Memories")(function)


def remember(
    text: Annotated[str, typer.Argument(help="What to remember, or `-` for standard input.")],
    kind: Annotated[str | None, typer.Option("--kind", "-k", help=KIND_HELP)] = None,
    project: ProjectOption = None,
    key: Annotated[
        str | None, typer.Option(help="A later value with this key replaces it.")
    ] = None,
    replaces: Annotated[
        str | None, typer.Option(metavar="ID", help="The record that it replaces.")
    ] = None,
    expires: Expires = None,
    occurred: Annotated[str | None, typer.Option(metavar="WHEN", help="When it happened.")] = None,
    sensitivity: SensitivityOption = None,
    agent: Annotated[str | None, typer.Option(help="Show it to this one agent only.")] = None,
    tag: Annotated[list[str] | None, typer.Option(help="Repeat for several.")] = None,
    attach: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Keep this file with it, encrypted.")
    ] = None,
    on_path: OnPath = None,
    on_command: OnCommand = None,
    enforce: EnforceOption = None,
    reads: Reads = None,
    approval: ApprovalOption = None,
    not_secret: Annotated[
        bool, typer.Option("--not-secret", help="Keep it although it looks like a credential.")
    ] = False,
) -> None:
    """Store something as confirmed by you. With no project, it is global."""
    files = [_attachment(path) for path in attach or []]
    with owner(project_to_write(project)) as client:
        result = client.call(
            REMEMBER,
            text=read_stdin(limits.TEXT_BYTES * 4) if text == "-" else text,
            kind=kind,
            key=key,
            replaces=replaces,
            scope="project" if project else None,
            expires_at=expires and pinned(expires, end_of_day=True),
            occurred_at=occurred and pinned(occurred),
            sensitivity=sensitivity,
            for_agent=agent,
            tags=tag,
            attachments=files,
            not_secret=not_secret or None,
            on_path=on_path,
            on_command=on_command,
            enforce=enforce,
            reads=reads,
            approval=approval,
        )
        if (on_path or on_command) and (when := when_it_applies(client.call(GET, id=result["id"]))):
            result["message"] = f"{result['message']} It {when}."
    emit(result, lambda: _print_written(result))


def search(
    words: Annotated[
        list[str],
        typer.Argument(metavar="WORDS", help="""Put a phrase in quotes: '"free delivery"'."""),
    ],
    project: ProjectOption = None,
    kind: Annotated[str | None, typer.Option("--kind", "-k", help=KIND_HELP)] = None,
    since: Since = None,
    until: Until = None,
    limit: Annotated[
        int | None, typer.Option("--limit", "-n", min=1, help="50 by default; all with --json.")
    ] = None,
) -> None:
    """List the records that hold all of these words, in any case. There may be none."""
    with owner() as client:
        found = client.call(
            SEARCH,
            query=" ".join(words),
            project=project_to_read(project),
            kind=kind,
            since=since,
            until=until,
            limit=limit or (None if invocation.as_json else 50),
            timezone=local_zone(),
        )

    def show() -> None:
        from tui.cli.render import print_records

        phrases, total = phrases_of(" ".join(words)), found["total"]
        print_records(found["items"], "No record holds all of those words.", found=phrases)
        if len(found["items"]) < total:
            tell(f"{len(found['items']):,} of {total:,} matches. Raise --limit for more.")
        elif total:
            tell(f"{count_of(total, 'match', 'matches')}.")
        if found["related"]:  # On standard error, so that a pipe gets only the matches.
            tell("\nRelated, without all of your words:")
            print_records(found["related"][:5], "", stderr=True)

    emit({"items": found["items"], "total": found["total"]}, show)


def recall(
    query: Annotated[str, typer.Argument(help="Words or a question.")],
    project: ProjectOption = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="At most 100.")] = 10,
    kind: Annotated[list[str] | None, typer.Option("--kind", "-k", help=KIND_HELP)] = None,
    since: Since = None,
    until: Until = None,
    as_of: AsOf = None,
    history: Annotated[
        bool, typer.Option("--history", help="Include what is no longer current.")
    ] = False,
) -> None:
    """Search by meaning and by words, best first."""
    with owner(project_to_read(project)) as client:
        result = client.call(
            RECALL,
            query=query,
            limit=limit,
            kinds=kind,
            since=since,
            until=until,
            as_of=as_of,
            history=history,
            timezone=local_zone(),
        )

    def show() -> None:
        from tui.cli.render import print_records

        print_records(result["items"], "Nothing found.")

    emit(result, show)
    if "notice" in result:
        tell(result["notice"])


def context(
    query: Annotated[str | None, typer.Argument(help="Bring related memories forward.")] = None,
    project: ProjectOption = None,
    action: Annotated[str | None, typer.Option(help="The strict view before this action.")] = None,
    budget: Annotated[int | None, typer.Option(help="Tokens; 1,500 by default.")] = None,
    agent: Annotated[str | None, typer.Option(help="Exactly as this agent would get it.")] = None,
    since: Since = None,
    until: Until = None,
    agents_md: Annotated[
        bool,
        typer.Option("--agents-md", help="Print this project's rules and facts as an AGENTS.md."),
    ] = False,
) -> None:
    """Print the briefing: what is true now, what is unfinished, what is allowed."""
    asked = {"query": query, "action": action, "budget": budget}
    asked |= {"since": since and pinned(since), "until": until and pinned(until, end_of_day=True)}
    if agents_md:
        if any(asked.values()):
            raise VaultError(
                "invalid", "--agents-md prints all. Give it only --project or --agent."
            )
        asked["format"], project = "agents-md", project or "."
    where = project_to_read(project)
    with owner(where) as client:
        if agent is None:
            result = client.call(CONTEXT, **asked)
        else:
            result = client.call(AGENT_CONTEXT, name=agent, project=where, **asked)
    emit(result, result["text"])


def _attachment(path: Path) -> Json:
    with path.open("rb") as file:
        content = file.read(limits.ATTACHMENT_BYTES + 1)
    if len(content) > limits.ATTACHMENT_BYTES:
        raise VaultError("too_large", f"{path} is over the limit of 10 MiB. Nothing was stored.")
    return {"name": path.name, "content": base64.b64encode(content).decode()}


def _print_written(result: Written) -> None:
    from tui.cli.render import print_records

    print(f"{result['id']}  {result['message']}")
    if result["similar"]:
        print("\nThese look alike. If one is now wrong, revoke it, or use --replaces next time:")
        print_records(result["similar"], "")
