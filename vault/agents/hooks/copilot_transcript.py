"""Copilot CLI and VS Code give a hook no reply, only the path of the conversation's event log."""

import os
import time

from vault.agents.hooks.dialects import Json, text_field
from vault.agents.hooks.payload import parse_payload

_TAIL_BYTES = 2_000_000
_PATIENCE_SECONDS = 0.8


def last_reply(path: str, *, lags: bool) -> str:
    """With `lags`, wait for the log to reach this very hook, or it could end in an older reply."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    lines = _tail(path)
    while lags and not _has_caught_up(lines):
        if time.monotonic() > deadline:
            return ""
        time.sleep(0.03)
        lines = _tail(path)
    for line in lines:
        event = parse_payload(line) or {}
        data = event.get("data")
        if event.get("agentId") or not isinstance(data, dict):
            continue
        if event.get("type") == "user.message":
            break
        if event.get("type") == "assistant.message" and text_field(data, "content"):
            return text_field(data, "content")
    return ""


def _tail(path: str) -> list[bytes]:
    """Newest first."""
    if not os.path.isfile(path):
        return []
    with open(path, "rb") as log:
        log.seek(max(0, os.path.getsize(path) - _TAIL_BYTES))
        return log.read().splitlines()[::-1]


def _has_caught_up(lines: list[bytes]) -> bool:
    latest = next((line for line in lines if b'"hookType":"agentStop"' in line), b"")
    event: Json = parse_payload(latest) or {}
    return event.get("type") == "hook.start"
