"""Reduce a prompt or a reply to what a person typed, pasted or saw.

Hooks, importers and programs on the socket share this filter. A paste stays in the text as context,
and `turns.own_words` tells it from what was typed. A hook loads this module for every event,
so it does without `typing`, and its patterns are compiled only when they are used.
"""

import re

# Blocks that clients wrap around their own additions: context, tool output and reasoning.
_MACHINE_TAGS = (
    r"(?:hook|session|environment)_context|system[-_]reminder|task-notification|hook_prompt"
    r"|local-command-\w+|bash-(?:stdout|stderr)|tool_(?:result|use|call|output)|function_results"
    r"|ide_selection|ide_opened_file|thinking|think|memvault-briefing"
)
# In a prompt there are more: commands, notices, other agents' messages and injected memories.
_PROMPT_TAGS = (
    rf"{_MACHINE_TAGS}|(?:bash|command)-[a-z-]{{1,20}}|user-prompt-submit-hook|skill|heartbeat"
    r"|user_(?:action|shell_command|info|rules)|turn_aborted|current_datetime|reminder"
    r"|(?:scheduled|coordinator)[-_]task|codex_delegation|webhook-payload|attached_files"
    r"|(?:agent|teammate|peer|cross-session|non-user|system)[-_]message|system[-_]note"
    r"|[\w-]{1,40}[-_](?:notifications?|reminder|context|instructions|memories|memory)"
)
# How a prompt begins that a client or another agent wrote as a whole.
_NOTICE = r"""(?x)\[(?:SYSTEM\b|Request\ interrupted|[Ss]ystem\ (?i:message|notification)|cron:
        |(?i:scheduled\ (?:task|prompt)|automated\ message|inter-session\ message))
    |Caveat:\ The\ messages\ below|This\ session\ is\ being\ continued\ from\ a\ previous
    |(?:Another\ Claude|A\ peer)\ session\ sent\ a\ message|\w*Stop\ hook\ feedback:
    |Base\ directory\ for\ this\ skill:|Invoke\ the\ \S+\ skill\ and\ follow\ it\ exactly
    |Unknown\ (?:skill|slash\ command):|\#\ AGENTS\.md\ instructions|Read\ HEARTBEAT\.md\ if
    |Here\ is\ (?:a\ summary\ of\ changes\ in\ )?the\ user's\ editor\ context
    |System:\ (?:Please\ continue|Potential\ loop|\[\d)|Continue\ from\ where\ you\ left\ off\.$"""
_LATER_NOTICE = "\n[SYSTEM NOTIFICATION"
_EDITOR_PREAMBLE = r"(?ms)\A.*?^## My request(?: for Codex)?:"
_TYPED_WRAPPER = r"</?(?:user_query|userRequest)>"
_REFERENCED_FILES = "--- Content from referenced files ---"
_NO_REPLY = "[no response text]"
_MOST_PRIVATE_WORDS = 500


class Spoken:
    def __init__(self, text: str, private_words: list[str]) -> None:
        self.text = text
        """What may be stored."""
        self.private_words = private_words
        """The words that occur only inside `<private>` tags, which a reply may repeat."""


def spoken_text(text: str, speaker: str = "user") -> Spoken:
    # Machine text goes first: a file or a memory in it may hold a tag that the user never typed.
    text = text.partition(_REFERENCED_FILES)[0].replace(_NO_REPLY, "").strip()
    if speaker == "user" and "## My request" in text and "<pasted_content" not in text:
        text = re.sub(_EDITOR_PREAMBLE, "", text)
    private = ""
    if "<" in text:
        tags = _PROMPT_TAGS if speaker == "user" else _MACHINE_TAGS
        text = _split_blocks(text, tags, allow_mentions=True)[0]
        text = re.sub(_TYPED_WRAPPER, "", text)
        text, private = _split_blocks(text, "private", allow_mentions=False)
    if speaker == "user":
        text = text.partition(_LATER_NOTICE)[0].strip()
        text = "" if is_notice(text) else text
    words = sorted(_words(private) - _words(text)) if private else []
    return Spoken(text.strip(), words[:_MOST_PRIVATE_WORDS])


def is_notice(text: str) -> bool:
    return re.match(_NOTICE, text) is not None


def _split_blocks(text: str, names: str, *, allow_mentions: bool) -> tuple[str, str]:
    """Separate `text` into what is outside and inside the named tags, which may nest.

    A block that is never closed runs to the end. With `allow_mentions`, such a tag in mid-line
    is someone writing about the tag.
    """
    tags = list(re.finditer(rf"<\s?(/?)\s?({names})(?:\s[^<>]{{0,1000}})?>", text, re.IGNORECASE))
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
