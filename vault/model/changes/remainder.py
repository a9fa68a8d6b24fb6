"""What is still true of a record that says two things, when only one of them has changed."""

import re

from vault.model.changes.rivals import rivals_of, tools_in
from vault.model.changes.statement import Statement
from vault.model.changes.terms import Terms
from vault.model.patterns import pattern
from vault.model.wording import plain

_JOINT = pattern(r"[,;] (?:and )?| and ")
_CLAUSE = pattern(
    r"(?:we|i) \w+ \w|(?:\S+ ){1,4}(?:is|are|lives?|go(?:es)?|runs?|uses?|needs?|has|have) \S"
)
_LEANS = pattern(
    r"""(?:it|its|they|he|she|that|this|which|who|not|but|so|or|if|unless|when|except|only|because
    |since|until)\b""",
    re.X,
)


def remainder(old: str, new: Statement) -> list[str]:
    """The clauses before and after the one with the old value, as written, if they stand alone."""
    joints = [(0, 0), *(joint.span() for joint in _JOINT.finditer(old)), (len(old), len(old))]
    pieces = [old[joints[at][1] : joints[at + 1][0]] for at in range(len(joints) - 1)]
    hit = [at for at, piece in enumerate(pieces) if _has_old_value(piece, new)]
    if not hit or any(_LEANS.match(plain(piece)) for piece in pieces):
        return []
    before, after = old[: joints[hit[0]][0]], old[joints[hit[-1] + 1][1] :]
    stands = list(map(_stands_alone, pieces))
    return [before] * any(stands[: hit[0]]) + [after] * any(stands[hit[-1] + 1 :][:1])


def _stands_alone(piece: str) -> bool:
    had = Terms.of(plain(piece), piece)
    return bool(_CLAUSE.match(plain(piece)) or (len(had.subject) > 2 and had.units))


def _has_old_value(piece: str, new: Statement) -> bool:
    had = Terms.of(plain(piece), piece)
    sorts = (had.values.keys() & new.terms.values.keys()) - {"name"}
    if had.units and new.terms.units and had.units.isdisjoint(new.terms.units):
        sorts -= {"number"}
    is_displaced = bool(tools_in(plain(piece)) & rivals_of(new.tools))
    return (
        bool(sorts)
        or is_displaced
        or any(had.all.intersection(ending.terms) for ending in new.endings)
    )
