"""The options of `remember` and `edit` that say when a rule applies."""

from typing import Annotated

import typer

_PANEL = "When a tool runs"

OnPath = Annotated[
    list[str] | None,
    typer.Option(
        metavar="GLOB",
        help="Apply it to these files, such as 'db/**'. Repeat for several.",
        rich_help_panel=_PANEL,
    ),
]
OnCommand = Annotated[
    list[str] | None,
    typer.Option(
        metavar="GLOB",
        help="Apply it to these commands, such as 'git push *'. Repeat for several.",
        rich_help_panel=_PANEL,
    ),
]
EnforceOption = Annotated[
    str | None,
    typer.Option(
        metavar="HOW", help="remind (the model), ask (you) or deny.", rich_help_panel=_PANEL
    ),
]
Reads = Annotated[
    bool | None,
    typer.Option(
        help="Ask or deny for reading the files too. By default not, if the rule speaks only of "
        "changing them.",
        rich_help_panel=_PANEL,
    ),
]
ApprovalOption = Annotated[
    str | None,
    typer.Option(
        metavar="ACTION",
        help="Let the tool run by spending an approval for this action.",
        rich_help_panel=_PANEL,
    ),
]


def patterns(typed: list[str] | None) -> list[str] | None:
    """In an edit, one empty pattern stands for none."""
    return [] if typed == [""] else typed
