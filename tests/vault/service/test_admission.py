"""What the write path does with quotes, keys, attachments and retries."""

import pytest

from tests.support.chat import Chat
from tests.sync.vaults import edit
from vault.model.draft import Draft
from vault.model.times import parse_time
from vault.server.methods.memory import Remember
from vault.service.writing.remember import Item, remember, update
from vault.service.writing.update import Update
from vault.service.writing.write_path import decide

TOKEN = "ghp" + "_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def chat(local_vault):
    return Chat(local_vault)


@pytest.fixture
def owner(local_vault):
    return Chat(local_vault, None)


def in_use(chat, record_id):
    return chat.record(record_id).is_current(chat.vault.now())


def change(chat, record_id, **fields):
    return update(chat.vault, chat.caller, Update(id=record_id, **fields))["id"]


def test_deciding_changes_nothing(chat):
    chat.save("The van is grey", key="van")
    with chat.vault.change(chat.caller) as transaction:
        writes = transaction.connection.total_changes
        plan = decide(transaction, chat.caller, Draft(text="The van is red", key="van"))
        assert (plan.outcome, transaction.connection.total_changes) == ("updated", writes)


def test_an_edit_masks_a_credential_in_a_label(owner):
    event = owner.save("Deployed the beta", kind="event")
    edit(owner.vault, event, tags=(TOKEN, "beta"), key=TOKEN)
    assert (owner.record(event).tags, owner.record(event).key) == (("[masked]", "beta"), "[masked]")


@pytest.mark.parametrize("way", ["update", "replaces"])
def test_an_attachment_follows_a_rewording(chat, owner, way):
    old = owner.save("The floor plan is attached", files=(("plan.txt", b"two rooms"),))
    chat.say(said := "The attached floor plan is final.")
    if way == "update":
        new = chat.record(change(chat, old, text=said, quote=said))
    else:
        new = chat.record(chat.save(said, quote=said, replaces=old))
    assert new.id != old and in_use(chat, new.id)
    with chat.vault.reading(chat.caller.viewer) as visible:
        assert visible.attachment(new, new.attachments[0].sha256) == b"two rooms"


def test_an_update_to_another_records_text_leaves_one_record(chat):
    kept, other = chat.save("The van is grey"), chat.save("The van is red", key="van")
    assert change(chat, other, text="The van is grey") == kept
    assert [(record.id, record.key) for record in chat.proposals()] == [(kept, "van")]


def test_a_retry_is_recognised_after_an_upgrade_adds_a_parameter(chat):
    class Upgraded(Remember):
        colour: str | None = None

    Upgraded.__name__ = "Remember"
    as_the_first_release_saw_it = (
        "Remember(text='x', kind=None, origin='inferred', key=None, replaces=None, quote=None, "
        "scope=None, confidence=None, sensitivity=None, expires_at=None, occurred_at=None, "
        "speaker=None, conversation=None, derived_from=[], tags=[], for_agent=None, "
        "attachments=[], request_id='r1')"
    )
    first = Item(Draft(text="x"), "r1", Remember(text="x", request_id="r1"))
    again = first._replace(as_sent=Upgraded(text="x", request_id="r1"))
    assert repr(first.as_sent) == as_the_first_release_saw_it
    assert remember(chat.vault, chat.caller, first) == remember(chat.vault, chat.caller, again)
    assert repr(Upgraded(text="x", request_id="r1", colour="red")) != as_the_first_release_saw_it


def test_the_agents_wording_stays_beside_the_quote(chat):
    chat.say("yep")
    decision = "Invoices are numbered per year, because the auditor asks for it"
    saved = chat.record(chat.save(decision, kind="decision", quote="yep"))
    assert (saved.text, saved.quote, saved.stated, saved.held) == (decision, "yep", False, False)


@pytest.mark.parametrize("text", ["The office is in Paris", "ok"])
def test_assent_replaces_neither_a_confirmed_fact_nor_a_rule(chat, owner, text):
    fact = owner.save("The office is in Leeds")
    chat.say(said := "Never push to main.")
    rule = chat.save(said, kind="instruction", quote=said)
    chat.say("ok")
    for old in (fact, rule):
        assert chat.record(chat.save(text, quote="ok", replaces=old)).held
        assert in_use(chat, old)


def test_assent_does_not_let_in_a_sensitive_claim(chat):
    chat.say("ok")
    assert chat.record(chat.save("The user has diabetes", kind="personal", quote="ok")).held


def test_only_a_stated_text_replaces_a_confirmed_fact(chat, owner):
    fact = owner.save("The office is in Leeds")
    chat.say(said := "Which office is nearest?")
    assert chat.record(chat.save("The office is in York", quote=said, replaces=fact)).held


@pytest.mark.parametrize("text", ["Keep commit subjects under 72 characters", None])
def test_the_users_later_words_correct_an_unconfirmed_rule(chat, owner, text):
    chat.say(first := "Keep commit subjects under 50 characters.")
    old = chat.save(first, kind="instruction", key="subjects", quote=first)
    chat.say(later := "make that 72 characters for commit subjects")
    new = chat.save(text or later, kind="instruction", key="subjects", quote=later)
    assert in_use(chat, new) and not in_use(chat, old)

    confirmed = owner.save("Sign every commit", kind="instruction", key="signing")
    chat.say(said := "Do not sign any commit.")
    chat.save(said, kind="instruction", key="signing", quote=said)
    assert in_use(chat, confirmed)


@pytest.mark.parametrize("agent", ["scout", None])
def test_time_decides_between_two_values_of_a_key(local_vault, agent):
    chat = Chat(local_vault, agent)
    recent, long_ago = parse_time("2024-03-01T00:00:00Z"), parse_time("2022-03-01T00:00:00Z")
    current = chat.save("Works at Fabrikam", key="employer", occurred_at=recent)
    earlier = chat.record(chat.save("Works at Contoso", key="employer", occurred_at=long_ago))
    assert in_use(chat, current)
    assert (earlier.superseded_by, earlier.ended_at) == (current, recent)
    assert earlier.status == "superseded"


@pytest.mark.parametrize("origin", ["inferred", "user_stated"])
def test_one_projects_agent_cannot_end_a_stated_preference_everywhere(chat, origin):
    chat.say(said := "I prefer short answers.")
    stated = chat.save(said, kind="preference", quote=said)
    confined = Chat(chat.vault, "local", "orchard", projects=("orchard",))
    confined.save("Prefers long answers", origin=origin, replaces=stated)
    change(confined, stated, text="Prefers long answers")
    change(confined, stated, status="revoked")
    assert in_use(chat, stated) and chat.record(stated).text == said


def test_two_records_from_one_quote_stay_two(chat):
    chat.say(said := "Remember that we use Postgres and Redis.")
    texts = ["The database is Postgres 16", "The cache is Redis"]
    for text in texts:
        chat.save(text, quote=said)
    assert chat.proposed() == texts
