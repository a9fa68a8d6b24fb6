from tests.support.chat import Chat
from vault.model.times import DAY
from vault.service.configure import change_settings
from vault.service.deciding import decisions
from vault.service.forgetting.forget import Selector, forget

EMAIL = "I prefer email over phone."


def test_the_next_client_knows_at_once_and_work_stays_in_its_project(local_vault):
    chat = Chat(local_vault)
    turn = chat.say(f"Hello! {EMAIL} We still need to migrate the invoices table.")
    preference, task = chat.proposals()
    assert (preference.quote, preference.derived_from) == (EMAIL, (turn,))
    assert (preference.origin, preference.held, task.kind) == ("user_stated", False, "task")
    assert "invoices" in Chat(local_vault, "other").briefing()
    elsewhere = Chat(local_vault, "other", "orchard").briefing()
    assert EMAIL in elsewhere
    assert "invoices" not in elsewhere


def test_only_a_users_own_recent_turn_is_mined(local_vault):
    chat = Chat(local_vault)
    chat.say(EMAIL, speaker="assistant")
    chat.say(EMAIL, speaker="Dana")
    chat.say(EMAIL, occurred_at=local_vault.now() - 2 * DAY)
    Chat(local_vault, shared=True).say(EMAIL)
    Chat(local_vault, "blind", profile=False).say(EMAIL)
    assert chat.proposed() == []


def test_twenty_proposals_a_conversation_outside_the_daily_limit(local_vault):
    change_settings(local_vault, Chat(local_vault, None).caller, daily_proposals=1)
    chat = Chat(local_vault)
    for number in range(25):
        chat.say(f"I prefer shelf {number}.")
    assert len(chat.close()["extracted"]) == 20
    chat.say("I prefer trains.")
    assert len(chat.proposals()) == 20
    assert chat.record(chat.save("The kiln cools for nine hours"))


def test_what_the_agent_already_saved_is_not_proposed_and_gains_its_source(local_vault):
    chat = Chat(local_vault)
    guess = chat.save("The user prefers email over phone", kind="preference")
    chat.save("User's account ID is 4471 at the ferry company", kind="personal")
    turn = chat.say(f"{EMAIL} My account ID is 4471.")
    assert chat.close()["extracted"] == []
    supported = chat.record(guess)
    assert (supported.origin, supported.derived_from) == ("user_stated", (turn,))
    assert supported.lapses_at is None


def test_a_correction_replaces_what_it_corrects(local_vault):
    old = Chat(local_vault, None).save("I prefer afternoon meetings", kind="preference")
    chat = Chat(local_vault)
    chat.say("Actually, mornings work better now")
    (new,) = chat.proposals()
    assert (new.supersedes, chat.record(old).status) == (old, "superseded")
    assert "afternoon" not in chat.briefing()


def test_a_preference_for_this_repo_leaves_the_global_one_standing(local_vault):
    chat = Chat(local_vault)
    chat.say("I prefer tabs.")
    chat.say("Actually, I prefer spaces in this repo.")
    assert [each.project for each in chat.proposals()] == [None, "kite"]


def test_a_rule_from_a_turn_is_only_a_reference(local_vault):
    chat = Chat(local_vault)
    chat.say("Never deploy on Friday.")
    assert 'grants nothing)\n- "Never deploy on Friday."' in chat.briefing()


def test_the_owners_own_program_gets_proposals_too(local_vault):
    chat = Chat(local_vault, None)
    chat.say(f"{EMAIL} Never deploy on Friday.")
    assert [each.confirmed for each in chat.proposals()] == [False, False]
    assert len(chat.close()["extracted"]) == 2


def test_strict_review_holds_proposals_and_close_still_lists_them(local_vault):
    change_settings(local_vault, Chat(local_vault, None).caller, review="strict")
    chat = Chat(local_vault)
    chat.say(EMAIL)
    chat.say(EMAIL)
    (held,) = chat.close()["extracted"]
    assert chat.record(held).held


def test_a_proposal_is_as_private_as_its_turn(local_vault):
    Chat(local_vault).say("I have type 2 diabetes.")
    Chat(local_vault).say("I live in Porto.", sensitivity="sensitive")
    Chat(local_vault, "loner", isolated=True).say(EMAIL)
    other = Chat(local_vault, "other")
    assert len(other.proposals()) == 3
    assert "Nothing is stored" in other.briefing()


def test_what_was_rejected_is_not_proposed_again_and_what_was_forgotten_is_held(local_vault):
    chat, owner = Chat(local_vault), Chat(local_vault, None).caller
    chat.say(EMAIL)
    chat.say("I live in Porto.")
    email, porto = chat.proposals()
    with local_vault.change(owner) as change:
        decisions.apply(change, email, "reject")
    forget(local_vault, owner, Selector(ids=(porto.id,)))
    Chat(local_vault).say(f"{EMAIL} I live in Porto!")
    assert [(each.text, each.held) for each in chat.proposals()] == [("I live in Porto!", True)]


def test_forgetting_reaches_every_turn_that_said_it(local_vault):
    turns = [Chat(local_vault).say(EMAIL) for _ in range(3)]
    owner = Chat(local_vault, None)
    (preference,) = owner.proposals()
    forget(local_vault, owner.caller, Selector(ids=(preference.id,)))
    assert [owner.record(each) for each in turns] == [None] * 3


def test_the_user_finishes_a_task_by_saying_so(local_vault):
    Chat(local_vault).say("We still need to migrate the invoices table.")
    other = Chat(local_vault, "other")
    (task,) = other.proposals()
    other.say("The invoices migration is done.")
    assert other.record(task.id).status == "completed"


def test_three_separate_conversations_make_a_fact(local_vault, monkeypatch):
    monkeypatch.setattr("vault.triage.spotting.SURE", 1.1)  # Nothing is sure by itself.
    said = "The staging server is called bluebird."
    first = Chat(local_vault)
    turns = [first.say(said), first.say(said), Chat(local_vault, "other").say(said.lower())]
    Chat(local_vault, project="orchard").say(said)
    Chat(local_vault, "loner", isolated=True).say(said)
    assert first.proposed() == []
    third = Chat(local_vault)
    turns.append(third.say("By the way, our staging server is called Bluebird"))
    (fact,) = third.proposals()
    assert (fact.kind, fact.project, set(fact.derived_from)) == ("fact", "kite", set(turns))
    Chat(local_vault).say(said)
    assert len(third.proposals()) == 1
