"""Claude.ai's export: conversations, memory and projects, each in files of its own."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from sync.importers.formats import markdown
from sync.importers.formats.chats import Chat, branch_to, conversation_id, naming
from sync.importers.formats.source import Format, Source
from sync.importers.items import Context, Finding, Item, Notice, Skip
from sync.importers.reading.dates import machine_time
from sync.importers.reading.json_file import Entry
from sync.importers.reading.json_values import (
    Object,
    as_id,
    as_list,
    as_object,
    as_text,
    as_word,
    joined_text,
    objects,
)
from sync.importers.reading.markdown import Note
from vault.model.record import Kind

NAME = "claude-ai"

_ROOT = "00000000-0000-4000-8000-000000000000"
_MEMORY_KEYS = ("conversations_memory", "project_memories", "memory_files")
_SPEAKERS = {"human": "user", "assistant": "assistant"}
_TOOL_PLACEHOLDER = re.compile(
    r"```\s*This block is not supported on your current device.*?```", re.DOTALL
)
_STATED = re.compile(r"\[stated\]\s*")
_PROJECT_FIELDS: dict[str, Kind] = {"description": "fact", "prompt_template": "instruction"}


def claims(source: Source) -> bool:
    keys = ("chat_messages", "data_files", *_MEMORY_KEYS)
    is_export = any(key in entry for entry in source.json.first("conversations") for key in keys)
    return is_export or source.json.has("prompt_template", "docs")


def read(source: Source) -> Iterator[Finding]:
    for entry in source.json.entries("conversations"):
        if "data_files" in entry.value:
            yield Notice(
                "is the manifest of a Claude.ai export, and holds only links. "
                "Download the zips that it lists into one folder, and import that folder."
            )
        elif any(key in entry.value for key in _MEMORY_KEYS):
            yield from _memory(entry.value, source.context)
        elif "prompt_template" in entry.value or "docs" in entry.value:
            yield from _project(entry, source.context)
        else:
            yield from _conversation(entry)


def _conversation(entry: Entry) -> Iterator[Finding]:
    fields = entry.value
    title, given_id = as_text(fields.get("name")), as_id(fields.get("uuid"))
    place = naming(entry.place, given_id, title)
    listed = fields.get("chat_messages")
    if not isinstance(listed, list):
        yield Skip(place, "has no list of `chat_messages`", damaged=True)
        return
    messages: dict[str, Object] = {}
    parents: dict[str, str] = {}
    for number, message in enumerate(listed, 1):
        key = as_id(as_object(message).get("uuid")) or str(number)
        # A malformed message still joins those around it.
        parents[key] = as_id(as_object(message).get("parent_message_uuid"))
        if as_word(as_object(message).get("sender")) in _SPEAKERS:
            messages.setdefault(key, message)
        else:
            yield Skip(f"{place}, message {number}", "is malformed", damaged=True)
    started = machine_time(fields.get("created_at"))
    chat = Chat(NAME, given_id or conversation_id(title, started), started)
    found = len(messages) < len(listed)
    for key in _active_branch(messages, parents):
        if text := _visible_text(messages[key]):
            found = True
            speaker = _SPEAKERS[as_word(messages[key]["sender"])]
            yield from chat.turn(
                key, speaker, text, f"message {key}", messages[key].get("created_at")
            )
    if not found:
        yield Skip(place, "has no visible message")


def _active_branch(messages: dict[str, Object], parents: dict[str, str]) -> list[str]:
    """Older exports name no parents, and hold only the thread that was on screen."""
    roots = (_ROOT, "", next(iter(parents.values()), ""))
    # Where a parent is lost altogether, the message before stands in for it.
    for before, key in pairwise(list(parents)):
        if parents[key] not in parents and parents[key] not in roots:
            parents[key] = before
    inner = set(parents.values())
    leaves = [key for key in reversed(parents) if key not in inner]
    if not leaves or inner.isdisjoint(messages):
        return list(messages)
    newest = max(leaves, key=lambda key: machine_time(messages.get(key, {}).get("created_at")) or 0)
    return [key for key in branch_to(newest, parents) if key in messages]


def _visible_text(message: Object) -> str:
    # Beside `content`, `text` is a rendering that can include hidden thinking.
    if message.get("content"):
        return joined_text(message["content"], "text")
    return _TOOL_PLACEHOLDER.sub("", as_text(message.get("text"))).strip()


def _memory(memory: Object, context: Context) -> Iterator[Item]:
    account = f"{NAME}:{as_id(memory.get('account_uuid'))}"

    def items(text: object, place: str, default: Kind) -> Iterator[Item]:
        note = Note.parse(_STATED.sub("", as_text(text)))
        for item in markdown.items_of(note.blocks, default):
            yield replace(item, series=f"{account}:{place}", place=f"{place}, {item.place}")

    yield from items(memory.get("conversations_memory"), "conversations_memory", "personal")
    for project_id, text in as_object(memory.get("project_memories")).items():
        project = context.project_names.get(project_id) or f"claude-{project_id[:8]}"
        for item in items(text, f"project {project_id}", "fact"):
            yield replace(item, project=project)
    for file in objects(memory.get("memory_files")):
        time = machine_time(file.get("updated_at"))
        for item in items(file.get("content"), as_text(file.get("path")), "fact"):
            yield replace(item, occurred_at=time, changed_at=time)


def _project(entry: Entry, context: Context) -> Iterator[Finding]:
    project = entry.value
    project_id = as_id(project.get("uuid"))
    name = as_text(project.get("name")) or f"claude-{project_id[:8]}"
    context.project_names[project_id] = name
    place = f"project {project_id or entry.place}"
    if project.get("is_starter_project"):
        yield Skip(place, "is Claude's own example project")
        return
    for field, kind in _PROJECT_FIELDS.items():
        if text := as_text(project.get(field)):
            yield Item(
                text=text,
                kind=kind,
                place=f"{place}, {field}",
                series=f"{NAME}:{project_id or name}",
                slot=field,
                occurred_at=machine_time(project.get("created_at")),
                changed_at=machine_time(project.get("updated_at")),
                project=name,
            )
    for number, _ in enumerate(as_list(project.get("docs")), 1):
        yield Skip(f"{place}, document {number}", "is an uploaded file, not a memory")


FORMAT = Format(NAME, claims, read, is_json=True, entry_keys=("chat_messages", "prompt_template"))
