"""Takes a lesson from the end of a conversation: a symptom, with its cause or what cured it."""

from collections.abc import Sequence
from typing import NamedTuple

from vault.model.history.prompts import asks_for_recap, error_line, symptom_of, verdict_on_a_fix
from vault.model.history.replies import Remark, is_guess, read_reply
from vault.model.history.subjects import Subject, covers, subject_of
from vault.model.patterns import pattern
from vault.model.record import Record

ARROW = " → "
"""Between the symptom and the rest."""

TURNS_BACK = 6
_SENTENCES = 3
_LONGEST = 450
_CURED = pattern(
    r"(?i)\b(?:pass(?:es|ing|ed)?|green|works|working|succeed\w+|gone|fixed|resolved|cleanly|now)\b"
)
_TEST_COUNT = pattern(r"(?i)(?:all )?(?:the )?(?:\d+ )?tests (?:now )?pass(?: now| again)?\.?")
_PRESCRIBES = pattern(r"(?i)\b(?:run|set|use|add|install|export|pass|delete|restart)\b.*`")


class Lesson(NamedTuple):
    text: str
    sources: tuple[Record, ...]
    """The reply comes last."""


def lesson_of(turns: Sequence[Record]) -> Lesson | None:
    """What the last of `turns` settles: a reply that explains, or the user's "that worked"."""
    turns = turns[-TURNS_BACK:]
    worked = turns[-1].speaker != "assistant" and verdict_on_a_fix(turns[-1].text) == "worked"
    *before, reply = turns[:-1] if worked and len(turns) > 1 else turns
    if reply.speaker != "assistant" or (before and asks_for_recap(before[-1].text)):
        return None
    remarks = [remark for remark in read_reply(reply.text) if remark.sort != "left"]
    symptom, asked = _open_symptom(before)
    causes = [position for position, remark in enumerate(remarks) if remark.sort == "learned"]
    if causes:
        # "Port 5432 is taken. The fix is…": what stands before a fix explains it.
        start = max(0, causes[0] - 1) if symptom else causes[0]
        if not (symptom or any(map(_is_cure, remarks))):
            return None  # An explanation of how something works, and no trouble.
    elif symptom and asked and (worked or _settles(remarks, asked)):
        start = 0
    else:
        return None
    answer = _joined([r for r in remarks[start:] if not _TEST_COUNT.fullmatch(r.text)])
    if not answer:
        return None
    if symptom and asked:
        return Lesson(f"{symptom}{ARROW}{answer}", (asked, reply))
    return Lesson(answer, (reply,))


def symptom_in(lesson: Record) -> Subject:
    """Empty for a lesson that does not set its symptom apart."""
    symptom, arrow, _ = lesson.text.partition(ARROW)
    return subject_of(symptom) if arrow else frozenset()


def one_for_each_symptom(lessons: Sequence[Record]) -> list[Record]:
    """Of lessons that come newest first, the oldest: it was the one to explain."""
    return [
        lesson
        for at, lesson in enumerate(lessons)
        if not any(covers(symptom_in(lesson), symptom_in(older)) for older in lessons[at + 1 :])
    ]


def _open_symptom(turns: Sequence[Record]) -> tuple[str | None, Record | None]:
    """The latest trouble that was reported, if the replies since have only asked or guessed."""
    for turn in reversed(turns):
        if turn.speaker != "assistant":
            if symptom := symptom_of(turn.text):
                return symptom, turn
        elif any(remark.sort in ("done", "learned") for remark in read_reply(turn.text)):
            later = turns[turns.index(turn) + 1 :]
            if not any(verdict_on_a_fix(prompt.text) == "failed" for prompt in later):
                break
    return None, None


def _settles(remarks: Sequence[Remark], asked: Record) -> bool:
    """With no word for "cause", a reply counts if it explains and then cures, or cures an error."""
    if any(is_guess(remark.text) for remark in remarks):
        return False
    if len(remarks) > 1 and remarks[0].sort == "other":
        return any(map(_is_cure, remarks[1:]))
    is_exact = any(_CURED.search(remark.text) or "`" in remark.text for remark in remarks)
    return bool(error_line(asked.text)) and is_exact and any(map(_is_cure, remarks))


def _is_cure(remark: Remark) -> bool:
    return remark.sort == "done" or bool(
        _CURED.search(remark.text) or _PRESCRIBES.search(remark.text)
    )


def _joined(remarks: Sequence[Remark]) -> str:
    """The first sentences, and a later one that gives the command."""
    commands = [remark for remark in remarks[_SENTENCES:] if _PRESCRIBES.search(remark.text)]
    text = ""
    for remark in [*remarks[:_SENTENCES], *commands[:1]]:
        if len(text) + len(remark.text) <= _LONGEST:
            text += remark.text + (" " if remark.text.endswith((".", "!")) else ". ")
    return text.strip()
