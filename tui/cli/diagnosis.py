"""What `doctor` looks at. Nothing here names a path, a project, an agent or a memory."""

import os
import platform
import shutil
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from memvault import launch
from memvault.system.cloud import syncing_tool
from memvault.system.files import is_open_to_others
from vault import __version__
from vault.agents.connect import outdated_clients
from vault.home import Home
from vault.keys.slots import KeyFile
from vault.model.errors import VaultError
from vault.protocol.daemon import CHECK, STATUS, IndexInfo
from vault.recall import models
from vault.server.owner_client import OwnerClient

_LOW_SPACE = 8 * 1024 * 1024
_CLOCK_TOLERANCE = timedelta(minutes=5)
_ANSWER_SECONDS = 15

# The daemon's own messages can name paths, so each reason has public words here.
_DAEMON_FAULTS = {
    "damaged": ("The database is damaged.", "Run `memvault check --repair`."),
    "missing_database": ("vault.db is missing or empty.", "Put it back, or import a backup."),
    "newer_format": ("A newer memvault wrote this vault.", "Upgrade memvault."),
    "wrong_passphrase": ("MEMVAULT_PASSPHRASE is wrong.", "Correct it, or run `memvault recover`."),
    "timeout": ("The daemon does not answer.", "End its process (`tui.serve`), and try again."),
    "busy": ("Another program has vault.db open.", "Close it."),
}


class Finding(NamedTuple):
    code: str
    message: str
    fix: str
    is_fault: bool = True
    """False for what is only worth knowing."""


def describe_system() -> dict[str, str]:
    return {
        "memvault": __version__,
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
    }


def diagnose(home: Home) -> Iterator[Finding]:
    if not home.has_vault:
        yield Finding("no_vault", "There is no vault in this folder.", "Run `memvault init`.")
        return
    yield from _folder(home)
    yield from _keys(home)
    yield from _clients(home)
    if home.socket.exists() and not launch.is_running(home):
        yield Finding(
            "stale_socket",
            "A daemon died and left a stale socket.",
            "Nothing: the next daemon replaces it.",
            is_fault=False,
        )
    try:
        yield from _daemon(home)
    except VaultError as error:
        reason = error.reason or error.code
        default = (f"The daemon cannot serve the vault ({reason}).", "`memvault status` says more.")
        yield Finding(reason, *_DAEMON_FAULTS.get(reason, default))


def synced_folder(home: Home) -> Finding | None:
    if not (tool := syncing_tool(home.folder)):
        return None
    return Finding(
        "synced_folder",
        f"The vault is in a folder that {tool} syncs, which can damage a database that is in use.",
        "Run `memvault stop` and move it out. To use several machines, see `memvault sync init`.",
        is_fault=False,
    )


def _folder(home: Home) -> Iterator[Finding]:
    free = shutil.disk_usage(home.folder).free
    if free < _LOW_SPACE:
        message = f"The disk is full: {free // 1024:,} KiB are free."
        yield Finding("disk_full", message, "Free some space. Nothing that was saved is lost.")
    elif not _is_writable(home):
        message = "The vault's folder or database is read-only."
        yield Finding("read_only", message, "Give yourself write permission, or remount the disk.")
    if is_open_to_others(home.folder):
        message = "Other users could enter the vault's folder."
        yield Finding("open_folder", message, "The daemon resets it to 0700.", is_fault=False)
    if finding := synced_folder(home):
        yield finding
    if home.originals.exists():
        yield Finding(
            "kept_original",
            "A repair kept another database, and forgetting does not reach it.",
            f"Delete `{home.originals.name}` in the vault's folder once you are sure.",
            is_fault=False,
        )


def _is_writable(home: Home) -> bool:
    try:
        tempfile.TemporaryFile(dir=home.folder).close()
    except OSError:
        return False
    return not home.database.exists() or os.access(home.database, os.W_OK)


def _keys(home: Home) -> Iterator[Finding]:
    key_file = KeyFile(home.keys)
    try:
        if key_file.has_keyring:
            key_file.unlock_with_keyring()
    except VaultError as error:
        reason = error.reason or "keys"
        if reason == "keyring_entry_missing":
            message = "The vault's entry in the OS keyring was deleted."
            yield Finding(reason, message, "`memvault unlock` or `memvault recover` puts it back.")
        elif reason.startswith("keyring"):
            message = f"The OS keyring cannot be used now ({reason})."
            yield Finding(reason, message, "Unlock it, or use `memvault unlock`.", is_fault=False)
        else:
            message = f"keys.json cannot be used ({reason})."
            yield Finding(reason, message, "Restore it from a backup, or run `memvault recover`.")


def _clients(home: Home) -> Iterator[Finding]:
    for name in outdated_clients(home):
        yield Finding(
            "old_hooks",
            f"The client {name} lacks some of memvault's hooks, so rules may not act on its tools.",
            f"Run `memvault connect {name}` again.",
            is_fault=False,
        )


def _daemon(home: Home) -> Iterator[Finding]:
    with OwnerClient(home, timeout=_ANSWER_SECONDS if launch.is_running(home) else 120) as client:
        running = client.hello()["version"]
        if running != __version__:
            message = f"The running daemon is memvault {running}, from before an upgrade."
            yield Finding("old_daemon", message, "Run `memvault stop`; the new one then starts.")
        client.timeout = 3600
        try:
            problems = client.call(CHECK)["problems"]
        except VaultError as error:
            if error.code != "locked":
                raise
            message = "The vault is locked, so its database was not checked."
            yield Finding("locked", message, "Run `memvault unlock`.", is_fault=False)
            return
        for code in dict.fromkeys(each["code"] for each in problems):
            message = f"The check found this: {code.replace('_', ' ')}."
            yield Finding(code, message, "`memvault check` has the details and the way back.")
        if problems:
            return
        status = client.call(STATUS)
    yield from _model(status["index"])
    last_write = status.get("last_write_at")
    if last_write and datetime.fromisoformat(last_write) > datetime.now(UTC) + _CLOCK_TOLERANCE:
        yield Finding(
            "clock_jumped",
            "The clock is behind the vault's last write, so it is wrong now or was wrong then.",
            "Set the clock. The order of changes is safe; check dates and expiries from that time.",
        )


def _model(index: IndexInfo) -> Iterator[Finding]:
    if index["model"] is not None:
        return
    if cause := models.obstacle(models.DEFAULT_MODEL):
        yield Finding("no_runtime", "Search uses keywords alone.", cause, is_fault=False)
        return
    started = models.cache_folder() / f"models--{models.DEFAULT_MODEL.replace('/', '--')}"
    fix = "Run `memvault model fetch`."
    if any(path.is_file() for path in started.rglob("*")) and not models.is_on_disk(
        models.DEFAULT_MODEL
    ):
        yield Finding("model_incomplete", "The search model is half-downloaded or damaged.", fix)
    else:
        yield Finding("no_model", "With no model, search uses keywords alone.", fix, is_fault=False)
