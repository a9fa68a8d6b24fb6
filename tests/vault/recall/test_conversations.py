import json

from tests.bench.locomo import TECHNICAL
from tests.vault.recall.harness import NOW
from vault.model.times import DAY

CHAT = (
    "Morning! The weather is awful.",
    "It really is.",
    "Nothing like last spring.",
    "Where was the wedding in the end?",
    "In Lisbon, by the river.",
    "Lovely.",
)


def test_an_answer_is_found_by_the_words_of_its_question(either):
    either.add_turns(*CHAT)
    either.add_turns("The build is red.", "Rerun it.", conversation="other")
    assert set(either.find("wedding", 2)) == {CHAT[3], CHAT[4]}


def test_the_turn_that_holds_the_words_comes_before_its_neighbours(either):
    either.add_turns(
        "I got up early today.", "The gasket is cracked.", "I will order one tomorrow."
    )
    assert either.find("gasket")[0] == "The gasket is cracked."


def test_a_long_turn_does_not_lean_on_its_neighbours(without_model):
    essay = " ".join(f"topic{i}" for i in range(200))
    without_model.add_turns("Hi.", "Hello.", "Hey.", "Where was the wedding?", essay, "Lisbon.")
    found = without_model.find("wedding")
    assert found.index("Lisbon.") < found.index(essay)


def test_turns_are_neighbours_in_time_whatever_their_order_of_arrival(without_model):
    fillers = [f"Filler {i}." for i in range(8)]
    texts = [CHAT[3], CHAT[4], *fillers]
    turns = [{"text": text, "occurred_at": NOW + i} for i, text in enumerate(texts)]
    without_model.add_many(turns[1:] + turns[:1], kind="turn", status="recorded", conversation="c")
    assert set(without_model.find("wedding")) == set(texts[:3])


def test_a_named_speaker_is_favoured_over_someone_addressing_them(either):
    either.add_turns("Hey Bo, I adopted a cat.", "Good for you. I adopted a parrot.")
    assert "parrot" in either.find("What did Bo adopt?")[0]
    assert "cat" in either.find("what did ana adopt")[0]


def test_a_speakers_name_still_finds_facts_about_them(either):
    either.add_turns(*CHAT)
    either.add("Bo's birthday is on 3 May")
    either.add("Cy's birthday is on 9 June")

    assert either.find("Bo's birthday")[0] == "Bo's birthday is on 3 May"
    assert "Bo's birthday is on 3 May" in either.find("Bo")


def test_a_question_about_oneself_or_the_assistant_favours_that_side(without_model):
    turn = {"kind": "turn", "status": "recorded"}
    without_model.add("The cache should be Redis.", speaker="assistant", conversation="a", **turn)
    without_model.add("The cache will be Valkey.", speaker="user", conversation="b", **turn)
    assert "Valkey" in without_model.find("which cache did I pick")[0]
    assert "Valkey" in without_model.find("can you list the cache I picked")[0]
    assert "Redis" in without_model.find("which cache did you recommend")[0]


def test_a_fact_outranks_the_chatter_that_it_came_from(with_model):
    fact = with_model.add("Invoices are stored in Postgres", occurred_at=NOW - DAY)
    with_model.add_turns(
        "Today I want to decide where our invoices are stored.",
        "Should invoices be stored in Postgres or on disk?",
        "I think invoices are best stored in Postgres.",
        "Fine, our invoices are stored in Postgres from today.",
    )
    with_model.settle()
    assert with_model.find("where are invoices stored")[0] == fact.text


def test_turns_that_stand_alone_rank_as_they_would_with_no_conversation(with_model):
    dialogue = json.loads(TECHNICAL.read_text("utf-8"))
    turns = [
        {name: turn[name] for name in ("text", "speaker", "conversation")}
        for turn in dialogue["turns"][:24]
    ]
    with_model.add_many(turns, kind="turn", status="recorded", project="turns")
    with_model.add_many([turn["text"] for turn in turns], kind="event", project="events")
    with_model.settle()
    for question in [row["question"] for row in dialogue["questions"][:10]]:
        found = with_model.find(question, 3, project="turns")
        assert set(found) == set(with_model.find(question, 3, project="events"))
