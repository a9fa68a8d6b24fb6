"""The methods that list imports and take one back, and what they return."""

from typing import TypedDict

from vault.protocol import Internal, Items, Rpc


class ImportInfo(TypedDict):
    id: str
    records: int
    at: str
    source: str
    file: str | None


class ImportUndone(TypedDict):
    id: str
    erased: int
    restored: int
    out_of_reach: list[str]


class UndoStep(ImportUndone):
    remaining: int


class Following(TypedDict):
    id: str
    folders: list[str]
    records: int
    problems: list[str]


IMPORT_FOLLOW = Internal[Following]("import.follow")
IMPORT_LIST = Rpc[Items[ImportInfo]]("import.list")
IMPORT_UNDO = Rpc[UndoStep]("import.undo")
