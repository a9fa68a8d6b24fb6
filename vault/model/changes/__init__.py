"""Whether a new statement ends, finishes or replaces an older record.

No small model is right often enough to overwrite on a guess. So plain evidence in the words ends a
record, and weaker evidence only links the two for a reader to judge.
"""

from vault.model.changes.compare import Finding, compare, search_hints, sentence_about
from vault.model.changes.remainder import remainder
from vault.model.changes.statement import Signals, Statement

__all__ = [
    "Finding",
    "Signals",
    "Statement",
    "compare",
    "remainder",
    "search_hints",
    "sentence_about",
]
