"""How a new record relates to those already there: duplicates, and what it replaces."""

from collections.abc import Sequence
from dataclasses import replace

from vault.model.errors import VaultError
from vault.model.quotes import says_no_more
from vault.model.record import MAY_REPLACE, Record
from vault.model.text import exact_form, loose_form
from vault.model.times import DAY
from vault.model.transitions import require_transition
from vault.model.triggers import without_trigger
from vault.model.word_overlap import covers, shared_topics
from vault.model.wording import topic_words
from vault.service.caller import THE_VAULT, Caller
from vault.service.change import Change
from vault.store.reader import CURRENT, IN_LIST, LIVE, Reader, as_list
from vault.store.rows import text_hash

_SAME_TEXT = "kind != 'turn' AND text_hash = ?"
_LONGEST_COMPARED = 1000


def find_duplicate(
    change: Change, caller: Caller, new: Record, *, timed: bool = False, or_global: bool = False
) -> Record | None:
    """A live record that says exactly this, in the same project or, with `or_global`, in all.

    With `timed`, an episode must share its time too.
    """
    for other in _same_text(change, caller, new, or_global=or_global):
        is_same_episode = (other.conversation == new.conversation or new.kind == "event") and (
            not timed or other.occurred_at == new.occurred_at
        )
        if (
            _terms(other) == _terms(new)
            and set(new.attachments) <= set(other.attachments)
            and (new.is_state or is_same_episode)
        ):
            return other
    return None


def _terms(record: Record) -> dict[str, object]:
    """The details that tell two records with one text apart, as an approval's terms do."""
    details = without_trigger(record.details)
    return {name: value for name, value in details.items() if name != MAY_REPLACE}


def find_twin(change: Change, caller: Caller, reworded: Record) -> Record | None:
    """Another record in use that already has the text that this one is being given."""
    twins = _same_text(change, caller, reworded) if reworded.is_state else []
    return next((twin for twin in twins if twin.id != reworded.id and not twin.held), None)


def _same_text(
    change: Change, caller: Caller, new: Record, *, or_global: bool = False
) -> list[Record]:
    if new.kind == "turn":
        return []
    also_in = None if or_global else new.project
    in_scope = "(project IS ? OR project IS ?) AND for_agent IS ?"
    condition = f"{_SAME_TEXT} AND kind = ? AND {in_scope} AND {LIVE}"
    values = (text_hash(new.text), new.kind, new.project, also_in, new.for_agent)
    found = change.records.where(f"{condition} AND NOT hidden ORDER BY held", *values)
    if found and caller.party == "agent":
        visible = change.records.seen_by(caller.reach)
        seen = {record.id for record in visible.where(condition, *values)}
        # An agent knows what it proposed itself, even while that is held from it.
        own = caller.name if not caller.viewer.shared else None
        found = [record for record in found if record.id in seen or record.source == own]
    return [
        record
        for record in found
        if exact_form(record.text) == exact_form(new.text)
        and record.isolated == new.isolated
        and (None in (new.key, record.key) or new.key == record.key)
    ]


def find_extracted(
    change: Change, caller: Caller, new: Record, named: Record | None
) -> Record | None:
    """The record that triage already made of the user's words which the agent is now saving.

    Triage sees a turn before the model does, so the model often saves the same thing after it.
    """
    if caller.party != "agent" or not new.is_state or len(new.text) > _LONGEST_COMPARED:
        return None
    if named and (successor := extracted_successor(change, caller, named, new.quote)):
        return successor
    visible = change.records.seen_by(caller.reach)
    candidates = visible.where(
        f"id IN (SELECT record FROM derivations WHERE source {IN_LIST} UNION ALL "
        "SELECT record FROM extractions WHERE conversation IN (SELECT number FROM "
        "conversations WHERE closed_at IS NULL AND source = ? AND active_at > ?)) "
        f"AND {CURRENT} AND source = ? AND quote NOT NULL AND NOT confirmed",
        as_list(new.derived_from),
        caller.name,
        change.now - DAY,
        caller.name,
    )
    matches = [record for record in candidates if _rewords(new, record)]
    return max(matches, key=lambda record: shared_topics(new.text, record.text), default=None)


def extracted_successor(
    change: Change, caller: Caller, old: Record, quote: str | None
) -> Record | None:
    """The user's words with which triage has just replaced `old`, for this same agent."""
    if old.superseded_by is None or caller.party != "agent":
        return None
    visible = change.records.seen_by(caller.reach)
    newer = visible.find(old.superseded_by)
    if newer is None or newer.confirmed or not newer.is_current(change.now):
        return None
    is_fresh = newer.source == caller.name and newer.created_at > change.now - DAY
    return newer if is_fresh and newer.quote and newer.quote in (newer.text, quote) else None


def was_just_ended(change: Change, caller: Caller, record: Record) -> bool:
    """Whether a recent turn of the user's ended it, before the agent could act on that turn."""
    if record.ended_at is None or record.ended_at < change.now - DAY:
        return False
    same_moment = (
        "kind = 'turn' AND speaker = 'user' AND occurred_at > ? AND ? IN (occurred_at, created_at)"
    )
    visible = change.records.seen_by(caller.reach)
    return visible.count(same_moment, change.now - 2 * DAY, record.ended_at, most=1) > 0


def _rewords(new: Record, extracted: Record) -> bool:
    is_same = says_no_more(new.text, extracted.text) and says_no_more(extracted.text, new.text)
    # Once reworded it is the agent's, and a second record from the same quote is another record.
    is_verbatim = extracted.text == extracted.quote
    if new.quote is None:
        # Nobody who could see the extracted record may be left without it.
        is_as_wide = new.project in (None, extracted.project) and not (
            new.for_agent or new.expires_at
        )
        is_alike = new.layer != "policy" and (new.kind == "task") == (extracted.kind == "task")
        says_it = is_same or (is_verbatim and is_alike and covers(new.text, extracted.text))
        return is_as_wide and says_it
    if not set(new.derived_from) & set(extracted.derived_from):
        return False
    if is_same or not is_verbatim or new.text == new.quote:
        return is_same
    # A quote may span several extracted clauses, so the text must be about this one.
    subject = set(topic_words(extracted.text))
    needed = 1 if len(set(topic_words(new.quote)) - subject) <= 1 else max(1, len(subject) / 3)
    is_quoted = shared_topics(new.quote, extracted.text) >= len(subject) / 2
    return is_quoted and shared_topics(new.text, extracted.text) >= needed


def replaces_confirmed(change: Change, record: Record) -> bool:
    earlier = change.records.find(record.supersedes) if record.supersedes else None
    return earlier is not None and earlier.confirmed


def find_rejected(change: Change, caller: Caller, new: Record) -> Record | None:
    """A rejected record with this text. Agents cannot read those, but must not repeat them."""
    wording = loose_form(new.text)
    for record in change.records.where(
        f"{_SAME_TEXT} AND status = 'rejected' AND (project IS NULL OR project IS ?)",
        text_hash(new.text),
        caller.project,
    ):
        # A refused request to end a record repeats its words, and says nothing against them.
        original = change.records.find(record.supersedes or "")
        is_request = original is not None and original.text == record.text
        in_scope = caller.reach.sees(replace(record, status="proposed", held=False, hidden=False))
        if in_scope and loose_form(record.text) == wording and not is_request:
            return record
    return None


def find_request(change: Change, caller: Caller, record: Record, wanted: Record) -> Record | None:
    """An earlier held request for this same change: rejected, or the caller's and still waiting."""
    asked = (wanted.text, wanted.expires_at, wanted.details)
    for earlier in change.records.where("supersedes = ? AND held", record.id):
        is_waiting = earlier.source == caller.name and earlier.status_at(change.now) == "proposed"
        is_same = (earlier.text, earlier.expires_at, earlier.details) == asked
        if is_same and (is_waiting or earlier.status == "rejected"):
            return earlier
    return None


def owner_forgot(change: Change, new: Record) -> bool:
    """Whether the owner forgot this very text, or has yet to decide on a request to."""
    is_hidden = not new.stated and change.records.count(
        f"{_SAME_TEXT} AND hidden AND (project IS NULL OR project IS ?) AND NOT isolated "
        "AND sensitivity != 'sensitive'",
        text_hash(new.text),
        new.project,
    )
    return bool(is_hidden) or change.vault.fingerprints.matches(
        change.connection, new.text, by_owner=True
    )


def require_replaceable(caller: Caller, old: Record, new: Record, now: int) -> None:
    require_transition(old, "supersede", caller.party, now)
    if old.is_state != new.is_state:
        raise VaultError(
            "invalid",
            f"A {new.kind} cannot replace a {old.kind}: history and state are kept apart. Leave "
            "out `replaces`, or name it in `derived_from`.",
        )
    require_rewritable(caller, old)


def require_rewritable(caller: Caller, record: Record) -> None:
    if not (record.is_state or may_rewrite_history(caller, record)):
        raise VaultError(
            "forbidden", "An agent cannot rewrite a turn or another's episode. Add a new record."
        )


def may_rewrite_history(caller: Caller, episode: Record) -> bool:
    """Turns are the evidence for quotes, so no agent changes one."""
    if caller.party != "agent":
        return True
    return episode.source == caller.name and episode.kind != "turn"


def key_holders(visible: Reader, caller: Caller, new: Record) -> list[Record]:
    """The current records with the new one's key in its scope."""
    if new.key is None or new.kind == "turn":
        return []
    holders = visible.where(
        f"key = ? AND project IS ? AND for_agent IS ? AND isolated = ? AND {CURRENT} AND id != ?",
        new.key,
        new.project,
        new.for_agent,
        new.isolated,
        new.id,
    )
    if not new.is_state:
        return [old for old in holders if old.kind == new.kind and may_rewrite_history(caller, old)]
    # A guess is left out of briefings, so it must not push out what the user stated.
    return [
        old
        for old in holders
        if old.is_state and not (new.is_guess and old.origin == "user_stated" and not old.confirmed)
    ]


def later_value(holders: Sequence[Record], new: Record, now: int) -> Record | None:
    """Time decides between two values of one key, not the order in which they arrive."""
    return next((held for held in holders if min(held.occurred_at, now) > new.occurred_at), None)


def supersede(change: Change, old: Sequence[Record], new: Record, since: int | None = None) -> None:
    """`old` stays as history, true until the new value took over."""
    took_over = min(new.occurred_at, change.now) if since is None else since
    for record in old:
        # A new value that is dated before the old one still ends it only now.
        ended = took_over if took_over >= min(record.occurred_at, record.created_at) else change.now
        change.move(record, "supersede", superseded_by=new.id, ended_at=ended)


def link(change: Change, newer: Record, older: Record, *, is_likely: bool = True) -> None:
    """Note that `newer` may replace `older` or, without `is_likely`, that it does not after all."""
    newer = change.records.get(newer.id)
    if (older.id in newer.may_replace) == is_likely:
        return
    linked = sorted({*newer.may_replace} ^ {older.id})
    details = {name: value for name, value in newer.details.items() if name != MAY_REPLACE}
    # The words stay their writer's.
    with change.acting_as(replace(THE_VAULT, name=newer.revised_by)):
        change.revise(newer, details=details | ({MAY_REPLACE: linked} if linked else {}))


def current_version(records: Reader, record_id: str | None) -> Record | None:
    """Follow a record through its successors to the latest."""
    seen = set()
    record = None
    while record_id is not None and record_id not in seen:
        seen.add(record_id)
        record = records.find(record_id)
        record_id = record.superseded_by if record else None
    return record
