"""Separates what the user said from what they pasted: code, logs and other people's words."""

import re
from collections.abc import Iterator

from vault.model.quotes import sentences

LONGEST_SENTENCE = 600

_PASTED_BLOCK = re.compile(
    r"""(?P<fence>```|~~~|\"\"\").*?(?:(?P=fence)|\Z)
    |<(?P<tag>[a-z][\w-]{1,40}+)(?:\ [^<>\n]{0,200}+)?>(?=[ \r]*+\n|[A-Z]).*?(?:</(?P=tag)>|\Z)
    |<private>.*?(?:</private>|\Z)
    |/\*\s.*?(?:\*/|\Z)|<!--.*?(?:-->|\Z)""",
    re.S | re.X,
)
_PASTED_LINE = re.compile(
    r"""^(?:\ {4}(?!\ *+[-*]\ )|\t|[ ]{0,3}(?:
        [>|]|\$\ |\#|//|--\ |@@|\+
        |\[?\d{4}-\d\d-\d\d[T\ ]\d\d|\[?\d\d:\d\d:\d\d|\w{3}\ +\d\d?\ \d\d:\d\d
        |\[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b|[\w.]{0,80}(?:Error|Exception):
        |[\w.\[\]]{1,80}+\ ?[-+:]?=|"[^"\n]{1,80}+":
    )).*|^.*(?:[{}\[]|\);)[ \t]*$""",
    re.M | re.X,
)
_QUOTATION = re.compile(r"\"[^\"]{1,2000}+\"|“[^“”]{1,2000}+”|«[^«»]{1,2000}+»")
# Everything after one of these is somebody else's text, or text to work on.
_HANDOVER = re.compile(
    r"""^[ \t]*+(?:-{2,20}+\ ?(?:forwarded|original)\ message|begin\ forwarded|(?:from|subject):
        |dear\ \w)
    |\b(?:wrote|writes|said|says|sent|replied|asked|posted|reads|told\ me|texted|emailed|pasted
        |translate|proofread|rewrite|rephrase|summari[sz]e|reply\ to|respond\ to|pretend|imagine
        |role-?play|(?:this|the\ following|an?|the|his|her|their)\ (?:\w+\ )?(?:e-?mail|message
        |text|review|post|letter|transcript|article|ticket|comment|story|draft|paragraph|sentence
        |essay|bio|log|output|page|readme|poem|quote|document))\b[^.!?:\n]{0,80}+(?::\s|:$)
    |^[ \t]*+(?:please\ )?(?:translate|proofread|rewrite|summari[sz]e)\b.{0,80}\n
    |(?:^|(?<=[.!?]\ ))(?:(?:let's|please)\ )?(?:pretend|role-?play|imagine|suppose)\b""",
    re.I | re.M | re.X,
)
_SPEAKER_LABEL = re.compile(
    r"^(?:\[[^\]\n]{1,30}\] )?(?!(?i:note|remember|fyi|btw|todo|decision|correction|update|also|ps"
    r"|reminder|important|rule|preference|next|context|actually|again)\b)"
    r"[A-Z][a-z]{1,20}(?: [A-Z][a-z]{1,20})?: .*",
    re.M,
)


def own_sentences(turn_text: str) -> Iterator[str]:
    """Whole sentences of the turn, as written, that no pasted text touches."""
    if _QUOTATION.fullmatch(turn_text.strip()) and len(sentences(turn_text)) == 1:
        # Quotation marks round a lone sentence credit it to nobody else.
        yield turn_text.strip()
        return
    pasted = _pasted(turn_text)
    position = 0
    for sentence in sentences(turn_text):
        start = turn_text.index(sentence, position)
        position = start + len(sentence)
        if len(sentence) <= LONGEST_SENTENCE and not any(pasted[start:position]):
            yield sentence


def _pasted(text: str) -> bytearray:
    """One flag for each character."""
    spans = [
        match.span()
        for pattern in (_PASTED_BLOCK, _PASTED_LINE, _SPEAKER_LABEL)
        for match in pattern.finditer(text)
    ]
    # A few quoted words are a title or a term; more are somebody speaking.
    spans += [match.span() for match in _QUOTATION.finditer(text) if _is_speech(match[0])]
    if handover := _HANDOVER.search(text):
        spans.append((handover.start(), len(text)))
    flags = bytearray(len(text))
    for start, end in spans:
        flags[start:end] = b"\1" * (end - start)
    return flags


def _is_speech(quotation: str) -> bool:
    return quotation.count(" ") > 7 or bool(re.search(r"\b(?:I|[Mm]y|[Ww]e)\b|[.!?] ", quotation))
