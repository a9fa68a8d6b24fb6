"""Sorts the sentences of an assistant's reply into what it did, decided, learned and left.

Assistants report in a narrow idiom ("Added…", "The cause was…", "Next steps:"), so plain patterns
serve here, where they would not for a person's words. English only.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from vault.model.history.subjects import subject_of
from vault.model.patterns import pattern
from vault.model.splitting import sentences

Sort = Literal["done", "decided", "learned", "left", "other"]


class Remark(NamedTuple):
    sort: Sort
    text: str


_END_CHARS = 3000
_LONGEST_SENTENCE = 400
_LONGEST_COMMAND = 200


def _cue(source: str) -> re.Pattern[str]:
    """A space in the pattern is a space. Line breaks and their indentation are layout."""
    return pattern(re.sub(r"\n\s*", "", source), re.IGNORECASE)


_LABELS: dict[Sort, re.Pattern[str]] = {
    "left": _cue(
        r"""(?:(?:suggested|recommended|possible|the|some|a few|two|three|one) )?(?:
        next(?: steps?| up| time| session)?|up next|to-? ?dos?|follow-? ?ups?(?: work| items?)?
        |(?:(?:what's|what is|things?|work|items?|steps?) )?(?:still )?
            (?:left|remain(?:s|ing)|outstanding|pending|open|missing|unfinished|needed)
            (?: (?:to do|to be done|work|items?|tasks?|steps?|issues?|for \w+(?: \w+)?))?
        |still to (?:do|come|be done)|what remains|what's next|not (?:yet )?done(?: yet)?)"""
    ),
    "done": _cue(
        r"""done(?: so far)?|completed|finished|summary(?: of changes)?|changes(?: made)?
        |what (?:i |was )?(?:did|changed|done)"""
    ),
    "decided": _cue(r"decisions?|decided"),
    "learned": _cue(
        r"(?:the )?(?:root )?cause|(?:the )?fix|solution|workaround|diagnosis|gotcha|lesson"
    ),
}
_LABELLED = pattern(r"([^:]{2,40}?)(?::| [—–-])(?:\s+(.*))?")
_HEADING = pattern(r"#{1,6} +(.*)|\*\*([^*]+)\*\*:?")
_ITEM = pattern(r"( *)(?:[-*•+]|\d{1,2}[.)]) +(?:\[([ xX])\] +)?(.*)")
_FENCE = pattern(r"\n?^[ \t]*(```|~~~)[^\n]*\n(.*?)(?:^[ \t]*\1[ \t]*$|\Z)", re.M | re.S)

_COURTESY = _cue(
    r"""^(?:let me|let's|want me|would you|do you|shall i|should i|feel free|if you(?:'d)?
    [ ](?:want|like|need|prefer)|happy to|glad|you're welcome|no problem|any ?time|good luck|sorry
    |thanks|thank you|(?:good)?bye|have a|see you
    |noted|understood|got it|will do)\b|let me know|\?\W*$"""
)
_OPENER = _cue(
    r"""^(?:(?:done|fixed|ok(?:ay)?|sure|great|perfect|right|yes|yep|all set|found it|got it
    |good catch|you're right)(?:[.!,:;]| [—–-]) +)+"""
)
_NOTHING = _cue(r"(?:none|nothing|n/a|no)\b")
_NOTHING_LEFT = _cue(
    r"""\bnothing (?:else |more )?(?:is )?(?:left|remain|outstanding|pending|open)
    |\b(?:all|both)(?: of)?(?: the| those| these)?(?: two| three| four| \d)?(?: remaining| next)?
    [ ](?:(?:steps|items|tasks|follow-ups) )?(?:are )?(?:now )?(?:done|complete|finished)
    |\b(?:remaining|left|next steps): (?:none|nothing)"""
)
_LEFT = _cue(
    r"""\bstill (?:needs?|ha(?:ve|s) to|to (?:do|be)|missing|pending|outstanding|unfinished|open)\b
    |\b(?:left to do|remains? to be|yet to be|left for (?:later|next|tomorrow|a follow))
    |\b(?:is|are) (?:still )?(?:left|outstanding|pending|next)\W*$|\bremains?\W*$
    |\b(?:haven't|hasn't|have not|has not|isn't|aren't|is not|are not|didn't|did not|not)\b
        [^.;]{0,80}\byet\b
    |\bdid(?:n't| not) get (?:a?round )?to\b
    |^(?:the )?next (?:step|thing|task) (?:is|will be|would be)\b
    |^next,? (?:i|we)(?:'ll| will| need)
    |^(?:what's|what is|all that's|the only thing) (?:left|remaining)\b|^what remains\b
    |\bremaining (?:work|step|task|piece|item)s? (?:is|are)\b"""
)
_CAUSE = _cue(
    r"""\b(?:root cause|caused by|culprit|turn(?:s|ed) out|due to|stems from
    |(?:cause|problem|issue|bug|reason|catch|trick|fix|workaround|solution) (?:here )?(?:is|was)\b
    |(?:error|failure|crash|it|that|this|test|flakiness) (?:comes|came) from
    |(?:happen|occur|fail|crash|break|broke|hang|hung|tim(?:e|es|ed|ing) out|flak|slow|reject)
        \w*\b[^.;]{0,80}\b(?:because|when(?:ever)?|unless)
    |(?:that's|that is|this is|it's|it was|that was) because|which is why|that's why
    |(?:fixed|solved|resolved) (?:it |this |that )?(?:by|with)|(?:fixes|fixed|solves|solved) it\b
    |only works (?:if|when|with)|^(?!i\b|we\b)\S+ [^.;]{0,60}\b(?:\w+ed|was
    |were)\b[^.;]{0,80} because)"""
)
_GUESS = _cue(
    r"""\b(?:might|may be|maybe|perhaps|possibly|probably|likely|could be|not sure|i suspect
    |i think|my guess|can't tell|couldn't (?:find|reproduce)|unclear)\b"""
)
_DECIDED = _cue(
    r"""\b(?:(?:i|we)(?:'ve| have)? (?:decided|chose|opted|settled on|agreed)|went with|going with
    |we(?:'ll| will) (?:go with|use|stick with|keep)|sticking with)\b|^(?:decided|chose|opted)\b"""
)
_DONE = _cue(
    r"""^(?:(?:i|we)(?:'ve| have)? )?(?:also |just |now |then )?(?:
        (?!need|based|expected|related|used|failed|noted|supposed|unexpected|nested|cached|shared)
        [a-z-]{2,}[a-df-z]ed|re-?(?:wrote|built|ran|did)|wrote|written|built|made|ran|set up|set
        |put|split|cut|took|got|kept|sent|threw|brought|swept|hid|froze|undid)\b
        (?! (?:is|are|was|were)\b)
    |\b(?:is|are|was|were|has been|have been) (?:now |all |fully )?(?:done|finished|complete
        |completed|merged|fixed|shipped|deployed|released|implemented|added|in place|live|green
        |updated|removed|migrated|written|wired up)\b
    |\b(?:is|are|has|have) now\b|\bnow [a-z]+s\b|\b(?:can|\w+s) now [a-z]
    |\b(?:done|merged|shipped|landed|deployed)\W*$"""
)
_DEPENDS = _cue(r"^(?:if|once|when|after|until|unless)\b|\b(?:once|until|as soon as)\b")
_BUT = pattern(r",? but |; (?=\w)", re.IGNORECASE)
_STEP_BREAK = pattern(r"; (?:and |then )?|, (?:and then |and |then )?")
_CONTINUES = _cue(
    r"(?:which|where|that|but|so|because|since|as|if|when|with|for|not|or|e\.g|i\.e)\b"
)


def read_reply(text: str) -> list[Remark]:
    """Its sentences and list items in order, without code, questions and courtesies."""
    remarks = [
        Remark(sort, wording)
        for heading, passage in _passages(text)
        for sort, wording in _sorted(passage, heading)
        if len(wording) <= _LONGEST_SENTENCE and subject_of(wording)
    ]
    return list(dict.fromkeys(remarks))


def says_nothing_is_left(text: str) -> bool:
    return any(
        _NOTHING_LEFT.search(sentence) and not _DEPENDS.search(sentence)
        for sentence in sentences(_ends_of(text))
    )


def is_guess(sentence: str) -> bool:
    return bool(_GUESS.search(sentence))


def _ends_of(text: str) -> str:
    """A long reply reports at its start and its end. A short command stays with its sentence."""

    def inline(fence: re.Match[str]) -> str:
        command = fence[2].strip()
        is_short = command and len(command) <= _LONGEST_COMMAND and command.count("\n") < 2
        is_announced = text[max(0, fence.start() - 3) : fence.start()].rstrip().endswith(":")
        return f" `{'; '.join(command.splitlines())}`" if is_short and is_announced else "\n"

    prose = _FENCE.sub(inline, text).replace(":\n `", ": `").replace("’", "'")
    if len(prose) <= 2 * _END_CHARS:
        return prose
    start, end = prose[:_END_CHARS], prose[-_END_CHARS:]
    return start.rpartition("\n")[0] + "\n#\n" + end.partition("\n")[2]


def _passages(text: str) -> Iterator[tuple[Sort | None, str]]:
    """Each paragraph or list item, with the sort that its heading or checkbox gives it."""
    heading: Sort | None = None
    has_items = False
    for line in _ends_of(text).splitlines():
        bare = line.replace("**", "").strip()
        if not bare or bare.startswith(("|", ">")):
            continue
        if item := _ITEM.fullmatch(line.replace("**", "").rstrip()):
            has_items = True
            if item[2] or item[3].startswith(("✅", "✓", "✔")):
                yield ("left" if item[2] == " " else "done"), item[3].lstrip("✅✓✔\ufe0f ")
            elif not (heading == "left" and len(item[1]) > 1):  # Else a detail of the step above.
                yield heading, item[3]
        elif bare == "#" or _HEADING.fullmatch(line.strip()):
            heading, has_items = _label_sort(bare.strip("#: ")), False
        elif bare.endswith(":"):
            *before, last = sentences(bare)
            yield None, " ".join(before)
            heading, has_items = _label_sort(last[:-1]) or _announced_sort(last), False
            if heading is None:
                yield None, last[:-1]
        else:
            yield (None if has_items else heading), bare
            heading = None


def _label_sort(label: str) -> Sort | None:
    label = re.sub(r"^\W+|\s*\(.*\)$", "", label[:80])
    return next((sort for sort, names in _LABELS.items() if names.fullmatch(label)), None)


def _announced_sort(sentence: str) -> Sort | None:
    """As in "Two things are still open:"."""
    is_open = re.search(
        r"(?i)\b(?:remain\w*|left|outstanding|next steps?|still (?:to|open|need))\b", sentence
    )
    return "left" if is_open else None


def _sorted(passage: str, heading: Sort | None) -> Iterator[tuple[Sort, str]]:
    for position, sentence in enumerate(sentences(passage)):
        labelled = _LABELLED.fullmatch(sentence[: _LONGEST_SENTENCE + 1])
        label = _label_sort(labelled[1]) if labelled and labelled[2] else None
        if labelled and label == "left":
            yield from (("left", step) for step in _steps(labelled[2]))
            continue
        sentence = labelled[2] if labelled and label == "done" else _OPENER.sub("", sentence)
        if _COURTESY.search(sentence):
            continue
        if label or (heading and (position == 0 or heading != "left")):
            if not (heading == "left" and _NOTHING.match(sentence)):
                yield label or heading or "other", sentence
        elif _LEFT.search(sentence):
            # "The schema is in, but the fixtures still need updating" holds one of each.
            first, *rest = _BUT.split(sentence, maxsplit=1)
            if rest and not _LEFT.search(first) and len(subject_of(rest[0])) > 1:
                yield from ((_sort_of(first), first), ("left", rest[0]))
            else:
                yield "left", sentence
        else:
            yield _sort_of(sentence), sentence


def _sort_of(sentence: str) -> Sort:
    if _GUESS.search(sentence):
        return "other"
    if _CAUSE.search(sentence):
        return "learned"
    if _DECIDED.search(sentence):
        return "decided"
    return "done" if _DONE.search(sentence) and not _DEPENDS.search(sentence) else "other"


def _steps(listed: str) -> list[str]:
    """The steps of "Remaining: a, b; c", so that each can be finished on its own."""
    if _NOTHING.match(listed):
        return []
    pieces = _STEP_BREAK.split(listed.rstrip("."))
    is_list = all(
        " " in piece
        and not _CONTINUES.match(piece)
        and piece.count("(") == piece.count(")")
        and piece.count("`") % 2 == 0
        for piece in pieces
    )
    return pieces if is_list and len(pieces) > 1 else [listed]
