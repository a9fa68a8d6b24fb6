"""Gemini CLI's chats: one JSON object, or in newer releases a log of changes to it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from sync.importers.formats.chats import TEMPORARY, Chat, is_temporary, project_at
from sync.importers.formats.source import Format, Places, Source
from sync.importers.items import Finding, Skip
from sync.importers.reading.dates import machine_time
from sync.importers.reading.documents import Document, Listing
from sync.importers.reading.json_file import Entry
from sync.importers.reading.json_values import Object, as_id, as_object, as_text, as_word, objects

NAME = "gemini"

_SPEAKERS = {"user": "user", "gemini": "assistant"}


def claims(source: Source) -> bool:
    return source.json.has("sessionId", "projectHash")


def read(source: Source) -> Iterator[Finding]:
    header = next(record for record in source.json.samples if "projectHash" in record)
    if header.get("kind") == "subagent":
        yield Skip("", "is a subagent's session, in which no person took part")
        return
    messages = _messages(source)
    prompts = [message for _, message in messages.values() if message.get("type") == "user"]
    if any(is_temporary(_shown(prompt), _hook_context(prompt)) for prompt in prompts):
        yield TEMPORARY
        return
    started, project = machine_time(header.get("startTime")), _project(source.document)
    chat = Chat(NAME, as_id(header.get("sessionId")), started, project, is_hooked=True)
    for key, (place, message) in messages.items():
        if speaker := _SPEAKERS.get(as_word(message.get("type"))):
            # Only a headless run puts a hook's context in front of the prompt.
            is_headless = _text(message.get("content")).startswith("<hook_context>")
            for item in chat.turn(key, speaker, _shown(message), place, message.get("timestamp")):
                yield replace(item, is_headless=is_headless)


def _messages(source: Source) -> dict[str, Entry]:
    """A message is written again whenever it changes, and a rewind takes back all from one on."""
    messages: dict[str, Entry] = {}
    for place, record in source.json.entries("messages"):
        rewound = as_id(record.get("$rewindTo"))
        while rewound in messages:
            messages.popitem()
        for message in (record, *objects(as_object(record.get("$set", record)).get("messages"))):
            if "content" in message:
                messages[as_id(message.get("id")) or place] = Entry(place, message)
    return messages


def _shown(message: Object) -> str:
    """`content` holds a command's template and attached files, and `displayContent` neither."""
    return _text(message.get("displayContent") or message.get("content"))


def _text(content: object) -> str:
    parts = content if isinstance(content, list) else [content]
    spoken = (part for part in parts if not as_object(part).get("thought"))
    return "\n".join(filter(None, (as_text(as_object(part).get("text", part)) for part in spoken)))


def _hook_context(prompt: Object) -> str:
    return "".join(_text(prompt.get("content")).split("<hook_context>")[1:])


def _project(document: Document) -> str | None:
    with suppress(OSError, ValueError):
        marker = Path(document.path.parent.parent, ".project_root")
        return project_at(marker.read_text("utf-8").strip()) if document.on_disk else None
    return None


def places(home: Path, environment: Mapping[str, str]) -> Places:
    folder = Path(environment.get("GEMINI_CLI_HOME") or home, ".gemini")
    yield "Gemini CLI", "instructions", [folder / "GEMINI.md"]
    yield "Gemini CLI", "transcripts", folder.glob("tmp/*/chats/session-*")


def opens(path: PurePosixPath, names_in: Listing) -> bool | None:
    name = path.name.lower()
    if path.parent.name == ".gemini":
        return name in ("gemini.md", "tmp")
    if path.parts[-4:-2] == (".gemini", "tmp") or ".project_root" in names_in(path.parent):
        return name == "chats"
    return name == ".gemini" or None


FORMAT = Format(NAME, claims, read, is_json=True, opens=opens, places=places)
