"""Taking sentences out of a text."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic

from vault.model.cuts import without_sentences
from vault.model.record import KINDS_OF, AnyRecord
from vault.service.privacy.matching import Sentence, split

RETELLING_KINDS = (*KINDS_OF["episode"], "handoff", "scratch")
"""These tell of many things, so they lose sentences where a fact would go whole."""


@dataclass
class Cut(Generic[AnyRecord]):
    record: AnyRecord
    positions: set[int] = field(default_factory=set)
    """Of the sentences that go. With none, only the earlier revisions do."""
    drops_quote: bool = False

    @cached_property
    def sentences(self) -> list[Sentence]:
        return split(self.record.text)

    @property
    def removed(self) -> list[Sentence]:
        return [self.sentences[position] for position in self.positions]

    @property
    def kept(self) -> list[Sentence]:
        return [said for at, said in enumerate(self.sentences) if at not in self.positions]

    @property
    def leaves_nothing(self) -> bool:
        """Whether all that would stay is "Got it." and the like."""
        return bool(self.positions) and not any(sentence.topics for sentence in self.kept)

    @property
    def text(self) -> str:
        return without_sentences(self.record.text, self.positions)

    def take(self, positions: Collection[int]) -> None:
        """With each sentence go those that carry on about "her" or "him"."""
        self.positions.update(positions)
        for at, sentence in enumerate(self.sentences):
            if at - 1 in self.positions and sentence.words[:1] in _PRONOUNS:
                self.positions.add(at)


_PRONOUNS = (["she"], ["her"], ["he"], ["his"])
