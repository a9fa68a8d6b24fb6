"""A secret or a `<private>` word in a prompt stays out of the replies that repeat it."""

import re
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field

from vault.model.secrets import find_secrets, mask_secrets
from vault.model.wording import topic_words

_WORD = re.compile(r"[^\W_]{2,}")
_MOST_WORDS = 1000
_BRIEF = 12
"""Words. Masking all those of a longer passage for good would leave little of later replies."""
_UNCOMMON = 7
"""Letters. A shorter word stays private only where it is written as a name."""


@dataclass
class PrivateWords:
    """Those of one conversation. `disguise` lets the vault keep digests in place of words."""

    disguise: Callable[[str], Hashable] = str
    lasting: set[Hashable] = field(default_factory=set)
    """Secrets, numbers, names and uncommon words, which stay private throughout."""
    passing: set[Hashable] = field(default_factory=set)
    """Plain words. They are common, so they are private for one reply."""

    def note_prompt(self, prompt: str, private: Collection[str]) -> None:
        """`private` has the words that were inside `<private>` tags, and are not in `prompt`."""
        secrets = [_words(prompt[found.start : found.end]) for found in find_secrets(prompt)]
        words = _words(" ".join(private)).union(*secrets)
        whole = set().union(*(secret for secret in secrets if len(secret) == 1))
        lasting = {word for word in words if word in whole or any(map(str.isdigit, word))}
        names = set()
        if len(words) <= _BRIEF:
            lasting |= {word for word in words if len(word) >= _UNCOMMON or len(words) == 1}
            names = {word.capitalize() for word in words}
        if len(self.lasting) < _MOST_WORDS:
            self.lasting |= set(map(self.disguise, lasting | names))
        self.passing = set(map(self.disguise, words - lasting))

    def masked(self, reply: str) -> str:
        hidden = self.lasting | self.passing
        if not hidden:
            return reply

        def shown(word: re.Match[str]) -> str:
            is_hidden = any(self.disguise(form) in hidden for form in {word[0].lower(), word[0]})
            return "…" if is_hidden else word[0]

        # Secrets go first, since one with a word cut out of it might no longer be recognised.
        return _WORD.sub(shown, mask_secrets(reply))


def _words(text: str) -> set[str]:
    return {word for word in _WORD.findall(text.lower()) if topic_words(word)}
