"""`demo`: a throwaway vault to look around in."""

import sys
from typing import Annotated

import typer

from tui.cli.framework import Json, command, emit, has_terminal, invocation, tell
from vault.protocol.daemon import STATUS

_FAREWELL = "The demo vault is gone. `memvault` makes one of your own."


def register(app: typer.Typer) -> None:
    command(app, "demo", "Start here")(demo)


def demo(
    tour: Annotated[
        bool, typer.Option("--tour", help="Print a tour instead of opening the terminal UI.")
    ] = False,
) -> None:
    """Look around a throwaway vault with an invented life in it. Your own is not touched."""
    from tui.demo.sandbox import demo_vault
    from tui.demo.tour import take_tour

    tell("Filling a throwaway vault with four invented weeks…")
    with demo_vault() as stage:
        if has_terminal() and sys.stdout.isatty() and not (tour or invocation.as_json):
            from tui.app import run_tui

            run_tui(stage.home, demo_passphrase=stage.passphrase)
        else:
            counts = stage.owner().call(STATUS)["counts"]
            steps = [step._asdict() for step in take_tour(stage)]
            emit({"counts": counts, "tour": steps}, _in_words(steps))
    tell(_FAREWELL)


def _in_words(steps: list[Json]) -> str:
    lines = []
    for number, step in enumerate(steps, 1):
        lines += ["", f"{number}. {step['title']}", f"   $ {step['command']}", ""]
        lines += [f"   {line}".rstrip() for line in step["lines"]]
    return "\n".join([*lines, ""])
