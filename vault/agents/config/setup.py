"""Work out, and then make, every file change that connects or disconnects one client."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from memvault.system.folders import data_folder
from vault.agents.config import entries
from vault.agents.config.clients import KnownClient
from vault.agents.config.document import Document, Key, dotted
from vault.agents.config.files import Change, ClientFile, ConfigFile, PluginFile, new_document
from vault.agents.config.json_document import Syntax
from vault.agents.config.plugins import plugin_paths, plugin_text
from vault.agents.hooks.dialects import DIALECTS
from vault.files import make_private_folder, write_atomically
from vault.home import Home
from vault.model.errors import VaultError


@dataclass
class _Before:
    """What a file was like before `connect`, so that `disconnect` can leave it so again."""

    existed: bool
    empty: list[str]
    """The containers that were there already, with nothing in them."""


class Setup:
    """Nothing is written before `save`, so one unreadable file leaves all of them alone."""

    def __init__(self, client: KnownClient, home: Home) -> None:
        self._client = client
        self._home = home
        self._receipt = Path(home.folder) / "clients" / f"{client.name}.json"
        self._before, self._earlier_plugin = self._read_receipt()
        self._files: dict[Path, ConfigFile] = {}
        self._plugin: list[PluginFile] = []
        self._is_removal = False

    @property
    def changes(self) -> list[Change]:
        return [change for file in self._all_files() for change in file.changes]

    def is_configured(self) -> bool:
        document = self._open(self._client.config_file()).document
        return document.get(entries.server_key(self._client, document)) is not None

    def uses_another_vault(self) -> bool:
        """A client has one entry, whichever vault wrote it last."""
        document = self._open(self._client.config_file()).document
        entry = document.get(entries.server_key(self._client, document))
        if not isinstance(entry, dict):
            return False
        words = entry.get("args") or entry.get("command")
        pairs = pairwise(words if isinstance(words, list) else ())
        named = next((str(folder) for flag, folder in pairs if flag == "--home"), None)
        theirs = Home(named or f"{data_folder(use_environment=False)}/memvault")
        return theirs.path != self._home.path and theirs.has_vault

    def lacks_hooks(self) -> bool:
        """A command that the user has reworded, or another copy's path, is no reason to say so."""
        client = self._client
        if client.hooks_file is None:
            return not all(map(os.path.exists, plugin_paths(client)))
        installed = {key[1] for key in entries.own_hooks(self._open(client.hooks_file()).document)}
        return not installed.issuperset(DIALECTS[client.name].moments())

    def plan_connection(self) -> "Setup":
        client, launcher = self._client, entries.Launcher.of(self._home)
        file = self._open(client.config_file())
        file.apply(entries.server_settings(client, file.document, launcher))
        file.apply(entries.plugin_settings(client, file.document))
        self._plugin = [
            PluginFile(path, plugin_text(client, path, launcher)) for path in plugin_paths(client)
        ]
        if client.hooks_file:
            file = self._open(client.hooks_file())
            file.apply(entries.hook_settings(client, file.document, launcher))
        return self._checked()

    def plan_removal(self) -> "Setup":
        """The receipt finds files that a variable such as CODEX_HOME had moved at the time."""
        self._is_removal = True
        client = self._client
        plugin = dict.fromkeys([*plugin_paths(client), *map(Path, self._earlier_plugin)])
        self._plugin = [PluginFile(path, None) for path in plugin]
        hooks = [client.hooks_file()] if client.hooks_file else []
        for path in dict.fromkeys([*client.files(), *hooks, *map(Path, self._before)]):
            file = self._open(path)
            document, keep = file.document, self._before[str(path)].empty
            while document.get(key := entries.server_key(client, document)) is not None:
                file.remove(key, keep)
            for key in client.plugin_settings:
                if document.get(key) is not None:
                    file.remove(key, keep)
            for handler in reversed(entries.own_hooks(document)):
                is_alone_in_group = len(handler) > 3 and len(document.get(handler[:-1])) == 1
                file.remove(handler[:3] if is_alone_in_group else handler, keep)
        return self._checked()

    def save(self) -> None:
        saved: list[ClientFile] = []
        try:
            for file in self._all_files():
                before = self._before.get(str(file.path))
                file.save(delete_if_empty=self._is_removal and not (before and before.existed))
                saved.append(file)
        except VaultError:
            for file in saved:
                file.restore()
            raise
        if self._is_removal:
            self._receipt.unlink(missing_ok=True)
            for folder in {file.path.parent for file in self._plugin if file.changes}:
                with suppress(OSError):  # It stays if it holds anything else.
                    folder.rmdir()
        elif self.changes or self._receipt.exists():
            receipt = {
                "version": 1,
                "files": {path: vars(before) for path, before in self._before.items()},
                "plugin": [str(file.path) for file in self._plugin],
                "tool_hook": self._client.has_hooks,  # A hook reads this.
            }
            make_private_folder(self._receipt.parent)
            write_atomically(self._receipt, json.dumps(receipt).encode())

    def _all_files(self) -> list[ClientFile]:
        return [*self._files.values(), *self._plugin]

    def _open(self, path: Path) -> ConfigFile:
        if path not in self._files:
            is_toml = path.suffix == ".toml"
            file = ConfigFile(path, "toml" if is_toml else _json_syntax(self._client))
            before = _Before(file.existed, _empty_containers(file.document))
            self._before.setdefault(str(path), before)
            self._files[path] = file
        return self._files[path]

    def _checked(self) -> "Setup":
        for file in self._all_files():
            file.check_writable()
        return self

    def _read_receipt(self) -> tuple[dict[str, _Before], list[str]]:
        try:
            receipt = json.loads(self._receipt.read_bytes())
            files = {path: _Before(**before) for path, before in receipt["files"].items()}
            return files, list(receipt.get("plugin", []))
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return {}, []  # Without it, `disconnect` can leave an empty file behind, no more.


def can_edit(client: KnownClient) -> bool:
    file = client.config_file()
    return client.path_is_certain or os.path.lexists(file.parent if client.has_hooks else file)


def snippet(name: str, client: KnownClient | None, home: Home) -> str:
    """What to paste by hand. An unknown client gets the shape that most clients read."""
    launcher = entries.Launcher.of(home)
    server = new_document("", client.syntax if client else "json")
    servers = client.servers if client else ("mcpServers",)
    entry = launcher.server_entry(name, client)
    server.set((*servers, entries.SERVER_NAME), entry)
    return server.text


def hooks_snippet(client: KnownClient, home: Home) -> str:
    hooks = new_document("", "json")
    for key, value in entries.hook_settings(client, hooks, entries.Launcher.of(home)):
        hooks.set(key, value)
    return hooks.text


def _json_syntax(client: KnownClient) -> Syntax:
    return "json" if client.syntax == "toml" else client.syntax


def _empty_containers(document: Document) -> list[str]:
    """Our entries lie at most two levels below the root."""
    keys: list[Key] = [(name,) for name in document.data]
    keys += [(*key, name) for key in keys if isinstance(v := document.get(key), dict) for name in v]
    ours = ("mcp", "servers", "context_servers", "hooks", "plugins")
    return [
        dotted(key)
        for key in keys
        if document.get(key) in ({}, []) and dotted(key).startswith(ours)
    ]
