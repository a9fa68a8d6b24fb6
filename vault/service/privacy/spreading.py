"""Sensitivity follows the subject: into replies, later turns, and whatever rests on them."""

from collections import deque
from collections.abc import Iterable, Sequence
from weakref import WeakKeyDictionary

from vault.model.record import Record, RecordView
from vault.model.sensitivity import has_sensitive_term, is_sensitive, is_technical
from vault.model.times import HOUR
from vault.service.caller import THE_VAULT, Caller
from vault.service.change import Change
from vault.service.privacy import marks
from vault.service.privacy.cutting import RETELLING_KINDS
from vault.service.privacy.matching import Sentence, Wordings, split
from vault.service.vault import Vault
from vault.store import scanning
from vault.store.reader import IN_LIST, as_list

SURE = 0.5
"""From this probability of the triage model's, a text is sensitive by itself."""
_LIKELY = 0.1
"""From this one, it is sensitive in a conversation that has been."""

_SENSITIVE = "sensitivity = 'sensitive'"
_IS_MEMORY = "kind NOT IN ('turn', 'summary', 'handoff', 'scratch', 'lesson')"
_TURNS_RECALLED = 20
_MEMORIES_RECALLED = 500
_POINTERS = frozenset(
    "it its that this these those they them she her he him his".split()  # noqa: SIM905
)
_ONESELF = frozenset(("i", "me", "my"))
_CARRYING_ON = _POINTERS | {"yes", "no", "yeah", "why", "since", "because", "about", "only"}
_WORDINGS: WeakKeyDictionary[Vault, Wordings] = WeakKeyDictionary()
"""Of each open vault's sensitive memories, to recognise their repeats."""


def inherits(change: Change, caller: Caller, record: Record, odds: float) -> bool:
    """Whether new words are sensitive for where they were said, or for what they repeat."""
    if marks.is_marked_sensitive(change, record):
        return True
    is_retelling = record.kind in RETELLING_KINDS
    if is_retelling and record.derived_from:
        sources = change.records.by_ids(record.derived_from)
        if any(source.sensitivity == "sensitive" for source in sources):
            return True
    if record.kind == "turn":
        earlier = _turns(change, f"conversation = ? AND {_SENSITIVE}", record.conversation, record)
        if earlier and _Thread(earlier, _turns_before(change, record)).takes(record, odds):
            return True
    elif is_retelling:
        # An agent's tools share no conversation id with its hooks.
        earlier = _turns(change, f"created_at > ? AND {_SENSITIVE}", change.now - HOUR, record)
        if earlier and _Thread(earlier).takes(record, odds):
            return True
    elif (
        record.layer != "policy"
        and _sounds_private(record.text, odds)
        # The writer heard these turns itself, so holding its proposal gives nothing away.
        and _turns(change, f"created_at > ? AND {_SENSITIVE}", change.now - HOUR, record)
    ):
        return True
    # A proposal that is held tells its agent so, and must not confirm a guess at a hidden record.
    may_know = is_retelling or caller.is_owner or caller.viewer.sensitive
    return may_know and _sensitive_wordings(change).is_repeated_by(record)


def follow_marks(change: Change) -> None:
    """Spread from each record that this transaction made sensitive."""
    roots, anywhere = [], []
    for pair in change.touched.values():
        was, now = (bool(r and r.sensitivity == "sensitive") for r in (pair.before, pair.after))
        record = pair.after
        if record and now and not was and (pair.before or record.is_state):
            # A copy from another device comes with its own spreading done.
            if pair.before or record.revision.endswith(change.vault.ledger.device):
                roots.append(record)
            if record.is_state and change.caller.is_owner:
                anywhere.append(record)
    if roots:
        _spread(change, roots, anywhere)


def mark_stored_replies(change: Change) -> None:
    """The first format marked a statement, but not its reply or its summary."""
    marked = change.records.where(_SENSITIVE)
    _spread(change, marked, [record for record in marked if record.is_state and record.confirmed])


def mark_arrived_replies(change: Change, ids: Sequence[str]) -> None:
    """The same for records that a bundle or a segment of the first format has just brought."""
    arrived = change.records.by_ids(ids)
    conversations = {record.conversation for record in arrived if record.conversation}
    sources = {source for record in arrived for source in record.derived_from}
    marked = change.records.where(
        f"{_SENSITIVE} AND (conversation {IN_LIST} OR id {IN_LIST})",
        as_list(conversations),
        as_list({*ids, *sources}),
    )
    facts = [r for r in arrived if r.sensitivity == "sensitive" and r.is_state and r.confirmed]
    _spread(change, marked, facts)
    wordings = _load_wordings(change)
    with change.acting_as(THE_VAULT):
        for record in change.records.by_ids(ids) if wordings else ():
            is_open = record.kind in RETELLING_KINDS and record.sensitivity != "sensitive"
            if is_open and wordings.is_repeated_by(record):
                change.revise(record, sensitivity="sensitive")


def drop_cached_wordings(change: Change) -> None:
    versions = (record for pair in change.touched.values() for record in (pair.before, pair.after))
    if any(
        record and record.sensitivity == "sensitive" and record.kind != "turn"
        for record in versions
    ):
        _WORDINGS.pop(change.vault, None)


def _spread(change: Change, roots: list[Record], anywhere: list[Record]) -> None:
    """The repeats of the records in `anywhere` are looked for in the whole vault."""
    records = change.records

    def mark(found: Iterable[Record]) -> list[Record]:
        fresh = records.by_ids({record.id for record in found if record.sensitivity != "sensitive"})
        with change.acting_as(THE_VAULT):
            return [change.revise(record, sensitivity="sensitive") for record in fresh]

    said = [record for record in roots if record.is_state and record.kind != "handoff"]
    wordings = Wordings(text for record in said for text in _texts(record))
    reached = [*roots]
    sources = records.sources_of(record.id for record in said)
    # The other facts from a turn that the owner marked are as private as the turn.
    told = records.derived_from(record.id for record in roots if record.kind == "turn")
    reached += mark([turn for turn in sources if turn.kind == "turn"])
    if change.caller.is_owner:
        reached += mark(told)
    if anywhere:
        candidates = scanning.records_by_text(records, wordings.may_be_in)
        reached += mark(
            [r for r in candidates if r.layer != "policy" and wordings.is_repeated_by(r)]
        )
    for conversation, source in {(r.conversation, r.source) for r in reached if r.conversation}:
        thread, followers = _Thread(), []
        for episode in records.where(
            "conversation = ? AND source = ? AND kind IN ('turn', 'summary', 'lesson') "
            "ORDER BY number",
            conversation,
            source,
        ):
            follows = episode.sensitivity == "sensitive" or (
                thread.takes(episode) or wordings.is_repeated_by(episode)
            )
            followers += [episode] * follows
            thread.note(episode, is_sensitive=follows)
        reached += mark(followers)
    turns = [record.id for record in reached if record.kind == "turn"]
    reached += mark(
        fact
        for fact in records.derived_from(turns)
        if fact.is_state and fact.layer != "policy" and not fact.confirmed
        if _sounds_private(fact.text)
    )
    while reached:
        dependents = records.derived_from(record.id for record in reached)
        reached = mark(record for record in dependents if record.kind in RETELLING_KINDS)


def _sounds_private(text: str, odds: float = 0) -> bool:
    """Not sensitive by itself, but so in a conversation that is."""
    return not is_technical(text) and (odds >= _LIKELY or has_sensitive_term(text))


class _Thread:
    """What has been sensitive in a conversation, and whether its latest turns were."""

    def __init__(self, sensitive: Sequence[Record] = (), latest: Sequence[Record] = ()) -> None:
        self._subjects: deque[Sentence] = deque(maxlen=10 * _TURNS_RECALLED)
        self._is_answering = False
        self._just_said: str | None = None
        for turn in sensitive:
            self._note_subject(turn)
        for turn in latest:
            self._note_latest(turn, turn.sensitivity == "sensitive")

    def note(self, record: Record, *, is_sensitive: bool) -> None:
        if record.kind == "turn":
            self._note_latest(record, is_sensitive)
            if is_sensitive:
                self._note_subject(record)

    def takes(self, record: RecordView, odds: float = 0) -> bool:
        """Whether the record answers a sensitive turn, or carries on its subject."""
        if record.speaker not in (None, "user") and self._is_answering:
            return True
        if not self._subjects:
            return False
        said = split(record.text)
        if odds >= _LIKELY or any(map(self._shares_subject, said)):
            return True
        if self._just_said is None or record.speaker != "user" or is_technical(record.text):
            return False
        before = split(self._just_said)
        plain = [sentence for sentence in before if not is_technical(sentence.text)]
        if before and before[-1] not in plain:
            return False  # The talk has turned to work, so "it" and "yes" are about the work.
        topics = {topic for sentence in said for topic in sentence.topics}
        opening = said[0].words if said else []
        is_elliptical = len(topics) < 2 and not _ONESELF.isdisjoint(opening)
        return (
            is_elliptical
            or not _POINTERS.isdisjoint(opening)
            or not _CARRYING_ON.isdisjoint(opening[:1])
            or any(not topics.isdisjoint(sentence.topics) for sentence in plain)
        )

    def _shares_subject(self, sentence: Sentence) -> bool:
        if _sounds_private(sentence.text):
            return True
        is_plain = not is_technical(sentence.text)
        for subject in self._subjects:
            shared = subject.topics & sentence.topics
            if len(shared) > 1 or (
                shared and is_plain and (len(subject.topics) < 4 or shared & subject.names)
            ):
                return True
            if subject.values & sentence.values:
                return True
        return False

    def _note_subject(self, turn: Record) -> None:
        """A reply says much besides, so only what is sensitive in itself is taken from it."""
        said = split(turn.text)
        plain = [sentence for sentence in said if is_sensitive(sentence.text)]
        if not plain and turn.speaker == "user":
            # Its other sentences may be work, which must not pull the rest of the work in.
            plain = [sentence for sentence in said if not is_technical(sentence.text)] or said
        self._subjects += plain[:_TURNS_RECALLED]

    def _note_latest(self, turn: Record, is_sensitive: bool) -> None:
        if turn.speaker == "user":
            self._is_answering = is_sensitive
        self._just_said = turn.text if is_sensitive else None


def _turns(change: Change, condition: str, value: object, beside: Record) -> list[Record]:
    """The latest turns of the same writer, oldest first."""
    return change.records.where(
        f"{condition} AND source = ? AND kind = 'turn' ORDER BY number DESC LIMIT ?",
        value,
        beside.source,
        _TURNS_RECALLED,
    )[::-1]


def _turns_before(change: Change, turn: Record) -> list[Record]:
    """The user's last turn, and the last turn of anyone's."""
    latest = "conversation = ? AND source = ? AND kind = 'turn' {} ORDER BY number DESC LIMIT 1"
    return [
        found
        for speaker in ("AND speaker = 'user'", "")
        for found in change.records.where(latest.format(speaker), turn.conversation, turn.source)
    ]


def _sensitive_wordings(change: Change) -> Wordings:
    vault = change.vault
    if vault not in _WORDINGS:
        _WORDINGS[vault] = _load_wordings(change)
    return _WORDINGS[vault]


def _load_wordings(change: Change) -> Wordings:
    memories = change.records.where(
        f"{_SENSITIVE} AND {_IS_MEMORY} AND status != 'rejected' ORDER BY number DESC LIMIT ?",
        _MEMORIES_RECALLED,
    )
    return Wordings(text for memory in memories for text in _texts(memory))


def _texts(record: Record) -> list[str]:
    return [text for text in (record.text, record.quote) if text]
