"""GitHub Copilot's chats: the events of its CLI, and the sessions that VS Code keeps."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from sync.importers.formats.chats import TEMPORARY, Chat, is_temporary, project_at
from sync.importers.formats.source import Format, Places, Source
from sync.importers.items import Finding
from sync.importers.reading.dates import machine_time
from sync.importers.reading.documents import Document, Listing
from sync.importers.reading.json_values import (
    Object,
    as_id,
    as_list,
    as_object,
    as_text,
    objects,
)

NAME = "copilot"

_SPEAKERS = {"user.message": "user", "assistant.message": "assistant"}
_EDITOR_FOLDERS = (".config", "Library/Application Support")


def claims(source: Source) -> bool:
    return any(
        (record.get("type") in ("session.start", *_SPEAKERS) and "data" in record)
        or {"requests", "responderUsername"} <= as_object(record.get("v", record)).keys()
        or {"requests", "sessionId"} <= as_object(record.get("v", record)).keys()
        for record in source.json.samples
    )


def read(source: Source) -> Iterator[Finding]:
    return _cli_session(source) if source.json.has("type", "data") else _editor_session(source)


def _cli_session(source: Source) -> Iterator[Finding]:
    if any(_is_temporary(entry.value) for entry in source.json.entries()):
        yield TEMPORARY
        return
    path = source.document.path
    chat = Chat(NAME, path.parent.name if path.stem == "events" else path.stem, is_hooked=True)
    for place, event in source.json.entries():
        fields = event | as_object(event.get("data"))
        if event.get("type") == "session.start":
            chat.id = as_id(fields.get("sessionId")) or chat.id
            chat.project = project_at(as_text(as_object(fields.get("context")).get("cwd")))
        speaker = _SPEAKERS.get(as_text(event.get("type")))
        # Skills, autopilot and sub-agents write messages too.
        is_automated = fields.get("source") not in (None, "user") or any(
            map(fields.get, ("agentId", "parentToolCallId", "isAutopilotContinuation"))
        )
        if speaker and not is_automated:
            slot, text = as_id(event.get("id")) or place, as_text(fields.get("content"))
            yield from chat.turn(slot, speaker, text, place, event.get("timestamp"))


def _is_temporary(event: Object) -> bool:
    sort, data = as_text(event.get("type")), as_object(event.get("data"))
    if sort == "user.message":
        return is_temporary(as_text(data.get("content")), data.get("transformedContent"))
    return sort.startswith(("hook.", "system.")) and is_temporary(from_hooks=data)


def _editor_session(source: Source) -> Iterator[Finding]:
    session = _replayed(source)
    requests = objects(session.get("requests"))
    prompts = [as_text(as_object(request.get("message")).get("text")) for request in requests]
    if any(map(is_temporary, prompts)):
        yield TEMPORARY
        return
    chat_id = as_id(session.get("sessionId")) or source.document.path.stem
    started, project = machine_time(session.get("creationDate")), _project(source.document)
    chat = Chat(NAME, chat_id, started, project, is_hooked=True)
    for number, (request, prompt) in enumerate(zip(requests, prompts, strict=True), 1):
        place, time = f"request {number}", request.get("timestamp")
        slot = as_id(request.get("requestId")) or place
        if not request.get("isSystemInitiated"):
            yield from chat.turn(slot, "user", prompt, place, time)
        reply = "".join(map(_shown, objects(request.get("response"))))
        yield from chat.turn(f"{slot} reply", "assistant", reply, place, time)


def _shown(part: Object) -> str:
    """A reply comes in parts. Those with no `kind` are its text, and a reference names a file."""
    if part.get("kind") == "inlineReference":
        reference = as_object(part.get("inlineReference"))
        name = part.get("name") or reference.get("name") or reference.get("path")
        return as_text(name).rpartition("/")[2]
    text = part.get("value")
    return text if isinstance(text, str) and "kind" not in part else ""


def _replayed(source: Source) -> Object:
    """A log holds the session (kind 0), then values to set (1) or append (2) at the path `k`."""
    session: Object = {}
    for _, change in source.json.entries():
        path, value = as_list(change.get("k")), change.get("v", change)
        if not path:
            session = as_object(value)
            continue
        with suppress(LookupError, TypeError):  # The change that it builds on was damaged.
            holder: Any = session
            for key in path[:-1]:
                holder = holder[key]
            if change.get("kind") == 2:
                kept = as_list(as_object(holder).get(path[-1]))[: change.get("i")]
                value = kept + as_list(change.get("v"))
            holder[path[-1]] = value
    return session


def _project(document: Document) -> str | None:
    with suppress(OSError, ValueError):
        workspace = Path(document.path.parent.parent, "workspace.json")
        folder = as_text(as_object(json.loads(workspace.read_bytes())).get("folder"))
        return project_at(unquote(folder.removeprefix("file://")))
    return None


def places(home: Path, environment: Mapping[str, str]) -> Places:
    folder = Path(environment.get("COPILOT_HOME") or home / ".copilot")
    yield "Copilot", "instructions", [folder / "copilot-instructions.md"]
    yield "Copilot", "transcripts", folder.glob("session-state/*/events.jsonl")
    chats = (
        home.glob(f"{up}/Code*/User/workspaceStorage/*/chatSessions/*") for up in _EDITOR_FOLDERS
    )
    yield "Copilot", "chats in VS Code", [chat for found in chats for chat in found]


def opens(path: PurePosixPath, names_in: Listing) -> bool | None:
    name, beside = path.name.lower(), names_in(path.parent)
    if path.parent.name == ".copilot":
        return name in ("copilot-instructions.md", "session-state")
    if path.parent.parent.name == "session-state" or {"events.jsonl", "workspace.yaml"} <= beside:
        return name == "events.jsonl"
    if path.parent.parent.name == "workspaceStorage":
        return name == "chatsessions"
    return name == ".copilot" or None


FORMAT = Format(NAME, claims, read, is_json=True, opens=opens, places=places)
