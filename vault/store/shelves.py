"""What a briefing is made from. Every query is bounded, so its cost is that of a small vault."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from vault.model.history.outdated import Ended
from vault.model.record import STATE_KINDS, WORK_KINDS, Origin, Record
from vault.store.reader import CURRENT, IN_LIST, UNEXPIRED, Reader, as_list

Shelf = Literal["rules", "profile", "work", "facts", "scratch"]

_RECENT_READS = 300
_RECENT_ENDINGS = 150
_LEAN_TEXT = "substr(text, 1, 600)"


class Candidate(NamedTuple):
    """Enough of a record to rank it, at a fraction of the cost of reading it."""

    number: int
    id: str
    confirmed: bool
    origin: Origin
    project: str | None
    occurred_at: int
    sources: int
    length: int


def pool_size(budget: int) -> int:
    """How many of a project's shelf compete: over twice as many lines as `budget` tokens hold."""
    return min(max(budget // 8, 100), 400)


def candidates(
    visible: Reader, shelf: Shelf, used: Collection[str], budget: int, *, confirmed_only: bool
) -> list[Candidate]:
    """The newest of each project in view, and those with an id in `used`. Of the rules, all."""
    select = (
        "SELECT number, id, confirmed, origin, project, occurred_at, "
        "json_array_length(derived_from), length(text) FROM visible WHERE"
    )
    condition = _on_shelf(visible, shelf, confirmed_only)
    rows = [
        row
        for place, values in _places(visible)
        for row in visible.rows(
            f"{select} {condition} AND {place} ORDER BY confirmed DESC, number DESC LIMIT ?",
            shelf,
            *values,
            -1 if shelf == "rules" else pool_size(budget),
        )
    ]
    if used and len(rows) >= pool_size(budget):
        rows += visible.rows(f"{select} +{condition} AND id {IN_LIST}", shelf, as_list(used))
    return [Candidate(*row) for row in dict.fromkeys(rows)]


def count(visible: Reader, shelf: Shelf, most: int, *, confirmed_only: bool) -> int:
    total = 0
    for place, values in _places(visible):
        condition = f"{_on_shelf(visible, shelf, confirmed_only)} AND {place}"
        total += visible.count(condition, shelf, *values, most=max(0, most - total))
    return total


def latest_lessons(visible: Reader, most: int) -> list[Record]:
    lessons = [
        lesson
        for project in dict.fromkeys((visible.viewer.project, None))
        for lesson in visible.where(
            f"kind = 'lesson' AND project IS ? AND {CURRENT} ORDER BY number DESC LIMIT ?",
            project,
            most,
        )
    ]
    return lessons[:most]


def open_handoffs(visible: Reader, most: int) -> list[Record]:
    """Those of the viewer's project, newest first."""
    return visible.where(
        f"shelf = 'work' AND project IS ? AND confirmed = 0 AND +kind = 'handoff' AND {UNEXPIRED} "
        "ORDER BY number DESC LIMIT ?",
        visible.viewer.project,
        most,
    )


def recently_ended(visible: Reader) -> list[Ended]:
    """Only for leaving history out, so no seal is checked."""
    rows = visible.rows(
        f"SELECT {_LEAN_TEXT}, ended_at, superseded_by, kind FROM visible "
        f"WHERE ended_at IS NOT NULL AND +kind {IN_LIST} ORDER BY ended_at DESC LIMIT ?",
        as_list(STATE_KINDS - {"approval", "handoff"}),
        _RECENT_ENDINGS,
    )
    query = f"SELECT id, {_LEAN_TEXT} FROM visible WHERE id {IN_LIST}"
    successors = {row[0]: row[1] for row in visible.rows(query, as_list(row[2] for row in rows))}
    return [
        Ended(text, at, successors.get(successor, ""), kind in WORK_KINDS)
        for text, at, successor, kind in rows
        # A task that was reworded is still open.
        if not (successor and kind in WORK_KINDS)
    ]


def recently_rejected(everything: Reader, project: str | None) -> list[Ended]:
    """Agents cannot read these, but the turns that they came from are still in view."""
    rows = everything.rows(
        f"SELECT {_LEAN_TEXT}, ended_at, kind FROM visible WHERE ended_at IS NOT NULL "
        "AND +status = 'rejected' AND (+project IS NULL OR +project = ?) AND +kind != 'handoff' "
        "AND sensitivity != 'sensitive' AND NOT isolated ORDER BY ended_at DESC LIMIT ?",
        project,
        _RECENT_ENDINGS,
    )
    return [Ended(text, at, is_work=kind in WORK_KINDS) for text, at, kind in rows]


def ended_since(visible: Reader, since: int, most: int) -> list[Record]:
    return visible.where(
        f"ended_at > ? AND +kind {IN_LIST} AND NOT held AND NOT hidden "
        "ORDER BY ended_at DESC LIMIT ?",
        since,
        as_list(STATE_KINDS - {"handoff"}),
        most,
    )


def latest_wordings(visible: Reader, *, with_turns: bool = False) -> list[tuple[str, bool]]:
    """The start of the project's newest texts, each with whether it replaced another record."""
    select = f"SELECT {_LEAN_TEXT}, supersedes IS NOT NULL FROM visible WHERE project IS ? AND"
    sorts = [
        f"shelf = '{shelf}' ORDER BY confirmed DESC, number DESC" for shelf in ("rules", "facts")
    ]
    if with_turns:
        sorts.append("kind IN ('turn', 'summary') ORDER BY occurred_at DESC")
    return [
        (text, bool(replaced))
        for sort in sorts
        for text, replaced in visible.rows(f"{select} {sort} LIMIT 80", visible.viewer.project)
    ]


def recent_uses(everything: Reader) -> Counter[str]:
    """How often agents lately fetched or found each record."""
    rows = everything.rows(
        "SELECT value FROM (SELECT method, records FROM reads ORDER BY number DESC LIMIT ?), "
        "json_each(records) WHERE method IN ('get', 'recall') AND key < 3",
        _RECENT_READS,
    )
    return Counter(record_id for (record_id,) in rows)


def made_from(everything: Reader, sources: Iterable[str]) -> list[Record]:
    """The records, of any standing, that name one of these among their sources."""
    condition = f"id IN (SELECT record FROM derivations WHERE source {IN_LIST})"
    return everything.where(condition, as_list(sources))


def recently_edited(everything: Reader) -> list[str]:
    rows = everything.rows(
        "SELECT DISTINCT edit.record FROM "
        "(SELECT record FROM revisions ORDER BY rowid DESC LIMIT 500) AS edit "
        f"CROSS JOIN records ON records.id = edit.record WHERE kind {IN_LIST} LIMIT 30",
        as_list(STATE_KINDS - {"approval", *WORK_KINDS}),
    )
    return [record_id for (record_id,) in rows]


def _places(visible: Reader) -> list[tuple[str, tuple[str | None, ...]]]:
    """One condition for each project in view, so that the shelf index gives the order."""
    viewer = visible.viewer
    if viewer.agent is None and viewer.project is None:
        return [("TRUE", ())]
    return [("project IS ?", (project,)) for project in dict.fromkeys((viewer.project, None))]


def _on_shelf(visible: Reader, shelf: Shelf, confirmed_only: bool) -> str:
    condition = f"shelf = ? AND {UNEXPIRED} AND json_extract(details, '$.note') IS NULL"
    if shelf == "scratch" and visible.viewer.agent is None:
        return f"{condition} AND conversation = viewer('conversation')"
    return f"{condition} AND confirmed" if confirmed_only else condition
