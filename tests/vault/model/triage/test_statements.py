import pytest

from vault.model.triage.statements import gist, statements
from vault.model.word_overlap import covers


@pytest.mark.parametrize(
    "text", ["The staging server is called bluebird.", "I cycle to the office.", "CI runs on arm"]
)
def test_a_plain_statement_counts(text):
    assert [each.text for each in statements(text)] == [text]


@pytest.mark.parametrize(
    "text",
    [
        "Thanks, have a good one!",
        "It's raining here today",
        "Run the tests and commit.",
        "The build is broken again.",
        "Is the server called bluebird?",
        "I'm very tired.",
    ],
)
def test_what_people_say_every_day_does_not(text):
    assert statements(text) == []


def test_the_gist_ignores_filler_but_not_meaning():
    assert gist("By the way, our staging server is Bluebird.") == gist(
        "Bluebird is the staging server"
    )
    assert gist("I prefer tea over coffee") != gist("I prefer coffee over tea")
    assert gist("The server is bluebird") != gist("The server is not bluebird")
    assert gist("The server is bluebird") != gist("The server was bluebird")


def test_a_longer_wording_covers_a_sentence_only_if_it_agrees():
    said = "I prefer email over phone."
    assert covers("User prefers email to phone calls", said)
    assert not covers("User prefers phone calls to email", said)
    assert not covers("User does not prefer email to phone", said)
