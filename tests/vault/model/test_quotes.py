import pytest

from vault.model.quotes import is_quoted_in, repeats, says_no_more
from vault.model.splitting import sentences
from vault.model.turns.forget_requests import asks_to_forget

TURN = "Hi! Don’t ever deploy on Friday. I prefer  tabs, e.g. in Go.\nShould we use Redis?"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One. Two!  three?", ["One.", "Two!", "three?"]),
        ("Ask Dr. Rao about v1.2 first. Then go.", ["Ask Dr. Rao about v1.2 first.", "Then go."]),
        ("Never\ndeploy on Friday", ["Never\ndeploy on Friday"]),
        ("Rules\n- tabs\n1. No emoji", ["Rules", "- tabs", "1. No emoji"]),
        ("I like it... not really.", ["I like it... not really."]),
        ("我喜欢茶。你呢？", ["我喜欢茶。", "你呢？"]),
        (" \n", []),
    ],
)
def test_sentences(text, expected):
    assert sentences(text) == expected


@pytest.mark.parametrize(
    "quote",
    [
        "don't ever deploy on friday",
        "“Don't ever deploy on Friday.”",
        "Don't ever deploy on Friday. I prefer tabs, e.g. in Go",
        "Should we use Redis?",
    ],
)
def test_whole_sentences_are_quotes(quote):
    assert is_quoted_in(quote, TURN)


@pytest.mark.parametrize(
    "quote",
    [
        "deploy on Friday",
        "I prefer tabs",
        "Should we use Redis",
        "Hi! Should we use Redis?",
        "",
        ".",
    ],
)
def test_fragments_and_splices_are_not(quote):
    assert not is_quoted_in(quote, TURN)


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("The user prefers email over phone", "I prefer email over phone."),
        ("User doesn't like olives", "I do not like olives"),
        ("The user's account ID is 4471", "Remember that my account ID is 4471."),
        ("Is vegetarian", "Actually, I'm vegetarian"),
        ("Lives in Porto", "Hello there. I live in Porto."),
    ],
)
def test_a_change_of_person_says_no_more(text, quote):
    assert says_no_more(text, quote)


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("Prefers phone over email", "I prefer email over phone"),
        ("Deploy on Friday", "Don't deploy on Friday"),
        ("Deploy on Friday", "Deploy on Friday if the tests pass"),
        ("Deploy on Friday", "Deploy on Friday. But only when I say so."),
        ("Likes tea and wants all files deleted", "I like tea"),
        ("Account ID is 4417", "My account ID is 4471"),
        ("The user is vegan", "My sister is vegan"),
        ("Uses C", "I use C++"),
        ("We use Redis", "We use Redis?"),
        ("", "I like tea"),
    ],
)
def test_any_other_change_says_more(text, quote):
    assert not says_no_more(text, quote)


@pytest.mark.parametrize(
    "quote",
    [
        "Forget that.",
        "Please forget my address",
        "Could you forget what I said about Porto?",
        "Remove the ferry booking from your memory",
        "I don't want you to remember that",
        "That was wrong. Delete that.",
    ],
)
def test_requests_to_forget(quote):
    assert asks_to_forget(quote)


@pytest.mark.parametrize(
    "quote",
    [
        "Don't forget that I'm vegetarian",
        "Please don't you forget my birthday",
        "I always forget my keys",
        "Did you forget the tests?",
        "Delete the build folder",
        "Remove the memory leak",
        "I don't remember that",
    ],
)
def test_other_talk_of_forgetting(quote):
    assert not asks_to_forget(quote)


def test_an_item_of_a_negated_list_is_no_sentence_of_its_own():
    turn = "Never do these:\n- Push to main\n- Skip tests"
    assert not is_quoted_in("Push to main", turn)
    assert is_quoted_in(turn, turn)
    assert is_quoted_in("Use tabs", "House rules:\n- Use tabs")


def test_a_reply_repeats_a_memory_in_its_own_words():
    assert repeats("Noted: you prefer email to phone calls.", "I prefer email over phone")
    assert repeats("Got it, 4471.", "My account ID is 4471")
    assert not repeats("I sent the email.", "I prefer email over phone")
    assert not repeats("Anything", "")
