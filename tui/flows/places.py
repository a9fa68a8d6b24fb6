"""Projects, paths and times, as the owner names them in a form."""

import os
from datetime import datetime
from pathlib import Path

from tui.dialogs.picker import Option, Picker
from tui.shell import Shell
from vault.agents.local_time import pinned
from vault.model.errors import VaultError
from vault.model.text import count_of
from vault.protocol.access import AGENT_LIST, PROJECT_LIST


async def project_names(app: Shell) -> list[str]:
    return sorted((each["name"] for each in await app.link.items(PROJECT_LIST)), key=str.casefold)


async def agent_names(app: Shell, *, revoked_too: bool = False) -> list[str]:
    agents = await app.link.items(AGENT_LIST)
    return sorted(each["name"] for each in agents if revoked_too or not each["revoked"])


async def pick_project(app: Shell, current: str | None) -> str | None:
    """The empty string stands for all projects."""
    projects = sorted(await app.link.items(PROJECT_LIST), key=lambda p: p["name"].casefold())
    options = [Option("", "All projects")]
    options += [Option(p["name"], p["name"], count_of(p["records"], "record")) for p in projects]
    return await app.push_screen_wait(Picker("Project", options, current or ""))


def local_when(typed: str, *, end_of_day: bool = False) -> str | None:
    """A date means that day where the owner sits, whatever the daemon's zone."""
    return pinned(typed.strip(), end_of_day=end_of_day) if typed.strip() else None


def as_typed(stamp: str | None) -> str:
    """The reverse of `local_when`."""
    try:
        return f"{datetime.fromisoformat(stamp).astimezone():%Y-%m-%d %H:%M}" if stamp else ""
    except (OverflowError, ValueError):
        return stamp or ""


def typed_path(typed: str) -> Path:
    """A terminal puts quotes or backslashes around a file that is dropped on it."""
    typed = typed.strip()
    if "\0" in typed or not typed:
        raise VaultError("invalid", "That is not a path. Type one, or drop a file on the window.")
    if not os.path.exists(os.path.expanduser(typed)):
        is_quoted = len(typed) > 2 and typed[0] == typed[-1] and typed[0] in "'\""
        typed = typed[1:-1] if is_quoted else typed.replace("\\ ", " ")
    return Path(os.path.abspath(os.path.expanduser(typed)))
