"""Finding things by their words: exact search, and the pages for people and topics."""

from typing import TypedDict

from memvault.types import Record
from vault.protocol import Internal, Items
from vault.protocol.records import Counted, ReadBy


class Matches(Counted):
    related: list[Record]
    """Close in meaning, without holding all the words."""


class SubjectInfo(TypedDict):
    name: str
    is_person: bool
    mentions: int
    last_at: str


class Occasion(TypedDict):
    """A conversation in which a subject came up."""

    mentions: int
    fullest: Record
    """The mention that says most."""


class SubjectPage(TypedDict):
    current: list[Record]
    ended: list[Record]
    occasions: list[Occasion]
    read_by: list[ReadBy]
    more: bool
    """Older mentions were left out."""


SEARCH = Internal[Matches]("search")
SUBJECT_LIST = Internal[Items[SubjectInfo]]("subject.list")
SUBJECT_SHOW = Internal[SubjectPage]("subject.show")
ALIKE_AMONG = Internal[Items[list[str]]]("review.among")
