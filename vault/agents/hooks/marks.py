"""What a hook must know about a conversation while the vault is locked or the daemon is down.

Each mark is an empty file in the vault's folder, so it also holds when the conversation is resumed.
"""

import os

from memvault.home import Home

TEMPORARY = "temporary"
"""The user has turned memory off in it."""
UNSEEN_SECRET = "unseen-secret"
"""The vault missed a prompt with a secret or private text, and cannot mask that in replies."""


def is_marked(home: Home, conversation: str, mark: str) -> bool:
    return bool(conversation) and os.path.exists(_path(home, conversation, mark))


def set_mark(home: Home, conversation: str, mark: str) -> None:
    path = _path(home, conversation, mark)
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))


def was_told(transcript: str, notice: str) -> bool:
    if not os.path.isfile(transcript):
        return False
    with open(transcript, "rb") as lines:
        return any(notice.encode() in line for line in lines)


def _path(home: Home, conversation: str, mark: str) -> str:
    return os.path.join(home.path, mark, conversation.encode(errors="replace")[-120:].hex())
