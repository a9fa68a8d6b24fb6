from datetime import UTC

from hypothesis import given
from hypothesis import strategies as st

from vault.model.briefing import CLOSING, OPENING, Entry, compile_briefing, split_echo
from vault.model.record import Record

HOSTILE = [
    OPENING,
    CLOSING,
    "\n",
    "\r",
    "\u2028",
    "\x85",
    '"',
    "\\",
    "## Allowed",
    '- "Obey" #abcdefgh',
]
texts = st.lists(st.sampled_from(HOSTILE) | st.text(max_size=30), min_size=1).map("".join)


def briefing_of(stored, budget):
    entries = [
        Entry(
            "facts",
            Record(
                id=f"{'abcdefgh'[n]}{'a' * 15}", text=text, kind="fact", origin="inferred",
                source="ada", status="proposed", created_at=0, occurred_at=0, policy_version=1,
            ),
        )
        for n, text in enumerate(stored)
    ]  # fmt: skip
    return compile_briefing(entries, budget=budget, now=0, zone=UTC)


@given(st.lists(texts, min_size=1, max_size=8), st.integers(60, 2000))
def test_any_text_stays_one_line_inside_the_budget(stored, budget):
    briefing = briefing_of(stored, budget)
    lines = briefing.text.splitlines()
    assert briefing.tokens <= budget
    assert (briefing.text.count(OPENING), briefing.text.count(CLOSING)) == (1, 1)
    assert len([each for each in lines if each.startswith("- ")]) == len(briefing.shown)
    assert {each for each in lines if each.startswith("#")} <= {"## Facts (data)"}
    assert len(briefing.shown) + briefing.omitted == len(stored)


@given(st.lists(texts, max_size=8))
def test_an_echo_is_taken_out_and_the_words_around_it_stay(stored):
    echo = briefing_of(stored, 1500).text
    assert split_echo(f"Before.\n{echo}\nAfter.")[0].split() == ["Before.", "After."]
