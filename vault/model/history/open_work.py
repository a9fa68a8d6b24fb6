"""The steps that replies leave open, and the text of the handoff that lists them."""

from collections.abc import Sequence

from vault.model.history.prompts import is_go_ahead, is_statement
from vault.model.history.replies import Remark, read_reply, says_nothing_is_left
from vault.model.history.subjects import covers, is_same, subject_of
from vault.model.patterns import pattern
from vault.model.record import AUTOMATIC, Record
from vault.model.text import one_line

_TASK, _STEP = "Open work: ", "The assistant noted: "
MOST_TASKS, _MOST_STEPS = 10, 8
_WIDTH = 300
_SHORT_REQUEST = 120
_ASIDE = pattern(r"\([^()]*\)")
_DETAIL = pattern(r" (?:for|to|in|on|of|with|when|so) ")
_BY_ITS_NAME = pattern(r"(?i)\bthe ([^,.;?!]+)")
_SAYS_DONE = pattern(r"(?i)\b(?:done|finished|shipped|merged|sorted)\b")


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
    kept = unfinished(steps, turn, prompt)
    if turn.speaker != "assistant":
        return kept
    remarks = read_reply(turn.text)
    new = [remark.text for remark in remarks if remark.sort == "left"]
    did_as_told = prompt is not None and is_go_ahead(prompt.text) and _has_acted(turn, remarks)
    if says_nothing_is_left(turn.text) or (did_as_told and len(steps) == 1):
        return new
    return other_than(kept, new) + [one_line(step, _WIDTH) for step in new]


def other_than(steps: Sequence[str], others: Sequence[str]) -> list[str]:
    subjects = [subject_of(other) for other in others]
    return [step for step in steps if not any(is_same(subject_of(step), s) for s in subjects)]


def unfinished(steps: Sequence[str], turn: Record, prompt: Record | None) -> list[str]:
    """The steps that this turn, of any conversation, does not report done."""
    if not steps:
        return []
    remarks = read_reply(turn.text)
    reports = [text for sort, text in remarks if sort == "done"]
    if turn.speaker != "assistant":
        reports = [text for text in reports if is_statement(text)]
    elif prompt and _has_acted(turn, remarks) and all(sort != "left" for sort, _ in remarks):
        # "Done." says what was done only together with the request.
        reports += [prompt.text] if len(prompt.text) < _SHORT_REQUEST else []
        steps = [step for step in steps if not _is_called_up(step, prompt.text, reports)]
    return [step for step in steps if not any(_finishes(report, step) for report in reports)]


def _has_acted(reply: Record, remarks: Sequence[Remark]) -> bool:
    has_report = reply.text.startswith("Done") or any(sort == "done" for sort, _ in remarks)
    return has_report and "?" not in reply.text


def _is_called_up(step: str, prompt: str, reports: Sequence[str]) -> bool:
    """ "Now the retry button" means "A retry button for failed jobs", as it names no other."""
    name = subject_of(_DETAIL.split(step)[0])
    asked = _BY_ITS_NAME.findall(prompt) if len(prompt) < _SHORT_REQUEST and len(name) > 1 else []
    done = (subject_of(report) for report in reports if report != prompt)
    return name in map(subject_of, asked) and any(name <= subject for subject in done)


def _finishes(report: str, step: str) -> bool:
    """ "That's done" is about something that was open, so half of the step's words will do."""
    wanted = subject_of(_ASIDE.sub("", step))
    return covers(subject_of(report), wanted, 0.5 if _SAYS_DONE.search(report) else 0.65)
