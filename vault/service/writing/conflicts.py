"""How a new record relates to those already there: duplicates, and what it replaces."""

from vault.model.errors import VaultError
from vault.model.quotes import says_no_more
from vault.model.record import Record
from vault.model.text import exact_form, loose_form
from vault.model.transitions import require_transition
from vault.service.caller import Caller
from vault.service.change import Change
from vault.store.reader import CURRENT, IN_LIST, LIVE, Reader, as_list
from vault.store.rows import text_hash

_SAME_TEXT = "kind != 'turn' AND text_hash = ?"


def find_duplicate(
    change: Change, caller: Caller, new: Record, *, timed: bool = False, or_global: bool = False
) -> Record | None:
    """A live record that says exactly this, in the same project or, with `or_global`, in all.

    With `timed`, an episode must share its time too.
    """
    if new.kind == "turn":
        return None
    also_in = None if or_global else new.project
    in_scope = "(project IS ? OR project IS ?) AND for_agent IS ?"
    condition = f"{_SAME_TEXT} AND kind = ? AND {in_scope} AND {LIVE}"
    values = (text_hash(new.text), new.kind, new.project, also_in, new.for_agent)
    candidates = change.records.where(f"{condition} AND NOT hidden ORDER BY held", *values)
    if candidates and caller.party == "agent":
        with change.seen_by(caller.reach) as visible:
            seen = {each.id for each in visible.where(condition, *values)}
        # It knows what it proposed itself, even while that is held from it.
        own = caller.name if not caller.viewer.shared else None
        candidates = [each for each in candidates if each.id in seen or each.source == own]
    return next(
        (
            each
            for each in candidates
            if exact_form(each.text) == exact_form(new.text)
            and each.isolated == new.isolated
            and each.details == new.details
            and set(new.attachments) <= set(each.attachments)
            and (None in (new.key, each.key) or new.key == each.key)
            and (new.is_state or each.conversation == new.conversation or new.kind == "event")
            and (new.is_state or not timed or each.occurred_at == new.occurred_at)
        ),
        None,
    )


def earlier_reading(change: Change, caller: Caller, new: Record) -> Record | None:
    """The caller's unconfirmed record of the same sentence of the same turn, as triage makes."""
    if new.quote is None or caller.party != "agent":
        return None
    with change.seen_by(caller.reach) as visible:
        candidates = visible.where(
            f"id IN (SELECT record FROM derivations WHERE source {IN_LIST}) AND {CURRENT} "
            "AND source = ? AND quote NOT NULL AND NOT confirmed",
            as_list(new.derived_from),
            caller.name,
        )
    return next(
        (
            each
            for each in candidates
            if says_no_more(new.text, each.text) and says_no_more(each.text, new.text)
        ),
        None,
    )


def find_rejected(change: Change, caller: Caller, new: Record) -> Record | None:
    with change.seen_by(caller.reach) as visible:
        rows = visible.rows(
            f"SELECT id FROM rejected WHERE {_SAME_TEXT} AND (project IS NULL OR project IS ?)",
            text_hash(new.text),
            caller.project,
        )
    rejected = change.records.by_ids(record_id for (record_id,) in rows) if rows else []
    wording = loose_form(new.text)
    for record in rejected:
        # A refused request to end a record repeats its words, and says nothing against them.
        original = change.records.find(record.supersedes or "")
        is_request = original is not None and original.text == record.text
        if loose_form(record.text) == wording and not is_request:
            return record
    return None


def owner_forgot(change: Change, new: Record) -> bool:
    """Whether the owner forgot this very text, or has yet to decide on a request to."""
    is_hidden = new.quote is None and change.records.count(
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
    if new.is_state:
        # A guess is left out of briefings, so it must not push out what the user stated.
        return [
            each
            for each in holders
            if each.is_state
            and not (new.is_guess and each.origin == "user_stated" and not each.confirmed)
        ]
    return [each for each in holders if each.kind == new.kind and may_rewrite_history(caller, each)]


def supersede(change: Change, old: list[Record], new: Record, since: int | None = None) -> None:
    """`old` stays as history, true until the new value took over."""
    took_over = min(new.occurred_at, change.now) if since is None else since
    for record in old:
        # A new value that is dated before the old one still ends it only now.
        ended = took_over if took_over >= min(record.occurred_at, record.created_at) else change.now
        change.move(record, "supersede", superseded_by=new.id, ended_at=ended)


def current_version(records: Reader, record_id: str | None) -> Record | None:
    """Follow a record through its successors to the latest."""
    seen = set()
    record = None
    while record_id is not None and record_id not in seen:
        seen.add(record_id)
        record = records.find(record_id)
        record_id = record.superseded_by if record else None
    return record
