"""What the review asks the owner, as rows and pages: look-alikes, likely changes, suggestions."""

from typing import NamedTuple

from textual.content import Content

from memvault.types import Record
from tui.display import ACCENT, CAUTION, MUTED, ago, dotted, line, plain
from tui.widgets.blocks import Block, barred, columns, fields, gap, heading, paragraph, section
from tui.widgets.record_pages import differences, quoted_in, side
from tui.widgets.records import byline, covered, is_private, speaker_of, summary
from tui.widgets.row_list import Look, Row
from tui.wording import kind_word, who
from vault.model.record import WORK_KINDS
from vault.protocol.records import LikelyChange, LookAlikes, Suggested


class Pair(NamedTuple):
    older: Record
    newer: Record


class Doubt(NamedTuple):
    older: Record
    newer: Record
    said: str

    @property
    def key(self) -> str:
        return f"{self.older['id']} {self.newer['id']}"

    @property
    def name(self) -> str:
        return covered(self.older)["text"]


class Suggestion(NamedTuple):
    clause: Suggested

    @property
    def key(self) -> str:
        return f"suggestion {self.clause['number']}"

    @property
    def name(self) -> str:
        return covered({**self.clause["turn"], "text": self.clause["text"]})["text"]


def pair_row(alike: LookAlikes) -> Row[Pair]:
    pair = Pair(alike["older"], alike["newer"])
    return Row(f"alike {pair.older['id']} {pair.newer['id']}", pair, _pair_look)


def doubt_row(change: LikelyChange) -> Row[Doubt]:
    doubt = Doubt(change["older"], change["newer"], change["said"])
    return Row(doubt.key, doubt, _doubt_look)


def suggestion_row(clause: Suggested) -> Row[Suggestion]:
    suggestion = Suggestion(clause)
    return Row(suggestion.key, suggestion, _suggestion_look)


def review_page(item: Pair | Doubt | Suggestion) -> list[Block]:
    match item:
        case Pair(older, newer):
            was, becomes = differences(older["text"], newer["text"])
            sides = columns(side("Newer", newer, becomes), side("Older", older, was))
            advice = "These read alike. Both are in use until you say that one replaces the other."
            return [sides, gap, paragraph(advice, MUTED)]
        case Doubt(older, newer, said):
            sides = columns(
                side("Remembered", older, plain(older["text"])),
                side("Said since", newer, plain(said)),
            )
            outcome = "becomes history, and the second takes its place"
            if older["kind"] in WORK_KINDS and newer["kind"] == "turn":
                outcome = "is marked as done"
            advice = f"Agents are told both for now. If it changed, the first {outcome}."
            return [sides, gap, paragraph(f"{advice} If only a part changed, edit it.", MUTED)]
        case Suggestion(clause):
            turn = clause["turn"]
            message = [(speaker_of(turn), quoted_in(turn["text"], clause["text"]))]
            return [
                heading(f"Save this {_as_what(clause)}?"),
                barred(paragraph(clause["text"], "bold"), ACCENT),
                gap,
                paragraph("It may matter later. It is not saved, and lapses by itself.", MUTED),
                section(f"To {who(turn['source'])}, {ago(turn['occurred_at'])}", [fields(message)]),
            ]


def _as_what(clause: Suggested) -> str:
    return f"{kind_word(clause['kind'])} for {clause['project'] or 'all projects'}"


def _pair_look(pair: Pair) -> Look:
    text = Content.styled("≈ ", CAUTION) + summary(pair.newer)[2:]
    note = dotted(f"like “{covered(pair.older)['text'][:200]}”", byline(pair.older))
    return Look(text, note=note, is_private=any(map(is_private, pair)))


def _doubt_look(doubt: Doubt) -> Look:
    since = covered({**doubt.newer, "text": doubt.said})["text"]
    return Look(
        summary(doubt.older),
        note=line(f"since then: “{since}”", MUTED),
        is_private=is_private(doubt.older) or is_private(doubt.newer),
    )


def _suggestion_look(suggestion: Suggestion) -> Look:
    clause, turn = suggestion.clause, suggestion.clause["turn"]
    text = Content.styled("+ ", ACCENT) + line(clause["text"])
    return Look(
        text, note=dotted(_as_what(clause), ago(turn["occurred_at"])), is_private=is_private(turn)
    )
