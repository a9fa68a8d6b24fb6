"""What the user wrote inside `<private>` stays out of the replies that repeat it."""

import re
from collections.abc import Collection

from vault.model.secrets import mask_secrets
from vault.recall.english import STOP_WORDS


class PrivateWords:
    """Those of one conversation."""

    def __init__(self) -> None:
        self._words: set[str] = set()

    def note_prompt(self, words: Collection[str]) -> None:
        """Numbers stay private throughout. Plain words are common, and do so for one reply."""
        numbers = {word for word in self._words if any(map(str.isdigit, word))}
        self._words = numbers | (set(words) - STOP_WORDS)

    def masked(self, reply: str) -> str:
        if not self._words:
            return reply
        whole_secrets_masked = mask_secrets(reply)
        return re.sub(r"\w+", self._masked_word, whole_secrets_masked)

    def _masked_word(self, word: re.Match[str]) -> str:
        return "…" if word[0].lower() in self._words else word[0]
