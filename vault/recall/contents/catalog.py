"""What ranking and scope need to know about every record, as arrays indexed by its number.

It holds no text. Number 0 is never a record, and stands for "none". Not thread-safe.
"""

from array import array
from bisect import bisect_left
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from vault.recall.english import STOP_WORDS
from vault.recall.selection import Facets, Selection
from vault.recall.terms import fold

Numbers = NDArray[np.intp]
Mask = NDArray[np.bool_]
Key = TypeVar("Key", bound=Hashable)

NEVER = 2**63 - 1
_ROLES = {"user", "assistant", "system", "tool", "speaker"}
"""These are not names: a query about the user table is not about what the user said."""
_CACHED_SCOPES = 32
_LONGEST_GAP = 16
"""How many unseen turns in a row may lie between two that count as neighbours."""


class Row(NamedTuple):
    number: int
    facets: Facets
    speaker: str | None
    conversation: str | None
    created_at: int
    occurred_at: int
    deadline: int | None
    ended_at: int | None
    length: int
    traits: int


class Interned(Generic[Key]):
    """Small integers for values that repeat, from 1."""

    def __init__(self) -> None:
        self.ids: dict[Key, int] = {}
        self.values: list[Key] = []

    def id_of(self, value: Key) -> int:
        found = self.ids.get(value)
        if found is None:
            self.values.append(value)
            found = self.ids[value] = len(self.values)
        return found


class _Scope:
    """One `admits`, with its verdict on each of the facets and on each record."""

    def __init__(self) -> None:
        self.verdicts: Mask = np.zeros(1, bool)
        self.mask: Mask = np.zeros(0, bool)
        self.rewrites = 0


class Catalog:
    _COLUMNS = (
        "facets", "speaker", "thread", "previous", "following", "length", "traits",
        "occurred_at", "began_at", "deadline", "ended_at",
    )  # fmt: skip

    def __init__(self) -> None:
        self.size = 1
        """One more than the highest number."""
        self.count = 0
        self.facets = np.zeros(1, np.int32)
        self.speaker = np.zeros(1, np.int32)
        self.thread = np.zeros(1, np.int32)
        """A turn's conversation. Equal names in two projects or from two writers stay apart."""
        self.previous = np.zeros(1, np.int32)
        self.following = np.zeros(1, np.int32)
        self.length = np.zeros(1, np.int32)
        self.traits = np.zeros(1, np.uint8)
        self.occurred_at = np.zeros(1, np.int64)
        self.began_at = np.zeros(1, np.int64)
        self.deadline = np.zeros(1, np.int64)
        self.ended_at = np.zeros(1, np.int64)
        self.known_facets: Interned[Facets] = Interned()
        self.speakers: Interned[str] = Interned()
        self._called: defaultdict[str, list[int]] = defaultdict(list)
        self._threads: Interned[tuple[str | None, str, str | None]] = Interned()
        self._turns: defaultdict[int, array[int]] = defaultdict(lambda: array("i"))
        self._scopes: OrderedDict[Callable[[Facets], bool], _Scope] = OrderedDict()
        self._rewrites = 0
        self._first_deadline = NEVER

    @property
    def thread_count(self) -> int:
        return len(self._threads.values)

    def holds(self, number: int) -> bool:
        return number < self.size and bool(self.facets[number])

    def facets_of(self, number: int) -> Facets:
        return self.known_facets.values[int(self.facets[number]) - 1]

    def put(self, rows: Sequence[Row]) -> None:
        """Add or replace records. No number may come twice."""
        if not rows:
            return
        for row in rows:
            if row.number < self.size:
                self.remove(row.number)
        numbers = np.array([row.number for row in rows])
        self._grow(int(numbers.max()) + 1)
        self.count += len(rows)
        self.facets[numbers] = [self.known_facets.id_of(row.facets) for row in rows]
        self.speaker[numbers] = [self._speaker_id(row.speaker) for row in rows]
        self.length[numbers] = [row.length for row in rows]
        self.traits[numbers] = [row.traits for row in rows]
        self.occurred_at[numbers] = [row.occurred_at for row in rows]
        self.began_at[numbers] = [min(row.occurred_at, row.created_at) for row in rows]
        self.deadline[numbers] = [NEVER if row.deadline is None else row.deadline for row in rows]
        self.ended_at[numbers] = [NEVER if row.ended_at is None else row.ended_at for row in rows]
        self._first_deadline = min(self._first_deadline, int(self.deadline[numbers].min()))
        for row in rows:
            if row.facets.kind == "turn":
                key = (row.facets.project, row.facets.source, row.conversation)
                self._link(row.number, self._threads.id_of(key))

    def remove(self, number: int) -> None:
        self._rewrites += 1
        if not self.holds(number):
            return
        if thread := int(self.thread[number]):
            turns = self._turns[thread]
            del turns[bisect_left(turns, self._order(number), key=self._order)]
            self._join(int(self.previous[number]), int(self.following[number]))
        for column in self._COLUMNS:
            getattr(self, column)[number] = 0
        self.count -= 1

    def select(self, selection: Selection) -> Mask:
        """Which numbers `selection` admits. The caller must not change the result."""
        mask = self._admitted(selection.admits)
        size = self.size
        if selection.since is not None:
            mask = mask & (self.occurred_at[:size] >= selection.since)
        if selection.until is not None:
            mask = mask & (self.occurred_at[:size] <= selection.until)
        for moment in (selection.unexpired_at, selection.as_of):
            if moment is not None and moment >= self._first_deadline:
                mask = mask & (self.deadline[:size] > moment)
        if selection.as_of is not None:
            mask = mask & (self.began_at[:size] <= selection.as_of)
            mask &= self.ended_at[:size] > selection.as_of
        return mask

    def window(self, numbers: Numbers, reach: int, mask: Mask) -> Numbers:
        """A column for each record: the admitted turns before it, itself, and those after it."""
        rows = np.zeros((2 * reach + 1, len(numbers)), np.intp)
        rows[reach] = numbers
        if self.thread[numbers].any():
            for distance in range(reach):
                before, after = reach - distance, reach + distance
                rows[before - 1] = self._step(self.previous, rows[before], mask)
                rows[after + 1] = self._step(self.following, rows[after], mask)
        return rows

    def speakers_called(self, name: str, mask: Mask) -> list[int]:
        """The speakers of admitted records who go by this folded word."""
        return [
            speaker
            for speaker in self._called.get(name, ())
            if (mask & (self.speaker[: len(mask)] == speaker)).any()
        ]

    def _step(self, links: NDArray[np.int32], numbers: NDArray[Any], mask: Mask) -> Numbers:
        """Each turn's nearest admitted neighbour along `previous` or `following`, or 0."""
        found: Numbers = links[numbers].astype(np.intp)
        for _ in range(_LONGEST_GAP):
            unseen = np.flatnonzero(~mask[found] & (found != 0))
            if not len(unseen):
                return found
            found[unseen] = links[found[unseen]]
        found[~mask[found]] = 0
        return found

    def _admitted(self, admits: Callable[[Facets], bool]) -> Mask:
        scope = self._scopes[admits] = self._scopes.pop(admits, _Scope())
        if len(self._scopes) > _CACHED_SCOPES:
            self._scopes.popitem(last=False)
        if unjudged := self.known_facets.values[len(scope.verdicts) - 1 :]:
            verdicts = np.fromiter(map(admits, unjudged), bool)
            scope.verdicts = np.concatenate([scope.verdicts, verdicts])
        if scope.rewrites != self._rewrites:
            scope.mask, scope.rewrites = scope.mask[:0], self._rewrites
        if len(scope.mask) < self.size:
            added = scope.verdicts.take(self.facets[len(scope.mask) : self.size])
            scope.mask = np.concatenate([scope.mask, added])
        return scope.mask

    def _speaker_id(self, name: str | None) -> int:
        if not name:
            return 0
        if name not in self.speakers.ids:
            for word in set(fold(name).split()) - STOP_WORDS - _ROLES:
                if word[0].isalpha():
                    self._called[word].append(self.speakers.id_of(name))
        return self.speakers.id_of(name)

    def _grow(self, size: int) -> None:
        self.size = max(self.size, size)
        for column in self._COLUMNS:
            setattr(self, column, grown(getattr(self, column), size))

    def _order(self, number: int) -> tuple[int, int]:
        return self.occurred_at.item(number), number

    def _link(self, number: int, thread: int) -> None:
        turns = self._turns[thread]
        position = len(turns)
        if turns and self._order(turns[-1]) > self._order(number):
            position = bisect_left(turns, self._order(number), key=self._order)
            self._join(number, turns[position])
        if position:
            self._join(turns[position - 1], number)
        turns.insert(position, number)
        self.thread[number] = thread

    def _join(self, earlier: int, later: int) -> None:
        if earlier:
            self.following[earlier] = later
        if later:
            self.previous[later] = earlier


def grown(column: NDArray[Any], size: int) -> NDArray[Any]:
    """`column` with room for `size` values, and some to spare so that growth is rare."""
    if size <= len(column):
        return column
    larger = np.zeros(size + size // 4 + 256, column.dtype)
    larger[: len(column)] = column
    return larger
