"""What an import did, or would do."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

from sync.importers.items import Item, Skip
from vault.model.record import LAYER_OF
from vault.model.secret_patterns import MASK
from vault.model.text import count_of, one_line

_LISTED_SKIPS = 1000
_SAMPLES_PER_KIND = 3
_WHY_NOT = {
    "known": "already in the vault",
    "outdated": "older than what the vault has",
    "forgotten": "forgotten before",
    "rejected": "rejected before",
    "excluded": "in an excluded project",
    "left_out": "left out",
    "damaged": "damaged or unreadable",
}


@dataclass
class Report:
    id: str | None = None
    """What undoes it. A preview has none."""
    replaced: int = 0
    """How many of those added are new versions of earlier records."""
    held: int = 0
    masked: int = 0
    extracted: int = 0
    marked: int = 0
    """How many that were there already it made sensitive."""
    everywhere: int = 0
    """How many of those added, history aside, belong to no project."""
    notes: int = 0
    sensitive: int = 0
    paths: Counter[str] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)
    projects: Counter[str] = field(default_factory=Counter)
    agents: set[str] = field(default_factory=set)
    conversations: set[str] = field(default_factory=set)
    formats: Counter[str] = field(default_factory=Counter)
    """How much was found in each format, new or not."""
    skipped_because: Counter[str] = field(default_factory=Counter)
    problems: list[Skip] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    samples: list[tuple[str, str]] = field(default_factory=list)
    """The kind and the start of the first few items of each kind."""

    @property
    def format(self) -> str | None:
        return max(self.formats, key=self.formats.__getitem__, default=None)

    @property
    def added(self) -> int:
        return self.kinds.total()

    @property
    def skipped(self) -> int:
        return self.skipped_because.total()

    @property
    def skipped_in_words(self) -> str:
        counts = self.skipped_because
        return ", ".join(
            f"{counts[why]:,} {words}" for why, words in _WHY_NOT.items() if counts[why]
        )

    @property
    def reason(self) -> str | None:
        """Why nothing was added, if nothing was."""
        if self.added:
            return None
        if self.problems and self.skipped == len(self.problems):
            more = f" (and {self.skipped - 1:,} more)" if self.skipped > 1 else ""
            return f"{self.problems[0]}{more}"
        if self.skipped:
            return f"{count_of(self.skipped, 'item')} skipped: {self.skipped_in_words}"
        return self.notices[0] if self.notices else "there is nothing in it"

    @property
    def has_failed(self) -> bool:
        """Nothing could be read, as opposed to nothing being new."""
        if self.added or not self.skipped_because.keys() <= {"damaged", "left_out"}:
            return False
        return "damaged" in self.skipped_because or not self.formats

    def note_skip(self, skip: Skip) -> None:
        self.skipped_because["damaged" if skip.damaged else "left_out"] += 1
        if len(self.problems) < _LISTED_SKIPS * (2 if skip.damaged else 1):
            self.problems.append(skip)

    def note_result(self, item: Item, result: dict[str, Any]) -> None:
        self.formats[item.product] += 1
        self.marked += result["marked"]
        if result["outcome"] == "refused":
            self.note_skip(Skip(item.place, f"was refused: {result['reason']}", True, item.file))
            return
        if result["outcome"] not in ("added", "replaced"):
            self.skipped_because[result["outcome"]] += 1
            return
        self.kinds[item.kind] += 1
        self.replaced += result["outcome"] == "replaced"
        self.held += result["held"]
        self.masked += MASK in item.text
        self.extracted += item.is_extracted
        self.sensitive += item.sensitivity == "sensitive"
        self.notes += item.is_note
        self.everywhere += not item.project and LAYER_OF[item.kind] != "episode"
        self.paths.update(item.on_path)
        if item.project:
            self.projects[item.project] += 1
        if item.for_agent:
            self.agents.add(item.for_agent)
        if item.kind == "turn" and item.conversation:
            self.conversations.add(item.conversation)
        if self.kinds[item.kind] <= _SAMPLES_PER_KIND:
            self.samples.append((item.kind, one_line(item.text, 120)))

    def as_json(self) -> dict[str, Any]:
        return {
            "format": self.format,
            "added": self.added,
            "skipped": self.skipped,
            "id": self.id if self.added else None,
            "reason": self.reason,
            "formats": sorted(self.formats),
            "kinds": dict(self.kinds),
            "conversations": len(self.conversations),
            "replaced": self.replaced,
            "held": self.held,
            "masked": self.masked,
            "extracted": self.extracted,
            "marked": self.marked,
            "projects": dict(self.projects),
            "global": self.everywhere,
            "paths": dict(self.paths),
            "notes": self.notes,
            "skipped_because": dict(self.skipped_because),
            "problems": [asdict(problem) for problem in self.problems],
            "notices": self.notices,
        }
