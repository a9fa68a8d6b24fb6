"""What the import of a bundle did, as counts."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from sync.state.merge import Skip
from sync.state.shapes import ProjectIdentity
from vault.model.presentation import Json
from vault.model.record import Record
from vault.service.writing.plan import Outcome

ImportOutcome = Literal[Outcome, Skip, "differs", "not_current", "approval", "no_project"]
"""The write path's outcomes, and the reasons for which a record never reaches it."""


@dataclass
class ImportCounts:
    outcomes: Counter[ImportOutcome] = field(default_factory=Counter)
    held: int = 0
    erased: list[str] = field(default_factory=list)
    relinked: list[tuple[str, ProjectIdentity]] = field(default_factory=list)

    def created(self, record: Record) -> ImportOutcome:
        """The outcome for a new record. Notes whether it waits for the owner."""
        self.held += record.held and record.status == "proposed"
        return "created"

    def as_json(self) -> Json:
        reasons = {why: n for why, n in self.outcomes.items() if why not in ("created", "updated")}
        return {
            "added": self.outcomes["created"],
            "held": self.held,
            "updated": self.outcomes["updated"],
            "erased": len(self.erased),
            "skipped": sum(reasons.values()),
            "reasons": reasons,
        }
