"""The evidence that a statement gives against one older record."""

from itertools import pairwise, product
from typing import Literal, NamedTuple

from vault.model.changes.remainder import remainder
from vault.model.changes.rivals import rivals_of, tools_in
from vault.model.changes.statement import Report, Signals, Statement
from vault.model.changes.terms import (
    CATEGORIES,
    FRAMING,
    MEASURES,
    Terms,
    alternatives_to,
    content,
    measure_the_same,
    spellings,
    swaps_a_modifier,
    terms,
)
from vault.model.patterns import pattern
from vault.model.record import RecordView
from vault.model.splitting import sentences

Effect = Literal["replace", "end", "complete"]

_WORK_FRAMING = FRAMING | frozenset(
    terms(
        """todo to-do next step yet finish remind forget tomorrow today tonight later soon time left
        sometime someday point unfinished pending gotta task list track item done finally
        already shipped merged landed released fixed sorted resolved handled implemented live around
        care wrapped off take cross tick mark remove glad good news morning night weekend leave park
        missing broken until after another scrap cancel dropped doing personal ill look week month
        eventually"""
    )
)
# Any of these may stand for another in a report: "add the export", "the export shipped".
_LIGHT_VERBS = frozenset(terms("add fix write build implement finish redo plan prepare create"))
# Questions that have one answer at a time, asked in words that need not overlap.
_SINGLE_ANSWERS = tuple(
    pattern(rf"\b(?:{ways}) (?P<value>.+)")
    for ways in (
        r"(?:i|we|user) (?:\w+ )?(?:lives?|living) in|(?:i am|we are|is) based in"
        r"|(?:i|we) (?:have )?(?:just )?(?:moved|relocated) to(?! \w+ (?:for|as)\b)",
        r"(?:i|user) (?:\w+ )?(?:works?|working) (?:at|for)|(?:new job|started working) at",
        r"call me|my name is|user's name is|i go by",
    )
)
_SINGLE_ANSWER_HINTS = ("live", "living", "moved", "relocated", "based", "work", "call me", "name")
_PREPOSITION = pattern(r" (?:in|for|on|to|of|about) ")
_OWN_SUBJECT = pattern(r"(?!i |we |it |let )(?:\S+ ){1,3}(?:is|are|lives?|go(?:es)?|runs?) ")
_COMPOUND = pattern(r"\b[a-z]\w*+(?:[-.@/:]\w++){2,}+")
_NAMED = pattern(r"\b(?:called|named|is|are|in|at)(?= (\S+))")
_SEGMENT = pattern(r"\w+")
_TERMS_FOR_EACH_SHARED = 5
_SURE = 0.9
_OPEN_SORTS = ("name", "number", "version", "path", "code", "address", "time")
_MOST_HINTS = 40
_STORED = Signals(lasts=1.0)


class Finding(NamedTuple):
    effect: Effect
    is_plain: bool
    """Plain evidence ends the record. Otherwise the change is only likely."""
    score: float
    """Ranks the records that one statement bears on."""
    names_it: bool = False
    """The statement names the old value as over."""
    is_bare: bool = False
    """The statement gives only a value, and so takes its subject and scope from the record."""

    @property
    def strength(self) -> tuple[bool, float]:
        return self.is_plain, self.score


def compare(new: Statement, record: RecordView) -> Finding | None:
    old = Statement(record.text, _STORED)
    if record.kind in ("task", "goal"):
        findings = [_reported(report, old, new) for report in new.reports]
        if record.kind == "goal":
            findings += [_named_as_over(new, old, is_personal=True), _new_value(new, old)]
    elif new.is_temporary:
        return None
    else:
        is_personal = record.layer == "profile"
        findings = [
            _named_as_over(new, old, is_personal),
            _single_answer(new, old),
            _new_value(new, old),
        ]
        findings += [_rival(new, old), _variant(new, old)]
    return max(filter(None, findings), key=lambda found: found.strength, default=None)


def sentence_about(turn_text: str, older_text: str) -> str:
    """The sentence of a turn that bears most on an older record, to show beside it."""
    subject = set(content(terms(older_text)))

    def bearing(sentence: str) -> tuple[int, bool]:
        statement = Statement(sentence)
        says_so = statement.leans_to_change or bool(statement.reports)
        gives_a_rival = says_so and bool(rivals_of(statement.tools) & tools_in(older_text.lower()))
        return len(subject.intersection(terms(sentence))) + says_so + gives_a_rival, says_so

    return max(sentences(turn_text)[:60], key=bearing, default=turn_text)


def search_hints(new: Statement) -> list[str]:
    """Pieces of words, one of which a record that this bears on holds. For a quick first search."""
    named = [term for ending in new.endings for term in ending.terms]
    about = dict.fromkeys(
        [*named, *new.terms.subject, *content(terms(", ".join(new.parts))), *sorted(new.context)]
    )
    hints = [piece for term in (*about, *alternatives_to(set(about))) for piece in spellings(term)]
    if any(ways.search(part) for ways in _SINGLE_ANSWERS for part in new.parts):
        hints = [*_SINGLE_ANSWER_HINTS, *hints]
    if new.leans_to_change:
        values = (value for sort in new.terms.values.values() for value in sort)
        segments = [max(_SEGMENT.findall(value), key=len, default=value) for value in values]
        return [*hints[:_MOST_HINTS], *segments[:_MOST_HINTS], *rivals_of(new.tools)]
    return hints[:_MOST_HINTS]


def _named_as_over(new: Statement, old: Statement, is_personal: bool) -> Finding | None:
    """ "Dropped Mailgun" against "We use Mailgun for email"."""
    held = old.terms.all
    best = None
    for ending in new.endings:
        named = set(ending.terms) - CATEGORIES or set(ending.terms)
        shared = named & held
        share = len(shared) / len(named)
        is_all_of_it = bool(shared) and held - CATEGORIES <= named
        if not (share > 0.5 or is_all_of_it or (share == 0.5 and _is_name(shared, new, old))):
            continue
        if old.is_against(shared) != ending.was_against:
            continue
        if len(shared) < 2 and swaps_a_modifier(ending.phrase, old.holds):
            continue
        # What is said of a thing stays true under its new name.
        if ending.is_renamed and shared.isdisjoint(terms(" ".join(_NAMED.findall(old.holds)))):
            continue
        is_plain = not _says_more(old, shared) and (share > 0.6 or is_all_of_it)
        is_plain &= is_personal or _is_about(old, shared)
        effect: Effect = "replace" if new.terms.all - held - CATEGORIES else "end"
        found = Finding(effect, is_plain, 2 + share + len(shared) / len(held), names_it=True)
        best = max(best or found, found, key=lambda finding: finding.strength)
    return best


def _is_about(old: Statement, named: set[str]) -> bool:
    """Whether the words are a record's value or much of it, and not merely mentioned in it."""
    values = old.located.union(terms(" ".join(old.tools)), *old.terms.values.values())
    return bool(named & values) or len(old.terms.all) <= _TERMS_FOR_EACH_SHARED * len(named)


def _is_name(words: set[str], *statements: Statement) -> bool:
    return any(words & statement.terms.values.get("name", set()) for statement in statements)


def _says_more(old: Statement, named: set[str]) -> bool:
    """Whether a record lists something else too, which would be lost if it ended."""
    for part in old.standing:
        for left, right in pairwise(part.split(" and ")):
            one, other = (content(terms(item)) for item in (left, right))
            is_list = bool(named.intersection(one[-1:] + other[:1])) and len(right.split()) < 4
            is_parallel = " for " in left and " for " in right
            names_one = bool(named.intersection(one)) != bool(named.intersection(other))
            if one and other and names_one and (is_list or is_parallel):
                return True
    return False


def _single_answer(new: Statement, old: Statement) -> Finding | None:
    """ "We moved to Leiden" against "I live in Ghent"."""
    for ways in _SINGLE_ANSWERS:
        given, had = (next(filter(None, map(ways.search, s.standing)), None) for s in (new, old))
        if given and had and not new.is_against(answer := set(terms(given["value"])[:1])):
            if not answer or answer <= old.terms.all:
                return None
            # Developers also move to a new host or library.
            is_ambiguous = given[0].startswith("we ") and "live" not in given[0]
            if is_ambiguous and not new.is_about_person:
                return None
            return Finding("replace", new.says_changed and not is_ambiguous, 2)
    return None


def _rival(new: Statement, old: Statement) -> Finding | None:
    """ "Let's move to uv" against "We use Poetry"."""
    if not (new.leans_to_change and (taken_up := new.tools - old.tools)):
        return None
    displaced = old.tools & rivals_of(taken_up)
    # A record that names two of them is a comparison, or about two things.
    if len(displaced) != 1 or rivals_of(displaced) & old.tools:
        return None
    names_it = bool(displaced & tools_in(f"{new.before}, {new.text}".lower()))
    shared = new.terms.all & old.terms.all - CATEGORIES
    # "Sessions are in Redis now" says nothing against a cache in Memcached.
    has_own_subject = _OWN_SUBJECT.match(new.parts[0]) and not shared
    if not names_it and (has_own_subject or swaps_a_modifier(new.holds, old.holds)):
        return None
    return Finding("replace", False, 2 + names_it + len(shared) / len(old.terms.all))


def _variant(new: Statement, old: Statement) -> Finding | None:
    """ "Use db-stg-5.internal" against "Staging is on db-stg-2.internal"."""
    if not new.leans_to_change:
        return None
    given, had = (set(_COMPOUND.findall(statement.holds)) for statement in (new, old))
    if not (given and had):
        return None
    if swaps_a_modifier(_COMPOUND.sub("", new.holds), _COMPOUND.sub("", old.holds)):
        return None
    is_about_it = bool(new.terms.all & old.terms.all - CATEGORIES)
    for value, earlier in product(given - had, had - given):
        one, other = _SEGMENT.findall(value), _SEGMENT.findall(earlier)
        differing = [pair for pair in zip(one, other, strict=False) if pair[0] != pair[1]]
        if len(one) == len(other) and len(differing) == 1:
            is_named = any(earlier.startswith(name) for name in _COMPOUND.findall(new.text.lower()))
            if is_named or is_about_it:
                return Finding("replace", False, 2)
    return None


def _new_value(new: Statement, old: Statement) -> Finding | None:
    """ "Staging is on 8081 now" against "The staging port is 8080"."""
    said, had = new.terms, old.terms
    changed = {
        sort
        for sort, values in said.values.items()
        if values - had.all
        and had.values.get(sort, set()) - (set() if new.says_changed else values)
    }
    shared = said.all & had.all
    added = [word for word in said.subject if word not in had.all]
    dropped = [word for word in had.subject if word not in said.all]
    if new.is_against(said.all - had.all or shared) != old.is_against(had.all - said.all or shared):
        return _reversal(new, old, shared, added)
    known = (shared | (new.context & had.all)) - CATEGORIES
    if known and known <= MEASURES:
        return None
    # Long sentences share a word or two by chance.
    longer = max(len(said.all), len(had.all))
    if len(known) < longer / _TERMS_FOR_EACH_SHARED - 0.5 - new.signals.changes:
        return None
    if changed and swaps_a_modifier(new.holds, old.holds):
        return None
    score = 1 + len(known) / max(len(had.all), 1)
    if changed:
        is_same_unit = "number" in changed and bool(said.units & had.units)
        is_closed_set = changed.isdisjoint(_OPEN_SORTS)
        is_exact = is_closed_set or ("name" not in changed and bool(known))
        if not (new.may_last or is_same_unit or (is_exact and new.says_changed)):
            return None
        if changed == {"number"} and said.units and had.units and not is_same_unit:
            # Seconds may become minutes, if all else that the record says is said again.
            dropped = [word for word in dropped if word not in had.units]
            is_other = len(known) < 2 and not said.units.issuperset(added)
            if dropped or is_other or not measure_the_same(said.units, had.units):
                return None
        is_same_subject = len(known) >= 2 or (bool(known) and (not added or not dropped))
        # One word in common will do if the model is sure, and the word or the value fits.
        is_its_subject = not known.isdisjoint(had.subject[:1]) and said.units <= had.units
        fits = changed == {"name"} or is_same_unit or is_its_subject
        is_same_subject |= bool(known) and fits and new.signals.changes >= _SURE
        # "Mornings work better now" names no subject, and so fits a record that has only one.
        is_bare = not said.subject and len(had.subject) <= 1 and is_closed_set
        if new.says_changed and (is_same_subject or is_bare):
            # A new day for "Mondays at 6am" must not lose the hour.
            holds_more = had.values.keys() - said.values.keys() - {"name"}
            is_plain = not holds_more or bool(remainder(old.text, new))
            return Finding("replace", is_plain, score, is_bare=is_bare)
        is_close = not added or (is_same_unit and bool(known - had.units))
        is_told = len(changed) == 1 and (is_close or (len(known) > 1 and _is_same_shape(said, had)))
        is_alike = _is_same_shape(said, had) or bool(known & had.units)
        is_likely = (new.says_changed and (fits or is_alike)) or is_told
        return Finding("replace", False, score) if known and is_likely else None
    if not (new.says_changed and new.may_last):
        return None
    if said.all == had.all and len(said.all) == 2 and _ranked(new) == _ranked(old)[::-1]:
        return Finding("replace", True, score)
    fresh, stale = said.all - had.all, had.all - said.all
    if not (shared - CATEGORIES and fresh and stale) or len(fresh) > 3:
        return None
    if said.values.keys() - had.values.keys() - {"name"}:
        return None
    is_same_slot = new.located & fresh and old.located & stale
    if swaps_a_modifier(new.holds, old.holds) and not is_same_slot:
        return Finding("replace", False, score) if len(fresh) == 1 else None
    return Finding("replace", bool(is_same_slot) and len(fresh) == 1 and len(stale) <= 2, score)


def _is_same_shape(one: Terms, other: Terms) -> bool:
    """Two versions, two addresses, or two long numbers such as ports."""
    sorts = one.values.keys() & other.values.keys()
    numbers = (side.values.get("number", ()) for side in (one, other))
    are_long = all(any(len(number) > 3 for number in side) for side in numbers)
    return are_long or not sorts.isdisjoint(("version", "address"))


def _reversal(new: Statement, old: Statement, shared: set[str], added: list[str]) -> Finding | None:
    """ "I eat fish now" against "I don't eat fish"."""
    is_all_of_it = len(shared) >= 0.6 * len(old.terms.all) and len(added) <= 1
    if new.says_changed and shared - CATEGORIES and is_all_of_it:
        return Finding("replace", not added and old.terms.all <= new.terms.all, 1.5)
    return None


def _ranked(statement: Statement) -> list[str]:
    return content(terms(" ".join(statement.standing)))


def _reported(report: Report, task: Statement, new: Statement) -> Finding | None:
    """ "CSV export shipped" against "Still need to add CSV export"."""
    work = [w for w in terms(", ".join(task.parts) or task.text) if w not in _WORK_FRAMING]
    every_word = terms(task.text)
    did_it = bool(report.past_verbs.intersection(work[:2] or every_word, every_word))
    did_it = did_it or any(v in _LIGHT_VERBS and v in every_word for v in report.past_verbs)
    if not (report.says_done or report.says_cancelled or did_it):
        return None
    told = [word for word in terms(report.phrase) if word not in _WORK_FRAMING]
    wanted, named = (set(words) - _LIGHT_VERBS or set(words) for words in (work, told))
    shared = wanted & named
    # An opening "fixed" is no modifier of the word after it.
    verb, _, rest = report.phrase.partition(" ")
    thing = rest if _LIGHT_VERBS.intersection(terms(verb)) else report.phrase
    if not shared or (wanted - named and swaps_a_modifier(task.text, thing)):
        return None
    # "Fixed a typo in the export" is about the typo.
    head = set(terms(_PREPOSITION.split(report.phrase)[0])) - _WORK_FRAMING - _LIGHT_VERBS
    if head - report.past_verbs and head.isdisjoint(every_word):
        return None
    if new.is_finished and len(shared) < 0.75 * len(named):
        return None
    effect: Effect = "end" if report.says_cancelled and not report.says_done else "complete"
    of_task, of_report = len(shared) / len(wanted), len(shared) / len(named)
    is_plain = (of_task == 1 and (len(shared) > 1 or of_report >= 0.5)) or (
        of_report == 1 and of_task >= 0.5 and len(shared) > 1
    )
    is_plain = is_plain or (len(shared) > 1 and min(of_task, of_report) > 0.6)
    is_plain = is_plain or (len(shared) > 1 and of_report > 0.6 and new.signals.finishes >= 0.7)
    is_named = of_report == 1 and of_task >= 0.5 and effect == "complete"
    if is_plain or is_named or (len(shared) > 1 and max(of_task, of_report) >= 0.6):
        return Finding(effect, is_plain, 2 + of_task + of_report)
    return None
