"""The vault's list of the backups that it wrote. A file that is not on it is never deleted."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from vault.model.times import DAY
from vault.store.cipher import Connection
from vault.store.meta import get_value, set_value

_NAME = "backups"
_LATEST_KEPT = 3
_DAYS_KEPT = 5


@dataclass
class Generation:
    """It is listed before its file is begun, so that a forget or a crash cannot miss it."""

    file: str
    made_at: int
    last_event: int | None = None
    """It has no record that came after this event. None until it is finished."""
    version: list[int] = field(default_factory=list)
    records: int = 0
    documents: int = 0
    bytes: int = 0
    left_out: int = 0
    stale_since: int | None = None
    """When something that it may hold was forgotten."""

    @property
    def path(self) -> Path:
        return Path(self.file)

    @property
    def unfinished_path(self) -> Path:
        return self.path.with_name(f".{self.path.name}.tmp")


@dataclass
class Catalog:
    folder: str | None = None
    generations: list[Generation] = field(default_factory=list)
    """In the order of writing, which no clock can upset. Those in earlier folders stay listed."""

    def in_folder(self) -> list[Generation]:
        return [each for each in self.generations if str(each.path.parent) == self.folder]

    def on_disk(self) -> list[Generation]:
        return [each for each in self.in_folder() if each.path.is_file()]


def load(connection: Connection) -> Catalog:
    stored = get_value(connection, _NAME, {})
    generations = [Generation(**each) for each in stored.get("generations", [])]
    return Catalog(stored.get("folder"), generations)


@contextmanager
def editing(connection: Connection) -> Iterator[Catalog]:
    catalog = load(connection)
    before = asdict(catalog)
    yield catalog
    if asdict(catalog) != before:
        set_value(connection, _NAME, asdict(catalog))


def surplus(generations: Sequence[Generation]) -> list[Generation]:
    """Those that can go: all but the latest few and each recent day's last, and any stale one.

    Two stay whatever they hold: the newest, and the newest that lacks nothing.
    """
    fresh = [each for each in generations if each.stale_since is None]
    last_of_day = list({each.made_at // DAY: each for each in fresh}.values())
    whole = [each for each in generations if each.last_event is not None and not each.left_out]
    kept = [*fresh[-_LATEST_KEPT:], *last_of_day[-_DAYS_KEPT:], *generations[-1:], *whole[-1:]]
    return [each for each in generations if each not in kept]
