"""A briefing: what is true now, what is unfinished, what happened last, and what is allowed."""

from vault.model.briefing.echo import split_echo
from vault.model.briefing.lines import SHORT_ID, Entry, Part, entries_for, quoted
from vault.model.briefing.page import CLOSING, OPENING, Briefing, compile_briefing, estimate_tokens

__all__ = [
    "CLOSING",
    "OPENING",
    "SHORT_ID",
    "Briefing",
    "Entry",
    "Part",
    "compile_briefing",
    "entries_for",
    "estimate_tokens",
    "quoted",
    "split_echo",
]
