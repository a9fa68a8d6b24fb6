"""Which records a mirror shows, and in which file each of them stands."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal, NamedTuple

from vault.model.record import WORK_KINDS, Record, RecordView
from vault.model.times import DAY, parse_time, to_datetime
from vault.service.vault import Vault
from vault.store.reader import CURRENT, Reader

SUBFOLDERS = ("projects", "memory")

_PLAIN_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,60}")
# Anything can read the files, so they hold only what every agent may see.
_SHOWN = (
    f"{CURRENT} AND sensitivity != 'sensitive' AND NOT isolated AND for_agent IS NULL "
    "AND id NOT IN quarantine"
)
_STATE = "shelf IN ('rules', 'profile', 'facts')"
_EPISODES = "kind IN ('event', 'summary')"


class Page(NamedTuple):
    topic: Literal["user", "memory", "heartbeat", "project", "log"]
    name: str = ""
    """The project, or the log's day."""

    @property
    def path(self) -> str:
        if self.topic == "project":
            return f"projects/{_file_name(self.name)}.md"
        return f"memory/{self.name}.md" if self.topic == "log" else f"{self.topic.upper()}.md"


@dataclass(frozen=True)
class Scopes:
    projects: tuple[str, ...] | None = None
    """None is every project, future ones too."""
    with_global: bool = True

    def covers(self, project: str | None) -> bool:
        if project is None:
            return self.with_global
        return self.projects is None or project in self.projects

    @property
    def standing_pages(self) -> set[Page]:
        """The files that exist even when they are empty."""
        return {Page("heartbeat"), *([Page("user"), Page("memory")] if self.with_global else [])}


def page_of(record: RecordView, zone: tzinfo) -> Page | None:
    if record.kind in ("turn", "scratch", "approval"):
        return None
    if record.layer == "episode":
        return Page("log", _day(record.occurred_at, zone))
    if record.kind in WORK_KINDS:
        return Page("heartbeat")
    if record.project is not None:
        return Page("project", record.project)
    return Page("user" if record.layer == "profile" else "memory")


def shown(vault: Vault, scopes: Scopes, pages: Collection[Page] | None) -> dict[Page, list[Record]]:
    """The records of these pages, or of all, oldest first."""
    found = defaultdict(list)
    zone, excluded = vault.settings.zone, vault.directory.projects
    with vault.snapshot() as everything:
        for record in _candidates(everything, pages):
            page = page_of(record, zone)
            in_scope = scopes.covers(record.project) and not excluded.get(record.project or "")
            if page is not None and in_scope and (pages is None or page in pages):
                found[page].append(record)
    for listed in found.values():
        listed.sort(key=lambda each: (each.occurred_at, each.id))
    return dict(found)


def _candidates(records: Reader, pages: Collection[Page] | None) -> Iterator[Record]:
    if pages is None:
        yield from records.where(f"({_STATE} OR shelf = 'work' OR {_EPISODES}) AND {_SHOWN}")
        return
    if Page("heartbeat") in pages:
        yield from records.where(f"shelf = 'work' AND {_SHOWN}")
    for project in {each.name or None for each in pages if each.topic not in ("heartbeat", "log")}:
        yield from records.where(f"{_STATE} AND project IS ? AND {_SHOWN}", project)
    if days := [parse_time(each.name) for each in pages if each.topic == "log"]:
        # A local day is less than a day away from the UTC day of the same date.
        between = (min(days) - DAY, max(days) + 2 * DAY)
        yield from records.where(
            f"{_EPISODES} AND occurred_at BETWEEN ? AND ? AND {_SHOWN}", *between
        )


def _day(instant: int, zone: tzinfo) -> str:
    moment = to_datetime(instant)
    try:
        return moment.astimezone(zone).date().isoformat()
    except OverflowError:
        return moment.date().isoformat()


def _file_name(project: str) -> str:
    """One name for each project, also where the file system ignores letter case."""
    if _PLAIN_NAME.fullmatch(project):
        return project
    words = re.sub(r"\W+", "-", project.casefold()).strip("-")[:40] or "project"
    return f"{words}-{hashlib.sha256(project.encode()).hexdigest()[:8]}"
