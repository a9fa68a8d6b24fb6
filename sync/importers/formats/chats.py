"""What the readers of conversations share."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from memvault.system.folders import native_path
from sync.importers.items import Item, Skip
from sync.importers.reading.dates import machine_time
from vault.model import temporary
from vault.model.private_words import PrivateWords
from vault.model.secrets import mask_secrets
from vault.model.spoken import spoken_text


@dataclass(slots=True)
class Chat:
    """Makes the turns of one conversation, through the filter that hooks use."""

    product: str
    id: str
    started: int | None = None
    project: str | None = None
    is_hooked: bool = False
    """The product runs hooks, which may have captured the conversation under the same id."""
    _private_words: PrivateWords = field(default_factory=PrivateWords)

    def turn(self, slot: str, speaker: str, text: str, place: str, time: object) -> Iterator[Item]:
        spoken, name = spoken_text(text, speaker), f"{self.product}:{self.id}"
        if speaker == "user" and (spoken.text or spoken.private_words):
            self._private_words.note_prompt(spoken.text, spoken.private_words)
        if spoken.text:
            yield Item(
                text=spoken.text if speaker == "user" else self._private_words.masked(spoken.text),
                kind="turn",
                place=place,
                series=name,
                slot=slot,
                occurred_at=machine_time(time) or self.started,
                speaker=speaker,
                conversation=name,
                session=self.id if self.is_hooked else None,
                project=self.project,
            )


TEMPORARY = Skip("", "is a temporary conversation")


def is_temporary(prompt: str = "", from_hooks: object = "") -> bool:
    """Whether a prompt switches memory off, or a hook has told the model that it is off."""
    return temporary.asks_for_temporary(prompt) or temporary.NOTICE in str(from_hooks)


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


def project_at(folder: str) -> str | None:
    """The project of a working folder. One from another system is known only by its name."""
    if Path(native := native_path(folder)).is_absolute():
        return native
    foreign = PureWindowsPath(folder)  # It reads both kinds of slash.
    is_home = len(foreign.parts) == 3 and foreign.parts[1].lower() in ("users", "home")
    return foreign.name or None if foreign.root and not is_home else None
