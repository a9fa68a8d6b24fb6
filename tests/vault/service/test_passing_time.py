"""What happens as days pass, on a clock that the test moves."""

import pytest

from vault.model.draft import Draft
from vault.model.scope import Grant
from vault.model.times import DAY
from vault.service.access.admission import agent_caller
from vault.service.access.agents import add_agent
from vault.service.caller import THE_OWNER, Caller
from vault.service.configure import change_settings
from vault.service.deciding import decisions
from vault.service.reading.context import count_waiting
from vault.service.reading.search import Query, search
from vault.service.upkeep import integrity
from vault.service.writing.remember import Item, remember, update
from vault.service.writing.update import Update

OWNER_AT_THE_GATE = Caller(name="owner", party="owner", passed_gate=True)


@pytest.fixture
def vault(local_vault):
    return local_vault


@pytest.fixture
def ada(vault):
    add_agent(vault, THE_OWNER, "ada", Grant())
    return agent_caller(vault.directory.agents["ada"], "kite", "chat")


def save(vault, caller, text, **fields):
    return remember(vault, caller, Item(Draft(text=text, **fields)))["id"]


def stored(vault, record_id):
    with vault.reading() as everything:
        return everything.find(record_id)


def test_an_unreviewed_proposal_lapses_after_thirty_days_and_can_be_restored(vault, ada):
    fact = save(vault, THE_OWNER, "Invoices go out on the 1st")
    change = update(vault, ada, Update(id=fact, text="Invoices go out on the 15th"))["id"]
    vault.now.advance(29 * DAY)
    assert (count_waiting(vault, ada.viewer), stored(vault, fact).disputed) == (1, True)
    vault.now.advance(2 * DAY)
    assert (count_waiting(vault, ada.viewer), stored(vault, fact).disputed) == (0, False)
    with vault.change(OWNER_AT_THE_GATE) as restoring:
        decisions.apply(restoring, restoring.records.get(change), "restore")
    assert [each.id for each, _ in search(vault, ada.viewer, Query(text="invoices"))] == [change]


def test_a_captured_turn_is_erased_after_its_retention_but_not_by_a_leap_of_the_clock(vault, ada):
    captured = save(vault, ada, "It rained.", kind="turn", captured=True)
    kept = save(vault, ada, "It snowed.", kind="turn")
    vault.now.advance(182 * DAY)
    vault.tidy()
    assert stored(vault, captured).status_at(vault.now()) == "expired"

    for n in range(100):
        save(vault, ada, f"Day {n} went by", kind="event")
    vault.tidy()
    assert stored(vault, captured) is None
    assert stored(vault, kept).is_current(vault.now())


def test_the_daily_limit_starts_again_the_next_day(vault, ada):
    change_settings(vault, THE_OWNER, daily_proposals=1)
    save(vault, ada, "Monday's note")
    vault.now.advance(DAY)
    assert stored(vault, save(vault, ada, "Tuesday's note")).status == "proposed"


def test_a_clock_that_jumps_back_keeps_the_order_of_changes(vault, ada):
    record = save(vault, ada, "The van is grey")
    first = stored(vault, record).revision
    vault.now.advance(-400 * DAY)
    update(vault, ada, Update(id=record, text="The van is green"))
    assert stored(vault, record).revision > first
    assert [each.text for each, _ in search(vault, ada.viewer, Query(text="van"))] == [
        "The van is green"
    ]
    assert "edited_row" not in [each.code for each in integrity.check(vault)]
