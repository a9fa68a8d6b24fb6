"""What the readers of conversations share."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PureWindowsPath

from sync.importers.items import Item
from sync.importers.reading.dates import machine_time
from vault.model.secrets import mask_secrets

_REMINDER = re.compile(r"<system-reminder>.*?(?:</system-reminder>|\Z)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Chat:
    product: str
    id: str
    started: int | None = None
    project: str | None = None

    def turn(self, slot: str, speaker: str, text: str, place: str, time: object) -> Item:
        name = f"{self.product}:{self.id}"
        return Item(
            text=text,
            kind="turn",
            place=place,
            series=name,
            slot=slot,
            occurred_at=machine_time(time) or self.started,
            speaker=speaker,
            conversation=name,
            project=self.project,
        )


def branch_to(leaf: str, parents: Mapping[str, str]) -> list[str]:
    """The messages from the root to `leaf`. Edits and retries fork a thread; this is one fork."""
    chain: dict[str, None] = {}
    while leaf in parents and leaf not in chain:
        chain[leaf] = None
        leaf = parents[leaf]
    return list(reversed(chain))


def naming(place: str, given_id: str, title: str) -> str:
    """A conversation's place, with enough for its owner to find it."""
    names = [given_id[:60], f'"{mask_secrets(title)[:60]}"' if title else ""]
    return f"{place} (conversation {' '.join(filter(None, names))})" if any(names) else place


def conversation_id(*traits: object) -> str:
    """A steady id for a conversation that comes with none."""
    return hashlib.sha256(ascii(traits).encode()).hexdigest()[:16]


def without_reminders(text: str) -> str:
    return _REMINDER.sub("", text).strip()


def project_at(folder: str) -> str | None:
    """The project of a working folder. One from Windows can only be known by its name."""
    if folder.startswith("/"):
        return folder
    windows = PureWindowsPath(folder)
    is_home = len(windows.parts) == 3 and windows.parts[1].lower() == "users"
    return windows.name or None if windows.is_absolute() and not is_home else None
