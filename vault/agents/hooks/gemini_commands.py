"""Gemini CLI gives a hook a slash command's expanded template, as if the user had typed that."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress

from vault.agents.hooks.dialects import Json, text_field

_PLACEHOLDER = re.compile(r"\{\{args\}\}|[!@]\{(?:[^{}]|\{+[^{}]*\}+)*+\}")
_TELLING_CHARS = 15


def unexpanded(payload: Json, folder: str | None) -> str:
    """The command that the prompt was made from, or else the prompt."""
    prompt = text_field(payload, "prompt")
    typed = _last_typed(text_field(payload, "transcript_path"), text_field(payload, "session_id"))
    if typed.startswith("/"):
        return typed
    if typed and typed in prompt:
        return prompt
    home = os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~")
    for root in filter(None, (folder, home)):
        for name, template in _templates(os.path.join(root, ".gemini", "commands")):
            fixed = [part.strip() for part in _PLACEHOLDER.split(template)]
            if sum(map(len, fixed)) >= _TELLING_CHARS and all(part in prompt for part in fixed):
                return f"/{name}"
    return prompt


def _last_typed(transcript: str, session: str) -> str:
    """An interactive session logs each input as it was typed, just before it is sent."""
    path = os.path.join(os.path.dirname(os.path.dirname(transcript)), "logs.json")
    if transcript and os.path.isfile(path):
        with suppress(OSError, ValueError, TypeError, AttributeError), open(path, "rb") as log:
            ours = (line for line in reversed(json.load(log)) if line.get("sessionId") == session)
            return text_field(next(ours, {}), "message").strip()
    return ""


def _templates(commands: str) -> Iterator[tuple[str, str]]:
    for folder, _, names in os.walk(commands):
        for name in (name for name in names if name.endswith(".toml")):
            import tomllib  # Late: most people have no commands, and every prompt waits for this.

            with suppress(OSError, ValueError), open(os.path.join(folder, name), "rb") as file:
                yield name.removesuffix(".toml"), text_field(tomllib.load(file), "prompt")
