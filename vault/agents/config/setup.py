"""Work out, and then make, every file change that connects or disconnects one client."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from vault.agents.config import entries
from vault.agents.config.clients import KnownClient
from vault.agents.config.document import Document, Key, dotted
from vault.agents.config.files import Change, ConfigFile, new_document
from vault.agents.config.json_document import Syntax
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
        self._before = self._read_receipt()
        self._files: dict[Path, ConfigFile] = {}
        self._is_removal = False

    @property
    def changes(self) -> list[Change]:
        return [change for file in self._files.values() for change in file.changes]

    def is_configured(self) -> bool:
        document = self._open(self._client.config_file()).document
        return document.get(entries.server_key(self._client, document)) is not None

    def plan_connection(self) -> "Setup":
        client, launcher = self._client, entries.Launcher.of(self._home)
        file = self._open(client.config_file())
        file.apply(entries.server_settings(client, file.document, launcher))
        if client.hooks_file:
            file = self._open(client.hooks_file())
            file.apply(entries.hook_settings(client, file.document, launcher))
        return self._checked()

    def plan_removal(self) -> "Setup":
        """The receipt finds files that a variable such as CODEX_HOME had moved at the time."""
        self._is_removal = True
        client = self._client
        hooks = [client.hooks_file()] if client.hooks_file else []
        for path in dict.fromkeys([*client.files(), *hooks, *map(Path, self._before)]):
            file = self._open(path)
            document, keep = file.document, self._before[str(path)].empty
            while document.get(key := entries.server_key(client, document)) is not None:
                file.remove(key, keep)
            for handler in reversed(entries.own_hooks(document)):
                is_alone_in_group = len(handler) > 3 and len(document.get(handler[:-1])) == 1
                file.remove(handler[:3] if is_alone_in_group else handler, keep)
        return self._checked()

    def save(self) -> None:
        saved: list[ConfigFile] = []
        try:
            for path, file in self._files.items():
                file.save(delete_if_empty=self._is_removal and not self._before[str(path)].existed)
                saved.append(file)
        except VaultError:
            for file in saved:
                file.restore()
            raise
        if self._is_removal:
            self._receipt.unlink(missing_ok=True)
        elif self.changes:
            files = {path: vars(before) for path, before in self._before.items()}
            make_private_folder(self._receipt.parent)
            write_atomically(self._receipt, json.dumps({"version": 1, "files": files}).encode())

    def _open(self, path: Path) -> ConfigFile:
        if path not in self._files:
            is_toml = path.suffix == ".toml"
            file = ConfigFile(path, "toml" if is_toml else _json_syntax(self._client))
            before = _Before(file.existed, _empty_containers(file.document))
            self._before.setdefault(str(path), before)
            self._files[path] = file
        return self._files[path]

    def _checked(self) -> "Setup":
        for file in self._files.values():
            file.check_writable()
        return self

    def _read_receipt(self) -> dict[str, _Before]:
        try:
            files = json.loads(self._receipt.read_bytes())["files"]
            return {path: _Before(**before) for path, before in files.items()}
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return {}  # Without it, `disconnect` can leave an empty file behind, and no more.


def can_edit(client: KnownClient) -> bool:
    return client.path_is_certain or os.path.lexists(client.config_file())


def snippet(name: str, client: KnownClient | None, home: Home) -> str:
    """What to paste by hand. An unknown client gets the shape that most clients read."""
    launcher = entries.Launcher.of(home)
    server = new_document("", client.syntax if client else "json")
    servers = client.servers if client else ("mcpServers",)
    entry = launcher.server_entry(name, client.entry_type if client else None)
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
    ours = ("mcp", "servers", "context_servers", "hooks")
    return [
        dotted(key)
        for key in keys
        if document.get(key) in ({}, []) and dotted(key).startswith(ours)
    ]
