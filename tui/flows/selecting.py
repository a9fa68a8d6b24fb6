"""The summary that comes before acting on many rows at once."""

from collections import Counter
from collections.abc import Iterable

from memvault.types import Record
from tui.dialogs.messages import Question
from tui.display import CAUTION, MUTED
from tui.shell import Shell
from tui.widgets.blocks import (
    Block,
    barred,
    bullet,
    fields,
    gap,
    hanging,
    paragraph,
    section,
    stack,
)
from tui.widgets.records import covered, is_private, place_of, summary
from tui.wording import kind_word, status_word, who
from vault.model.record import STATE_KINDS
from vault.model.text import count_of
from vault.protocol.subjects import ALIKE_AMONG

_LISTED = 12
_COMPARED = 200


async def agree_to_many(app: Shell, verb: str, records: list[Record]) -> bool:
    """Rules and pairs that may contradict each other are spelled out. The rest is counted."""
    by_id = {record["id"]: record if app.is_revealed else covered(record) for record in records}
    facts = [record["id"] for record in records if record["kind"] in STATE_KINDS]
    pairs = await app.link.items(ALIKE_AMONG, ids=facts[:_COMPARED]) if len(facts) > 1 else []
    rules = [record for record in by_id.values() if record["layer"] == "policy"]
    others = [record for record in by_id.values() if record["layer"] != "policy"]
    counts = [
        ("Kinds", _counted(kind_word(record["kind"]) for record in records)),
        ("From", _counted(who(record["source"]) for record in records)),
        ("Projects", _counted(map(place_of, records))),
        ("Status", _counted(map(status_word, records))),
        ("Private", f"{n:,}" if (n := sum(map(is_private, records))) else None),
    ]
    unchecked = f"Only the first {_COMPARED} were compared with each other."
    risks = [count_of(len(rules), "rule")] * bool(rules) + [
        f"{count_of(len(pairs), 'pair')} that may contradict each other"
    ] * bool(pairs)
    blocks = [
        *([paragraph(f"Below: {' and '.join(risks)}.", f"bold {CAUTION}")] if risks else []),
        fields(counts),
        *([paragraph(unchecked, MUTED)] if len(facts) > _COMPARED else []),
        section(
            "May contradict each other",
            [barred(stack([*_texts([by_id[one], by_id[other]]), gap])) for one, other in pairs],
            CAUTION,
        ),
        section("Rules", _texts(rules), CAUTION),
        section("The rest" if rules else "They are", _texts(others, _LISTED)),
    ]
    title = f"{verb} {count_of(len(records), 'record')}?"
    return bool(
        await app.push_screen_wait(Question(title, blocks, verb, danger=bool(rules or pairs)))
    )


async def agree_to_listed(app: Shell, verb: str, noun: str, names: list[str]) -> bool:
    """For rows that are not records. One alone needs no summary."""
    question = Question(f"{verb} {count_of(len(names), noun)}?", list(map(bullet, names)), verb)
    return len(names) == 1 or bool(await app.push_screen_wait(question))


def _counted(words: Iterable[str]) -> str:
    return ", ".join(f"{word} ({count:,})" for word, count in Counter(words).most_common())


def _texts(records: list[Record], most: int | None = None) -> list[Block]:
    shown = [summary(record) for record in records[:most]]
    blocks = [hanging(text[:2], paragraph(text[2:])) for text in shown]
    if more := len(records) - len(shown):
        blocks.append(paragraph(f"and {more:,} more", MUTED))
    return blocks
