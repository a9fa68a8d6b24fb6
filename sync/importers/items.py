"""What a reader finds: items to store, entries that it passed over, and remarks."""

from dataclasses import dataclass, field
from typing import Literal

from vault.model.record import Kind, Sensitivity

DateOrder = Literal["dmy", "mdy"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    text: str
    kind: Kind
    place: str
    """The line or message within its file."""
    subject: str = ""
    """What the text is about, such as its heading. A scan puts it in front of the text."""
    series: str = ""
    """What it is part of from one export to the next: a conversation, or by default its file."""
    slot: str | None = None
    """Its id within the series. A plain line has none, and is traced by its wording instead."""
    exported_id: str | None = None
    """The id of the record that it was, if memvault itself wrote the file."""
    occurred_at: int | None = None
    changed_at: int | None = None
    """Orders the versions of one slot, so that an old export does not undo a newer one."""
    expires_at: int | None = None
    speaker: str | None = None
    conversation: str | None = None
    session: str | None = None
    """The id under which a hook may have captured the same conversation."""
    project: str | None = None
    """A name, or an absolute folder."""
    for_agent: str | None = None
    tags: tuple[str, ...] = ()
    sensitivity: Sensitivity | None = None
    confidence: float | None = None
    rule_file: str | None = None
    """The file that a client loads it from by itself: from the project's root, or from `~`."""
    on_path: tuple[str, ...] = ()
    is_note: bool = False
    """Found by recall, and never briefed."""
    is_headless: bool = False
    """The prompt of a run that a script started."""
    is_extracted: bool = False
    """A fact that was found in the turn before it."""

    # Filled in by the scan.
    product: str = ""
    file: str = ""
    location: str = ""
    """Tells apart the lines of two files of one name."""


@dataclass(frozen=True, slots=True)
class Skip:
    place: str
    reason: str
    damaged: bool = False
    """It could not be read, as opposed to being left out on purpose."""
    file: str = ""

    def __str__(self) -> str:
        where = ", ".join(part for part in (self.file, self.place) if part)
        return f"{where}: {self.reason}" if where else self.reason


@dataclass(frozen=True, slots=True)
class Notice:
    """Something that the owner should know about a file as a whole."""

    message: str


Finding = Item | Skip | Notice


class Unreadable(Exception):
    """A whole file cannot be read. The message completes "<file> ..." and names the next step."""


@dataclass(slots=True)
class Context:
    """What the readers of one import share."""

    date_order: DateOrder | None = None
    encoding: str | None = None
    note_files: int = 0
    """How many Markdown files the folder or zip holds."""
    project_names: dict[str, str] = field(default_factory=dict)
    """An export may name its projects in one file and refer to them by id in another."""
