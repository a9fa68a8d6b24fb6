"""Each way of being out of scope, against every method."""

import pytest

from tests.support.stories import briefed, everything_told, moment, recalled, user_says
from tests.support.vaults import refusal

SECRET = "The zebrawood crate ships from pier nine"


def other_project(vault):
    return vault.agent("ada", "kite").remember(SECRET, key="k"), vault.agent("bob", "kite-docs")


def no_project(vault):
    return vault.agent("ada", "kite").remember(SECRET, key="k"), vault.agent("ada")


def isolated_writer(vault):
    vault.add_agent("diary", isolated=True)
    return vault.agent("diary", "kite").remember(SECRET, key="k"), vault.agent("bob", "kite")


def isolated_reader(vault):
    vault.add_agent("diary", isolated=True)
    return vault.as_owner("kite").remember(SECRET, key="k"), vault.agent("diary", "kite")


def shared_audience(vault):
    written = vault.agent("ada", "kite").remember(SECRET, key="k")
    return written, vault.agent("ada", "kite", audience="shared")


def no_profile(vault):
    vault.add_agent("coder", profile=False)
    return vault.owner.remember(SECRET, kind="preference", key="k"), vault.agent("coder")


def sensitive(vault):
    written = vault.as_owner("kite").remember(SECRET, sensitivity="sensitive", key="k")
    return written, vault.agent("bob", "kite")


def another_agents_persona(vault):
    written = vault.owner.remember(SECRET, kind="identity", for_agent="ada", key="k")
    return written, vault.agent("bob")


def held(vault):
    written = vault.agent("ada", "kite").remember(SECRET, sensitivity="sensitive", key="k")
    vault.add_agent("doctor", sensitive=True)
    return written, vault.agent("doctor", "kite")


def another_conversations_scratch(vault):
    written = vault.agent("ada", "kite").remember(SECRET, kind="scratch", key="k")
    return written, vault.agent("ada", "kite")


def scratch_of_a_guessed_conversation(vault):
    written = vault.agent("ada", "kite", conversation="c1").remember(SECRET, kind="scratch")
    return written, vault.agent("bob", "kite", conversation="c1")


@pytest.mark.parametrize(
    "arrange",
    [
        other_project, no_project, isolated_writer, isolated_reader, shared_audience, no_profile,
        sensitive, another_agents_persona, held, another_conversations_scratch,
        scratch_of_a_guessed_conversation,
    ],
)  # fmt: skip
def test_what_is_out_of_scope_shows_through_no_method(vault, arrange):
    written, outsider = arrange(vault)
    hidden, before = written["id"], vault.owner.get(written["id"])

    told = everything_told(outsider, "zebrawood crate", [hidden, hidden[:4]])
    assert "pier nine" not in told
    assert hidden[:8] not in told
    assert outsider.context()["omitted"] == 0

    absent = "z" * 16
    for attempt in (
        outsider.get,
        outsider.forget,
        lambda id: outsider.update(id, text="Mine now"),
        lambda id: outsider.remember("Mine now", replaces=id),
        lambda id: outsider.remember("Mine now", derived_from=[id]),
        lambda id: outsider.call("attachment.get", id=id, name="x"),
    ):
        real, fake = refusal(attempt, hidden), refusal(attempt, absent)
        assert (real.code, real.message.replace(hidden, absent)) == ("not_found", fake.message)

    same_words = outsider.remember(SECRET, key="k")
    assert (same_words["outcome"], same_words["similar"]) == ("created", [])
    assert vault.owner.get(hidden) == before


def test_the_probe_itself_finds_what_is_in_scope(ada, bob):
    written = ada.remember(SECRET)
    assert everything_told(bob, "zebrawood crate", [written["id"]]).count("pier nine") >= 7


def test_a_temporary_conversation_reads_and_stores_nothing(vault, ada):
    written = ada.remember(SECRET)
    passer_by = vault.agent("ada", "kite", temporary=True)
    assert "pier nine" not in everything_told(passer_by, "zebrawood", [written["id"]])
    assert refusal(passer_by.remember, "Hello", kind="turn").code == "forbidden"
    vault.agent("ada", "secret-plans", temporary=True).context()
    assert len(vault.records()) == 1
    assert [each["name"] for each in vault.owner.call("project.list")["items"]] == ["kite"]


def test_a_group_chat_gets_only_public_records(vault, owner):
    owner.remember("The shop opens at nine", sensitivity="public")
    owner.remember("The shop's rent is late")
    assert recalled(vault.agent("ada", "kite", audience="shared"), "shop") == [
        "The shop opens at nine"
    ]


def test_an_agent_enters_only_the_projects_that_it_was_granted(vault):
    vault.add_agent("ada", projects=["kite"])
    assert refusal(vault.agent("ada", "payroll").hello).code == "forbidden"
    assert [each["name"] for each in vault.owner.call("project.list")["items"]] == ["kite"]


def test_the_profile_follows_the_user_unless_they_mean_here(vault, ada):
    ada.remember("Prefers short answers", kind="preference", origin="user_stated")
    ada.remember("Prefers tabs in this repo", kind="preference", origin="user_stated")
    ada.remember("The port is 81, not 80", kind="correction", origin="user_stated")
    assert list(briefed(vault.agent("bob", "other"))) == ["Prefers short answers"]


def test_a_sensitive_record_stays_with_its_writer_and_project(vault, ada, bob):
    words = "I was diagnosed with diabetes last year."
    user_says(ada, words)
    ada.remember(words, kind="personal", quote=words, scope="global")
    vault.add_agent("doctor", sensitive=True)
    assert words in briefed(ada)
    assert words in briefed(vault.agent("doctor", "kite"))
    assert "last year" not in everything_told(bob, "diabetes")
    assert "last year" not in everything_told(vault.agent("doctor", "other"), "diabetes")

    (record,) = vault.records(layer="profile")
    vault.owner.call("edit", id=record["id"], clear=["project"])
    assert words in briefed(vault.agent("doctor", "other"))


def test_widening_a_record_does_not_reveal_its_earlier_wording(vault, owner):
    record = owner.remember("The shop shuts as the rent is late")
    then = moment()
    owner.call("edit", id=record["id"], text="The shop shuts early", sensitivity="public")
    group = vault.agent("ada", "kite", audience="shared")
    assert recalled(group, "shop", as_of=then) == ["The shop shuts early"]
    assert "rent is late" not in everything_told(group, "shop", [record["id"]])


def test_the_waiting_count_covers_only_the_callers_scope(vault, ada):
    ada.remember("Never use tabs", kind="constraint")
    assert ada.context()["pending"] == 1
    assert vault.agent("bob", "other").context()["pending"] == 0


def test_other_projects_cannot_crowd_out_or_move_a_result(vault, ada):
    ada.remember("The walnut order is late")
    alone = ada.recall("walnut order")
    vault.agent("bob", "other").remember_many(
        {"text": f"walnut order walnut order {n}"} for n in range(300)
    )
    assert ada.recall("walnut order") == alone


def test_a_sensitive_quote_does_not_ride_on_a_plain_record(ada, bob):
    plain = ada.remember("The demo was on Friday.")
    words = "The demo was on Friday. My chemotherapy for cancer starts on Monday."
    user_says(ada, words)
    ada.remember("The demo was on Friday.", quote=words)
    assert "chemotherapy" not in everything_told(bob, "demo", [plain["id"]])


def test_a_quote_is_as_sensitive_as_its_turn_was_marked(ada, bob):
    user_says(ada, "The parcel went to Mara.", sensitivity="sensitive")
    ada.remember("The parcel went to Mara.", quote="The parcel went to Mara.")
    assert "Mara" not in everything_told(bob, "parcel")


@pytest.mark.parametrize("decision", ["edit", "reject"])
def test_a_summary_does_not_keep_what_the_owner_withdrew(ada, bob, owner, decision):
    record = ada.remember("Use the zorblax database", kind="decision")
    ada.close_conversation()
    assert len(bob.recall("zorblax")) == 2
    if decision == "edit":
        owner.call("edit", id=record["id"], sensitivity="sensitive")
    else:
        owner.call("reject", ids=[record["id"]])
    assert "zorblax" not in everything_told(bob, "database")


def test_forgetting_does_not_reach_another_project_through_a_conversations_name(vault):
    ada = vault.agent("ada", "kite", conversation="main")
    user_says(ada, "The hull was painted green.")
    for intruder in (vault.agent(n, "other", conversation="main") for n in ("bob", "ada")):
        intruder.forget(intruder.remember("hull painted green", scope="global")["id"])
    assert recalled(ada, "hull") == ["The hull was painted green."]
