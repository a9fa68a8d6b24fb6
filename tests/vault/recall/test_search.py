import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.vault.recall.harness import NOW
from vault.model.times import DAY

OTHERS = [
    "The kiln cools for nine hours",
    "Release notes use British spelling",
    "Tea is in the left tin",
    "Rig-08 builds the C library every night",
    "The audit was on 2031-09-04",
]


def test_punctuation_in_a_query_is_never_syntax(either):
    note = "Rig-07 didn't build C++ on 2031-04-09"
    for text in (note, *OTHERS):
        either.add(text)
    for query in ("Rig-07", "didn't", "didn’t", "C++", "2031-04-09", "rig07"):
        assert either.find(query)[0] == note, query
    for query in ('"', "(", "*", "NOT", "a AND", "terms: x", "^", "NEAR(", "\\", "%", "", "\u0301"):
        assert set(either.find(query)) <= {note, *OTHERS}


def test_every_script_is_searchable(either):
    wanted = {
        "钥匙": "仓库的备用钥匙放在蓝色抽屉里",
        "請求書": "請求書は毎月末に送ります",
        "猫": "我的猫叫小白",
        "กุญแจ": "กุญแจสำรองอยู่ในลิ้นชัก",
        "열쇠": "열쇠는 서랍에 있습니다",
        "चाबी": "चाबी दराज़ में है",
        "lodz creme": "Łódź: crème brûlée",
        "ЕЛКА": "ёлка стоит в углу",
        "🧭": "Bring the 🧭 along",
        "parse config": "parseConfig raises on a blank line",
        "retry_limit": "Set MAX_RETRY_LIMIT to 4",
        "buy": "I bought a canoe",
    }
    for text in (*wanted.values(), *OTHERS):
        either.add(text)
    assert {query: either.find(query)[0] for query in wanted} == wanted


def test_a_long_text_is_searchable_to_its_end_and_shows_the_passage(either):
    text = "The linker step runs after the assets are packed. " * 120
    text += "The spare fuse is behind the boiler"
    either.add_many([text, *OTHERS])
    hit = either.search("spare fuse")[0]
    start, end = hit.passage
    assert text[start:end].endswith("The spare fuse is behind the boiler")
    assert end - start <= 800
    assert either.search("kiln")[0].passage is None


def test_the_end_of_a_long_text_is_found_by_meaning(with_model):
    text = "The linker step runs after the assets are packed. " * 96
    text += "\nOur puppy needs his rabies vaccination at the vet. " * 8
    with_model.add_many([text, *OTHERS])
    with_model.settle()
    hit = with_model.search("dog immunisation")[0]
    assert "rabies" in text[slice(*hit.passage)]
    assert hit.overlap == 0


def test_tags_and_keys_are_searchable(without_model):
    without_model.add("Use the blue script", tags=("deploy",), key="release.command")
    assert without_model.find("deploy") == without_model.find("command") == ["Use the blue script"]


@pytest.mark.parametrize(
    ("old", "new", "query"),
    [
        ("Stand-up is at 09:00", "Stand-up is now at 10:30", "when is stand-up"),
        ("The label printer is on shelf 14", "The label printer is on shelf 41", "label printer"),
        ("Stand-up is at 09:00", "Stand-up is now at 10:30", "what time is the daily standup"),
        ("I live in Oslo", "I now live in Bergen", "where do I live"),
        ("We use Postgres 14", "We moved on and now use Postgres 16 in production", "postgres"),
    ],
)
def test_the_newer_of_two_rival_facts_comes_first(either, old, new, query):
    either.add(old, occurred_at=NOW - 7 * DAY)
    either.add(new)
    assert either.find(query) == [new, old]
    either.add_many(OTHERS)
    assert either.find(query, limit=1) == [new]
    scores = [hit.score for hit in either.search(query)]
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize(
    ("stronger", "weaker"),
    [
        ({"confirmed": True, "status": "confirmed"}, {"origin": "user_stated"}),
        ({"origin": "user_stated"}, {"project": "p"}),
        ({}, {"kind": "turn", "status": "recorded", "project": "p"}),
        ({"project": "p"}, {}),
    ],
)
def test_standing_outranks_age_among_rivals(without_model, stronger, weaker):
    without_model.add("The van is grey", occurred_at=NOW - DAY, **stronger)
    without_model.add("The van is green", **weaker)
    assert without_model.find("van", project="p")[0] == "The van is grey"


def test_precedence_does_not_override_a_better_match(either):
    either.add("The label printer is on shelf 14", occurred_at=NOW - DAY)
    either.add("The label printer is on shelf 41", confirmed=True, status="confirmed")
    assert either.find("printer on shelf 14")[0].endswith("14")


def test_precedence_does_not_override_a_closer_meaning(with_model):
    with_model.add("My dog is named Rex", occurred_at=NOW - DAY)
    with_model.add("My cat is named Rex")
    assert with_model.find("what is my puppy named")[0] == "My dog is named Rex"


def test_no_query_can_break_a_search(either):
    either.add("Tea is in the left tin", project="a")
    either.add_turns("Is it?", "?", "ﷺ \u202e 🧭", project="b")
    pieces = ["Ana", "Bo's", "tea", "in May", "31 Feb", "999 years ago", "this Sunday", "the", "'"]

    @given(st.lists(st.sampled_from(pieces) | st.text(max_size=8), max_size=6))
    def searches(words):
        for project in ("a", "b", "c"):
            hits = either.search(" ".join(words), 3, project=project)
            assert all(either.records[hit.number].project == project for hit in hits)
            assert all(math.isfinite(hit.score) and 0 <= hit.overlap <= 1 for hit in hits)

    searches()
    assert either.find("tea " + "x" * 60_000, project="a") == ["Tea is in the left tin"]


def test_lookalikes_leave_out_what_is_unrelated(either):
    printer = either.add("The label printer is on shelf 14")
    for text in OTHERS:
        either.add(text)

    assert either.alike("The label printer is on shelf 41") == [printer.text]
    assert either.alike("The ferry leaves from the north pier") == []
    either.add_many(["กุญแจสำรองอยู่ในลิ้นชัก", "The spare fuse is behind the boiler"])
    assert either.alike("The spare fuse is behind the door") == [
        "The spare fuse is behind the boiler"
    ]
    assert either.alike("กุญแจสำรองอยู่ในตู้") == ["กุญแจสำรองอยู่ในลิ้นชัก"]


def test_overlap_and_similarity_tell_relevant_from_irrelevant(with_model):
    for text in OTHERS:
        with_model.add(text)
    best = with_model.search("how long does the kiln cool")[0]
    assert best.similarity > 0.6
    assert best.overlap > 0.4
    for hit in with_model.search("write a haiku about penguins"):
        assert hit.similarity < 0.35
        assert hit.overlap == 0


def test_an_empty_vault_finds_nothing(either):
    assert either.search("anything yesterday") == []
    assert either.alike("x") == []
