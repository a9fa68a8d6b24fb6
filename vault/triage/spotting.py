"""From the user's sentences to scored clauses: what is sure to last, and what only may."""

import math
import re
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Literal

from vault.model.history.prompts import postpones
from vault.model.patterns import pattern
from vault.model.record import LAYER_OF, Kind
from vault.model.scope import default_scope
from vault.model.secret_patterns import MASK
from vault.model.splitting import sentences as sentences_of
from vault.model.turns.own_words import own_sentences
from vault.triage import clauses, requests
from vault.triage.context import doubt_from_context, doubt_from_turn
from vault.triage.model import MODEL, ClauseModel, Scores

PROPOSALS_PER_CONVERSATION = 20

Tier = Literal["sure", "suggested"]

# Chosen on real prompts. Thresholds chosen on written examples do not carry over.
SURE = 0.75
SUGGESTED = 0.15
_SUGGESTED_IF_FOREIGN = 0.05
_NO_TRACE = 0.02

# The model reads this many words of a turn, from both ends, so that a hook never waits long.
_WORDS_READ, _WORDS_READ_BESIDE_A_PASTE, _WORDS_READ_OF_A_PASTE = 400, 160, 110
_LONGEST_TYPED, _LONG_PASTE = 8000, 20_000
_LONGEST_MERGED = 400
_IN_EVERY_PROJECT = pattern(
    r"""\b(?:(?:any|every|all(?:\ of)?(?:\ my|\ our)?|across(?:\ my|\ our)?
        |wh(?:at|ich)ever(?:\ the)?|(?:no\ matter|regardless\ of)\ (?:the|which|what))
        \ (?:repo|repositor(?:y|ie)|project|codebase)s?
    |not\ (?:just|only)\ (?:in\ |for\ )?this\ (?:repo|project)|globally|wherever\ we\ work
    |(?:every|any)thing\ (?:we|you\ and\ i)\ (?:do|work\ on)\b(?!\ (?:here|in|on|with|to)\b)
    |(?:that|this|which)\ (?:goes|applies|holds)\ everywhere(?!\ in\b))\b""",
    re.I | re.X,
)
_EVERYWHERE = pattern(
    r"(?:(?:and |i mean )?(?:that|this|same)(?:'?s| is| goes| applies)? )?(?:(?:for|in|to) )?"
    r"(?:everywhere|globally|everything we (?:do|work on)(?! here| in)"
    r"|(?:any|all)(?: the)? work (?:we|you) do(?! here| in| on)"
    r"|(?:all|every|any)(?: of)?(?: my)? (?:repo|project)s?)\b.{0,20}$",
    re.I,
)
_OPENS_WITH_A_RULE = pattern(
    r"(?:always|never|don'?t|do not) (?!(?:forget|let me|like|really|been|had|have|mind)\b)\w+.*, ",
    re.I,
)
_FROM_NOW_ON = pattern(r"\b(?:from (?:now|here) on|going forward|in future(?=\W*$|,))", re.I)
_COMES_NEXT = pattern(r"(?:next up|up next)\b", re.I)
_SETTLES_A_CHOICE = pattern(r"(?:\S+ ){1,4}it is(?: then)?(?:[,:;]| [-–—]+| because) .{15}", re.I)
_SOMETHING_SAID = pattern(r"(?:\S+ ){0,6}(?:it|that|this|those|them)\b", re.I)
_FORBIDS = pattern(r"\b(?:never|don'?t|do not|must ?n[o']t|stop|quit|no|avoid)\b", re.I)


@dataclass(frozen=True, slots=True, kw_only=True)
class Clause:
    text: str
    """A piece of the turn, exactly as the user wrote it."""
    sentence: str
    tier: Tier | None = None
    kind: Kind = "fact"
    is_global: bool = False
    stands_alone: bool = False
    """A reader would know what it means without the conversation."""
    lasts: float = 0.0
    changes: float = 0.0
    """That it gives a new value in place of an older one."""
    ends: float = 0.0
    """That it says that something no longer holds."""
    finishes: float = 0.0
    """That it reports work as done or cancelled."""
    sensitive: float = 0.0


def spot(turn_text: str, model: ClauseModel = MODEL) -> list[Clause]:
    """The clauses that the user typed in a turn, in order. Takes milliseconds: hold no lock."""
    said = list(own_sentences(turn_text))
    if requests.is_withheld(said):
        return []
    read, from_turn = _within_budget(said, turn_text), doubt_from_turn(said)
    found: list[Clause] = []
    for number, (sentence, following) in enumerate(zip_longest(said, said[1:], fillvalue="")):
        if MASK in sentence or requests.is_bare_request(sentence) or _EVERYWHERE.match(sentence):
            continue
        if wanted := requests.asked_to_remember(sentence, following):
            scores = model.score(wanted) if number in read else Scores()
            asked = replace(scores, kind=requests.labelled_kind(sentence) or scores.kind, lasts=1.0)
            found.append(replace(_clause(sentence, sentence, asked), tier="sure"))
        elif requests.is_introduction(sentence):
            named = Scores(kind="personal", lasts=1.0, about_person=1.0)
            found.append(replace(_clause(sentence, sentence, named), tier="sure"))
        elif number in read:
            for text, scores in _pieces(sentence, model):
                clause = _clause(text, sentence, scores)
                doubt = doubt_from_context(from_turn, sentence, clause.kind)
                _append(found, turn_text, clause, scores, doubt)
    if any(_EVERYWHERE.match(sentence) for sentence in said[1:]):
        return [replace(c, is_global=c.is_global or LAYER_OF[c.kind] != "project") for c in found]
    return found


def sensitivity(text: str, model: ClauseModel = MODEL) -> float:
    """How likely any text, a reply too, is to disclose something sensitive about a person."""
    said = sentences_of(text)
    # One run over a short text costs less than one for each sentence, and clears most texts.
    if len(said) > 1 and model.reads_whole(text) and model.score(text).sensitive < _NO_TRACE:
        return 0.0
    read = _within_budget(said, text)
    return max((model.score(said[at]).sensitive for at in read), default=0.0)


def _within_budget(sentences: list[str], text: str) -> set[int]:
    """People say what they mean before and after what they paste."""
    chosen: set[int] = set()
    words = 0
    budget = _WORDS_READ if len(text) < _LONG_PASTE else _WORDS_READ_BESIDE_A_PASTE
    if sum(map(len, sentences)) >= _LONGEST_TYPED:
        budget = _WORDS_READ_OF_A_PASTE
    for number in sorted(range(len(sentences)), key=lambda at: min(at, len(sentences) - 1 - at)):
        # Each run of the model has a fixed cost, of about ten words.
        words += 10 + min(len(sentences[number].split()), 100)
        if words > budget:
            break
        chosen.add(number)
    return chosen


def _pieces(sentence: str, model: ClauseModel) -> list[tuple[str, Scores]]:
    """The parts of a sentence that matter, or else all of it."""
    whole = model.score(sentence)
    spans = clauses.split(sentence)
    if not 1 < len(spans) <= 6:
        return [(sentence, whole)]
    runs: list[tuple[clauses.Span, Scores]] = []
    is_open = False
    for span in spans:
        text = sentence[slice(*span)]
        scores = model.score(text)
        matters = scores.matters >= SUGGESTED
        if is_open and _continues(runs[-1][1], text, scores):
            earlier, best = runs.pop()
            best = max(best, scores, key=lambda scores: scores.lasts)
            runs.append((clauses.Span(earlier.start, span.end), best))
        elif is_open := matters:
            runs.append((span, scores))
    if not runs:
        return [(sentence, whole)]
    if runs[0][0] == (0, len(sentence)):
        return [(sentence, replace(whole, lasts=_mean_odds(whole.lasts, runs[0][1].lasts)))]
    if any(clauses.is_fragment(sentence, span) for span, _ in runs):
        best = max((scores for _, scores in runs), key=lambda scores: scores.lasts)
        return [(sentence, replace(best, lasts=_mean_odds(best.lasts, whole.lasts + whole.vague)))]
    pieces = []
    for span, scores in runs:
        text = sentence[slice(*span)]
        if span not in spans:
            scores = model.score(text)
        # The sentence has a say, since "just kidding" or "he said" may stand in another clause.
        scores = replace(scores, lasts=_mean_odds(scores.lasts, whole.lasts + whole.vague))
        pieces.append((clauses.without_filler(text) if span.start else text, scores))
    return pieces


def _continues(run: Scores, text: str, scores: Scores) -> bool:
    """Whether a clause belongs to the one before it, rather than being a statement of its own."""
    if scores.matters < SUGGESTED:
        return clauses.explains(text)
    both_last = min(run.lasts, scores.lasts) >= SURE
    is_new_subject = run.kind != scores.kind and not text.lower().startswith("but")
    return not (both_last and is_new_subject and scores.changes < 0.5) or clauses.points_back(text)


def _append(
    found: list[Clause], turn_text: str, clause: Clause, scores: Scores, doubt: float
) -> None:
    text, sentence = clause.text, clause.sentence
    # "I no longer drink coffee" ends one thing and states another, and the model splits its bet.
    states = scores.lasts + scores.ends * (scores.lasts > 0.5)
    lasts = _probability(_log_odds(states) - doubt)
    gives_new_value = scores.ends * scores.changes
    may_last = _probability(_log_odds(scores.lasts + scores.vague + gives_new_value) - doubt)
    clause = replace(clause, lasts=lasts)
    leans = scores.vague > scores.lasts or clauses.points_back(text)
    if put_off := found and _put_off(turn_text, found[-1], clause):
        found[-1] = put_off
    elif may_last < SURE and _SETTLES_A_CHOICE.match(text) and not text.endswith("?"):
        # The model takes the "it" of "Redis it is" for something said before.
        found.append(replace(clause, tier="suggested", kind="decision", lasts=max(lasts, 0.5)))
    elif scores.unreadable > 0.5:
        # The model cannot judge it, but the conversation's own model can.
        tier: Tier | None = None if text.endswith(("?", "？")) or len(text) < 8 else "suggested"
        found.append(Clause(text=text, sentence=sentence, tier=tier, lasts=SUGGESTED))
    elif may_last < (_SUGGESTED_IF_FOREIGN if scores.foreign > 0.5 else SUGGESTED):
        found.append(clause)
    elif (
        leans
        and found
        and found[-1].tier
        and (both := _with_antecedent(turn_text, found[-1], clause))
    ):
        found.append(_joined(found.pop(), clause, both, may_last >= SURE))
    else:
        stands_alone = not (leans or text.endswith("?") or clauses.asks(text))
        tier = "sure" if stands_alone and lasts >= SURE and scores.foreign < 0.5 else "suggested"
        found.append(replace(clause, tier=tier, stands_alone=stands_alone and lasts >= 0.5))


def _put_off(turn_text: str, before: Clause, clause: Clause) -> Clause | None:
    """ "The footer overlaps. That can wait." is open work, though neither half is by itself."""
    is_bare = len(clause.text.split()) <= 10 and _SOMETHING_SAID.match(clause.text)
    is_open = before.tier != "sure" and not before.text.endswith("?") and before.text.count(" ") > 2
    if not (is_bare and is_open and postpones(clause.text)) or clause.lasts >= SURE:
        return None
    both = _with_antecedent(turn_text, before, clause)
    if both is None:
        return None
    joined = _joined(before, clause, both, is_sure=False)
    is_one_sentence = before.sentence == clause.sentence
    sentence = clause.sentence if is_one_sentence else joined.sentence
    return replace(joined, sentence=sentence, tier="suggested", kind="task", is_global=False)


def _with_antecedent(turn_text: str, before: Clause, clause: Clause) -> str | None:
    """Both clauses as written, if the first may say what the second's "it" is."""
    if len(before.text) + len(clause.text) > _LONGEST_MERGED:
        return None
    both = re.search(rf"{re.escape(before.text)}\W{{1,8}}{re.escape(clause.text)}", turn_text)
    return both[0] if both else None


def _joined(before: Clause, clause: Clause, both: str, is_sure: bool) -> Clause:
    is_rule = is_sure and LAYER_OF[clause.kind] == "policy"
    return replace(
        before,
        text=both,
        sentence=f"{before.sentence} {clause.sentence}",
        kind=clause.kind if is_rule else before.kind,
        is_global=before.is_global and (clause.is_global or not is_rule),
        sensitive=max(before.sensitive, clause.sensitive),
    )


def _clause(text: str, sentence: str, scores: Scores) -> Clause:
    # In "dont touch the schema, Ana owns it", the rule must not be filed under its reason.
    is_standing = scores.kind == "task" and _FROM_NOW_ON.search(text)
    is_rule = scores.kind == "instruction" or is_standing or _OPENS_WITH_A_RULE.match(text)
    kind = ("constraint" if _FORBIDS.search(text) else "instruction") if is_rule else scores.kind
    if kind == "instruction" and _COMES_NEXT.match(text):
        kind = "task"
    # A wrong global record costs far more than a missed one.
    is_personal = scores.about_person >= 0.8 and default_scope("preference", sentence) == "global"
    is_global = LAYER_OF[kind] != "project" and (is_personal or _IN_EVERY_PROJECT.search(sentence))
    return Clause(
        text=text,
        sentence=sentence,
        kind=kind,
        is_global=bool(is_global),
        lasts=scores.lasts,
        changes=scores.changes,
        ends=scores.ends,
        finishes=scores.finishes,
        sensitive=scores.sensitive,
    )


def _mean_odds(first: float, second: float) -> float:
    return _probability((_log_odds(first) + _log_odds(second)) / 2)


def _log_odds(probability: float) -> float:
    bounded = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(bounded / (1 - bounded))


def _probability(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))
