"""The training text, and the variations that make it look more like real typing.

Each line of `text/*.tsv` is a class, its flags and a clause, as in `fact+c<TAB>the port is 81 now`.
`vault/triage/labels.py` lists the classes and flags. A file's name gives its language.
"""

import random
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from vault.triage.clauses import split
from vault.triage.labels import CLASSES, FLAGS, LASTING

TEXT = Path(__file__).with_name("text")
LANGUAGES = ("de", "es", "fr", "pt")

# Real prompts are mostly talk about the code at hand, which reads much like a lasting fact.
_SEEN_TWICE = ("discussion", "contrasts", "terse")
_LEAD_INS = ("ok ", "ok so ", "oh and ", "also ", "btw ", "hmm, ", "yeah ", "and ", "no, ", "but ")
_JOINTS = (", ", ", ", ", and ", " - ", "; ", " and ", ", also ", " btw ")


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    label: str
    flags: frozenset[str]
    source: str
    weight: float = 1.0

    @property
    def is_held_out(self) -> bool:
        """By the text alone, so that adding lines moves none between the two parts."""
        share = 8 if self.source in LANGUAGES else 16
        return zlib.crc32(self.text.encode()) % share == 0


def read_examples() -> list[Example]:
    return [example for path in sorted(TEXT.glob("*.tsv")) for example in _read(path)]


def vary(examples: list[Example], rng: random.Random) -> list[Example]:
    """One epoch: some examples mistyped, and some joined to an idle clause."""
    fillers: dict[str, list[Example]] = {}
    for example in examples:
        if example.label == "no" and "s" not in example.flags and len(example.text) < 60:
            fillers.setdefault(example.source, []).append(example)
    varied = []
    for example in [*examples, *(row for row in examples if row.source in _SEEN_TWICE)]:
        text = example.text
        if example.label == "no" and not example.flags and rng.random() < 0.15:
            # Triage also scores the parts of a sentence, and no part of this one lasts.
            text = text[slice(*rng.choice(split(text)))]
        if rng.random() < 0.12 and example.source in fillers:
            first, second = rng.sample([text, rng.choice(fillers[example.source]).text], 2)
            text = first.rstrip(".!") + rng.choice(_JOINTS) + second
        elif rng.random() < 0.15 and "f" not in example.flags:
            text = rng.choice(_LEAD_INS) + text
        if rng.random() < 0.2:
            text = _mistyped(text, rng)
        varied.append(replace(example, text=_repunctuated(text, rng)))
    return _balanced(varied)


def _balanced(examples: list[Example]) -> list[Example]:
    """Weigh them so that length says nothing: in written text, the lasting lines run long."""
    cells = [(min(len(example.text) // 15, 7), example.label in LASTING) for example in examples]
    counts = Counter(cells)
    weights = {
        (band, lasts): (counts[band, True] + counts[band, False]) * (0.4 if lasts else 0.6) / count
        for (band, lasts), count in counts.items()
    }
    return [
        replace(example, weight=min(weights[cell], 3.0))
        for example, cell in zip(examples, cells, strict=True)
    ]


def _read(path: Path) -> Iterator[Example]:
    source = path.stem.partition("-")[0]
    implied = {"f", "u"} if source == "other" else {"f"} if source in LANGUAGES else set()
    for number, line in enumerate(path.read_text("utf-8").splitlines(), start=1):
        marks, _, text = line.partition("\t")
        label, *flags = marks.split("+")
        if not text or label not in CLASSES or not set(flags) <= set(FLAGS):
            raise ValueError(f"{path.name}, line {number}: expected a label, a tab and a clause")
        yield Example(text, label, frozenset(implied.union(flags)), source)


def _mistyped(text: str, rng: random.Random) -> str:
    at = rng.randrange(len(text))
    head, letter, following, tail = text[:at], text[at], text[at + 1 : at + 2], text[at + 2 :]
    dropped, swapped = head + following + tail, head + following + letter + tail
    return rng.choice([dropped, swapped, text.replace("'", ""), text.replace(",", "")])


def _repunctuated(text: str, rng: random.Random) -> str:
    """A full stop must not tell the model which file a line came from."""
    if text.endswith("?") or rng.random() < 0.5:
        return text
    return text.rstrip(".!") + rng.choice(["", "", ".", ".", "!"])
