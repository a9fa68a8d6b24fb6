"""What a prompt is after, as far as that decides which history could help it. English only."""

import re
from collections.abc import Iterable
from typing import Literal

from vault.model.history.subjects import subject_of
from vault.model.quotes import sentences
from vault.model.record import Record
from vault.model.text import one_line
from vault.model.wording import plain, topic_words

_END_CHARS = 2000
_SYMPTOM_CHARS = 160

_ERROR_LINE = re.compile(
    r"""\w(?:Error|Exception|Warning)\b|\b(?:E[A-Z]{4,}|ERR_\w+|SIG[A-Z]{3,4}|TS\d{4}|FAIL(?:ED)?)\b
    |(?i:\b(?:error|err|fatal|panic)(?:\[\w+\]|\ \w?\d+)?[:!]|\bpanicked\b|\bsegmentation\ fault
        |\b(?:permission|access)\ denied|\bconnection\ (?:refused|reset)|\bno\ such\ \w|\bnot\ found
        |\b(?:cannot|could\ not|unable\ to|failed\ to)\ \w
        |\bexit(?:ed\ with)?\ (?:code|status)\ [1-9]
        |\btimed\ out|\bout\ of\ memory|\balready\ in\ use|\bundefined\ (?:reference|symbol))""",
    re.X,
)
_TROUBLE = re.compile(
    r"""\b(?:errors?|erroring|fail\w*|crash\w*|broke\w*|breaks|hang(?:s|ing)|flak\w+|stuck|dies|died
    |freez\w+|throws?|throwing|leak\w*|slow|times?\ ?outs?|timing\ out|blows?\ up|segfault\w*
    |[45]\d\ds?
    |(?:does|do|will|is|are|can)\ not\ (?:work|start|build|load|run|connect|compile|show)\w*
    |wont)\b""",
    re.X,
)
_ASKS = re.compile(
    r"""(?:q:\ )?(?:what|whats|which|why|how|where|wheres|when|who|remind\ me|tell\ me|any\ idea
    |(?:do|does|did|is|are|was|were|have|has|should)\ (?:not\ )?(?:we|i|you|it|the|there|our
    |my))\b""",
    re.X,
)
_POLITE_REQUEST = re.compile(r"(?:can|could|would|will) (?:you|u|we)\b(?! (?:remind|tell|explain))")
_ORDER = re.compile(
    r"""(?:now\ |then\ |just\ |first\ |go\ )?(?:add|fix|make|run|write|update|remove|delete|rename
    |create|move|change|check|look|try|show|give|put|set|get|use|help|explain|implement|refactor
    |bump
    |commit|push|merge|rebase|revert|open|read|find|list|review|test|build|deploy|install|start|stop
    |do|go|let|keep|drop|cut|split|clean|pull|draft|generate|print|skip|turn|switch|replace|wire|see
    |take|ship|finish|debug|convert|extract|swap|handle|include|send|tell|can|could|would
    |will)\b""",
    re.X,
)
_WISH = re.compile(
    r"\b(?:please|pls|plz|can (?:you|u|we)|let us|should|make sure|need|want|this once|for now)\b"
)
_RECAP = re.compile(
    r"""\b(?:where\ (?:did|do|had|have)\ (?:we|i|you)\ (?:leave|left|stop|get\ to|got\ to|end)
    |where\ (?:were|was|are)\ (?:we|i)\b(?!\ [a-z]+ing)|where\ (?:we|i|you)\ (?:left|stopped|were)
    |what\ (?:were|was|have|had)\ (?:we|i|you)\ (?:been\ )?(?:doing|working|up\ to|in\ the\ middle)
    |what\ (?:did|have)\ (?:we|i|you)\ (?:do|done|get\ done|work|worked|ship|finish|change
    |accomplish)
    |what\ (?:we|i)\ (?:did|worked\ on|got\ done|were\ doing)|what\ (?:happened|got\ done|changed)
    |catch\ me\ up|(?:bring|get)\ me\ up\ to\ (?:speed|date)|recap|pick\ (?:it\ |things\ )?up\ from
    |(?:what\ is|whats|anything)\ (?:still\ )?(?:left|open|outstanding|pending|unfinished|next)
    )""",
    re.X,
)
_RECAP_FILLER = frozenset(
    topic_words(
        """leave off stop end last time session repo project pick continue back morning remind quick
        give tell far recently lately thing stuff summary summarize summarise standup list plate"""
    )
)
_PAST_CHATS = re.compile(
    r"""\b(?:(?:do\ you|you)\ (?:remember|recall)\ (?:what|when|who|where|how|my|the|that)
    |(?:did|have)\ i\ (?:ever\ )?(?:tell|told|say|said|mention)
    |i\ (?:told|asked)\ (?:you|chatgpt|claude)
    |(?:we|i)\ (?:talked|spoke|chatted)\ about|(?:did|have)\ we\ (?:ever\ )?(?:talk|discuss)
    |we\ discussed|what\ did\ \w+\ (?:say|tell|mention)
    |remind\ me\ (?:what|who|when|where|how|which)
    |(?:old|past|previous|earlier|other|imported|my|our|chatgpt)\ (?:chats?|conversations?)
    |(?:in|from|check|search)\ (?:my|your)\ (?:notes|memory|memories|history))""",
    re.X,
)
_WORKED = re.compile(
    r"\b(?:(?:that|it|this) (?:worked|works|did it|did the trick|fixed it|was it)|works now)\b"
)
_DID_NOT_WORK = re.compile(
    r"""\b(?:(?:did|does)\ not\ (?:work|help|fix)
    |still\ (?:fail|broke|crash|get|happen|the\ same|not)\w*
    |same\ (?:error|problem|thing)|no\ luck|that\ (?:is|was)\ not\ it)\b""",
    re.X,
)
_GREETING = re.compile(r"(?i)(?:thank|thx|good (?:morning|evening|night)|how are|hope).{0,40}$")
_GO_AHEAD = re.compile(
    r"(?:please )?(?:go (?:ahead|on|for it)|do (?:it|that|those|them|both|all|the rest)|continue)\b"
)


def opening_of(turns: Iterable[Record]) -> Record | None:
    """The first prompt that says what a conversation is about."""
    prompts = (turn for turn in turns if turn.speaker == "user" and not _GREETING.match(turn.text))
    return next(
        (t for t in prompts if len(subject_of(t.text)) > 1 and not asks_for_recap(t.text)), None
    )


def error_line(prompt: str) -> str | None:
    """The line of a pasted error that names it: the last of a traceback, else the first."""
    ends = prompt if len(prompt) <= 2 * _END_CHARS else _ends(prompt)
    lines = [line.strip() for line in ends.splitlines() if _ERROR_LINE.search(line[:500])]
    lines = [line for line in lines if len(subject_of(line)) > 1]
    if not lines:
        return None
    return one_line(lines[-1] if "Traceback" in prompt else lines[0], _SYMPTOM_CHARS)


def symptom_of(prompt: str) -> str | None:
    """A pasted error, or a sentence that says what goes wrong with what."""
    described = (
        one_line(sentence, _SYMPTOM_CHARS)
        for sentence in sentences(prompt[:_END_CHARS])
        if _TROUBLE.search(plain(sentence)) and len(subject_of(sentence)) > 2
    )
    return error_line(prompt) or next(described, None)


def is_question(prompt: str) -> bool:
    """ "Can you rename it?" is a request."""
    return any(
        (_ASKS.match(said) or said.endswith("?")) and not _POLITE_REQUEST.match(said)
        for said in map(plain, sentences(_ends(prompt)))
    )


def is_statement(sentence: str) -> bool:
    """Whether it tells how something is, and neither asks, orders nor complains."""
    said = plain(sentence)
    is_wish = _ORDER.match(said) or _WISH.search(said)
    return len(subject_of(said)) > 1 and not (is_wish or is_question(sentence) or "?" in said)


def asks_for_recap(prompt: str) -> bool:
    """ "Where did we leave off?", with any period taken out. A named subject is for search."""
    said = plain(prompt[:300])
    found = _RECAP.search(said)
    rest = said.replace(found[0], " ") if found else ""
    return found is not None and len(subject_of(rest) - _RECAP_FILLER) <= 1


def asks_about_past_chats(prompt: str) -> bool:
    return bool(_PAST_CHATS.search(plain(_ends(prompt))))


def verdict_on_a_fix(prompt: str) -> Literal["worked", "failed"] | None:
    said = plain(prompt[:200])
    return "failed" if _DID_NOT_WORK.search(said) else "worked" if _WORKED.search(said) else None


def is_go_ahead(prompt: str) -> bool:
    return len(prompt) < 60 and bool(_GO_AHEAD.match(plain(prompt)))


def _ends(prompt: str) -> str:
    return f"{prompt[:_END_CHARS]}\n{prompt[_END_CHARS:][-_END_CHARS:]}"
