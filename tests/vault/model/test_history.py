"""Reading replies and prompts."""

import pytest

from vault.model.history import prompts
from vault.model.history.outdated import Ended, Sentence, carries
from vault.model.history.replies import read_reply
from vault.model.stacks import stacks_named


def of_sort(sort, reply):
    return [remark.text for remark in read_reply(reply) if remark.sort == sort]


@pytest.mark.parametrize(
    ("reply", "left"),
    [
        ("Done.\n\n## Next steps\n- Wire the button\n- Bump the SDK\n\nShout if stuck!", 2),
        ("**Next steps:**\n\n1. Wire the button\n   - the blue one\n2. Bump the SDK", 2),
        ("### 🔜 Follow-ups (optional)\r\n* Wire the button\r\n* Bump the SDK\r\n", 2),
        ("It parses. Remaining: wire the button, bump the SDK.", 2),
        ("Two things are still open:\n- Wire the button\n- Bump the SDK", 2),
        ("- [x] Parse the file\n- [ ] Wire the button\n- [ ] Bump the SDK", 2),
        ("The parser is in, but I haven't wired the button yet.", 1),
        ("TODO: wire the button, which needs the new icon", 1),
        ("Remaining: none.", 0),
        ("Want me to wire the button next? Let me know.", 0),
        ("## Changes\n- Wired the button\n```\n# TODO: bump the SDK\n```", 0),
        ("The button is on the left.", 0),
    ],
)
def test_what_a_reply_leaves_open(reply, left):
    steps = of_sort("left", reply)
    assert len(steps) == left, steps
    assert not steps or "the button" in steps[0]


@pytest.mark.parametrize(
    ("sentence", "sort"),
    [
        ("I've added a retry to the uploader.", "done"),
        ("The uploader now retries twice.", "done"),
        ("Once the uploader is merged, we can ship.", "other"),
        ("I went with SQLite, as it needs no server.", "decided"),
        ("The root cause was a stale lock file.", "learned"),
        ("The job fails when the disk is nearly full.", "learned"),
        ("It is probably caused by a stale lock file.", "other"),
    ],
)
def test_a_sentence_is_sorted(sentence, sort):
    assert of_sort(sort, sentence) == [sentence]


@pytest.mark.parametrize(
    ("prompt", "is_recap"),
    [
        ("where did we leave off?", True),
        ("ok back from lunch. Where were we", True),
        ("let's pick up where we left off on the importer", True),
        ("what were we working on?", True),
        ("what did we do about the cache", False),
        ("what happened?", False),
        ("where were we calling this from", False),
        ("where did we leave the config file", False),
    ],
)
def test_a_question_about_recent_work(prompt, is_recap):
    assert prompts.asks_for_recap(prompt) is is_recap


def test_a_traceback_is_known_by_its_last_error():
    paste = 'help\nTraceback (most recent call last):\n  raise KeyError(k)\nOSError: disk "a" full'
    assert prompts.symptom_of(paste) == 'OSError: disk "a" full'
    assert prompts.symptom_of("reword the error message on the login page") is None


@pytest.mark.parametrize(
    ("said", "at", "is_stale"),
    [
        ("Configured the Mailgun client.", 1, True),
        ("our email goes out through mailgun", 1, True),
        ("Removed the last Mailgun import.", 9, True),
        ("Reworded the welcome email.", 1, False),
        ("Email now goes through Postmark.", 9, False),
    ],
)
def test_history_that_carries_an_ended_value(said, at, is_stale):
    ended = Ended("we use mailgun for email", 5, "dropped mailgun, on postmark now")
    assert carries(Sentence(said, at), ended, lambda word: False) is is_stale


def test_plain_english_names_no_stack():
    assert stacks_named("Go on, be swift, and react calmly to black humour") == set()
    assert stacks_named("table tests in go, and ruff for setup.py") == {"go", "python"}
