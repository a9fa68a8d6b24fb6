"""What triage was unsure of. Its scores are given here, so these do not depend on the model."""

from dataclasses import replace

import pytest

from tests.support.hooked import Hooked, under
from vault.model.draft import Draft
from vault.service.caller import THE_OWNER
from vault.service.configure import change_settings
from vault.service.conversations import suggestions
from vault.service.forgetting.forget import Selector, forget
from vault.service.reading.context import Request, context
from vault.service.writing.plan import Prepared
from vault.service.writing.write_path import write
from vault.triage import Clause

OWNER = replace(THE_OWNER, passed_gate=True)
SAID = "the bastion is only reachable over wireguard"


def remark(chat, text, clause=None, lasts=0.6, kind="fact", **fields):
    unsure = Clause(text=clause or text, sentence=text, tier="suggested", kind=kind, lasts=lasts)
    with chat.vault.change(chat.caller) as change:
        draft = Draft(text=text, kind="turn", speaker="user", **fields)
        return write(change, chat.caller, draft, prepared=Prepared(clauses=[unsure])).record.id


def shown(chat):
    return [line.split('"')[1] for line in under("Said in passing", chat.start())]


def test_a_likely_remark_is_history_and_never_true(talk):
    remark(talk(), SAID)
    remark(talk(), "the chart legend is cut off", lasts=0.2)
    remark(talk(), "the boat list is broken on staging")
    remark(talk(), "dentist for my crown at six", kind="goal")
    remark(talk(), "I think the cache might be shared")
    remark(talk(), whole := "the tooltip flickers but park it", "but park it", lasts=0.2)
    reader = talk("other")
    assert set(shown(reader)) == {SAID, whole}
    briefing = context(reader.vault, reader.caller, Request())
    assert briefing["items"] == []
    assert SAID in [line["text"] for line in briefing["last_time"] if line["what"] == "said"]


def test_it_reaches_only_those_who_may_read_its_turn(talk):
    chat = talk()
    remark(chat, SAID)
    remark(chat, "the insulin pens are in the fridge", sensitivity="sensitive")
    project = chat.caller.project
    assert shown(talk("other")) == [SAID]
    assert shown(Hooked(chat.vault, "other", "elsewhere")) == []
    assert shown(Hooked(chat.vault, "impersonal", project, profile=False)) == []
    assert shown(Hooked(chat.vault, "other", project, shared=True)) == []


def test_an_owner_who_reviews_everything_is_not_bypassed(local_vault):
    remark(Hooked(local_vault), SAID)
    assert shown(Hooked(local_vault, "other")) == [SAID]
    change_settings(local_vault, OWNER, review="strict")
    assert shown(Hooked(local_vault, "other")) == []


@pytest.mark.parametrize("how", ["dismissed", "forgotten"])
def test_the_owner_takes_it_away(talk, how):
    chat = talk()
    turn = remark(chat, f"the {how} shelf is in bay four")
    assert shown(talk("other"))
    if how == "forgotten":
        forget(chat.vault, OWNER, Selector(ids=(turn,)))
    else:
        (listed,) = suggestions.for_review(chat.vault, chat.caller.project)
        suggestions.dismiss(chat.vault, OWNER, listed.number)
    assert shown(talk("other")) == []


def test_it_gives_way_to_a_new_value_and_to_finished_work(talk):
    remark(talk(), "the carrier timeout is 8 seconds")
    remark(talk(), "the tooltip flicker can wait", kind="task")
    later = talk().exchange("bump the carrier timeout to 20 seconds", "Okay.")
    later.exchange("fix the tooltip flicker", "Fixed the tooltip flicker.")
    told = talk("other").start()
    assert "20 seconds" in told
    assert "8 seconds" not in told and "can wait" not in told
