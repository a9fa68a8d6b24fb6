from tests.support.stories import briefed, user_says
from vault.model.briefing import estimate_tokens


def test_it_answers_the_three_questions_with_a_role_for_each_item(ada, owner):
    owner.remember("Never deploy on Friday", kind="constraint")
    owner.remember("Write in British English", kind="instruction")
    owner.remember("The database is Postgres")
    ada.remember("Move the invoices table", kind="task")
    owner.call("approve", action="buy", project="kite", expires_at="1d", limit="50", currency="EUR")
    briefing = ada.context()
    assert [(each["section"], each["role"]) for each in briefing["items"]] == [
        ("rules", "constraint"),
        ("rules", "instruction"),
        ("true", "evidence"),
        ("unfinished", "reference"),
        ("allowed", "evidence"),
    ]
    assert briefing == ada.context()


def test_a_small_budget_keeps_the_rule_and_says_what_it_leaves_out(ada, owner):
    owner.remember_many({"text": f"Old note number {n} about the yard"} for n in range(500))
    owner.remember("Never deploy during stocktake", kind="constraint")
    briefing = ada.context(budget=400)
    assert briefing["tokens"] == estimate_tokens(briefing["text"]) <= 400
    assert "Never deploy during stocktake" in briefing["text"]
    assert briefing["omitted"] == 501 - len(briefing["items"])
    assert f"More: {briefing['omitted']} left out" in briefing["text"]
    assert all(f'"{each["text"]}"' in briefing["text"] for each in briefing["items"])
    assert ada.get(briefing["index"][0]["id"][:8])["text"].startswith("Old note")


def test_constraints_are_never_cut(ada, owner):
    owner.remember_many({"text": f"Never touch shelf {n}", "kind": "constraint"} for n in range(60))
    assert len(briefed(ada, budget=100)) == 60


def test_five_hundred_preferences_fit_and_a_query_brings_the_right_one_forward(ada, owner):
    owner.remember("Prefers aisle seats on flights", kind="preference")
    ada.remember("Book the hotel", kind="task")
    owner.remember_many(
        {"text": f"Prefers pattern {n} for socks", "kind": "preference"} for n in range(500)
    )
    assert "Prefers aisle seats on flights" not in briefed(ada)
    briefing = ada.context("find me flights to Oslo")
    assert briefing["tokens"] <= 1500
    assert briefing["items"][0]["text"] == "Prefers aisle seats on flights"
    assert "Book the hotel" in briefing["text"]


def test_every_budget_is_kept(ada, owner):
    owner.remember_many({"text": f"{'仓库 ' * n}note {n}", "kind": "task"} for n in range(40))
    for budget in range(60, 900, 13):
        assert ada.context(budget=budget)["tokens"] <= budget


def test_history_appears_only_when_the_query_makes_it_relevant(ada):
    user_says(ada, "The ferry to Mull was cancelled by fog.")
    assert briefed(ada) == briefed(ada, "how do I sort a list in the terminal") == {}
    assert briefed(ada, "why was the ferry cancelled") == {
        "The ferry to Mull was cancelled by fog.": "history"
    }


def test_before_an_action_only_what_is_confirmed_counts(ada, owner):
    owner.remember("Never deploy on Friday", kind="constraint")
    owner.remember("Deploys go to birch")
    ada.remember("Deploys need no review")
    user_says(ada, "That deploy was slow.")
    owner.call("approve", action="buy", project="kite", expires_at="1d")
    assert briefed(ada, action="deploy") == {
        "Never deploy on Friday": "constraint",
        "Deploys go to birch": "evidence",
    }


def test_a_long_record_is_marked_where_it_is_cut(ada):
    ada.remember("Build notes follow. " * 300 + "The spare fuse is behind the boiler")
    text = ada.context("spare fuse")["text"]
    assert "behind the boiler" in text
    assert "get has the rest" in text


def test_scratch_stays_in_its_conversation(vault, ada):
    ada.remember("Tried port 81 so far", kind="scratch")
    assert list(briefed(ada)) == ["Tried port 81 so far"]
    assert briefed(vault.agent("ada", "kite")) == {}
