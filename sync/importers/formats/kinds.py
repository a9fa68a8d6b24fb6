"""Guessing the kind of a memory that comes with none, from its label and its first words.

The rules are few and English. A wrong guess costs little: an imported rule waits for the owner,
and everything else is labelled unconfirmed.
"""

import re

from vault.model.record import Kind


def _rules(*rules: tuple[Kind, str]) -> tuple[tuple[Kind, re.Pattern[str]], ...]:
    return tuple((kind, re.compile(rf"(?:{words})\b", re.IGNORECASE)) for kind, words in rules)


_BY_LABEL = _rules(
    ("constraint", "constraints?|boundaries|red lines"),
    ("instruction", "(custom )?instructions?|rules?|guidelines|directives"),
    ("preference", "(user |my )?preferences?|likes|dislikes"),
    ("relationship", "relationships?|family|friends|people"),
    ("personal", "identity|career|personal( context| details| info)?|about( me| the user| user)?"),
    ("personal", "(user )?profile|user|human|work context|skills?"),
    ("correction", "(learned )?corrections?|feedback"),
    ("decision", "decisions?"),
    ("goal", "goals?"),
    ("task", "tasks?|to-?dos?"),
    ("milestone", "milestones?"),
    ("fact", "facts?|projects?"),
)
_WHO = r"(?:(?:the )?user |i |we |they |she |he )?"
# "Never eats meat" describes a person, and "Never push on Fridays" commands.
_COMMANDS = r"(?! \w+([^e]ed|[^su]s)\b)"
_BY_WORDING = _rules(
    ("constraint", rf"never{_COMMANDS}|do not|don['’]t|you (must not|must never|should never)"),
    ("instruction", rf"always{_COMMANDS}|you (must|should)|from now on|make sure"),
    ("preference", rf"{_WHO}(\w+ly |always )?(prefers?|(dis)?likes?|loves?|hates?|enjoys?|wants?)"),
    ("decision", rf"{_WHO}(has |have )?(decided|chose)|decision(?=:)"),
    ("goal", rf"goal(?=:)|{_WHO}(aims?|plans?|hopes?) to"),
    ("task", r"to-?do(?=:)"),
    (
        "relationship",
        r"(my|(the )?user['’]s|their|his|her|has an?) "
        r"(wife|husband|partner|son|daughter|mother|father|sister|brother|friend|manager)",
    ),
    ("personal", r"(the )?user(['’]s| is| has| lives| works| speaks| uses| was)|i am|i['’]m"),
    ("personal", r"i (live|work|speak)|my name|is|has|lives|speaks|owns|works (as|at|for)"),
)


def kind_of_label(label: str) -> Kind | None:
    """The kind that a heading, category or field name stands for."""
    words = " ".join(re.findall(r"[^\W_]+(?:-do)?", label))
    return next((kind for kind, rule in _BY_LABEL if rule.fullmatch(words)), None)


def guess_kind(text: str, labels: tuple[str, ...] = (), default: Kind = "fact") -> Kind:
    """`labels` are the headings above `text`, outermost first."""
    labelled = next(filter(None, map(kind_of_label, reversed(labels))), None)
    opening = " ".join(text[:200].split()).lstrip("*_ ")[:80]
    worded = next((kind for kind, rule in _BY_WORDING if rule.match(opening)), None)
    # A rule is a rule under any heading, and must not slip into use as a preference.
    if worded in ("constraint", "instruction") or labelled in (None, "fact", "personal"):
        return worded or labelled or default
    return labelled or default
