from tests.support.chat import Chat
from vault.model.times import DAY, HOUR
from vault.service.access.agents import revoke_agent
from vault.service.conversations.closing import close_conversation, close_overdue
from vault.service.forgetting.forget import Selector, forget

DECISION = "We decided to use Postgres for the ledger."


def tidy(vault):
    close_overdue(vault)


def summaries(vault):
    with vault.reading() as everything:
        return everything.where("kind = 'summary' AND status = 'recorded'")


def test_closing_erases_scratch_and_summarises(local_vault):
    chat = Chat(local_vault)
    chat.say("Help me plan the billing rewrite.")
    chat.say(f"{DECISION} Never deploy on Friday.")
    chat.say("Remind me to renew my insulin prescription.")
    chat.save("Migrate the invoices table", kind="task")
    scratch = chat.save("half a thought", kind="scratch")
    closed = chat.close()
    assert chat.record(scratch) is None
    assert chat.record(closed["summary"]).text.splitlines() == [
        "Began with: Help me plan the billing rewrite.",
        f"Decided: {DECISION}",
        "Rule: Never deploy on Friday.",
        "Left: Migrate the invoices table",
    ]
    assert len(closed["extracted"]) == 3
    assert chat.close() == closed


def test_small_talk_leaves_no_summary(local_vault):
    chat = Chat(local_vault)
    chat.say("Thanks, have a good one!")
    assert chat.close() == {"summary": None, "extracted": [], "suggested": []}


def test_forgetting_reaches_both_sorts_of_summary(local_vault):
    for given in (None, "Picked a database."):
        chat = Chat(local_vault)
        chat.say(f"We decided to use {'Redis' if given else 'Postgres'} for the ledger.")
        closed = chat.close(given)
        assert chat.record(closed["summary"])
        forget(local_vault, Chat(local_vault, None).caller, Selector(ids=(*closed["extracted"],)))
        assert chat.record(closed["summary"]) is None


def test_a_given_summary_cannot_bring_back_what_the_user_took_back(local_vault):
    chat = Chat(local_vault)
    chat.say("My account ID is 4471.")
    chat.say("Forget that.")
    closed = chat.close("Booked the ferry. Their account is 4471.")
    assert chat.record(closed["summary"]).text == "Booked the ferry."


def test_a_resumed_conversation_keeps_one_summary(local_vault):
    chat = Chat(local_vault)
    chat.say(DECISION)
    chat.close()
    chat.say("Never deploy on Friday.")
    chat.close()
    (summary,) = summaries(local_vault)
    assert "Postgres" in summary.text
    assert "Friday" in summary.text


def test_an_agent_closes_only_its_own_and_the_owner_any(local_vault):
    chat = Chat(local_vault)
    chat.say(DECISION)
    scratch = chat.save("half a thought", kind="scratch")
    for stranger in (Chat(local_vault, "other"), Chat(local_vault, project="orchard")):
        closed = close_conversation(local_vault, stranger.caller, chat.name)
        assert closed == {"summary": None, "extracted": [], "suggested": []}
    assert chat.record(scratch)
    closed = close_conversation(local_vault, Chat(local_vault, None, None).caller, chat.name)
    assert (chat.record(scratch), chat.record(closed["summary"]).project) == (None, "kite")


def test_it_closes_after_a_day_of_silence(local_vault):
    chat = Chat(local_vault)
    chat.say(DECISION)
    scratch = chat.save("half a thought", kind="scratch")
    local_vault.now.advance(23 * HOUR)
    tidy(local_vault)
    assert chat.record(scratch)
    local_vault.now.advance(HOUR)
    tidy(local_vault)
    assert (chat.record(scratch), len(summaries(local_vault))) == (None, 1)


def test_a_busy_one_closes_at_seven_days_without_waiting_for_the_sweep(local_vault):
    chat = Chat(local_vault)
    old = chat.save("half a thought", kind="scratch")
    for _ in range(13):
        local_vault.now.advance(DAY // 2)
        chat.say("Go on.")
    assert chat.record(old)
    local_vault.now.advance(DAY // 2)
    new = chat.save("another thought", kind="scratch")
    assert chat.record(old) is None
    assert chat.record(new)


def test_a_revoked_agents_scratch_goes_and_nothing_is_written_in_its_name(local_vault):
    chat = Chat(local_vault)
    chat.say(DECISION)
    scratch = chat.save("half a thought", kind="scratch")
    revoke_agent(local_vault, Chat(local_vault, None).caller, "scout")
    local_vault.now.advance(DAY)
    tidy(local_vault)
    assert (chat.record(scratch), summaries(local_vault)) == (None, [])


def test_forgetting_a_conversation_leaves_no_note_of_it(local_vault):
    chat = Chat(local_vault)
    chat.say(f"{DECISION} The staging server is called bluebird.")
    forget(local_vault, Chat(local_vault, None).caller, Selector(conversation=chat.name))
    with local_vault.database.read() as connection:
        for table in ("conversations", "extractions", "statements"):
            assert connection.execute(f"SELECT * FROM {table}").fetchall() == []
