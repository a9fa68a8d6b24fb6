"""Reduce a prompt or a reply to the words that a person typed or saw."""

import re

from vault.model.limits import TEXT_BYTES

# Blocks that clients wrap around their own additions: context, tool output and reasoning.
_MACHINE_TAGS = (
    "hook_context|session_context|system-reminder|system_reminder|task-notification|hook_prompt"
    "|environment_context|local-command-stdout|local-command-stderr|local-command-caveat"
    "|bash-stdout|bash-stderr|tool_result|tool_use|tool_call|tool_output|function_results"
    "|ide_selection|ide_opened_file|thinking|think|memvault-briefing"
)
_REFERENCED_FILES = "--- Content from referenced files ---"
_NO_REPLY = "[no response text]"
_MOST_PRIVATE_WORDS = 500


def spoken_text(text: str) -> tuple[str, list[str]]:
    """Return what may be stored, and the words that occur only inside `<private>` tags."""
    text = text.encode("utf-8", "replace").decode().replace("\0", "")
    # Machine text goes first: a file or a memory in it may hold a tag that the user never typed.
    text = text.partition(_REFERENCED_FILES)[0].replace(_NO_REPLY, "")
    private = ""
    if "<" in text:
        text = _split_blocks(text, _MACHINE_TAGS, allow_mentions=True)[0]
        text, private = _split_blocks(text, "private", allow_mentions=False)
    text = _within_limit(text.strip())
    return text, sorted(_words(private) - _words(text))[:_MOST_PRIVATE_WORDS] if private else []


def _split_blocks(text: str, names: str, *, allow_mentions: bool) -> tuple[str, str]:
    """Separate `text` into what is outside and inside the named tags, which may nest.

    A block that is never closed runs to the end. With `allow_mentions`, such a tag in mid-line
    is someone writing about the tag.
    """
    tags = list(re.finditer(rf"<\s?(/?)\s?({names})(?:\s[^<>]{{0,300}})?>", text, re.IGNORECASE))
    last_closed = {tag[2].lower(): tag.start() for tag in tags if tag[1]}
    outside: list[str] = []
    inside: list[str] = []
    position = depth = 0
    open_name = ""
    for tag in tags:
        closes, name, at = bool(tag[1]), tag[2].lower(), tag.start()
        if depth and name == open_name:
            depth += -1 if closes else 1
            if depth == 0:
                inside.append(text[position : tag.start()])
                position = tag.end()
        elif not depth and not closes:
            is_mention = at > 0 and text[at - 1] != "\n" and last_closed.get(name, 0) < at
            if not (allow_mentions and is_mention):
                outside.append(text[position:at])
                position, depth, open_name = tag.end(), 1, name
    (inside if depth else outside).append(text[position:])
    return "".join(outside), " ".join(inside)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{2,64}", text.lower()))


def _within_limit(text: str) -> str:
    """A turn past the limit is a paste. What its author wrote stands before or after it."""
    encoded = text.encode()
    if len(encoded) <= TEXT_BYTES:
        return text
    keep = TEXT_BYTES // 4
    # Whole words only, so that no fragment of a credential escapes the vault's masking.
    start = encoded[:keep].decode(errors="ignore").rsplit(None, 1)[0]
    end = encoded[-keep:].decode(errors="ignore").split(None, 1)[-1]
    left_out = len(text) - len(start) - len(end)
    return f"{start}\n[{left_out:,} characters not captured]\n{end}"
