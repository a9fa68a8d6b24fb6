"""The steps that replies leave open, and the text of the handoff that lists them."""

from collections.abc import Sequence

from vault.model.history.prompts import is_go_ahead, is_statement
from vault.model.history.replies import read_reply, says_nothing_is_left
from vault.model.history.subjects import covers, is_same, subject_of
from vault.model.record import AUTOMATIC, Record
from vault.model.text import one_line

_TASK, _STEP = "Open work: ", "The assistant noted: "
MOST_TASKS, _MOST_STEPS = 10, 8
_WIDTH = 300


def is_automatic(record: Record) -> bool:
    """Once somebody has reworded or confirmed it, it is a handoff like any other."""
    is_untouched = record.revised_by in (record.source, "vault") and not record.confirmed
    is_listing = record.text.startswith((_TASK, _STEP))
    return record.kind == "handoff" and AUTOMATIC in record.tags and is_untouched and is_listing


def handoff_text(tasks: Sequence[str], steps: Sequence[str]) -> str:
    """Empty when nothing is open."""
    lines = [_TASK + one_line(task, _WIDTH) for task in tasks[-MOST_TASKS:]]
    return "\n".join(lines + [_STEP + one_line(step, _WIDTH) for step in steps[-_MOST_STEPS:]])


def steps_in(handoff: Record) -> list[str]:
    lines = handoff.text.splitlines()
    return [line.removeprefix(_STEP) for line in lines if line.startswith(_STEP)]


def steps_after(steps: Sequence[str], turn: Record, prompt: Record | None) -> list[str]:
    """A conversation's open steps after one more of its turns. `prompt` is what it answers."""
    kept = unfinished(steps, turn)
    if turn.speaker != "assistant":
        return kept
    remarks = read_reply(turn.text)
    new = [remark.text for remark in remarks if remark.sort == "left"]
    did_as_told = prompt is not None and is_go_ahead(prompt.text) and "?" not in turn.text
    has_acted = turn.text.startswith("Done") or any(remark.sort == "done" for remark in remarks)
    if says_nothing_is_left(turn.text) or (did_as_told and has_acted and len(steps) == 1):
        return new
    return other_than(kept, new) + [one_line(step, _WIDTH) for step in new]


def other_than(steps: Sequence[str], others: Sequence[str]) -> list[str]:
    subjects = [subject_of(other) for other in others]
    return [step for step in steps if not any(is_same(subject_of(step), s) for s in subjects)]


def unfinished(steps: Sequence[str], turn: Record) -> list[str]:
    """The steps that this turn, of any conversation, does not report done."""
    if not steps:
        return []
    reports = [
        subject_of(text)
        for sort, text in read_reply(turn.text)
        if sort == "done" and (turn.speaker == "assistant" or is_statement(text))
    ]
    return [step for step in steps if not any(_finishes(report, step) for report in reports)]


def _finishes(report: frozenset[str], step: str) -> bool:
    wanted = subject_of(step)
    return covers(report, wanted) or is_same(report, wanted)
