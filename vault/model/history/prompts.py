"""What a prompt is after, as far as that decides which history could help it. English only."""

import re
from collections.abc import Iterable
from itertools import chain, zip_longest
from typing import Literal

from vault.model.history.subjects import subject_of
from vault.model.patterns import pattern
from vault.model.record import Record
from vault.model.splitting import sentences
from vault.model.text import one_line
from vault.model.turns.own_words import typed_text
from vault.model.wording import plain, topic_words

_END_CHARS = 2000
_SYMPTOM_CHARS = 160

_ERROR_LINE = pattern(
    r"""\w(?:Error|Exception|Warning)\b|\b[a-z]\w*\.[A-Z]\w+:\s
    |\b(?:E(?:ACCES|ADDR\w+|CONN\w+|NO\w+|PERM|MFILE|EXIST|PIPE|TIMEDOUT|RESOLVE)|ERR_\w+
        |SIG(?:SEGV|ABRT|KILL|BUS)|TS\d{4}|FAIL(?:ED)?)\b
    |(?i:\b(?:error|err|fatal|panic)(?:\[\w+\]|\ \w{0,3}\d+)?[:!]|\bpanicked\b
        |\bsegmentation\ fault|\b(?:permission|access)\ denied|\bconnection\ (?:refused|reset)
        |\bno\ such\ \w|[:"'`].*\bnot\ found|\bcommand\ not\ found|\bexited\ with\b
        |(?<!\bwe\ )(?<!\byou\ )\b(?:cannot|could\ not|unable\ to|failed\ to)\ \w|\btimed\ out
        |\bout\ of\ memory|\balready\ in\ use|\bundefined\ (?:reference|symbol|method))""",
    re.X,
)
_ANY_ERROR = subject_of(
    "error err fatal failure failed build command process exception exit exited code status wrong"
)
_TROUBLE = pattern(
    r"""\b(?:errors?(?!\ (?:message|text|handling|page|state|code|type))|erroring|fail\w*|crash\w*
    |broke\w*|breaks|hang(?:s|ing)|flak\w+|stuck|dies|died|freez\w+|throws?|throwing|leak\w*|slow
    |tim(?:es|ing)\ out|blows?\ up|segfault\w*|keeps\ \w+ing|does\ nothing|wont
    |(?:returns?|gives?|gets?|getting|with)\ (?:an?\ )?[45]\d\ds?
    |(?:does|do|will|is|are|can)\ not\ (?:work|start|build|load|run|connect|compile|show)\w*)\b""",
    re.X,
)
_GIVES_A_CAUSE = pattern(r"\b(?:because|caused by|due to|c[ao]mes? from|turn\w+ out)\b")
_ONLY_A_TOPIC = pattern(r"\s*\w[\w.-]*\?\s*")
_ASKS = pattern(
    r"""(?:q:\ )?(?:what|whats|which|why|how|where|wheres|who|remind\ me|tell\ me|any\ idea
    |when(?!\ (?:there|theres|an?|the|we|i|you|it|they|two|both|some\w+)\b)
    |(?:do|does|did|is|are|was|were|have|has|should)\ (?:not\ )?(?:we|i|you|it|the|there|our
    |my)|should\ (?!be\b|not\b|have\b)[^,]*\ or)\b""",
    re.X,
)
_POLITE_REQUEST = pattern(r"(?:can|could|would|will) (?:you|u|we)\b(?! (?:remind|tell|explain))")
_ORDER = pattern(
    r"""(?:(?:now|then|just|first|go)\ )?(?:add|fix|make|run|write|update|remove|delete|rename|bump
    |create|move|change|check|look|try|show|give|put|set|get|use|help|explain|implement|refactor
    |commit|push|merge|rebase|revert|open|read|find|list|review|test|build|deploy|install|start|stop
    |do|go|let|keep|drop|cut|split|clean|pull|draft|generate|print|skip|turn|switch|replace|wire|see
    |take|ship|finish|debug|convert|extract|swap|handle|include|send|tell|can|could|would|will)\b
    (?!\ (?:is|are|lives|runs|takes|needs)\b)""",
    re.X,
)
_WISH = pattern(
    r"\b(?:make sure|ensure|need|want|this once|for now|today|for this (?:run|answer|one))\b"
)
_OF_THE_MOMENT = pattern(
    r"""^(?:this\b(?!\ (?:repo|project|codebase))|that\b|let\ us)
    |\b(?:i\ (?:\w+\ ){0,2}(?:think|feel|guess|wonder|mean|understand|see(?!\ to)|just|tried|wanted)
    |not\ sure|maybe|might|seems?|idk|i\ am\ \w+ing|(?:can|could)\ (?:you|we))\b""",
    re.X,
)
_POINTS_AT_THE_PRESENT = pattern(
    r"""\b(?:(?:this|that|these|those)\b(?!\ (?:repo|project|codebase|app|service|machine|laptop))
    |your|any\ (?:more|further|other)|you\b(?!\ (?:know|remember|recall|remind|tell)))""",
    re.X,
)
_LOOKS_UP = pattern(rf"(?:^|,\ )(?:(?:can|do)\ you\ (?:know\ )?)?{_ASKS.pattern}", re.X)
_CLAUSE_BREAK = pattern(r", (?:and |so )?")
_TURNS_TO_ASKING = pattern(
    r"""(?i)(?:[,;]|\ [-–—]+)\ (?:(?:so|and|but)\ )?(?=(?:what|which|why|how|where|who|any|right
    |is|are|was|do|does|did|has|have|can|could|will|would|should)\b)""",
    re.X,
)
_GIVES_A_REASON = pattern(r"\bbecause\b|, (?:since|as) (?:the|we|they|it|there|our|that)\b")
_RESUMES = pattern(
    r"""\b(?:where\ (?:did|do|had|have|would)\ (?:we|i|you)\ (?:leave\ (?:off|it|things)|left\ off
        |stop\b(?!\ the)|get\ to\b|got\ to\b|end\ up)
    |where\ (?:were\ we|was\ i)\b(?!\ [a-z]+ing)|where\ (?:we|i|you)\ (?:left\ off|stopped)
    |catch\ me\ up|(?:bring|get)\ me\ up\ to\ (?:speed|date))""",
    re.X,
)
_RECAP = pattern(
    r"""\b(?:last\ thing\ (?:we|i|you)\ (?:did|worked|were)|pick\ (?:it\ |things\ )?up\ from
    |what\ (?:were|was|have|had)\ (?:we|i|you)\ (?:been\ )?(?:doing|working|up\ to|in\ the\ middle)
    |what(?:\ all)?\ (?:did|have|would)\ (?:we|i|you)\ (?:do|done|get\ done|work|worked|ship|finish)
    |what\ (?:we|i)\ (?:have\ )?(?:did|done|worked\ on|got\ done|shipped|were\ doing)
    |what(?:\ has|\ is|s)?\ (?:happened|got\ done|changed|been\ going\ on)|recap)\b""",
    re.X,
)
_RECAP_FILLER = frozenset(
    topic_words(
        """leave off stop end last time session repo project pick continue back morning remind quick
        since give tell far recently lately stuff summary summarize summarise standup list"""
    )
)
_PAST_CHATS = pattern(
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
_WORKED = pattern(
    r"\b(?:(?:that|it|this) (?:worked|works|did it|did the trick|fixed it|was it)|works now)\b"
)
_DID_NOT_WORK = pattern(
    r"""\b(?:(?:did|does)\ not\ (?:work|help|fix)
    |still\ (?:fail|broke|crash|get|happen|the\ same|not)\w*
    |same\ (?:error|problem|thing)|no\ luck|that\ (?:is|was)\ not\ it)\b""",
    re.X,
)
_PUTS_OFF = pattern(
    r"""\b(?:later|some\ ?(?:time|day|point)|eventually|still|to-?do|remind|forget|backlog|park
    |(?:the|my|your)\ list
    |tomorrow|tonight|week(?:end)?|month|sprint|release|\w+day|not\ now|soon|after|before|until|once
    |when|needs?|(?:have|has|got)\ to|gotta|should|must|pending|missing|remember|note
    |another|future)\b""",
    re.X,
)
_POSTPONES = pattern(
    r"""\b(?:(?:it|that|this|for)\ later|park\ (?:it|that)|some\ ?(?:time|day)|at\ some\ point
    |(?:an|some\ )other\ (?:time|day|week\w*)|not\ today|not\ this\ (?:week|sprint|month)
    |(?:can|will\ have\ to|has\ to)\ wait(?!\ for)
    |(?:come|get|circle)\ back\ to\ (?:it|that|this|those|them)|revisit\ (?:it|that|this)
    |not\ (?:start|do|touch|tackl)\w*\ (?:on\ )?(?:it|that|this)\ (?:until|till|yet)
    |(?:leave|shelve|defer)\ (?:it|that|this)\ (?:until|till|for\ next)
    |on\ the\ back\ burner|(?:it|that)\ (?:is\ )?on\ hold)\b""",
    re.X,
)
_NOT_ABOUT_WORK = pattern(
    r"(?i)(?:not (?:about )?|non-|nothing to do with )(?:work|code|coding)"
    r"(?:.related)?(?:[:,]| but)"
)
_GREETING = pattern(r"(?i)(?:thank|thx|good (?:morning|evening|night)|how are|hope).{0,40}$")
_GO_AHEAD = pattern(
    r"(?:please )?(?:go (?:ahead|on|for it)|do (?:it|that|those|them|both|all|the rest)|continue)\b"
)


def opening_of(turns: Iterable[Record]) -> Record | None:
    """The first prompt that says what a conversation is about."""
    for turn in turns:
        typed = typed_text(turn.text[:_END_CHARS]) if turn.speaker == "user" else ""
        said = typed or error_line(turn.text) or ""
        is_empty = len(subject_of(said)) < 2 or _GREETING.match(said) or asks_for_recap(said)
        if turn.speaker == "user" and not is_empty:
            return turn
    return None


def error_line(prompt: str) -> str | None:
    """The line of a pasted error that names it: the last of a traceback, else the first."""
    ends = prompt if len(prompt) <= 2 * _END_CHARS else _ends(prompt)
    lines = [line.strip() for line in ends.splitlines()]
    marked = [at for at, line in enumerate(lines) if _ERROR_LINE.search(line[:500])]
    if not marked:
        return None
    errors = [lines[at] for at in (marked[::-1] if "Traceback" in prompt else marked)]
    # "Build failed with an exception" names nothing, and a line after it does.
    telling = (
        line for line in errors + lines[marked[0] + 1 :] if len(subject_of(line) - _ANY_ERROR) > 1
    )
    found = next(chain(telling, (line for line in errors if len(subject_of(line)) > 1)), None)
    return one_line(found, _SYMPTOM_CHARS) if found else None


def symptom_of(prompt: str) -> str | None:
    """A pasted error, or a sentence that says what goes wrong with what."""
    if error := error_line(prompt):
        return error
    said = sentences(prompt[:_END_CHARS])
    for sentence, following in zip_longest(said, said[1:], fillvalue=""):
        if _TROUBLE.search(plain(sentence)):
            # "The build dies with", and then the paste.
            described = sentence if len(subject_of(sentence)) > 2 else f"{sentence} {following}"
            return one_line(described, _SYMPTOM_CHARS) if len(subject_of(described)) > 2 else None
    return None


def is_question(prompt: str) -> bool:
    """ "Can you rename it?" is a request."""
    return any(
        (_ASKS.match(said) or said.endswith("?")) and not _POLITE_REQUEST.match(said)
        for said in map(plain, sentences(_ends(prompt)))
    )


def looks_something_up(prompt: str) -> bool:
    """ "Which port is it on?" is about the project, and "is this right?" about the moment."""
    asks = any(_LOOKS_UP.search(plain(sentence)) for sentence in sentences(prompt))
    return bool(asks or _ONLY_A_TOPIC.fullmatch(prompt)) and not points_at_the_present(prompt)


def gives_a_cause(sentence: str) -> bool:
    return bool(_GIVES_A_CAUSE.search(plain(sentence)))


def premise_and_question(sentence: str) -> tuple[str, str]:
    """ "Tokens last an hour, is that enforced?" tells before it asks. Either may be empty."""
    if not sentence.endswith("?"):
        return ("", sentence) if is_question(sentence) else (sentence, "")
    premise, *question = _TURNS_TO_ASKING.split(sentence, maxsplit=1)
    is_told = question and is_statement(premise) and not plain(premise).startswith(("if ", "say "))
    return (premise, question[0]) if is_told else ("", sentence)


def gives_a_reason(sentence: str) -> bool:
    return bool(_GIVES_A_REASON.search(sentence))


def points_at_the_present(prompt: str) -> bool:
    return bool(_POINTS_AT_THE_PRESENT.search(plain(prompt)))


def is_of_the_moment(sentence: str) -> bool:
    """A doubt, a question or a step of an argument, which means nothing on another day."""
    is_listed = sentence.startswith("-") or sentence.partition(".")[0].isdigit()
    return is_listed or sentence.endswith("?") or bool(_OF_THE_MOMENT.search(plain(sentence)))


def is_statement(sentence: str) -> bool:
    """Whether it tells how something is, and neither asks, orders nor complains."""
    said = plain(sentence)
    first = _CLAUSE_BREAK.split(said, maxsplit=1)[0]
    is_wish = _ORDER.match(first) or _WISH.search(said) or "please" in first or "pls" in first
    return len(subject_of(first)) > 1 and not (is_wish or is_question(first))


def asks_for_recap(prompt: str, *, names_a_period: bool = False) -> bool:
    """Give it without the period. A bare "what happened?" is about the present conversation."""
    for clause in re.split(r"[.!?;,\n]", prompt[:300]):
        said = plain(clause)
        if _RESUMES.search(said):
            return True
        if found := _RECAP.search(said):
            is_ours = bool(re.search(r"\b(?:we|i)\b", found[0]))
            is_past = is_ours or names_a_period or re.search(r"\b(?:last|lately|recently)\b", said)
            subject = subject_of(said.replace(found[0], " ")) - _RECAP_FILLER
            # A named subject is for search, but one word may be the project's name.
            return bool(is_past) and len(subject) <= (is_ours and names_a_period)
    return False


def asks_about_past_chats(prompt: str) -> bool:
    return bool(_PAST_CHATS.search(plain(_ends(prompt))))


def verdict_on_a_fix(prompt: str) -> Literal["worked", "failed"] | None:
    said = plain(prompt[:200])
    return "failed" if _DID_NOT_WORK.search(said) else "worked" if _WORKED.search(said) else None


def puts_off(prompt: str) -> bool:
    """Whether it may speak of work for another time, rather than only ask for some now."""
    return bool(_PUTS_OFF.search(plain(_ends(prompt))))


def postpones(sentence: str) -> bool:
    """Whether it says outright that some work can wait."""
    return bool(_POSTPONES.search(plain(sentence)))


def is_off_topic(sentence: str) -> bool:
    """Whether it opens by saying that it is not about work."""
    return bool(_NOT_ABOUT_WORK.match(sentence))


def is_go_ahead(prompt: str) -> bool:
    return len(prompt) < 60 and bool(_GO_AHEAD.match(plain(prompt)))


def _ends(prompt: str) -> str:
    return f"{prompt[:_END_CHARS]}\n{prompt[_END_CHARS:][-_END_CHARS:]}"
