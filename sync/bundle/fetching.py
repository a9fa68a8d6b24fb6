"""Get a vault's state from its daemon, as of one moment, without holding up its writers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sync.bundle.contents import to_json
from sync.progress import OnProgress, Progress
from vault.model.presentation import Json
from vault.model.times import parse_time
from vault.server.client import Client


@dataclass
class Snapshot:
    lines: dict[str, str] = field(default_factory=dict)
    """Each record's JSON by its id, in the order in which the vault stored them."""
    attachments: dict[str, set[tuple[str, int]]] = field(default_factory=dict)
    """The SHA-256 and size of each file, by the id of its record."""
    damaged: set[str] = field(default_factory=set)
    projects: list[str] | None = None
    tombstones: list[Json] = field(default_factory=list)
    facts: Json = field(default_factory=dict)
    last_event: int = 0
    taken_at: int = 0

    def take(self, records: Iterable[Json]) -> None:
        for record in records:
            self.lines[record["id"]] = to_json(record)
            versions = (record, *record["revisions"])
            if files := {(a["sha256"], a["size"]) for v in versions for a in v["attachments"]}:
                self.attachments[record["id"]] = files


def fetch_snapshot(
    client: Client, projects: Sequence[str], with_global: bool, on_progress: OnProgress
) -> Snapshot:
    """Page through the records, then ask once for all that changed in the meantime."""
    is_whole = not projects and not with_global
    scope = {} if is_whole else {"projects": list(projects), "with_global": with_global}
    snapshot = Snapshot()
    page = first = client.call("export.records", **scope)
    while True:
        snapshot.take(page["records"])
        snapshot.damaged.update(page["damaged"])
        on_progress(Progress("Reading records", len(snapshot.lines), first["total"]))
        if page["cursor"] is None:
            break
        page = client.call("export.records", cursor=page["cursor"], **scope)

    rest = client.call("export.catch_up", after=first["last_event"], **scope)
    snapshot.take(rest["records"])
    for record_id in rest["gone"]:
        snapshot.lines.pop(record_id, None)
        snapshot.attachments.pop(record_id, None)
    snapshot.projects = rest["projects"]
    snapshot.tombstones = rest["tombstones"]
    snapshot.facts = rest["vault"]
    snapshot.last_event = rest["last_event"]
    snapshot.taken_at = parse_time(rest["now"])
    return snapshot
