"""Which conversations the user has made temporary.

Each has an empty file in the vault's folder, so the switch works while the vault is locked or the
daemon is down, and still holds when the conversation is resumed.
"""

import os

from memvault.home import Home


def is_marked(home: Home, conversation: str) -> bool:
    return bool(conversation) and os.path.exists(_mark_of(home, conversation))


def mark(home: Home, conversation: str) -> None:
    path = _mark_of(home, conversation)
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))


def _mark_of(home: Home, conversation: str) -> str:
    name = conversation.encode(errors="replace")[-120:].hex()
    return os.path.join(home.path, "temporary", name)
