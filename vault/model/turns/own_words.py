"""Separates what the user typed from what they pasted: code, logs, templates and others' words.

Only Claude Code marks a paste, so the rest goes by its shape. In doubt, text counts as pasted: a
missed preference costs less than someone else's words taken for the user's.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator

from vault.model.patterns import pattern, scanned_once
from vault.model.splitting import sentences
from vault.model.spoken import spoken_text
from vault.model.text import lower_in_place

LONGEST_SENTENCE = 600

_TYPED_AT_EACH_END = 80
"""Between so many sentences and as many again lies an unmarked paste."""

Span = tuple[int, int]

# The id keeps a paste from closing itself. A long turn may have been cut inside one.
_MARKED_PASTE = pattern(
    r"""<pasted_content(?P<id>[^<>\n]{0,80}+)>.*?(?:</pasted_content(?P=id)>
        |</pasted_content>(?!.*</pasted_content(?P=id)>)|\Z)
    |\A(?:(?!<pasted_content).)*?</pasted_content[^<>\n]{0,80}+>""",
    re.S | re.X,
)
_PASTED_BLOCK = pattern(
    r"""(?P<fence>```|~~~|\"\"\").*?(?:(?P=fence)|\Z)
    |(?:^<(?=[a-z]++[_-]|[a-z]++\ \w++=)|<(?=[^<>\n]{2,240}+>(?:[ \r]*+\n|[A-Z])))
        (?P<tag>[a-z][\w-]{1,40}+)(?:\ [^<>\n]{0,200}+)?>.*?(?:</(?P=tag)\b[^<>\n]{0,80}+>|\Z)
    |/\*\s.*?(?:\*/|\Z)|<!--.*?(?:-->|\Z)""",
    re.S | re.X | re.M,
)
_LINES = pattern(r"(?:^(?![ \t]*+(?:[-*•] |\d\d?[.)] |$)).++\n?){10,}+", re.M)
_LONGEST_TYPED_LINES = 1000
"""Nobody types more than this in ten or more lines, with no blank line or bullet among them."""
_CUT = pattern(r"^\[[\d,]+ characters not captured\]$", re.M)
_HEADING = pattern(r"^\#{1,4} \S", re.M)
# A slash command's template, which reaches a hook with no sign of the command.
_TEMPLATE = pattern(
    r"""\A(?:You\ are\ (?:an?|the)\ |Act\ as\ an?\ )(?=[^\n]*+\n++[^\n]++\n)
    |^(?:\#+\ )?Your\ task(?::|$|\ is\ to\ (?=[^\n]*+\n++[^\n]++\n))|^ARGUMENTS:
    |\n\n/[a-z][\w:-]*+\ [^\n]*+\Z""",
    re.M | re.X,
)
# After a paste with no marked end, a last paragraph that opens like this is the user's again.
_BACK_TO_THE_USER = pattern(
    r"\n\n(?:anyways?|btw|by the way|unrelated|from now on|for the record|(?:please )?remember"
    r"|(?:as )?for me|personally|wdyt|thoughts)\b[^\n]{0,400}\Z",
    re.I,
)
_PASTED_LINE = pattern(
    r"""^(?:\ {4}(?!\ *+[-*]\ )|\t|[ ]{0,3}(?:
        [>|]|\$\ |\#(?!\d)|//|--\ |@@|\+(?!1\b)|[⏺●⎿❯✻]
        |\[?\d{4}-\d\d-\d\d[T\ ]\d\d|\[?\d\d:\d\d:\d\d|\w{3}\ +\d\d?\ \d\d:\d\d
        |\[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b|[\w.]{0,80}(?:Error|Exception):
        |[\w.\[\]]{1,80}+\ ?[-+:]?=|"[^"\n]{1,80}+":
    )).*|^.*(?:[{}\[]|\);)[ \t]*$""",
    re.M | re.X,
)
_QUOTATION = pattern(r"\"[^\"]{1,2000}+\"|“[^“”]{1,2000}+”|«[^«»]{1,2000}+»")
# Everything after one of these is somebody else's text, or text to work on.
_HANDOVER = pattern(
    r"""^[ \t]*+(?:-{2,20}+\ ?(?:forwarded|original)\ message|begin\ forwarded|(?:from|subject):
        |dear\ \w|(?:\w+\ ){0,3}from\ (?!now|here|today|then)[^.!?:\n]{1,60}+:(?=[ \t]*+$)
        |from\ @?\w+\ (?:in|on|via)\ [^.!?:\n]{1,30}+:
        |@?[\w.]+(?:\ \w+)?\ (?:\((?:slack|teams|discord|chat|e?mail)\)|(?:in|on|via)\ (?:\#[\w-]+
            |slack|teams|discord|chat)):
        |@?[\w.]+(?:\ \w+)?\ {1,3}\[?\d\d?:\d\d(?:\ ?[ap]m)?\]?$)
    |\b(?=[a-z])(?:(?:feedback|comments?|review|suggestions?|findings?|plan|report|issue|error|response|answer)
        :(?=[ \t]*+\n)
    |(?<!\bi\ )(?<!\bwe\ )(?:wrote|writes|said|says|sent|replied|asked|posted|reads
        |told\ me|texted|emailed|pasted
        |translate|proofread|rewrite|rephrase|summari[sz]e|reply\ to|respond\ to|pretend|imagine
        |role-?play|(?:this|the\ following|an?|the|his|her|their)\ (?:\w+\ )?(?:e-?mail|message
        |text|review|post|letter|transcript|article|ticket|comment|story|draft|paragraph|sentence
        |essay|bio|log|output|page|readme|poem|quote|document))\b[^.!?:\n]{0,80}+(?::\s|:$)
    |(?:^|(?<=[.!?]\ ))(?:(?:let's|please)\ )?(?:pretend|role-?play|imagine|suppose)\b)
    |^[ \t]*+(?:please\ )?(?:translate|proofread|rewrite|summari[sz]e)\b.{0,80}\n""",
    re.M | re.X,
)
_SPEAKER_LABEL = pattern(
    r"^(?:\[[^\]\n]{1,30}\] )?(?!(?i:note|remember|fyi|btw|todo|decision|correction|update|also|ps"
    r"|problem|goal|plan|question|edit|so|ok|okay|yes|no|never|always|nit"
    r"|reminder|important|rule|preference|next|context|actually|again)\b)"
    r"[A-Z][a-z]{1,20}(?: [A-Z][a-z]{1,20})?: .*",
    re.M,
)


def typed_parts(turn_text: str) -> list[str]:
    """The stretches of a user's turn that they typed, in order, each exactly as it stands."""
    # An earlier release stored some of what clients add.
    return [part for run in _typed_runs(spoken_text(turn_text).text) if (part := run.strip())]


def typed_text(turn_text: str) -> str:
    return "\n\n".join(typed_parts(turn_text))


def own_sentences(turn_text: str) -> list[str]:
    """Whole sentences of the turn, as written, that no pasted text touches."""
    typed = (sentence for part in typed_parts(turn_text) for sentence in sentences(part))
    said = [sentence for sentence in typed if len(sentence) <= LONGEST_SENTENCE]
    del said[_TYPED_AT_EACH_END:-_TYPED_AT_EACH_END]
    return said


def holds_paste(shown: str, turn_text: str) -> bool:
    """Whether any of `shown`, which is a user's turn or a passage of it, was not typed."""
    words = " ".join(shown.split()).strip("… ")
    return words not in " ".join(typed_text(turn_text).split())


def _typed_runs(text: str) -> Iterator[str]:
    if _QUOTATION.fullmatch(text) and len(sentences(text)) == 1:
        yield text  # Quotation marks round a lone sentence credit it to nobody else.
        return
    for outside in _between(text, [match.span() for match in _MARKED_PASTE.finditer(text)]):
        for part in _between(outside, _pasted_blocks(outside)):
            yield from _between(part, _sentences_with_speech(part))


def _between(text: str, spans: Iterable[Span]) -> Iterator[str]:
    position = 0
    for start, end in sorted(spans):
        if start > position:
            yield text[position:start]
        position = max(position, end)
    yield text[position:]


@scanned_once
def _pasted_blocks(text: str) -> tuple[Span, ...]:
    spans = [
        match.span()
        for shape in (_PASTED_BLOCK, _PASTED_LINE, _SPEAKER_LABEL)
        for match in shape.finditer(text)
    ]
    # Blanked, so that a comment or a label inside a code block starts nothing.
    prose = _PASTED_BLOCK.sub(lambda block: " " * len(block[0]), text)
    if _TEMPLATE.search(prose):
        return ((0, len(text)),)
    spans += [
        (_after_lead_in(run), run.end())
        for run in _LINES.finditer(prose)
        if len(run[0].strip()) > _LONGEST_TYPED_LINES
    ]
    starts = []
    if handover := _HANDOVER.search(lower_in_place(prose)):
        lead_in = sentences(text[: handover.start() + 1])[-1:]
        starts.append(text.rfind("".join(lead_in), 0, handover.start() + 1))
    if len(headings := [match.start() for match in _HEADING.finditer(prose)]) > 1:
        starts.append(headings[0])
    if _CUT.search(text):
        starts.append(text.index("\n"))
    if starts:
        back = _BACK_TO_THE_USER.search(text.rstrip(), min(starts))
        spans.append((min(starts), back.start() if back else len(text)))
    # A quotation may run over several lines, some of which look pasted by themselves.
    quotations = (match for match in _QUOTATION.finditer(prose) if "\n" in match[0])
    return (*spans, *(match.span() for match in quotations if _is_speech(match[0])))


def _after_lead_in(lines: re.Match[str]) -> int:
    """A sentence straight above a log or code is the user's, though no blank line parts them."""
    first, _, rest = lines[0].partition("\n")
    is_lead_in = first.rstrip().endswith((".", "?", ":")) and _PASTED_LINE.match(rest)
    return lines.start() + (len(first) if is_lead_in else 0)


@scanned_once
def _sentences_with_speech(text: str) -> tuple[Span, ...]:
    """A few quoted words are a title or a term; more are somebody speaking."""
    speech = deque(match.span() for match in _QUOTATION.finditer(text) if _is_speech(match[0]))
    spans, end = [], 0
    for sentence in sentences(text) if speech else ():
        start = text.index(sentence, end)
        end = start + len(sentence)
        while speech and speech[0][1] <= start:
            speech.popleft()
        if speech and speech[0][0] < end:
            spans.append((start, end))
    return tuple(spans)


def _is_speech(quotation: str) -> bool:
    return quotation.count(" ") > 7 or bool(re.search(r"\b(?:I|[Mm]y|[Ww]e)\b|[.!?] ", quotation))
