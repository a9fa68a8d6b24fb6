"""The words that make a conversation temporary. Hooks and transcript importers share them."""

import re

SWITCH = "memvault off"
NOTICE = "Memory is off: this conversation is temporary, so memvault reads and stores nothing."
"""What a hook tells the model, and so what a transcript shows."""

# Plain words, since clients take `/`, `#`, `@` and `!` for their own menus.
# Left as text: compiling it, or importing `patterns`, would slow every prompt's hook.
_ASKED = (
    r"(?im)\A\s*(?:memvault:? off(?![\w-])|/\S*memvault\S{0,3}off\b)"
    r"|^[ \t]*memvault:? off[.! \t\r]*$"
)


def asks_for_temporary(prompt: str) -> bool:
    """Whether the switch opens the prompt, or has a line to itself."""
    return "memvault" in prompt.lower() and re.search(_ASKED, prompt) is not None
