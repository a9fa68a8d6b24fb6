"""`approve`, `approval list` and `approval show`."""

from typing import Annotated

import typer

from tui.cli.framework import (
    ProjectOption,
    command,
    emit,
    group,
    owner,
    project_to_read,
    project_to_write,
    tell,
)
from vault.agents.local_time import pinned
from vault.protocol.authority import APPROVAL_LIST, APPROVAL_SHOW, APPROVE, ApprovalInfo

InProject = Annotated[
    str, typer.Option("--project", "-p", help="The one project in which it holds.")
]
Expires = Annotated[
    str, typer.Option(metavar="WHEN", help="A time, a date, or a span such as `7d`.")
]


def register(app: typer.Typer) -> None:
    command(app, "approve", "Authority")(approve)
    approval = group(app, "approval", "Authority", "See approvals and what was spent under them.")
    command(approval, "list")(list_approvals)
    command(approval, "show")(show_approval)


def approve(
    action: Annotated[str, typer.Argument(help="What agents will name, such as `buy-domain`.")],
    project: InProject,
    expires: Expires,
    limit: Annotated[
        str | None, typer.Option(metavar="AMOUNT", help="The total over all uses.")
    ] = None,
    currency: Annotated[str | None, typer.Option(help="Of the limit, such as EUR.")] = None,
    uses: Annotated[int | None, typer.Option(help="How many times; unlimited by default.")] = None,
    agent: Annotated[str | None, typer.Option(help="The one agent that may use it.")] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Do not count what was spent before.")
    ] = False,
) -> None:
    """Let agents do something, within limits.

    `--limit 500` is up to 500 in all; with `--uses 1` it is one purchase. Approving the same
    action again changes its limits, and what was spent still counts. `memvault revoke` ends it.
    """
    with owner() as client:
        result = client.call(
            APPROVE,
            action=action,
            project=project_to_write(project),
            expires_at=pinned(expires, end_of_day=True),
            limit=limit,
            currency=currency,
            uses=uses,
            agent=agent,
            fresh=fresh,
        )
    for warning in result["warnings"]:
        tell(f"Warning: {warning}")
    if result["used"]:
        tell("What was spent before still counts. To start from nothing, add --fresh.")
    emit(result, lambda: _print_approval(result))


def list_approvals(
    project: ProjectOption = None,
    ended_too: Annotated[bool, typer.Option("--all", help="Also those that have ended.")] = False,
) -> None:
    """List approvals, and agents' requests for them, with what is left of each."""
    with owner() as client:
        result = client.call(APPROVAL_LIST, project=project_to_read(project), all=ended_too)
    emit(result, lambda: _print_approvals(result["items"]))


def show_approval(id: Annotated[str, typer.Argument(help="Its id, or the start of it.")]) -> None:
    """Show one approval, and who spent what under it."""
    with owner() as client:
        result = client.call(APPROVAL_SHOW, id=id)
    emit(result, lambda: _print_approval(result))


def _print_approvals(approvals: list[ApprovalInfo]) -> None:
    from tui.cli.render import local_time, print_table
    from vault.model.briefing import SHORT_ID

    rows = [
        (
            each["id"][:SHORT_ID],
            each["state"].replace("_", " "),
            each["project"],
            local_time(each["expires_at"]),
            f"{each['text']} ({each['balance']})",
        )
        for each in approvals
    ]
    empty = "No approvals. `memvault approve` gives one."
    print_table(("Id", "State", "Project", "Until", "Terms"), rows, empty)


def _print_approval(approval: ApprovalInfo) -> None:
    from tui.cli.render import local_time, print_fields, print_table

    print_fields(
        [
            ("Id", approval["id"]),
            ("Terms", approval["text"]),
            ("Project", approval["project"]),
            ("Until", local_time(approval["expires_at"])),
            ("State", approval["state"].replace("_", " ")),
            ("Balance", approval["balance"]),
            ("Replaces", approval.get("supersedes")),
        ]
    )
    if "spends" in approval:
        rows = [
            (
                local_time(each["at"], seconds=True),
                each["agent"],
                " ".join(filter(None, (each["amount"], each["currency"]))),
                each["request_id"],
            )
            for each in approval["spends"]
        ]
        print()
        print_table(("When", "Who", "Amount", "Request"), rows, "Nothing was spent.")
