from vault.model.turns.statements import gist
from vault.model.word_overlap import covers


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
