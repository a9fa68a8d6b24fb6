"""Extractive summaries: sentences already on record, chosen and labelled."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from vault.model.history.prompts import error_line, opening_of, verdict_on_a_fix
from vault.model.history.replies import read_reply
from vault.model.history.subjects import Subject, is_same, subject_of
from vault.model.patterns import pattern
from vault.model.quotes import repeats
from vault.model.record import WORK_KINDS, Kind, Record
from vault.model.splitting import sentences
from vault.model.text import one_line
from vault.model.turns.own_words import typed_text
from vault.model.word_overlap import shared_topics
from vault.model.wording import topic_words

OPENING_LABEL = "Began with"

_LABEL_OF_KIND: dict[Kind, str] = {
    "decision": "Decided",
    "constraint": "Rule",
    "instruction": "Rule",
    **dict.fromkeys(WORK_KINDS, "Left"),
}
_LABEL_OF_SORT = {"done": "Did", "decided": "Decided", "learned": "Learned"}
_ORDER = (OPENING_LABEL, "Did", "Decided", "Rule", "Learned", "Left")
_CHORE = pattern(r"(?i)(?:i(?:'ve)? )?(?:committed|(?:re-?)?ran|formatted|amended|reverted)\b")
_CHORES = subject_of("updated changed replaced removed switched applied pushed config readme tests")
_ITEMS_OF_A_LABEL = 10
_ITEM_WIDTH = 300
_REPLIES_READ = 60
_TURNS_SEARCHED_FOR_AN_OPENING = 10


class Item(NamedTuple):
    label: str
    text: str
    source: Record


class Digest(NamedTuple):
    text: str
    sources: tuple[str, ...]
    """Every record whose words it holds, so that forgetting one of them reaches it."""


def summary_of(
    turns: Sequence[Record], records: Sequence[Record], steps: Sequence[Item]
) -> Digest | None:
    """None for a conversation in which nothing of substance was said."""
    turns = [turn for turn in turns if is_for_all(turn)]
    items = [
        Item(_LABEL_OF_KIND[record.kind], record.text, record)
        for record in records
        if record.kind in _LABEL_OF_KIND and is_for_all(record)
    ]
    items += [*reports_in(turns[-2 * _REPLIES_READ :]), *steps]
    if opening := opening_of(turns[:_TURNS_SEARCHED_FOR_AN_OPENING]):
        items.append(Item(OPENING_LABEL, opening_line(opening), opening))
    chosen = [
        item
        for label in _ORDER
        for item in _distinct([item for item in items if item.label == label])[-_ITEMS_OF_A_LABEL:]
    ]
    text = "\n".join(f"{item.label}: {one_line(item.text, _ITEM_WIDTH)}" for item in chosen)
    return Digest(text, tuple(dict.fromkeys(item.source.id for item in chosen))) if text else None


def reports_in(turns: Sequence[Record]) -> list[Item]:
    """Of each reply, the first thing that it did, decided and learned: replies lead with it."""
    items: list[Item] = []
    for reply, following in zip_longest(turns, turns[1:]):
        if reply.speaker != "assistant":
            continue
        if following is not None and verdict_on_a_fix(following.text) == "failed":
            continue
        firsts: dict[str, Item] = {}
        for sort, text in read_reply(reply.text):
            if sort in _LABEL_OF_SORT and len(subject_of(text)) > 1:
                firsts.setdefault(sort, Item(_LABEL_OF_SORT[sort], text, reply))
        items += firsts.values()
    return items


def is_routine(report: str) -> bool:
    """ "Committed as …" and "Updated the config" tell the next conversation nothing."""
    return bool(_CHORE.match(report)) or len(subject_of(report) - _CHORES) < 2


def items_in(summary: Record) -> list[Item]:
    """An extractive summary by its lines, and an agent's by its sentences, which have no label."""
    if "extractive" not in summary.tags:
        return [Item("", sentence, summary) for sentence in sentences(summary.text)]
    lines = (line.partition(": ") for line in summary.text.splitlines())
    return [Item(label, text, summary) for label, _, text in lines if label in _ORDER]


def opening_line(prompt: Record) -> str:
    """The first sentence with a subject that the user typed, or else the error that they pasted."""
    typed = typed_text(prompt.text[: 8 * _ITEM_WIDTH])
    said = sentences(typed or error_line(prompt.text) or prompt.text[:_ITEM_WIDTH])
    return next((sentence for sentence in said if len(subject_of(sentence)) > 1), said[0])


def without_echoes(summary: str, withdrawn: Sequence[Record]) -> str:
    """An agent's summary, less the sentences that repeat what the user took back."""
    wordings = [sentence for record in withdrawn for sentence in sentences(record.text)]
    wordings = [wording for wording in wordings if len(topic_words(wording)) > 1]
    written = sentences(summary)
    kept = [
        sentence
        for sentence in written
        if not any(
            repeats(sentence, gone) or shared_topics(sentence, gone) > 1 for gone in wordings
        )
    ]
    return summary if kept == written else " ".join(kept)


def is_for_all(record: Record) -> bool:
    """A copy must not reach more agents, or last longer, than the original."""
    is_restricted = record.sensitivity == "sensitive" or record.for_agent is not None
    return not is_restricted and record.expires_at is None


def _distinct(items: Sequence[Item]) -> list[Item]:
    kept: dict[Subject, Item] = {}
    for item in items[-4 * _ITEMS_OF_A_LABEL :]:
        subject = subject_of(item.text)
        if not any(is_same(subject, other) for other in kept):
            kept[subject] = item
    return list(kept.values())
