"""A record as a row of a list."""

from typing import NamedTuple

from textual.content import Content

from memvault.types import Record
from tui.widgets.row_list import AnyRow, Look, Row
from tui.wording import excerpt, status_word, who
from tui.words import ACCENT, BAD, CAUTION, GOOD, MUTED, ago, dotted, line
from vault.model.record import LIVE_STATUSES


class Standing(NamedTuple):
    mark: str
    word: str
    style: str
    meaning: str

    @property
    def label(self) -> Content:
        return Content.styled(f"{self.mark} {self.word}", self.style)


CONFIRMED = Standing("●", "confirmed", GOOD, "You wrote or confirmed it")
UNCONFIRMED = Standing("○", "unconfirmed", ACCENT, "Agents use it, labelled as unconfirmed")
HELD = Standing("◆", "held", CAUTION, "No agent sees it until you confirm it")
DISPUTED = Standing("◐", "disputed", CAUTION, "In force, but a change to it is waiting for you")
TO_FORGET = Standing("!", "asked to forget", BAD, "Waiting for you to erase it or keep it")
RECORDED = Standing("·", "recorded", MUTED, "History: what was said or done, never a fact")
COMPLETED = Standing("✓", "completed", MUTED, "Done")
ENDED = Standing("×", "ended", MUTED, "No longer in force, and kept as history")
STANDINGS = (CONFIRMED, UNCONFIRMED, HELD, DISPUTED, TO_FORGET, RECORDED, COMPLETED, ENDED)


_BY_WORD = {state.word: state for state in STANDINGS} | {
    "hidden": TO_FORGET._replace(word="hidden")
}


def standing(record: Record) -> Standing:
    word = status_word(record)
    return _BY_WORD.get(word) or ENDED._replace(word=word)


def place_of(record: Record) -> str:
    return record["project"] or "global"


def summary(record: Record) -> Content:
    """Its mark and its first line."""
    state = standing(record)
    speaker = line(f"{record['speaker']}:", MUTED) + " " if record["speaker"] else ""
    has_ended = record["status"] not in LIVE_STATUSES
    text = line(excerpt(record), MUTED if has_ended else "")
    return Content.assemble((f"{state.mark} ", state.style), speaker, text)


def byline(record: Record) -> Content:
    return dotted(record["kind"], place_of(record), who(record["source"]))


def caveat(record: Record) -> Content | None:
    """Its standing in a word, unless that is the ordinary one."""
    state = standing(record)
    return None if state in (CONFIRMED, RECORDED) else line(state.word, state.style)


def record_look(record: Record) -> Look:
    note = dotted(byline(record), caveat(record))
    return Look(summary(record), line(ago(record["occurred_at"]), MUTED), note)


def record_row(record: Record) -> AnyRow:
    return Row(record["id"], record, record_look)
