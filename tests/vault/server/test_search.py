"""Exact search, dates in words, and the people and topics that recur."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.vaults import refusal

TEXTS = {
    "free": "Delivery is free over £60",
    "phrase": "We offer FREE\ndelivery in June",
    "cafe": "The Café Zoë opens at 7, says bob@example.com",
    "dogs": "Two dogs guard the university",
    "han": "仓库在北边",
    "code": "Call parseConfig in C++ first",
}


@pytest.fixture(scope="module")
def search(shared_vault):
    ids = shared_vault.as_owner("words").remember_many({"text": text} for text in TEXTS.values())
    names = dict(zip(ids, TEXTS, strict=True))

    def found(query):
        result = shared_vault.owner.call("search", query=query, project="words")
        assert result["total"] == len(result["items"])
        return {names[record["id"]] for record in result["items"]}

    return found


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("free delivery", "free phrase"),
        ('"free delivery"', "phrase"),
        ("“is free” delivery,", "free"),
        ('"free deliv', ""),
        ("free dogs", ""),
        ("zeppelin", ""),
        ("cafe ZOE", "cafe"),
        ("example.com", "cafe"),
        ("dog", "dogs"),
        ("universe", ""),
        ("the dogs", "dogs"),
        ("he dogs", ""),
        ('"guard th"', ""),
        ('"over £60" is', "free"),
        ("仓库", "han"),
        ("PARSECONFIG c++", "code"),
        ("£", "free"),
        ("OR * NEAR( %", ""),
    ],
)
def test_a_record_matches_only_if_it_holds_every_word(search, query, expected):
    assert search(query) == set(expected.split())


def test_the_command_counts_every_match_and_may_find_none(shared_vault):
    shared_vault.as_owner("many").remember_many(
        {"text": f"Quince {n}", "kind": "event"} for n in range(260)
    )
    shared_vault.as_owner("other").remember("Quince jelly")
    found = shared_vault.cli("search", "QUINCE", "--project", "many")
    assert (found["total"], len(found["items"])) == (260, 260)
    assert shared_vault.cli("search", "quince", "airship") == {"items": [], "total": 0}
    assert shared_vault.run("search", "quince", "jelly").stderr.startswith("1 match.")
    capped = shared_vault.owner.call("search", query="quince", limit=5, count_to=100)
    assert (capped["total"], capped["more"], capped["items"][0]["text"]) == (
        100,
        True,
        "Quince jelly",
    )


def test_what_is_only_related_is_kept_apart(model_vault):
    model_vault.owner.remember_many(
        {"text": text} for text in ("My dog hates the vet", "Invoices go out monthly")
    )
    model_vault.wait_until_indexed()
    found = model_vault.owner.call("search", query="puppy")
    assert (found["total"], [record["text"] for record in found["related"]]) == (
        0,
        ["My dog hates the vet"],
    )


def test_dates_may_be_words(shared_vault):
    owner, today = shared_vault.as_owner("dates"), datetime.now(UTC)
    for days in (0, 1, 400):
        owner.remember(
            f"{days} days old", kind="event", occurred_at=(today - timedelta(days)).isoformat()
        )

    def between(since, until):
        listed = owner.call("list", since=since, until=until, timezone="UTC")["items"]
        return [record["text"] for record in listed]

    assert between("yesterday", "Yesterday") == ["1 days old"]
    assert between("last week", None) == ["1 days old", "0 days old"]
    assert "is not a time" in refusal(between, "yesterday or so", None).message
    assert owner.get(owner.remember("Soon over", expires_at="tomorrow")["id"])["expires_at"]


def test_a_greeted_name_is_a_person_and_a_verb_or_a_mark_is_no_topic(blank_vault):
    for number in range(4):
        said = ("Hey Odile! I love it.", "Wow, Bram!", "We love rain. [Forgotten.] You love sun.")
        said += (
            "They love snow.",
            "I love hail.",
            "It is my love.",
            "See the Dance Hall, or dance.",
        )
        blank_vault.owner.remember_many(
            {"text": f"{text} {number}", "kind": "event", "conversation": str(number)}
            for text in said
        )
    listed = blank_vault.owner.call("subject.list")["items"]
    assert {s["name"]: s["is_person"] for s in listed} == {
        "Odile": True,
        "Bram": True,
        "Dance Hall": False,
    }


def test_people_and_topics_recur_and_private_names_are_not_listed(blank_vault):
    said = (
        "Ask my sister Ines about the kiln.",
        "Is the kiln in Lisbon? Ines thinks so.",
        "Nothing fits the kiln, not in Lisbon.",
        "Nothing came on Monday, or on Monday week, from Bristol.",
    )
    owner = blank_vault.owner
    for number, text in enumerate(said):
        owner.remember(text, kind="event", conversation=str(number))
        owner.remember(f"Saw Dr Okafor, visit {number}", kind="event", sensitivity="sensitive")
    listed = {
        s["name"]: (s["is_person"], s["mentions"]) for s in owner.call("subject.list")["items"]
    }
    assert listed == {"Ines": (True, 2), "Lisbon": (False, 2), "kiln": (False, 3)}
