"""A record as a row of a list."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, TypeGuard

from textual.content import Content, Span

from memvault.types import Record
from tui.display import ACCENT, BAD, CAUTION, GOOD, MUTED, ago, dotted, line
from tui.matches import from_first_match, spans_of
from tui.widgets.row_list import Look, Row
from tui.wording import client_of, excerpt, kind_word, status_word, trigger_of, who
from vault.model.record import LIVE_STATUSES

_LEAD = 16
"""Characters shown before a match."""


class Standing(NamedTuple):
    mark: str
    word: str
    style: str
    meaning: str

    @property
    def label(self) -> Content:
        return Content.styled(f"{self.mark} {self.word}", self.style)


CONFIRMED = Standing("●", "confirmed", GOOD, "You wrote or confirmed it")
UNCONFIRMED = Standing("○", "unconfirmed", MUTED, "Agents use it, labelled as unconfirmed")
HELD = Standing("◆", "waiting", CAUTION, "No agent sees it until you confirm it")
DISPUTED = Standing("◐", "disputed", CAUTION, "In force, but a change to it is waiting for you")
OUTDATED = Standing("?", "outdated?", CAUTION, "In use, but something said since may replace it")
TO_FORGET = Standing("!", "asked to forget", BAD, "Waiting for you to forget it or keep it")
RECORDED = Standing("·", "recorded", MUTED, "History: what was said or done, never a fact")
COMPLETED = Standing("✓", "completed", MUTED, "Done")
ENDED = Standing("×", "ended", MUTED, "No longer in force, and kept as history")
STANDINGS = (
    CONFIRMED,
    UNCONFIRMED,
    HELD,
    DISPUTED,
    OUTDATED,
    TO_FORGET,
    RECORDED,
    COMPLETED,
    ENDED,
)


_BY_WORD = {state.word: state for state in STANDINGS} | {
    "hidden": TO_FORGET._replace(word="hidden")
}


def standing(record: Record) -> Standing:
    word = status_word(record)
    return _BY_WORD.get(word) or ENDED._replace(word=word)


def place_of(record: Record) -> str:
    return record["project"] or "all projects"


def is_record(item: object) -> TypeGuard[Record]:
    return isinstance(item, dict) and "layer" in item


def is_private(record: Record) -> bool:
    return record["sensitivity"] == "sensitive"


def covered(record: Record) -> Record:
    """For where a record is only mentioned, and there is no row to reveal."""
    return {**record, "text": "(private)", "quote": None} if is_private(record) else record


def speaker_of(turn: Record) -> str:
    return {"user": "you", "assistant": client_of(turn["source"])}.get(
        turn["speaker"] or "", turn["speaker"] or ""
    )


def summary(record: Record, found: Sequence[str] = ()) -> Content:
    """Its mark and its first line or, with `found`, the line around the first of those words."""
    state = standing(record)
    is_said = record["kind"] == "turn" and record["speaker"]
    speaker = line(f"{speaker_of(record)}:", MUTED) + " " if is_said else ""
    text = from_first_match(excerpt(record), found, _LEAD)
    shown = line(text, MUTED if record["status"] not in LIVE_STATUSES else "")
    return Content.assemble((f"{state.mark} ", state.style), speaker, highlighted(shown, found))


def highlighted(text: Content, found: Sequence[str]) -> Content:
    return text.add_spans(
        [Span(*span, f"bold underline {ACCENT}") for span in spans_of(text.plain, found)]
    )


def byline(record: Record) -> Content:
    return dotted(kind_word(record["kind"]), place_of(record), who(record["source"]))


def caveat(record: Record) -> Content | None:
    """Its standing in a word, unless it is an ordinary one, which its mark tells."""
    state = standing(record)
    return None if state in (CONFIRMED, UNCONFIRMED, RECORDED) else line(state.word, state.style)


def enforcement(record: Record) -> Content | None:
    """For a rule that names paths or commands."""
    if (trigger := trigger_of(record)) is None:
        return None
    return line(trigger.enforce, MUTED if trigger.enforce == "remind" else CAUTION)


def record_look(record: Record, found: Sequence[str] = ()) -> Look:
    note, age = dotted(byline(record), caveat(record)), ago(record["occurred_at"])
    return Look(summary(record, found), dotted(enforcement(record), age), note, is_private(record))


def record_row(record: Record, found: Sequence[str] = ()) -> Row[Record]:
    return Row(record["id"], record, partial(record_look, found=found))
