import base64

import pytest

from tests.support.pages import decrypted_pages
from tests.support.stories import briefed, everything_told, recalled, user_says
from tests.support.vaults import refusal

WORDS = "The codeword was plumtree."


def test_forgetting_reaches_sources_summaries_index_and_briefing(vault, ada, owner):
    turn = user_says(ada, WORDS)
    reply = ada.remember("Noted: the codeword was plumtree.", kind="turn", speaker="assistant")
    fact = ada.remember(WORDS, quote=WORDS)
    summary = ada.remember("We spoke of plumtree", kind="summary", derived_from=[turn])
    digest = ada.remember("A week of plumtree", kind="summary", derived_from=[summary["id"]])
    plan = ada.remember("Paint plumtree on the gate", kind="task", derived_from=[fact["id"]])
    bystander = user_says(ada, "It rained all day.")
    doomed = {turn, *(each["id"] for each in (reply, fact, summary, digest, plan))}

    preview = owner.call("erase", ids=[fact["id"]], dry_run=True)
    assert (set(preview["would_erase"]), preview["erased"]) == (doomed, [])
    assert "plumtree" in everything_told(ada, "codeword")

    receipt = owner.call("erase", ids=[fact["id"]])
    assert set(receipt["erased"]) == doomed
    assert any("ada" in line for line in receipt["out_of_reach"])
    assert "plumtree" not in everything_told(ada, "codeword", doomed)
    assert [each["id"] for each in vault.records()] == [bystander]
    assert b"plumtree" not in decrypted_pages(vault)
    assert owner.call("check")["ok"]


def test_every_earlier_value_goes_too(vault, ada, owner):
    first = ada.remember("The codeword is plumtree", key="codeword")
    ada.update(first["id"], text="The codeword is peartree")
    last = ada.remember("The codeword is figtree", key="codeword")
    owner.call("confirm", ids=[last["id"]])
    ada.update(last["id"], text="The codeword is limetree")
    owner.call("erase", ids=[last["id"]])
    assert vault.records() == []
    pages = decrypted_pages(vault)
    assert not any(word in pages for word in (b"plumtree", b"peartree", b"figtree", b"limetree"))


def test_forgetting_an_old_value_spares_the_current_one(ada, owner):
    old = ada.remember("The codeword is plumtree", key="codeword")
    ada.remember("The codeword is figtree", key="codeword")
    assert owner.call("erase", ids=[old["id"]])["erased"] == [old["id"]]
    assert recalled(ada, "codeword", history=True) == ["The codeword is figtree"]


def test_the_owner_may_keep_the_sources(vault, ada, owner):
    turn = user_says(ada, WORDS)
    fact = ada.remember(WORDS, quote=WORDS)
    owner.call("erase", ids=[fact["id"]], keep_sources=True)
    assert [each["id"] for each in vault.records()] == [turn]


def test_another_fact_from_the_same_turn_is_listed_and_stays(vault, ada, owner):
    turn = user_says(ada, f"{WORDS} The barn roof was red.")
    fact = ada.remember(WORDS, quote=WORDS)
    other = ada.remember("The barn roof was red.", quote="The barn roof was red.")
    alike = ada.remember("The old codeword was plumtree too")
    preview = owner.call("erase", ids=[fact["id"]], dry_run=True)
    assert [each["id"] for each in preview["supported"]] == [other["id"]]
    assert alike["id"] in [each["id"] for each in preview["look_alikes"]]
    owner.call("erase", ids=[fact["id"]])
    assert {each["id"] for each in vault.records()} == {turn, other["id"], alike["id"]}
    assert owner.get(turn)["text"] == "[Forgotten.] The barn roof was red."


def test_an_attachment_goes_with_its_record(vault, owner):
    content = base64.b64encode(b"\0plumtree " * 5000).decode()
    record = owner.call("remember", text="A scan", attachments=[{"name": "a", "content": content}])
    assert owner.call("attachment.get", id=record["id"], name="a")["content"] == content
    assert owner.call("erase", ids=[record["id"]])["attachments"] == 1
    assert b"plumtree" not in decrypted_pages(vault)


def test_forgetting_a_project_takes_exactly_that_project(vault):
    for project in ("kite", "kite-docs"):
        vault.as_owner(project).remember_many({"text": f"Note {n}"} for n in range(3))
    for empty in ({}, {"project": ""}, {"agent": ""}, {"conversation": ""}, {"ids": []}):
        assert refusal(vault.owner.call, "erase", **empty).code == "invalid"
    assert vault.owner.call("erase", project="kite")["count"] == 3
    assert [each["project"] for each in vault.records()] == ["kite-docs"] * 3


def test_forgetting_a_conversation_takes_what_came_of_it(vault):
    monday, tuesday = (vault.agent("ada", "kite", conversation=day) for day in ("mon", "tue"))
    user_says(monday, WORDS)
    tuesday.remember(WORDS, quote=WORDS)
    kept = tuesday.remember("The barn roof is red")
    vault.owner.call("erase", conversation="mon")
    assert [each["id"] for each in vault.records()] == [kept["id"]]


def test_an_agent_erases_only_its_own_unconfirmed_records(vault, ada, bob, owner):
    own, theirs = ada.remember("A guess of Ada's"), bob.remember("A guess of Bob's")
    held = ada.remember("A rule of Ada's", kind="instruction")
    confirmed = owner.remember("A fact of the owner's")
    outcomes = [ada.forget(each["id"]) for each in (own, held, theirs, confirmed)]
    assert outcomes == ["erased", "erased", "hidden", "requested"]
    assert refusal(owner.get, own["id"]).code == "not_found"
    assert briefed(bob) == {"A fact of the owner's": "evidence"}
    assert {each["id"] for each in vault.records(inbox=True)} == {theirs["id"], confirmed["id"]}


def test_an_agent_cannot_erase_anothers_record_by_replacing_it_first(vault, ada, bob):
    theirs = bob.remember("The database is Postgres", key="db")
    ada.forget(ada.remember("The database is gone", key="db")["id"])
    assert [each["id"] for each in vault.records()] == [theirs["id"]]


def test_forget_that_sticks(vault, owner):
    hook, bridge = vault.agent("ada", "kite"), vault.agent("ada", "kite")
    user_says(hook, WORDS)
    hook.remember("Got it, the codeword was plumtree.", kind="turn", speaker="assistant")
    fact = bridge.remember(WORDS, quote=WORDS)
    owner.call("confirm", ids=[fact["id"]])
    user_says(hook, "The fence was white.")
    assert bridge.forget(fact["id"], quote="The fence was white.") == "requested"

    request = "Please forget that plumtree thing."
    hook.remember(request, kind="turn", speaker="user")
    if fact["id"] in str(bridge.recall("codeword")):  # Triage may have acted on it already.
        assert bridge.forget(fact["id"], quote=request) == "hidden"
    assert "plumtree" not in everything_told(bridge, "codeword thing", [fact["id"]])
    owner.call("erase", ids=[fact["id"]])
    assert b"plumtree" not in decrypted_pages(vault)
    assert recalled(bridge, "fence") == ["The fence was white."]


def test_what_the_owner_forgot_is_held_when_an_agent_says_it_again(ada, owner):
    owner.call("erase", ids=[ada.remember("The trial ends in May")["id"]])
    assert ada.remember("The trial ends in May.")["held"]
    assert owner.remember("The trial ends in May")["status"] == "confirmed"


@pytest.mark.parametrize("quoted", [True, False])
def test_the_reply_to_forget_that_does_not_bring_it_back(vault, bob, quoted):
    first, second = (vault.agent("ada", "kite") for _ in range(2))
    fact = bob.remember("The user drinks quinceberry tea rather than coffee")
    request = "Please forget my taste in quinceberry drinks."
    user_says(second, request)
    first.forget(fact["id"], quote=request if quoted else None)
    second.remember("Forgotten: the quinceberry.", kind="turn", speaker="assistant")
    second.close_conversation("The user asked to drop the quinceberry drinks. We then had lunch.")
    assert "quinceberry" not in everything_told(bob, "forgotten lunch drinks")
    assert bob.remember("The user drinks quinceberry tea rather than coffee")["held"]
    vault.owner.call("erase", ids=[each["id"] for each in vault.records(inbox=True)])
    assert b"quinceberry" not in decrypted_pages(vault)


def test_a_short_reply_goes_but_a_turn_that_shares_only_a_year_stays(vault, ada, owner):
    words = "The spare key for the shed was under the flimbert in 2031."
    user_says(ada, words)
    ada.remember("Flimbert, got it.", kind="turn", speaker="assistant")
    other = user_says(ada, "Was invoice 2031 paid?")
    owner.call("erase", ids=[ada.remember(words, quote=words)["id"]])
    assert [each["id"] for each in vault.records()] == [other]


def test_a_newer_record_in_the_same_words_goes_too(vault, ada, owner):
    first = ada.remember("The codeword is plumtree")
    ada.remember("The codeword is plumtree", expires_at="30d")
    owner.call("erase", ids=[first["id"]])
    assert vault.records() == []


def test_the_user_may_say_again_what_an_agent_forgot(vault):
    for conversation in ("monday", "tuesday"):
        ada = vault.agent("ada", "kite", conversation=conversation)
        user_says(ada, "I prefer maps over lists.")
        (extracted,) = ada.close_conversation()["extracted"]
        assert ada.forget(extracted) == "erased"
