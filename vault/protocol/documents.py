"""Exact storage for frameworks."""

from typing import TypedDict

from memvault.types import DocumentMatches, DocumentPage
from vault.protocol import Internal, Items, Rpc


class Done(TypedDict):
    pass


class NamespaceInfo(TypedDict):
    id: str
    agent: str
    project: str | None
    namespace: list[str]
    series: bool
    documents: int
    bytes: int
    changed_at: str


class ShownDocument(TypedDict):
    key: str
    text: str
    size: int
    updated_at: str
    damaged: bool


class NamespaceContents(NamespaceInfo):
    items: list[ShownDocument]


class ForgottenDocuments(NamespaceInfo):
    erased: list[str] | None
    """The keys that go. Null if the whole namespace does."""
    cut: list[str]
    """The text files that lose only the lines which name a subject."""


WRITE = Rpc[Done]("documents.write")
UPLOAD = Rpc[Done]("documents.upload")
READ = Rpc[DocumentPage]("documents.read")
SEARCH = Rpc[DocumentMatches]("documents.search")
NAMESPACES = Rpc[Items[list[str]]]("documents.namespaces")

DOCUMENTS_LIST = Internal[Items[NamespaceInfo]]("documents.list")
DOCUMENTS_SHOW = Internal[NamespaceContents]("documents.show")
DOCUMENTS_FORGET = Internal[ForgottenDocuments]("documents.forget")
