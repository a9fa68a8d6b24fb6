"""Extractive summaries and handoffs: sentences already on record, chosen and labelled."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from vault.model.quotes import repeats, sentences
from vault.model.record import WORK_KINDS, Kind, Record
from vault.model.sensitivity import is_sensitive
from vault.model.text import one_line
from vault.model.triage.candidates import triage, usable_sentences
from vault.model.word_overlap import shared_topics
from vault.model.wording import topic_words

_PARTS: dict[str, tuple[Kind, ...]] = {
    "Decisions": ("decision",),
    "Constraints": ("constraint", "instruction"),
    "Open threads": WORK_KINDS,
}
_ITEMS_IN_A_PART = 10
_ITEM_WIDTH = 300
_TURNS_SEARCHED_FOR_A_TOPIC = 10


class Digest(NamedTuple):
    text: str
    sources: tuple[str, ...]
    """Every record whose words it holds, so that forgetting one of them reaches it."""


def summary_of(user_turns: Sequence[Record], records: Sequence[Record]) -> Digest | None:
    """None for a conversation in which nothing of substance was said."""
    parts = {"Began with": _topic(user_turns)} | {
        heading: _quoted(records, kinds) for heading, kinds in _PARTS.items()
    }
    return _compose(parts)


def handoff_of(tasks: Sequence[Record], last_reply: Record | None) -> Digest | None:
    """None when nothing is open."""
    left = []
    if last_reply is not None and _is_for_all(last_reply):
        left = [(each.text, last_reply) for each in triage(last_reply.text) if each.kind == "task"]
    return _compose({"Open work": _quoted(tasks, WORK_KINDS), "The assistant noted": left})


def without_echoes(summary: str, withdrawn: Sequence[Record]) -> str:
    """An agent's summary, less the sentences that repeat what the user took back."""
    wordings = [sentence for record in withdrawn for sentence in sentences(record.text)]
    wordings = [each for each in wordings if len(topic_words(each)) > 1]
    written = sentences(summary)
    kept = [
        each
        for each in written
        if not any(repeats(each, gone) or shared_topics(each, gone) > 1 for gone in wordings)
    ]
    return summary if kept == written else " ".join(kept)


def _topic(user_turns: Sequence[Record]) -> list[tuple[str, Record]]:
    for turn in filter(_is_for_all, user_turns[:_TURNS_SEARCHED_FOR_A_TOPIC]):
        for sentence in usable_sentences(turn.text):
            is_greeting = re.match(r"(?i)thank|good (?:morning|evening)|how are|hope", sentence)
            if len(topic_words(sentence)) > 2 and not (is_greeting or is_sensitive(sentence)):
                return [(sentence, turn)]
    return []


def _quoted(records: Sequence[Record], kinds: tuple[Kind, ...]) -> list[tuple[str, Record]]:
    return [(each.text, each) for each in records if each.kind in kinds and _is_for_all(each)]


def _is_for_all(record: Record) -> bool:
    """A copy must not reach more agents, or last longer, than the original."""
    is_restricted = record.sensitivity == "sensitive" or record.for_agent is not None
    return not is_restricted and record.expires_at is None


def _compose(parts: dict[str, list[tuple[str, Record]]]) -> Digest | None:
    lines, sources = [], []
    for heading, items in parts.items():
        if latest := items[-_ITEMS_IN_A_PART:]:
            lines.append(f"{heading}: " + " | ".join(one_line(t, _ITEM_WIDTH) for t, _ in latest))
            sources += [record.id for _, record in latest]
    return Digest("\n".join(lines), tuple(dict.fromkeys(sources))) if lines else None
