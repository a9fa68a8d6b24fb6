"""What one sentence says is over, what it says is done, and what it says holds now."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from vault.model.changes.rivals import tools_in
from vault.model.changes.terms import (
    CATEGORIES,
    IRREGULAR_PAST,
    MEASURES,
    Terms,
    content,
    swaps_a_modifier,
    terms,
)
from vault.model.patterns import pattern
from vault.model.wording import plain


def _phrases(source: str) -> re.Pattern[str]:
    """A line break and its indentation are only layout."""
    return pattern(re.sub(r"\n *", "", source))


# The least that the clause model must make of a sentence for weaker wording to count.
_MATTERS = 0.3

_BREAK = _phrases(r"""[,;:!.?](?: |$)|[—–]| - | (?=(?:but|because|so|since|though)\b)""")
_ASIDE = _phrases(r"^(?:you know|i mean|(?:speaking|talking) (?:of|about)|that reminds me)\b")
_QUESTION = _phrases(
    r"""^(?:(?:so|but|and) )?(?:what|why|how|when|where|which|who|do (?:i|we|you|u|they)|(?:is
    |are|was|were|does|did|has|have|can|could|would|should|will)
    [ ](?:i|we|you|u|it|the|that|this|they|there|my|our))\b"""
)
_RELATIVE = pattern(r"(?:which|who) (?:is|are|was|were|has|have|\w+s|\w+ed) ")
_SUPPOSES = _phrases(
    r"""\b(?:if|unless|whether|maybe|perhaps|might|suppose|imagine|pretend|wish|considering|once
    |thinking (?:about|of) \w+ing|(?:tell|let|ping|remind) me (?:know )?when|make sure|verify
    |(?:he|she|they|it|docs?|readme) (?:said|says|claims?)|kidding)\b"""
)
_TEMPORARY = _phrases(
    r"""\b(?:for now|this (?:once|time|run|one|answer)|in th(?:is|at) test
    |just (?:for )?today|temporarily
    |for (?:today|tonight|the moment|a (?:sec|second|minute|bit)))\b"""
)

_WE = r"(?:^|\b(?:i|we|and|but|so) )(?:(?:have|am|are|had|just|finally|\w+ly|now|also|all) )*"
_PHRASE = r"(?P<gone>.+?)(?= (?:and (?:now|i|we|\w+ed)|now|last|in favou?r|after|as of)\b|$)"
_THING = r"(?P<gone>.+?)(?= (?:to|for|and|now|last|lately|in favou?r)\b|$)"
# Each names something that is over, as `gone`. These say so whatever the clause model thinks.
_ENDINGS = tuple(
    map(
        _phrases,
        (
            rf"""(?<!am )(?<!is )(?<!are )(?<!be )(?<!get )(?<!got )(?<!was )
            \bused to (?:be )?{_PHRASE}""",
            rf"{_WE}(?:do |will )?(?:\w+ly |just )?not (?P<gone>.+?) any ?(?:more|longer)",
            rf"{_WE}no longer {_PHRASE}",
            rf"""{_WE}(?:ditched|abandoned|dropped|scrapped|retired|(?:ripped|torn|tore) out
            |(?:quit|stopped)(?= \w+ing)|(?:gave|given|to give) up(?: on)?|got rid of
            |(?:gone|went|moved|migrated|switched) (?:off(?: of)?|(?:away|on) from)
            |(?:grown|grew) (?:out|tired) of|lost interest in|(?:broke|broken|split) up with
            |changed (?:my|our) mind (?:about|on)|(?:got )?(?:fed up with|sick of)(?=.* and \w+ed))
            [ ]{_THING}""",
            r"^(?:bye(?: bye)?|goodbye|farewell|rip) (?P<gone>(?!for |now|then|all)\S+)$",
            rf"{_WE}(?:switched|moved|migrated|upgraded) (?:\w+ ){{0,3}}?from (?P<gone>.+?) to ",
            r"""(?P<gone>.+?) and i (?:have |are )?(?:split up|broke up|broken up|separated
            |(?:got )?divorced)""",
        ),
    )
)
# These are also said of passing work, so they count only in a sentence that may last.
_WEAK_ENDINGS = tuple(
    map(
        _phrases,
        (
            rf"""{_WE}(?:removed|deleted|killed|sold|cancell?ed|left|quit|stopped|uninstalled
            |(?:took|taken) out|shut down|closed|(?:done|through) with|over|off) {_THING}""",
            r"\b(?:replac|swapp?|renam|trad)\w* (?:out )?(?P<gone>.+?) (?:with|for|to|by) ",
            r"\b(?:switch|mov|migrat|chang|went|upgrad)\w* (?:.+ )?from (?P<gone>.+?)(?: to |$)",
            rf"""(?:\binstead of|\brather than|\breplace[sd]|^not(?= \S+(?: \S+)?$)|^no more
            |\bstop using) {_PHRASE}""",
            r"\b(?:took|takes|taken|taking) over (?:.+ )?from (?P<gone>.+)",
            r"""^(?P<gone>.+?) (?:(?:is|are|was|got|has|have|been|now) )+(?:gone|dead|over|banned
            |deprecated|retired|dropped|removed|cancell?ed|scrapped|replaced|obsolete|history
            |decommissioned|shut down)\b""",
            r"^(?P<gone>\w+(?: \w+)?) (?:has )?(?:left|quit|retired|resigned|handed|moved out)\b",
            r"^(?P<gone>\w+)(?:'s| is) (?:leaving|retiring|moving on|off the (?:team|project))\b",
            r"^(?P<gone>\S+) ?(?:->|=>|→) ?\S+$",
            r"\b(?:forget|scrap|drop|ignore|scratch) (?:the|that|my) (?P<gone>.+?) rule\b",
        ),
    )
)
# Alone, "v2 is out" announces a release.
_IS_OUT = pattern(r"^(?P<gone>.+) is out$")
# Bug reports read the same ("the build does not work any more"), so the model must see an end.
_NEGATED = pattern(r"^(?P<gone>.+? no longer .+|.+? not .+?(?= any ?more))")
_LIFTS = _phrases(
    r"""(?:\b(?:you|u|we) (?:can|may)|(?:it is|its) (?:fine|ok|okay) to|feel free to)
    [ ](?P<gone>.+?) (?:now|again|from now on)\b
    |^(?P<allowed>.+?) (?:is|are) (?:fine|ok|okay|allowed) (?:now|again|from now on)\b"""
)
_DISLIKES = pattern(r"\b(?:hat(?:e|es|ed)|dislik\w+|avoid\w*|aversion|refuses?)\b")
_AGAINST = pattern(rf"\b(?:not|never|no|stop|quit)\b|{_DISLIKES.pattern}")
_LOCATES = pattern(r"\b(?:on|in|to|at|with|through|thru|via|uses?|using|called|by) (\S+)")
_REFERS_BACK = pattern(r"\b(?:it|its|them|they|him|his|her|their)\b")
_CHANGED = _phrases(
    r"""(?<!right )(?<!up to )(?<!for )(?<!^)\bnow\b|\b(?:nowadays|these days|from (?:now|here) on
    |as of|going forward|starting (?:today|tomorrow|next)|after all|instead|correction|moved
    |switched|changed|renamed|relocated|upgraded|downgraded|migrated|rescheduled|rewrote|ported
    |becomes (?=\S*\d)|(?:is|are) \S*\d.* from (?:today|tomorrow|next \w+)$
    |postponed|promoted|resized|pushed to|turned (?=\d)|back (?:on|to|at) (?=\S*\d)
    |(?:(?:bump|rais|lower|increas|decreas|reduc|chang|push|extend|shorten|cut|drop|mov)\w* .*
    |up |down )to (?=\S*\d))\b"""
)
_MOVES = _phrases(
    r"""\b(?:(?:mov|switch|migrat|port|convert)(?:e|ing)? (?:\S+ ){0,3}?to|(?:rip|tear) out|ditch
    |(?:replace|swap) .+ (?:with|for)|get rid of|in favou?r of)\b"""
)
_CORRECTS = pattern(r"\s*(?:actually|sorry|(?:no|wait)(?=,)|nope|oops|i meant)\b", re.I)

_CANCELLED = _phrases(
    r"""\b(?:no longer|not (?:need|have) to|no need (?:to|for)|not (?:doing|going to)|will not do
    |never ?mind|scrap(?:ped)?|cancell?ed|dropped|not .* any ?more)\b"""
)
_DONE = _phrases(
    r"""\b(?:done|finished|completed|(?:is|are) complete|shipped|merged|landed|released|fixed|sorted
    |resolved|handled|implemented|(?:is|are|went) (?:live|ready|(?:fine|working) (?=now|again)
    |(?:in|up)(?=$| now))
    |got (?:a)?round to
    |(?:took|taken) care of|wrapped up|(?:off|from) (?:of )?(?:my|the|our) (?:[\w-]+ ){0,2}
    (?:list|tasks|todos?|backlog)|(?:tick|cross|check)\w* (?:.+ )?off)\b"""
)
_PAST = pattern(rf"\b(?:\w{{2,}}ed|{IRREGULAR_PAST})\b")
_UNFINISHED = _phrases(
    r"""\b(?:not|never|almost|nearly|half\w*|partly|partially|mostly|when|until|before|except|still
    |started|began|tried|will|should|must|needs?|wants?|yet|later|tomorrow|(?:to|get|be) \w+ done
    |to (?:be|get)|(?:to|on) (?:my|the|your|our) (?:[\w-]+ ){0,2}(?:list|tasks|todos?|backlog)
    |noted|reminder|todo)\b"""
)
_ONLY_BEGINS = pattern(r"\b(?:start|begin|plan|look|think|explain|review|check|later|remind)\b")


class Signals(NamedTuple):
    """The clause model's probabilities for a sentence. All zero if it was not scored."""

    lasts: float = 0.0
    changes: float = 0.0
    ends: float = 0.0
    finishes: float = 0.0


class Ending(NamedTuple):
    phrase: str
    terms: list[str]
    was_against: bool
    """What is over is a dislike or a ban."""
    is_renamed: bool = False
    """Only its name is over."""


class Report(NamedTuple):
    phrase: str
    past_verbs: set[str]
    says_done: bool
    says_cancelled: bool


@dataclass(frozen=True)
class Statement:
    text: str
    signals: Signals = Signals()  # noqa: RUF009 - immutable
    before: str = ""
    """The sentence before it, which says what its "it" is."""
    is_about_person: bool = True
    """As opposed to the project."""
    is_finished: bool = False
    """It asks for work, and the reply said that the work is done."""

    @cached_property
    def parts(self) -> list[str]:
        """The stretches between commas that the speaker asserts, folded."""
        said = plain(self.text)
        if self.is_finished:
            return [said]
        parts: list[str] = []
        pieces = [plain(piece) for piece in _BREAK.split(said)]
        pieces = [piece for piece in pieces if piece and not _ASIDE.match(piece)] or pieces
        for piece in pieces:
            if _SUPPOSES.search(piece):
                return parts if len(parts) > 1 else []
            # In "the old host, which is slow, goes", nothing is asked.
            is_relative = parts and parts[-1].count(" ") > 1 and _RELATIVE.match(piece)
            if _QUESTION.match(piece) and not (is_relative and not said.endswith("?")):
                return parts
            parts.append(piece)
        return parts[:-1] if said.endswith("?") else parts

    @cached_property
    def is_temporary(self) -> bool:
        return any(map(_TEMPORARY.search, self.parts))

    @cached_property
    def says_changed(self) -> bool:
        is_worded_so = bool(_CORRECTS.match(self.text)) or any(map(_CHANGED.search, self.parts))
        return is_worded_so or self.signals.changes >= 0.5

    @cached_property
    def leans_to_change(self) -> bool:
        """Too little by itself, but enough beside a new value that fits a record closely."""
        is_worded_so = bool(self.endings) or any(map(_MOVES.search, self.parts))
        return self.says_changed or is_worded_so or self.signals.changes + self.signals.ends >= 0.4

    @cached_property
    def tools(self) -> set[str]:
        """Those that it takes up or holds to."""
        return {tool for tool in tools_in(self.holds) if not self.is_against(set(terms(tool)))}

    @property
    def may_last(self) -> bool:
        return sum(self.signals) >= _MATTERS

    @property
    def may_change_something(self) -> bool:
        if not self.parts:
            return False
        gives_a_value = self.may_last or self.terms.units
        return bool(self.leans_to_change or gives_a_value or self.reports)

    def fulfils(self, prompt: str) -> bool:
        """Whether this, as the start of a reply, says that what the prompt names is done."""
        if "?" in prompt or _QUESTION.match(plain(prompt)):
            return any(r.says_done and len(content(terms(r.phrase))) <= 1 for r in self.reports)
        said = " ".join(self.parts)
        has_acted = bool(self.reports) or self.says_changed
        return has_acted and not (_UNFINISHED.search(said) or _ONLY_BEGINS.search(plain(prompt)))

    def could_replace(self, older_text: str) -> bool:
        """Whether a text on the same subject is neither repeated by this nor about a sibling."""
        older = Statement(older_text, Signals(lasts=1.0))
        says_the_same = bool(older.terms.all) and older.terms.all <= self.terms.all
        is_already_over = any(
            ending.terms == earlier.terms for ending in self.endings for earlier in older.endings
        )
        is_sibling = swaps_a_modifier(self.holds, older.holds)
        return self.signals.finishes >= 0.5 or not (says_the_same or is_already_over or is_sibling)

    def displaces_a_value_of(self, older_text: str) -> bool:
        """A weak sign: a word in common, and a new value that stands as the old one did."""
        older = Statement(older_text, Signals(lasts=1.0))
        said, had = self.terms, older.terms
        shared = (set(terms(self.text)) | self.context) & had.all - CATEGORIES - MEASURES
        is_other = any(
            values - had.all and had.values.get(sort, set()) - values
            for sort, values in said.values.items()
            if sort != "number" or said.units <= had.units
        )
        is_other |= bool(self.located - had.all and older.located - said.all)
        names_it = bool(shared & older.located and self.located - had.all)
        return bool(shared) and (is_other or names_it)

    @cached_property
    def located(self) -> set[str]:
        """The terms that stand where a value does: "on Vercel", "uses pnpm"."""
        places = (place for part in self.standing for place in _LOCATES.findall(part))
        return set(content(terms(" ".join(places))))

    @cached_property
    def endings(self) -> list[Ending]:
        """What the sentence names as over."""
        found = []
        for position, part in enumerate(self.parts):
            for match in self._ending_matches(part):
                # "I changed my mind about jazz: I used to hate it."
                named = _named(match["gone"]) or _named([self.before, *self.parts][position])
                # In "it is not X any more", the negation is the ending itself.
                is_negated = match.re is _NEGATED
                was_against = bool(_AGAINST.search(match["gone"])) and not is_negated
                was_against = was_against or bool(_DISLIKES.search(match["gone"]))
                found.append(Ending(match["gone"], named, was_against, "renam" in match[0]))
                if "mind" in match[0]:
                    found.append(Ending(match["gone"], named, not was_against))
            if lifted := _LIFTS.search(part):
                allowed = lifted["gone"] or lifted["allowed"]
                found.append(Ending(allowed, _named(allowed), True))
        return [ending for ending in found if ending.terms]

    def _ending_matches(self, part: str) -> list[re.Match[str]]:
        swaps = (_IS_OUT,) if any(other.endswith(" is in") for other in self.parts) else ()
        found = [match for ending in (*_ENDINGS, *swaps) if (match := ending.search(part))]
        if found or not self.may_last:
            return found
        sees_an_end = self.signals.ends + self.signals.changes >= 0.5
        weak = (*_WEAK_ENDINGS, _NEGATED) if sees_an_end else _WEAK_ENDINGS
        return [match for ending in weak if (match := ending.search(part))]

    @cached_property
    def standing(self) -> list[str]:
        """The parts, less what they name as over: what the sentence says holds now."""
        kept = []
        for part in self.parts:
            for match in self._ending_matches(part):
                part = part.replace(match[0], " ")
            kept.append(part)
        return kept

    @property
    def holds(self) -> str:
        return ", ".join(self.standing)

    @cached_property
    def terms(self) -> Terms:
        terms = Terms.of(self.holds, self.text)
        return terms._replace(subject=[*terms.subject, *self._reversed])

    @cached_property
    def _reversed(self) -> dict[str, bool]:
        """ "I used to hate opera, but now I love it" is still about opera. True if now against."""
        rest = " ".join(self.standing[1:])
        if not _REFERS_BACK.search(rest):
            return {}
        return {term: not ending.was_against for ending in self.endings for term in ending.terms}

    @cached_property
    def context(self) -> set[str]:
        """Terms of the sentence before, if this one leans on it."""
        leans = any(_REFERS_BACK.search(part) for part in self.parts)
        return set(content(terms(self.before))) if leans else set()

    def is_against(self, named: set[str]) -> bool:
        """Whether the first part that has one of these terms dislikes or forbids it."""
        if turned := named & self._reversed.keys():
            return self._reversed[min(turned)]
        for part in self.standing:
            words = part.split()
            for position, word in enumerate(words):
                if named.intersection(terms(word)):
                    before = " ".join(words[:position])
                    return bool(_AGAINST.search(before) or re.search(r"\bis (?:not|banned)", part))
        return False

    @cached_property
    def reports(self) -> list[Report]:
        """The parts that may say that some work is done or called off."""
        if self.is_finished:
            return [Report(self.parts[0], set(), says_done=True, says_cancelled=False)]
        found = []
        is_done = any(_DONE.search(part) and not _UNFINISHED.search(part) for part in self.parts)
        is_qualified = _UNFINISHED.search(plain(self.text).partition(" but ")[2])
        for part in [] if is_qualified else self.parts:
            is_cancelled = bool(_CANCELLED.search(part))
            if _UNFINISHED.search(part) and not is_cancelled:
                continue
            verbs = set(terms(" ".join(_PAST.findall(part))))
            names_it = bool(_DONE.search(part)) or self.signals.finishes >= 0.5
            if verbs or is_cancelled or names_it:
                says_done = names_it or (is_done and (is_cancelled or bool(verbs)))
                found.append(
                    Report(re.sub(r"\bcompleted?\b", "", part), verbs, says_done, is_cancelled)
                )
        return found


def _named(phrase: str) -> list[str]:
    return content(terms(phrase))
