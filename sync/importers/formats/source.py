"""What a format's module is given, and what it has to provide."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from sync.importers.items import Context, Finding
from sync.importers.reading.documents import Document
from sync.importers.reading.json_file import JsonFile
from sync.importers.reading.markdown import Note


@dataclass
class Source:
    """A document, parsed at most once in each way however many formats ask."""

    document: Document
    context: Context

    @cached_property
    def json(self) -> JsonFile:
        return JsonFile(self.document)

    @cached_property
    def text(self) -> str:
        return self.document.read()

    @cached_property
    def note(self) -> Note:
        return Note.parse(self.text)


class Format(Protocol):
    NAME: str
    """The result's `format`. A record's source is `import:` and this name."""

    def claims(self, source: Source) -> bool: ...

    def read(self, source: Source) -> Iterator[Finding]: ...
