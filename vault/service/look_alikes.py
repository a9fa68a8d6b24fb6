"""From the index's hits to records, and the records that resemble a given one."""

from dataclasses import dataclass

from vault.model.record import LIVE_STATUSES, STATE_KINDS, AnyRecord, Kind, Record, RecordView
from vault.model.scope import Viewer
from vault.recall.entries import Embedding, Hit
from vault.recall.selection import Facets, Selection
from vault.service.vault import Vault
from vault.store.reader import RecordReader

_LOOK_ALIKES = 3


@dataclass(frozen=True)
class InUse:
    """Admits what `viewer` may see and is current or, with `past`, once was."""

    viewer: Viewer
    kinds: frozenset[Kind] | None = None
    past: bool = False

    def __call__(self, facets: Facets) -> bool:
        return (
            self.viewer.sees(facets)
            and not (facets.held or facets.hidden or facets.status == "rejected")
            and (self.past or facets.status in LIVE_STATUSES)
            and (self.kinds is None or facets.kind in self.kinds)
        )


def look_alikes(
    vault: Vault,
    viewer: Viewer,
    record: RecordView,
    embedding: Embedding | None,
    kinds: frozenset[Kind] | None = STATE_KINDS,
    limit: int = _LOOK_ALIKES,
) -> list[Record]:
    now = vault.now()
    selection = Selection(InUse(viewer, kinds), unexpired_at=now)
    hits = vault.index.neighbours(record.text, embedding, selection, limit + 1)
    hits = [hit for hit in hits if hit.number != record.number][:limit]
    if not hits:
        return []
    with vault.reading(viewer) as visible:
        return [each for each, _ in with_records(visible, hits) if each.is_current(now)]


def with_records(visible: RecordReader[AnyRecord], hits: list[Hit]) -> list[tuple[AnyRecord, Hit]]:
    records = visible.by_numbers([hit.number for hit in hits])
    return [(records[hit.number], hit) for hit in hits if hit.number in records]
