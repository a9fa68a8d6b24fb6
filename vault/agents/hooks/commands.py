"""Gemini CLI and OpenCode 2 give a hook a slash command's template, as if it had been typed."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from vault.agents.hooks.dialects import Json, text_field

_PLACEHOLDER = r"\{\{args\}\}|[!@]\{(?:[^{}]|\{+[^{}]*\}+)*+\}|\$ARGUMENTS|\$\d+|!`[^`]*`"
_FRONT_MATTER = r"(?s)\A---\s.*?\n---"
_TELLING_CHARS = 15


def typed_in_gemini(payload: Json, folder: str | None) -> str:
    prompt = text_field(payload, "prompt")
    typed = _last_typed(text_field(payload, "transcript_path"), text_field(payload, "session_id"))
    if typed.startswith("/"):
        return typed
    if typed and typed in prompt:
        return prompt
    home = os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~")
    roots = filter(None, (folder, home))
    return _unexpanded(prompt, (os.path.join(root, ".gemini", "commands") for root in roots))


def typed_in_opencode(payload: Json, folder: str | None) -> str:
    settings = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    roots = [os.path.join(settings, "opencode")]
    while folder and folder != os.path.dirname(folder):
        roots.append(os.path.join(folder, ".opencode"))
        folder = os.path.dirname(folder)
    folders = (os.path.join(root, name) for root in roots for name in ("commands", "command"))
    return _unexpanded(text_field(payload, "prompt"), folders)


def _unexpanded(prompt: str, folders: Iterable[str]) -> str:
    """The command that the prompt was made from, or else the prompt."""
    for folder in folders:
        for name, template in _templates(folder):
            fixed = [part.strip() for part in re.split(_PLACEHOLDER, template)]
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
        for name, suffix in map(os.path.splitext, names):
            if suffix in (".toml", ".md"):
                path = os.path.join(folder, name + suffix)
                with suppress(OSError, ValueError), open(path, encoding="utf-8-sig") as file:
                    yield name, _template_in(file.read(), suffix)


def _template_in(text: str, suffix: str) -> str:
    if suffix == ".md":
        return re.sub(_FRONT_MATTER, "", text)
    import tomllib  # Late: most people have no commands, and every prompt waits for this.

    return text_field(tomllib.loads(text), "prompt")
