"""What the rest of a turn says against a clause. The model sees one sentence at a time.

People explain how their code works in order to ask about it, and such a sentence reads exactly like
a lasting fact or rule, as work to do now reads like a task. What they plainly put off, and what
they say of themselves, has no such double.
"""

import math
import re

from vault.model.patterns import pattern
from vault.model.record import Kind

# In log odds.
_FOR_LENGTH = 1.5
_FOR_A_QUESTION = 1.0
_FOR_NAMING_CODE = 2.0
_FOR_ANOTHER_TIME = 7.0
_FOR_A_HEDGE = 4.0

_SHORT_TURN = 15
_EXPLAINING_KINDS = ("fact", "instruction", "constraint", "decision")
_NAMES_CODE = pattern(
    r"\b[A-Za-z][a-z]+[A-Z][a-z]+[A-Z]|\b[a-z]{2,}[A-Z]\w|\w\(\)|\.\w+:\d|\bline \d"
)
_PUT_OFF = pattern(
    r"""\b(?:later|future|some\ ?(?:time|day|point)|eventually|to.?do|still|yet|tomorrow|next|after
    |backlog|park\w*|follow.?up|remind|forget|before|by|until|till|once|(?:mon|tues|wednes|thurs|fri
    |satur|sun)day|week\w*|month|list)\b""",
    re.I | re.X,
)
_HEDGES = pattern(r"^(?:maybe|perhaps)\b|\b(?:i|we) (?:might|may|could)\b", re.I)
_OF_ANOTHER_TIME = pattern(
    r"\b(?:tonight|this (?:once|time)|today\W*$|used to\b(?!.*\b(?:but|now|lately|until)\b))", re.I
)
# Only of a rule: "we moved to the new host this morning" lasts.
_FOR_A_WHILE = pattern(
    r"""(?<!\bfrom\ )(?<!\bsince\ )(?<!\blike\ )\bthis\ (?:morning|afternoon|evening|session)\b
    |\bfor\ the\ (?:rest\ of\ (?:the\ day|today)|next\ (?:\w+\ ){0,2}(?:hour|minute)s?)\b
    |\buntil\ (?:lunch|noon|tomorrow|i'?m\ back)""",
    re.I | re.X,
)
_FOR_GOOD = pattern(r"\b(?:always|never|ever|again|from (?:now|here) on|in future)\b", re.I)


def doubt_from_turn(sentences: list[str]) -> float:
    words = sum(said.count(" ") + 1 for said in sentences)
    length = math.log(min(max(words / _SHORT_TURN, 1), 6))
    return _FOR_LENGTH * length + _FOR_A_QUESTION * any(said.endswith("?") for said in sentences)


def doubt_from_context(from_turn: float, sentence: str, kind: Kind) -> float:
    """By how much to lower the log odds that a clause of `sentence` lasts."""
    if kind not in ("task", "goal") and _OF_ANOTHER_TIME.search(sentence):
        return _FOR_ANOTHER_TIME
    is_rule = kind in ("instruction", "constraint")
    if is_rule and _FOR_A_WHILE.search(sentence) and not _FOR_GOOD.search(sentence):
        return _FOR_ANOTHER_TIME
    if kind in _EXPLAINING_KINDS and _HEDGES.search(sentence):
        return from_turn + _FOR_A_HEDGE
    is_work_at_hand = kind == "task" and not _PUT_OFF.search(sentence)
    if kind not in _EXPLAINING_KINDS and not is_work_at_hand:
        return 0.0
    return from_turn + _FOR_NAMING_CODE * bool(_NAMES_CODE.search(sentence))
