"""Which records a search may consider. The others have no effect on its results."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from vault.model.record import Kind, Origin, RecordView, Sensitivity, Status


class Facets(NamedTuple):
    """All that scope depends on. A vault has few distinct values, so each is judged only once."""

    project: str | None
    kind: Kind
    origin: Origin
    sensitivity: Sensitivity
    source: str
    isolated: bool
    for_agent: str | None
    status: Status
    held: bool
    hidden: bool
    confirmed: bool
    scratch_of: str | None
    """The conversation of a scratch record, and None for every other kind."""


def facets_of(record: RecordView) -> Facets:
    return Facets(
        record.project,
        record.kind,
        record.origin,
        record.sensitivity,
        record.source,
        record.isolated,
        record.for_agent,
        record.status,
        record.held,
        record.hidden,
        record.confirmed,
        record.conversation if record.kind == "scratch" else None,
    )


@dataclass(frozen=True, slots=True)
class Selection:
    admits: Callable[[Facets], bool]
    """Pure, hashable and comparable: its verdicts are cached under it."""
    since: int | None = None
    until: int | None = None
    """With `since`, inclusive bounds on `occurred_at`."""
    unexpired_at: int | None = None
    as_of: int | None = None
    """Keep only what had begun, and had neither ended nor expired, at this instant."""
