"""The entries that start the bridge and the hooks, and how they go into a document."""

import os
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from memvault.system import shell
from vault.agents.config.clients import KnownClient
from vault.agents.config.document import Document, Key
from vault.agents.hooks.dialects import DIALECTS
from vault.home import Home
from vault.model.errors import VaultError

SERVER_NAME = "memvault"

# The hook keeps a shorter deadline of its own. Codex allows no more at a conversation's end.
_HOOK_SECONDS = 3


@dataclass(frozen=True)
class Launcher:
    """How a client starts us. It may have neither the shell's PATH nor any of our variables."""

    program: str
    home_options: tuple[str, ...]

    @classmethod
    def of(cls, home: Home) -> "Launcher":
        return cls(_own_program(), () if home.is_default else ("--home", str(home.folder)))

    def server_entry(self, agent: str, client: KnownClient | None) -> dict[str, Any]:
        entry_type, options = (client.entry_type, client.server_options) if client else (None, ())
        arguments = ["mcp", "--agent", agent, *options, *self.home_options]
        if entry_type == "local":
            return {"type": entry_type, "command": [self.program, *arguments]}
        typed = {"type": entry_type} if entry_type else {}
        return {**typed, "command": self.program, "args": arguments}

    def hook_words(self, client: str) -> list[str]:
        return [self.program, "hook", client, *self.home_options]

    def hook_command(self, client: str) -> str:
        prefers_bash = client == "claude-code"  # On Windows, the others prefer PowerShell.
        return shell.hook_line(self.hook_words(client), prefers_bash=prefers_bash)


def _own_program() -> str:
    candidates = (sys.argv[0], os.path.join(sysconfig.get_path("scripts"), "memvault"), "memvault")
    for candidate in candidates:
        if shell.program_name(candidate) == "memvault" and (found := shell.locate(candidate)):
            return os.path.abspath(found)  # Not resolved: an installer's link outlives upgrades.
    raise VaultError(
        "unavailable",
        "The `memvault` command was not found, so a client could not start it. "
        "Install the package with pip or pipx, then try again.",
    )


def server_key(client: KnownClient, document: Document) -> Key:
    # OpenCode 2 lists its servers one level down, and still reads the older shape.
    if client.entry_type == "local" and document.get((*client.servers, SERVER_NAME)) is None:
        nested = document.get((*client.servers, "servers"))
        if isinstance(nested, dict) and not isinstance(nested.get("type"), str):
            return (*client.servers, "servers", SERVER_NAME)
    return (*client.servers, SERVER_NAME)


def server_settings(
    client: KnownClient, document: Document, launcher: Launcher
) -> Iterator[tuple[Key, Any]]:
    """What has to be set. Whatever the user added to an earlier entry, such as `env`, stays."""
    key = server_key(client, document)
    entry = launcher.server_entry(client.name, client)
    yield from _differences(document, key, entry)


def plugin_settings(client: KnownClient, document: Document) -> Iterator[tuple[Key, Any]]:
    for key, entry in client.plugin_settings.items():
        yield from _differences(document, key, entry)


def hook_settings(
    client: KnownClient, document: Document, launcher: Launcher
) -> Iterator[tuple[Key, Any]]:
    layout = client.hook_layout
    command = launcher.hook_command(client.name)
    if not layout.grouped and document.get(("version",)) is None:
        yield ("version",), 1
    for event in DIALECTS[client.name].moments():
        if ours := [key for key in own_hooks(document) if key[1] == event]:
            yield from _differences(document, ours[0], {"command": command})
            continue
        entry: dict[str, Any] = {"type": "command"} if layout.typed else {}
        entry |= {"name": SERVER_NAME} if layout.named else {}
        entry |= {"command": command, "timeout": _HOOK_SECONDS * layout.units_a_second}
        if layout.grouped:
            entry = {"hooks": [entry]}
        if event in layout.matchers:
            entry = {"matcher": layout.matchers[event], **entry}
        others = document.get(("hooks", event))
        yield ("hooks", event, len(others) if isinstance(others, list) else 0), entry


def own_hooks(document: Document) -> list[Key]:
    """Where our handlers are, alone or in a group with someone else's."""
    events = document.get(("hooks",))
    found: list[Key] = []
    for event in events if isinstance(events, dict) else ():
        for entry in _positions(document, ("hooks", event)):
            for handler in (entry, *_positions(document, (*entry, "hooks"))):
                if _runs_our_hook(document.get((*handler, "command"))):
                    found.append(handler)
    return found


def _differences(document: Document, key: Key, entry: dict[str, Any]) -> Iterator[tuple[Key, Any]]:
    if not isinstance(document.get(key), dict):
        yield key, entry
        return
    for name, value in entry.items():
        if document.get((*key, name)) != value:
            yield (*key, name), value


def _positions(document: Document, key: Key) -> list[Key]:
    items = document.get(key)
    return [(*key, index) for index in range(len(items))] if isinstance(items, list) else []


def _runs_our_hook(command: object) -> bool:
    try:
        words = shell.words_of_hook_line(command) if isinstance(command, str) else []
    except ValueError:
        return False
    return len(words) > 2 and shell.program_name(words[0]) == "memvault" and words[1] == "hook"
