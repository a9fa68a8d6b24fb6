"""Compares sentences by what they are about."""

from vault.model.patterns import pattern
from vault.model.wording import topic_words

Subject = frozenset[str]

# Words that any report, request or plan may hold, whatever it is about.
_EMPTY = frozenset(
    topic_words(
        """
        not no yes yeah yep ok okay thanks thank thx why how when where which who if then than into
        could might must need needs want let get got make made use used using go going went see look
        add added done finish finished complete implement implemented write wrote written fix fixed
        remain remaining left next step todo yet later sometime eventually gotta new one thing work
        decided decide prefer like always never only btw pls everything more both after before
        whats wheres hows thats ur u lol hmm oh ah
        """
    )
)
_JOINTS = pattern(r"[-/_.:]")
_LONGEST_READ = 2000


def subject_of(text: str) -> Subject:
    """A name such as `csv-export` counts by its parts, and a number such as 3.12 whole."""
    found: set[str] = set()
    for word in topic_words(text[:_LONGEST_READ]):
        is_compound = _JOINTS.search(word) and not word[0].isdigit()
        found.update(topic_words(_JOINTS.sub(" ", word)) if is_compound else [word])
    return frozenset(found - _EMPTY)


def covers(said: Subject, wanted: Subject, share: float = 0.6) -> bool:
    """Whether `said` holds most of `wanted`. One word in common is chance, unless it is all."""
    return bool(wanted) and len(said & wanted) >= max(share * len(wanted), min(2, len(wanted)))


def is_same(one: Subject, other: Subject) -> bool:
    """Whether two wordings name one thing. "Migrate table 1" and "migrate table 2" do not."""
    shorter, longer = sorted((one, other), key=len)
    if len(shorter) < 2:
        return bool(shorter) and shorter == longer
    return covers(longer, shorter, 0.75) and not any(word.isdigit() for word in shorter - longer)
