"""`review`: the weekly round."""

from typing import Annotated

import typer

from tui.cli.framework import Json, ProjectOption, command, emit, owner
from tui.cli.render import console, local_time, print_records, safe
from vault.model.errors import VaultError

Pair = tuple[str, str] | None


def register(app: typer.Typer) -> None:
    command(app, "review", "Decide")(review)


def review(
    project: ProjectOption = None,
    keep_both: Annotated[
        Pair, typer.Option(metavar="ID ID", help="Stop listing two look-alikes: both are true.")
    ] = None,
    supersede: Annotated[
        Pair, typer.Option(metavar="OLD NEW", help="Make one look-alike the history of the other.")
    ] = None,
) -> None:
    """The weekly round: look-alikes, stale tasks, and what is about to expire."""
    if keep_both and supersede:
        raise VaultError("invalid", "Nothing was done. Give --keep-both or --supersede, not both.")
    with owner(project) as client:
        if keep_both:
            emit(client.call("review.keep_both", ids=list(keep_both)), "Kept both.")
        elif supersede:
            old, new = supersede
            emit(client.call("review.supersede", keep=new, drop=old), f"{new} replaces {old}.")
        else:
            found = client.call("review")
            emit(found, lambda: _print_round(found))


def _print_round(found: Json) -> None:
    out = console()
    if not any(found.values()):
        out.print(safe("Nothing needs a look."))
    parts = (
        (
            "Look-alikes",
            "memvault review --supersede OLD NEW, or --keep-both ID ID",
            [[pair["older"], pair["newer"]] for pair in found["look_alikes"]],
        ),
        ("Untouched for two weeks", "memvault complete ID, or revoke ID", [found["stale"]]),
        (
            "Expiring within a week",
            "memvault confirm ID keeps a proposal; edit ID --expires WHEN moves an expiry",
            [[r | {"why": f"expires {local_time(r['expires_at'])}"} for r in found["expiring"]]],
        ),
    )
    for heading, next_step, groups in parts:
        if any(groups):
            out.print(safe(heading, "bold"), safe(f" {next_step}", "dim"))
            for records in groups:
                print_records(records, "")
                out.print()
