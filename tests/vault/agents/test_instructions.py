from vault.agents.mcp.tools import INSTRUCTIONS
from vault.model.briefing import estimate_tokens
from vault.triage.note import note


def test_the_start_says_when_to_read_save_and_correct():
    start = INSTRUCTIONS[:200]
    assert all(f"`{name}`" in start for name in ("context", "recall", "remember", "replaces"))


def test_the_instructions_explain_the_note_and_the_note_is_short():
    longest = note(is_unsaved=True, may_replace=["abcdefghijklmnop"] * 9)
    assert longest.partition(":")[0] in INSTRUCTIONS
    assert "#abcdefgh" in longest
    assert estimate_tokens(longest) <= 60
    assert note(is_unsaved=False, may_replace=[]) == ""
