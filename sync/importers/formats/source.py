"""What a format's module is given, and what it has to provide."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from sync.importers.items import Context, DateOrder, Finding
from sync.importers.reading.dates import human_time
from sync.importers.reading.documents import Document, Listing
from sync.importers.reading.json_file import JsonFile
from sync.importers.reading.markdown import Note

Places = Iterator[tuple[str, str, Iterable[Path]]]
"""A product's name, what it keeps, and where."""


@dataclass
class Source:
    """A document, parsed at most once in each way however many formats ask."""

    document: Document
    context: Context
    entry_keys: frozenset[str] = frozenset()
    unread_dates: list[tuple[int, str]] = field(default_factory=list)

    @cached_property
    def json(self) -> JsonFile:
        return JsonFile(self.document, self.entry_keys)

    @cached_property
    def text(self) -> str:
        return self.document.read()

    @cached_property
    def note(self) -> Note:
        return Note.parse(self.text)

    def time(self, value: object, line: int, order: DateOrder | None = None) -> int | None:
        """Read a date that a person wrote. The owner is told of those that cannot be read."""
        time = human_time(value, order or self.context.date_order)
        if time is None and isinstance(value, str) and value.strip():
            self.unread_dates.append((line, value))
        return time


@dataclass(frozen=True)
class Format:
    name: str
    """The result's `format`. A record's source is `import:` and this name."""
    claims: Callable[[Source], bool]
    read: Callable[[Source], Iterator[Finding]]
    is_json: bool = False
    entry_keys: tuple[str, ...] = ()
    """Keys that only a whole entry has. After damage, reading goes on at the next such object."""
    opens: Callable[[PurePosixPath, Listing], bool | None] | None = None
    """Whether a file or folder is opened, by its name alone; None leaves it to the general rule.
    A product's folder also holds credentials, account details, uploads and machine digests."""
    places: Callable[[Path, Mapping[str, str]], Places] | None = None
    """For `--discover`, given the home folder and the environment."""

    def findings(self, source: Source) -> Iterator[Finding]:
        yield from self.read(source)
        yield from source.json.skips.values() if self.is_json else ()
