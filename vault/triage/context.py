"""What the rest of a turn says against a clause. The model sees one sentence at a time.

People explain how their code works in order to ask about it, and such a sentence reads exactly like
a lasting fact or rule, as work to do now reads like a task. What they plainly put off, and what
they say of themselves, has no such double.
"""

import math
import re

from vault.model.patterns import pattern
from vault.model.record import Kind
from vault.model.sensitivity import is_technical

# In log odds.
_FOR_LENGTH = 1.5
_FOR_A_QUESTION = 1.0
_FOR_NAMING_CODE = 2.0
_FOR_ANOTHER_TIME = 7.0
_FOR_A_HEDGE = 4.0
_FOR_ITS_FORM = 2.0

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
# The forms of talk about the work at hand: a lead-in, a thought that trails off,
# a command for the client, what just happened, and a request about "these".
_AT_HAND = pattern(
    r"""(?::|\.\.\.|…)$|^(?:\S+\ ){0,3}/[a-z][\w:-]+$|\bmove\ on\b
    |^(?:if|when)\ i(?:'m|\ am|\ run|\ do|\ click|\ try|\ open)\b(?!.*\b(?:always|never|should)\b)
    |^i(?:'ve)?\ (?:just|still|put)\b(?!\ (?:need|have\ to|haven|owe|prefer|like|use|love))
    |^(?:yes|yeah|ok|okay),?\ then\b|^\w+\ (?:them|these|those)\b
    |^(?!.*\b(?:always|never|ever|from\ now|in\ future|stop|no|not|don'?t|keep|use|only)\b)
        (?:please\ \w+.*\b(?:the|this|your)\b|\w+\ .*\b(?:the|this|each)\b.*\bplease\W*$)""",
    re.I | re.X,
)
_STEP = pattern(r"(?:[-*•]|\d\d?[.)]) ")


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
    # People list their rules, but any other list explains or plans the present work.
    is_step = not is_rule and kind in _EXPLAINING_KINDS and _STEP.match(sentence)
    from_form = _FOR_ITS_FORM * bool(is_step or _AT_HAND.search(sentence))
    is_work_at_hand = kind == "task" and not _PUT_OFF.search(sentence)
    is_about_the_code = kind in ("goal", "personal") and is_technical(sentence)
    if kind not in _EXPLAINING_KINDS and not (is_work_at_hand or is_about_the_code):
        return from_form
    return from_turn + from_form + _FOR_NAMING_CODE * bool(_NAMES_CODE.search(sentence))
