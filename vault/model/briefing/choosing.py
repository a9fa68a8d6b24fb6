"""Which current records a briefing prefers, and which it has no use for."""

import math
import os
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Protocol

from vault.model.record import Origin, Record
from vault.model.stacks import stacks_named
from vault.model.times import DAY
from vault.model.triggers import Trigger
from vault.model.trust import precedence

_HALF_LIFE = 30 * DAY

# The rule files that each client reads by itself, as `details["rule_file"]` names them.
_LOADED_BY = {
    "claude-code": (
        "CLAUDE.md", "*/CLAUDE.md", "CLAUDE.local.md", ".claude/rules/*", "~/.claude/*"
    ),
    "codex": ("AGENTS.md", "~/.codex/*"),
    "gemini": ("GEMINI.md", "*/GEMINI.md"),
    "cursor": ("AGENTS.md", ".cursorrules", ".cursor/rules/*"),
    "vscode": (".github/copilot-instructions.md", ".github/instructions/*"),
    "opencode": ("AGENTS.md",),
}  # fmt: skip


class Rankable(Protocol):
    @property
    def confirmed(self) -> bool: ...
    @property
    def origin(self) -> Origin: ...
    @property
    def project(self) -> str | None: ...
    @property
    def occurred_at(self) -> int: ...
    @property
    def sources(self) -> int: ...


def worth(record: Rankable, uses: int, now: int) -> float:
    """Who vouches for it, how often it was used and said, and how recent it is."""
    trust = 2 if record.confirmed else {"user_stated": 1, "imported": -1}.get(record.origin, 0)
    repeats = math.log2(min(max(1, record.sources), 8))
    recency = 0.5 ** (max(0, now - record.occurred_at) / _HALF_LIFE)
    return float(trust + 0.5 * bool(record.project) + math.log2(1 + uses) + repeats + recency)


def rule_order(rule: Record) -> tuple[bool, bool, str, int, int]:
    """Rules for everywhere, then those for some paths. A file's stay together and in its order."""
    source = rule.details.get("import")
    position = source.get("position") if isinstance(source, dict) else None
    file = str(rule.details.get("rule_file") or rule.details.get("file") or "")
    line = position if file and isinstance(position, int) else 0
    return Trigger.of(rule) is not None, "/" in file, file, line, rule.number


def file_loaded_by(client: str | None, record: Record) -> str | None:
    """The rule file from which the client has this already, unless it was edited since."""
    file = record.details.get("rule_file")
    if not isinstance(file, str) or record.revised_by != record.source:
        return None
    is_loaded = any(fnmatchcase(file, name) for name in _LOADED_BY.get(client or "", ()))
    return os.path.expanduser(file) if is_loaded else None


def stacks_concerned(record: Record) -> set[str]:
    """The languages and tools that a global habit is limited to. Confirmed rules always hold."""
    is_habit = record.kind == "preference" or (record.layer == "policy" and not record.confirmed)
    return stacks_named(record.text[:1000]) if is_habit and record.project is None else set()


def shadowed(records: Sequence[Record]) -> set[str]:
    """Global records whose key has a value in this project that is at least as trusted."""
    local = {record.key: record for record in records if record.key and record.project}
    return {
        record.id
        for record in records
        if record.project is None
        and record.layer != "policy"
        and record.key in local
        and precedence(local[record.key]) > precedence(record)
    }
