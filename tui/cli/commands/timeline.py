"""`timeline` and `conversation`: what happened when."""

from typing import Annotated

import typer

from tui.cli.commands.memory import Since, Until
from tui.cli.framework import ProjectOption, command, emit, group, owner, project_to_read, tell
from vault.agents.local_time import local_zone
from vault.model.briefing import SHORT_ID
from vault.model.text import count_of, one_line, printable
from vault.protocol.timeline import (
    LIST_CONVERSATIONS,
    SHOW_CONVERSATION,
    TIMELINE,
    ConversationRecords,
    Conversations,
    Timeline,
)

_WIDTH = 160
_LONGEST_PAGE = 1000


def register(app: typer.Typer) -> None:
    command(app, "timeline", "Memories")(timeline)
    conversations = group(app, "conversation", "Memories", "Read past conversations.")
    command(conversations, "list")(list_conversations)
    command(conversations, "show")(show_conversation)


def timeline(
    project: ProjectOption = None,
    since: Since = None,
    until: Until = None,
    limit: Annotated[
        int | None, typer.Option("--limit", "-n", help="Days: 14, or with --since up to 366.")
    ] = None,
) -> None:
    """Each day's conversations and what changed, newest first."""
    days = 366 if limit is None and since else limit
    with owner(project_to_read(project)) as client:
        result = client.call(TIMELINE, since=since, until=until, limit=days, timezone=local_zone())
    emit(result, lambda: _print_days(result))


def list_conversations(
    project: ProjectOption = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="At most 1,000.")] = 50,
    cursor: Annotated[str | None, typer.Option(help="Go on from the last page's `next`.")] = None,
) -> None:
    """List conversations, the latest first."""
    with owner(project_to_read(project)) as client:
        result = client.call(LIST_CONVERSATIONS, limit=limit, cursor=cursor)
    emit(result, lambda: _print_conversations(result))


def show_conversation(
    id: Annotated[str, typer.Argument(help="The conversation's id, or the start of it.")],
) -> None:
    """Print a conversation's turns and what was saved from it, oldest first."""
    with owner() as client:
        whole = client.call(SHOW_CONVERSATION, id=id, limit=_LONGEST_PAGE)
        while whole["next"]:
            page = client.call(
                SHOW_CONVERSATION, id=whole["id"], cursor=whole["next"], limit=_LONGEST_PAGE
            )
            whole["items"] += page["items"]
            whole["next"] = page["next"]
    emit(whole, lambda: _print_records(whole))


def _print_days(result: Timeline) -> None:
    if not result["days"]:
        print("Nothing happened in that time.")
    for day in result["days"]:
        print(day["date"])
        for talk in day["conversations"]:
            where = " in ".join(filter(None, (talk["source"], talk["project"])))
            about = f"{where}, {count_of(talk['turns'], 'turn')}, {talk['id']}"
            print(printable(f"  {talk['opening']}  ({about})"))
        for change in day["changes"]:
            record = change["record"]
            text = one_line(record["text"], _WIDTH)
            print(f"  {change['what']} {record['kind']}: {text}  ({record['id'][:SHORT_ID]})")
        if day["more"]:
            print("  and more: see `memvault conversation list` and `memvault list`")
    if result["next"]:
        tell(f"For earlier days, add --until {result['next']}.")


def _print_conversations(result: Conversations) -> None:
    from tui.cli.render import local_time, print_table

    rows = [
        (
            talk["id"],
            local_time(talk["ended_at"]),
            talk["source"],
            talk["project"] or "global",
            talk["turns"],
            one_line(talk["opening"], 80),
        )
        for talk in result["items"]
    ]
    print_table(("id", "last", "from", "project", "turns", "opening"), rows, "No conversations.")
    if result["next"]:
        tell(f"For earlier ones, add --cursor={result['next']}.")


def _print_records(result: ConversationRecords) -> None:
    from tui.cli.render import local_time
    from tui.wording import status_word

    for record in result["items"]:
        is_plain_turn = record["kind"] == "turn" and status_word(record) == "recorded"
        label = record["speaker"] or record["kind"]
        label += "" if is_plain_turn else f", {status_word(record)}"
        print(printable(f"{local_time(record['occurred_at'])}  {label}  {record['id'][:SHORT_ID]}"))
        # Indented, so that no stored line can pass for the head of another turn.
        print(*(f"    {line}" for line in printable(record["text"]).splitlines()), sep="\n")
