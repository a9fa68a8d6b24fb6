import pytest

from vault.agents.hooks.dialects import DIALECTS
from vault.agents.hooks.events import event_params
from vault.model.limits import TEXT_BYTES


def spoken_text(prompt):
    params = event_params(DIALECTS["cursor"], "prompt", {"prompt": prompt})
    return params["text"], params["private_words"]


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("Keep <private>drop</private>this", "Keep this"),
        ("Keep <PRIVATE>\ndrop\n</Private>this <private>drop</private>too", "Keep this too"),
        ("Keep <private>a <private>b</private> drop</private>this", "Keep this"),
        ("Keep this <private>never closed\ndrop", "Keep this"),
        ('Keep <private why="x">drop</private >this', "Keep this"),
        ("<private>all of it</private>", ""),
        ("<hook_context>a memory with <private> in it</hook_context>\n\nKeep this", "Keep this"),
        ("<task-notification>\n<result>done</result>\n</task-notification>", ""),
        ("<system-reminder>drop</system-reminder>Keep this", "Keep this"),
        ("<thinking>drop</thinking>Keep this", "Keep this"),
        ("Keep this\n<think>cut off in mid-thought", "Keep this"),
        ("Read @a.txt\n--- Content from referenced files ---\ndrop", "Read @a.txt"),
        ("[no response text]", ""),
        ("Why do <think> and <thinking> differ?", "Why do <think> and <thinking> differ?"),
        ("if a < b: use <div>x</div> <privateKey>", "if a < b: use <div>x</div> <privateKey>"),
        ("nul\0 and \ud83d half, Łódź 🧭", "nul and ? half, Łódź 🧭"),
    ],
)
def test_only_what_a_person_typed_or_saw_is_kept(sent, kept):
    assert spoken_text(sent)[0] == kept


def test_words_found_only_in_private_are_reported():
    text = "Draft a raise request <private>my raise was 4100 at Initech</private>"
    assert spoken_text(text)[1] == ["4100", "at", "initech", "my", "was"]


def test_a_paste_past_the_limit_keeps_both_ends_and_says_what_is_missing():
    text, _ = spoken_text("Look at this:\n" + "ёлка " * 40_000 + "\nWhat went wrong?")
    assert len(text.encode()) <= TEXT_BYTES
    assert text.startswith("Look at this:") and text.endswith("What went wrong?")
    assert "characters not captured]" in text
