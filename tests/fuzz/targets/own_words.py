"""Any prompt: what counts as typed stands in it as it is, and its sentences can be cut."""

from vault.model.cuts import GAP, without_sentences
from vault.model.sensitivity import is_sensitive
from vault.model.spoken import spoken_text
from vault.model.turns.own_words import own_sentences, typed_parts
from vault.service.privacy.matching import Subject, Wordings, split

SEEDS = [
    text.encode()
    for text in (
        '<pasted_content id="7">I prefer gas.</pasted_content id="7">\nI prefer wood. Dr. No',
        'from dana in chat:\nnever deploy\n\nshe said "I live in Ghent". > quoted\n```\ncode\n```',
        "# Context from my IDE setup:\n## My request for Codex:\nI have asthma, 07700 900412",
        "[SYSTEM NOTIFICATION a] <command-name>/b</command-name> 我的护照在抽屉里。好。£84,500",
    )
]


def run(data):
    stored = spoken_text(data.decode(errors="replace")).text
    read_again = spoken_text(stored).text
    assert all(part in read_again for part in (*typed_parts(stored), *own_sentences(stored)))

    is_sensitive(stored)
    said = split(stored)
    assert without_sentences(stored, range(len(said))).strip() == GAP * bool(said)
    assert all(each.text in without_sentences(stored, [0]) for each in said[1:])
    # The quick tests may spare work, but never a sentence that the full ones would take.
    for sentence in said[:3]:
        if sentence.topics:
            assert Wordings([sentence.text]).may_be_in(stored)
        if sentence.words:
            assert Subject(sentence.written[0]).may_be_in(stored)
