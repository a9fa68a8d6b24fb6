"""What an import did, as counts."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from sync.state.merge import Skip
from sync.state.shapes import ProjectIdentity
from vault.model.presentation import Json

Reason = Literal[
    Skip, "duplicate", "differs", "rejected", "not_current", "approval", "excluded", "no_project"
]
Fate = Literal["added", "held", "updated", Reason]
"""`held` is added, and waits for the owner."""


@dataclass
class Tally:
    fates: Counter[Fate] = field(default_factory=Counter)
    erased: list[str] = field(default_factory=list)
    relinked: list[tuple[str, ProjectIdentity]] = field(default_factory=list)

    def as_json(self) -> Json:
        reasons = {
            why: n for why, n in self.fates.items() if why not in ("added", "held", "updated")
        }
        return {
            "added": self.fates["added"] + self.fates["held"],
            "held": self.fates["held"],
            "updated": self.fates["updated"],
            "erased": len(self.erased),
            "skipped": sum(reasons.values()),
            "reasons": reasons,
        }
