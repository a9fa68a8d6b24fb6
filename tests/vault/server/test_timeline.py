"""The timeline and the list of conversations, over the socket and from the command line."""

import pytest

from tests.support.vaults import refusal

TALK = [
    ("monday", "2031-03-03T09:00:00Z", "user", "good morning"),
    ("monday", "2031-03-03T09:01:00Z", "user", "add a csv export to the orders page"),
    ("monday", "2031-03-03T09:02:00Z", "assistant", "Added the export."),
    ("tuesday", "2031-03-04T10:00:00Z", "user", "why is the invoice total rounded"),
    ("monday", "2031-03-05T23:30:00Z", "user", "now paginate the orders page"),
]


@pytest.fixture(scope="module")
def vault(shared_vault):
    shared_vault.owner.call("config.set", name="timezone", value="UTC")
    scout = shared_vault.agent("scout", "shop")
    for conversation, at, speaker, text in TALK:
        scout.remember(
            text, kind="turn", speaker=speaker, conversation=conversation, occurred_at=at
        )
    scout.remember("Totals are in cents", kind="decision", occurred_at="2031-03-04T10:05:00Z")
    shared_vault.agent("scout", "garden").remember(
        "water the tomato beds", kind="turn", speaker="user", occurred_at="2031-03-04T08:00:00Z"
    )
    return shared_vault


def openings(days):
    return [(day["date"], [talk["opening"] for talk in day["conversations"]]) for day in days]


def test_days_come_newest_first_with_openings_and_changes(vault):
    days = vault.cli("timeline", "--project", "shop", "--since", "2031-03-01")["days"]
    assert openings(days) == [
        ("2031-03-05", ["now paginate the orders page"]),
        ("2031-03-04", ["why is the invoice total rounded"]),
        ("2031-03-03", ["add a csv export to the orders page"]),
    ]
    (change,) = days[1]["changes"]
    assert (change["what"], change["record"]["text"]) == ("added", "Totals are in cents")


def test_days_are_the_callers_and_page_by_date(vault):
    shop = vault.as_owner("shop")
    first = shop.call("timeline", limit=1, timezone="Asia/Tokyo")
    assert ([day["date"] for day in first["days"]], first["next"]) == (["2031-03-06"], "2031-03-04")
    rest = shop.call("timeline", until=first["next"], since="2031-01-01", timezone="Asia/Tokyo")
    assert ([day["date"] for day in rest["days"]], rest["next"]) == (
        ["2031-03-04", "2031-03-03"],
        None,
    )
    assert "later" in refusal(shop.call, "timeline", since="2031-02-02", until="2031-01-01").message


def test_an_ending_is_a_change_of_the_day_it_happened(vault):
    owner = vault.as_owner("shed")
    task = owner.remember("Oil the hinges", kind="task", occurred_at="2001-01-01")["id"]
    owner.update(task, status="completed")
    days = owner.call("timeline")["days"]
    assert [[change["what"] for change in day["changes"]] for day in days] == [
        ["completed"],
        ["added"],
    ]


def test_an_agent_gets_only_what_it_may_see(vault):
    vault.add_agent("hermit", isolated=True)
    hermit, gardener = vault.agent("hermit", "shop"), vault.agent("other", "garden")
    assert hermit.call("timeline")["days"] == hermit.call("conversation.list")["items"] == []
    assert openings(gardener.call("timeline")["days"]) == [
        ("2031-03-04", ["water the tomato beds"])
    ]
    for stranger in (hermit, gardener):
        assert refusal(stranger.call, "conversation.show", id="monday").code == "not_found"


def test_each_conversation_is_listed_once_however_the_pages_fall(vault):
    seen, cursor = [], None
    while not seen or cursor:
        page = vault.as_owner("shop").call("conversation.list", limit=1, cursor=cursor)
        seen, cursor = seen + page["items"], page["next"]
    assert [(talk["id"], talk["turns"]) for talk in seen] == [("monday", 4), ("tuesday", 1)]
    assert vault.cli("conversation", "list", "-p", "shop")["items"] == seen
    assert refusal(vault.owner.call, "conversation.list", cursor="soon").code == "invalid"


def test_a_conversation_is_shown_oldest_first(vault):
    said = [text for conversation, _, _, text in TALK if conversation == "monday"]
    shown = vault.cli("conversation", "show", "mon")["items"]
    assert [record["text"] for record in shown if record["kind"] == "turn"] == said
    first = vault.owner.call("conversation.show", id="monday", limit=3)
    rest = vault.owner.call("conversation.show", id="monday", cursor=first["next"])
    assert first["items"] + rest["items"] == shown and first["total"] == len(shown)
