"""The user's "forget that", for what triage took without being asked.

No model knows that triage kept something, so none would think to forget it. A wrong guess here
costs little: records are only hidden, and the owner erases or restores them.
"""

import re

from vault.model.record import Record
from vault.model.turns.forget_requests import (
    forget_requests,
    forgotten_records,
    points_back,
    withholds_own_turn,
)
from vault.model.turns.statements import tells_something
from vault.service.caller import THE_VAULT, Caller
from vault.service.change import Change
from vault.service.conversations.lookup import in_use
from vault.service.forgetting.forget_request import withdraw
from vault.store import conversations as table
from vault.store.reader import CURRENT
from vault.triage import spot

_REQUESTS_OF_A_TURN = 5
_MOST_RECORDS_MEANT = 20
# Without a bound, each turn of a long monologue would search all those before it.
_LOOKED_BACK = 60


def retract(change: Change, caller: Caller, turn: Record) -> None:
    for request in forget_requests(turn.text)[:_REQUESTS_OF_A_TURN]:
        if withholds_own_turn(request):
            withdraw(change, caller, turn, None, erase=False)
            return
        # In "I live in Porto. Forget that", it points into this turn, of which nothing is kept.
        said_first = turn.text.partition(request)[0]
        if points_back(request) and not any(clause.tier for clause in spot(said_first)):
            meant = _just_said(change, caller, turn, request)
        else:
            meant = forgotten_records(request, in_use(change, caller))
        is_ours = any(
            table.is_extraction(change.connection, r.id) and not r.confirmed for r in meant
        )
        if is_ours and len(meant) <= _MOST_RECORDS_MEANT:
            for record in meant:
                # Hiding one record may already have taken the next along.
                if not (fresh := change.records.get(record.id)).hidden:
                    withdraw(change, caller, fresh, turn, erase=False)


def hide_reply_to_hidden_turn(change: Change, reply: Record) -> None:
    """The reply comes after the forgetting, and says "I have forgotten that you…"."""
    asked = user_turn_before(change, reply)
    if asked is not None and asked.hidden:
        with change.acting_as(THE_VAULT):
            change.move(reply, "hide", hidden=True, hidden_with=asked.hidden_with or asked.id)


def user_turn_before(change: Change, turn: Record) -> Record | None:
    earlier = change.records.where(
        "number IN (SELECT number FROM records WHERE conversation = ? AND number < ? "
        f"ORDER BY number DESC LIMIT {_LOOKED_BACK}) AND source = ? AND project IS ? "
        "AND kind = 'turn' AND speaker = 'user' ORDER BY number DESC LIMIT 1",
        turn.conversation,
        turn.number,
        turn.source,
        turn.project,
    )
    return next(iter(earlier), None)


def _just_said(change: Change, caller: Caller, turn: Record, request: str) -> list[Record]:
    """What the user's turn before this one led to. If it led to nothing, hide the turn itself."""
    # Hidden turns count here: a second "forget that" must not reach further back.
    previous = user_turn_before(change, turn)
    if previous is None or previous.hidden:
        return []
    derived = change.records.where(
        "id IN (SELECT record FROM derivations WHERE source = ?) AND kind != 'summary' "
        f"AND ({CURRENT} OR (held AND status = 'proposed'))",
        previous.id,
    )
    is_plain = re.search(r"(?i)forget|remember|memory", request)
    if not derived and is_plain and tells_something(previous.text):
        withdraw(change, caller, previous, None, erase=False)
    return [each for each in derived if each.source == caller.name or caller.viewer.sees(each)]
