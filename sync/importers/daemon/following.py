"""Follows the memory files that Claude Code and Codex write for themselves.

The daemon only looks at names and times. `sync.importers.follow` reads the files, in a process of
its own, and imports them as any other client of the owner's would.
"""

import json
import logging
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from sync.importers.daemon.offer import provenance_of
from sync.importers.protocol import IMPORT_FOLLOW, Following
from sync.watching import Watcher
from vault.bug_log import log_bug
from vault.model.presentation import Json
from vault.model.record import RecordView
from vault.protocol.daemon import ReplicaStatus
from vault.server.params import Params, Text
from vault.server.registry import Api, Call
from vault.service.caller import THE_VAULT, Caller
from vault.service.change import Change
from vault.service.vault import Vault
from vault.store.meta import get_value, set_value
from vault.store.reader import LIVE

_FOLDERS = "followed_memories"
_RESCAN_SECONDS = 30
_SETTLE_SECONDS = 1
_MOST_SECONDS = 300
_MEMORY_FOLDERS = {"claude": "projects/*/memory", "codex": "memories"}
_CODEX_FILES = ("MEMORY.md", "memory_summary.md")

Signatures = dict[str, tuple[int, int]]

API = Api()
_ABSOLUTE = r"^([A-Za-z]:)?[/\\]"

log = logging.getLogger(__name__)


class Follow(Params):
    clients: dict[Literal["claude", "codex"], Annotated[Text, Field(pattern=_ABSOLUTE)]]


@API.for_owner(IMPORT_FOLLOW)
def follow(call: Call, params: Follow) -> Following:
    if params.clients:
        call.caller.require_gate("Following files that an agent can write")
    clients = {str(name): folder for name, folder in params.clients.items()}
    return call.vault.replica(Follower).follow(call.caller, clients)


class Follower:
    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self.batch = f"followed-{vault.ledger.device[:8]}"
        """Each device has its own, since it alone knows which of its files are gone."""
        self._clients: dict[str, str] = {}
        self._imported: Signatures | None = None
        self._problems: list[str] = []
        self._working = threading.Lock()
        self._wake = threading.Event()
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None
        self._reader: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        with self.vault.database.read() as connection:
            self._clients = get_value(connection, _FOLDERS, {})
        if self._clients and self._thread is None:
            self._thread = threading.Thread(target=self._run, name="follow", daemon=True)
            self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._wake.set()
        if (reader := self._reader) is not None:
            reader.kill()
        if self._thread is not None:
            self._thread.join()

    def follow(self, caller: Caller, clients: dict[str, str]) -> Following:
        """`clients` maps `claude` and `codex` to their folders. With none, following stops."""
        with self._working:
            with self.vault.change(caller) as change:
                set_value(change.connection, _FOLDERS, clients)
                change.note("follow" if clients else "unfollow")
            self._imported, self._problems = None, []
            self.start()
            self._catch_up()
        self._wake.set()
        with self.vault.reading() as records:
            count = records.count(f"batch = ? AND {LIVE}", self.batch)
        folders = list(clients.values())
        return {"id": self.batch, "folders": folders, "records": count, "problems": self._problems}

    def committed(self, change: Change) -> None:
        """Nothing flows from the vault to these files."""

    is_in_reach = True

    def copies(self, records: Sequence[RecordView]) -> list[str]:
        return []  # The files are the clients' own, and are never written.

    def remove_copies(self, change: Change) -> list[str]:
        files = {
            record.details.get("rule_file", record.details["file"])
            for record in change.erased_records
            if record.batch == self.batch
        }
        return [f"The client's own file {file} still has it." for file in sorted(map(str, files))]

    def status(self) -> ReplicaStatus:
        return {"following": list(self._clients.values()), "warnings": self._problems}

    def _run(self) -> None:
        watcher = Watcher(self._wake.set, lambda path: path.endswith((".md", "memory", "memories")))
        while not self._stopping.wait(_SETTLE_SECONDS):
            self._wake.clear()
            try:
                watcher.follow(folder for _, folder in self._memory_folders())
                with self._working:
                    self._catch_up()
            except Exception as error:
                log_bug(log, "following a client's memory", error)
            self._wake.wait(0 if self._stopping.is_set() else _RESCAN_SECONDS)
        watcher.close()

    def _memory_folders(self) -> list[tuple[str, Path]]:
        return [
            (client, folder)
            for client, home in self._clients.items()
            for folder in Path(home).glob(_MEMORY_FOLDERS[client])
        ]

    def _signatures(self) -> Signatures:
        signatures = {}
        for client, folder in self._memory_folders():
            for path in folder.glob("*.md"):
                with suppress(OSError):
                    if (client != "codex" or path.name in _CODEX_FILES) and not path.is_symlink():
                        status = path.stat()
                        signatures[str(path)] = status.st_mtime_ns, status.st_size
        return {path: signature for path, signature in signatures.items() if signature[1]}

    def _catch_up(self) -> None:
        files = self._signatures()
        if not self._clients or self.vault.settings.paused or files == self._imported:
            return
        changed = [path for path in files if files[path] != (self._imported or {}).get(path)]
        answer = self._read({"id": self.batch, "files": list(files), "changed": changed})
        if answer is None:
            self._problems = ["The followed memory files could not be read. It is tried again."]
            return
        self._imported, self._problems = files, answer["problems"]
        if files and not self._problems and files == self._signatures():
            self._drop_all_but(set(answer["digests"]))

    def _read(self, request: Json) -> Json | None:
        command = [sys.executable, "-P", "-m", "sync.importers.follow", str(self.vault.home.folder)]
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
        ) as reader:
            self._reader = reader
            try:
                with suppress(subprocess.TimeoutExpired, ValueError):
                    if not self._stopping.is_set():
                        output = reader.communicate(json.dumps(request).encode(), _MOST_SECONDS)[0]
                        return dict(json.loads(output))
            finally:
                reader.kill()
        return None

    def _drop_all_but(self, digests: set[str]) -> None:
        """What a client has taken out of its memory goes, unless the owner has made it theirs."""
        with self.vault.change(THE_VAULT) as change:
            for record in change.records.where("batch = ? AND status = 'proposed'", self.batch):
                if provenance_of(record).get("digest") not in digests:
                    change.erase(record, fingerprint=False)
