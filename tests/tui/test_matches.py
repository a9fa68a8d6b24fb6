import pytest

from tui.matches import from_first_match, spans_of


@pytest.mark.parametrize(
    ("text", "phrases", "marked"),
    [
        ("Straße, Café ZOË", ["cafe", "zoe"], ["Café", "ZOË"]),
        ("FREE\ndelivery, free post", ["free delivery"], ["FREE\ndelivery"]),
        ("a cart of art", ["art"], ["art"]),
        ("C++ (or .*)", ["c++", ".*"], ["C++", ".*"]),
        ("anything", [], []),
    ],
)
def test_the_words_are_found_as_the_search_finds_them(text, phrases, marked):
    assert [text[start:end] for start, end in spans_of(text, phrases)] == marked


def test_a_late_match_is_brought_to_the_front():
    assert (
        from_first_match("word " * 50 + "quince jelly", ["quince"], 12) == "…word word quince jelly"
    )
    assert from_first_match("one quince", ["quince"], 12) == "one quince"
