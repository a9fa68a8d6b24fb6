"""`status`, `stop`, `pause`, `resume`, `config`, and the help for the early-dispatched commands."""

import os
from typing import Annotated

import typer

from memvault.launch import PASSPHRASE_VARIABLE, is_running, wait_until_stopped
from tui.cli.framework import Yes, command, emit, group, has_terminal, owner, require_consent, tell
from tui.cli.help import Command
from vault.home import Home
from vault.model.errors import VaultError
from vault.model.text import count_of
from vault.protocol.access import CONFIG_LIST, CONFIG_SET, PAUSE, RESUME
from vault.protocol.daemon import STATUS, STOP, UNLOCK, VaultStatus


def register(app: typer.Typer) -> None:
    for name, function in (("status", status), ("stop", stop)):
        command(app, name, "The vault")(function)
    for name, function in (("pause", pause), ("resume", resume)):
        command(app, name, "Agents")(function)
    config = group(app, "config", "The vault", "See and change settings.")
    command(config, "list")(list_settings)
    command(config, "set")(set_setting)
    for name, panel, summary in _DISPATCHED_EARLY:
        app.command(name, cls=Command, help=summary, rich_help_panel=panel)(_must_come_first)


_DISPATCHED_EARLY = (
    ("serve", "The vault", "Run the daemon in the foreground."),
    ("mcp", "Agents", "Serve the vault to one agent over MCP, on standard input and output."),
    ("hook", "Agents", "Answer one lifecycle hook of a connected client."),
)


def _must_come_first() -> None:
    raise VaultError("invalid", "Put this command's name right after `memvault`.", "usage")


def status() -> None:
    """Show the vault's state. Starts the daemon if it is not running."""
    with owner() as client:
        state = client.call(STATUS)
        passphrase = os.environ.get(PASSPHRASE_VARIABLE)
        if state["locked"] and not state["locked_by_owner"] and passphrase:
            client.call(UNLOCK, passphrase=passphrase)
            state = client.call(STATUS)
    emit(state, lambda: _print_status(state))
    for warning in state["warnings"]:
        tell(warning)


def stop() -> None:
    """Stop the daemon. The next command or agent starts it again."""
    was_running = stop_daemon(Home())
    emit({"stopped": was_running}, "Stopped." if was_running else "The daemon was not running.")


def stop_daemon(home: Home) -> bool:
    """Returns whether it was running."""
    was_running = is_running(home)
    while is_running(home):
        try:
            with owner(start=False) as client:
                client.call(STOP)
        except VaultError as error:
            # It may be starting, and not listening yet, or already on its way out.
            if error.reason not in ("not_running", "disconnected"):
                raise
        else:
            if not wait_until_stopped(home):
                raise VaultError("unavailable", "The daemon is still busy. Try again in a moment.")
            break
        wait_until_stopped(home, 0.1)
    return was_running


def pause() -> None:
    """Turn memory off for every agent: nothing is read or stored."""
    with owner() as client:
        emit(client.call(PAUSE), "Paused. `memvault resume` turns memory back on.")


def resume() -> None:
    """Turn memory back on."""
    with owner() as client:
        emit(client.call(RESUME), "Memory is on.")


def list_settings() -> None:
    """List the settings and their values."""
    from tui.cli.render import print_table

    with owner() as client:
        result = client.call(CONFIG_LIST)
    rows = [(each["name"], each["value"], each["help"]) for each in result["items"]]
    emit(result, lambda: print_table(("Setting", "Value", "Meaning"), rows, ""))


def set_setting(
    name: Annotated[str, typer.Argument(help="See `memvault config list`.")],
    value: Annotated[str, typer.Argument(help="The new value.")],
    yes: Yes = False,
) -> None:
    """Change one setting, as in `config set review strict`."""
    with owner() as client:
        try:
            result = client.call(CONFIG_SET, name=name, value=value, may_erase=yes)
        except VaultError as error:
            if error.reason != "would_erase" or not has_terminal():
                raise
            require_consent(f"{error.message} Or erase them now?", yes)
            result = client.call(CONFIG_SET, name=name, value=value, may_erase=True)
    emit(result, f"{name} = {result['value']}")


def _print_status(state: VaultStatus) -> None:
    from tui.cli.render import local_time, print_fields

    counts, index = state["counts"], state["index"]
    fields = [
        ("Vault", state["home"]),
        ("Daemon", f"memvault {state['version']}, pid {state['pid']}"),
        ("Socket", state["socket"]),
        ("TCP", state["tcp_port"] and f"127.0.0.1:{state['tcp_port']}"),
    ]
    if state["locked"]:
        print_fields([("State", "locked: run `memvault unlock`"), *fields])
        return
    folder, last = state.get("backup_folder"), local_time(state.get("last_backup_at"))
    backups = f"{folder}, last {last or 'never'}" if folder else "off"
    pending = f", {index['pending']:,} still to index" if index["pending"] else ""
    print_fields(
        [
            ("State", "paused: run `memvault resume`" if state["paused"] else "unlocked"),
            ("Records", f"{counts['records']:,} in {count_of(counts['projects'], 'project')}"),
            ("Inbox", f"{counts['waiting']:,} waiting for you"),
            ("Agents", counts["agents"]),
            ("Search", f"{index['model']}{pending}" if index["model"] else "keywords only"),
            ("Backups", backups),
            *fields,
        ]
    )
