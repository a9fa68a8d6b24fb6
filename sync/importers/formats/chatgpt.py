"""ChatGPT's export: conversations as trees, with memories and instructions hidden in them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from sync.importers.formats import memory_list
from sync.importers.formats.chats import Chat, branch_to, conversation_id, naming
from sync.importers.formats.kinds import guess_kind
from sync.importers.formats.source import Format, Source
from sync.importers.items import Finding, Item, Skip
from sync.importers.line_changes import likeness
from sync.importers.reading.dates import machine_time
from sync.importers.reading.documents import Listing
from sync.importers.reading.json_file import Entry
from sync.importers.reading.json_values import (
    Object,
    as_id,
    as_list,
    as_object,
    as_text,
    as_word,
)
from sync.importers.reading.markdown import Note
from vault.model.record import Kind

NAME = "chatgpt"

# U+E203 and U+E204 bracket text that is shown, so only those two characters go.
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201|【[^【】]*†[^【】]*】|[\ue200-\ue206]")
_SERIES = "chatgpt:memory"
_SETTINGS: tuple[tuple[Kind, str, str], ...] = (
    ("personal", "about_user_message", "user_profile"),
    ("instruction", "about_model_message", "user_instructions"),
)
_WRAPPED = re.compile(r"(?:The user provided|User profile).*?```(.*)```\s*", re.DOTALL)
_FORGET = re.compile(r"(?:please )?(?:forget|delete the memory)\b(?: that| about)?", re.IGNORECASE)
_EXPORT_MARKS = frozenset({"chat.html", "user.json", "users.json", "export_manifest.json"})
_EXPORT_PARTS = re.compile(r"(conversations|projects|memories)(-\d+)?(\.json|\.zip)?")
_PORTAL_CHATS = "user online activity"
_SIDE_FILES = ("shared_conversations.json", "message_feedback.json", "model_comparisons.json")


def opens(path: PurePosixPath, names_in: Listing) -> bool | None:
    """Beside an export's conversations, here or from Claude.ai, lie the user's uploads."""
    name, beside = path.name.lower(), names_in(path.parent)
    if _PORTAL_CHATS in beside:  # The Privacy Portal adds payments, the profile and uploads.
        return name == _PORTAL_CHATS
    if path.parent.name.lower() == _PORTAL_CHATS:
        return name.startswith("conversations")
    is_marked = beside & _EXPORT_MARKS or path.parent.name.lower().startswith("conversations_")
    is_export = is_marked and beside & {"conversations.json", "conversations-000.json"}
    return (
        False if name in _SIDE_FILES or (is_export and not _EXPORT_PARTS.fullmatch(name)) else None
    )


def claims(source: Source) -> bool:
    return any(isinstance(chat.get("mapping"), dict) for chat in source.json.first("conversations"))


def read(source: Source) -> Iterator[Finding]:
    memories = Memories()
    for entry in source.json.entries("conversations"):
        yield from _conversation(entry, memories)
    yield from memories.items()


class Memories:
    """Collects saved memories, which an export shows only as hidden, much repeated messages."""

    def __init__(self) -> None:
        self._saved: dict[str, Item] = {}
        self._settings: dict[tuple[Kind, str], Item] = {}
        self._forgotten: list[Item] = []
        self._snapshots: set[int] = set()

    def collect(self, message: Object, place: str, started: int | None) -> None:
        content = as_object(message.get("content"))
        written = message.get("recipient") == "bio"
        content_type = content.get("content_type")
        if not written and content_type not in ("user_editable_context", "model_editable_context"):
            return
        time = machine_time(message.get("create_time")) or started
        blank = Item(text="", kind="personal", place=place, series=_SERIES, occurred_at=time)
        if content_type == "user_editable_context":
            self._read_settings(message, content, blank)
        elif content_type == "model_editable_context":
            self._read_snapshot(as_text(content.get("model_set_context")), blank)
        elif as_object(message.get("author")).get("role") == "assistant":
            for text in filter(None, map(as_text, as_list(content.get("parts")))):
                if request := _FORGET.match(text):
                    self._forgotten.append(replace(blank, text=text[request.end() :]))
                else:
                    self._save(replace(blank, text=text))

    def items(self) -> Iterator[Finding]:
        yield from sorted(self._settings.values(), key=lambda item: item.changed_at or 0)
        for request in self._forgotten:
            yield Skip(request.place, "asks ChatGPT to forget something, and is no memory")
        for item in self._saved.values():
            if any(_undoes(request, item) for request in self._forgotten):
                yield Skip(item.place, "is a memory that ChatGPT was later asked to forget")
            else:
                yield item

    def _read_settings(self, message: Object, content: Object, blank: Item) -> None:
        clean = as_object(as_object(message.get("metadata")).get("user_context_message_data"))
        for kind, clean_key, wrapped_key in _SETTINGS:
            text = as_text(clean.get(clean_key)) or as_text(content.get(wrapped_key))
            wrapped = _WRAPPED.fullmatch(text)
            if text := wrapped[1].strip() if wrapped else text:
                known = self._settings.get((kind, text))
                times = [
                    blank.occurred_at,
                    *([known.occurred_at, known.changed_at] if known else []),
                ]
                self._settings[kind, text] = replace(
                    blank,
                    text=text,
                    kind=kind,
                    slot=wrapped_key,
                    occurred_at=min(filter(None, times), default=None),
                    changed_at=max(filter(None, times), default=None),
                )

    def _read_snapshot(self, snapshot: str, blank: Item) -> None:
        if hash(snapshot) not in self._snapshots:
            self._snapshots.add(hash(snapshot))
            for entry in memory_list.findings_of(Note.parse(snapshot).body, "mdy"):
                if isinstance(entry, Item):
                    time = entry.occurred_at or blank.occurred_at
                    self._save(replace(blank, text=entry.text, occurred_at=time))

    def _save(self, item: Item) -> None:
        kind = guess_kind(item.text, default="personal")
        self._saved.setdefault(item.text, replace(item, kind=kind, slot=item.text))


def _undoes(request: Item, memory: Item) -> bool:
    is_later = (request.occurred_at or 0) >= (memory.occurred_at or 0)
    return is_later and likeness(request.text, memory.text) >= 0.75


def _conversation(entry: Entry, memories: Memories) -> Iterator[Finding]:
    fields = entry.value
    title = as_text(fields.get("title"))
    given_id = as_id(fields.get("conversation_id")) or as_id(fields.get("id"))
    place = naming(entry.place, given_id, title)
    nodes = {k: v for k, v in as_object(fields.get("mapping")).items() if isinstance(v, dict)}
    if not nodes:
        yield Skip(place, "has no `mapping` of messages", damaged=True)
        return
    if fields.get("is_do_not_remember") is True:
        yield Skip(place, "was kept out of memory in ChatGPT")
        return
    started = machine_time(fields.get("create_time"))
    chat = Chat(NAME, given_id or conversation_id(title, started), started)
    for node_id, node in nodes.items():
        memories.collect(as_object(node.get("message")), f"message {node_id}", started)

    parents = {node_id: as_id(node.get("parent")) for node_id, node in nodes.items()}
    leaf = as_id(fields.get("current_node"))
    found = False
    for node_id in branch_to(leaf if leaf in nodes else _newest_leaf(nodes, parents), parents):
        message = nodes[node_id].get("message")
        if message is None:
            continue
        if not _is_whole(message):
            found = True
            yield Skip(f"{place}, message {node_id[:60]}", "is malformed", damaged=True)
        elif text := _visible_text(message):
            found = True
            speaker, time = as_word(message["author"]["role"]), message.get("create_time")
            yield from chat.turn(node_id, speaker, text, f"message {node_id}", time)
    if not found:
        yield Skip(place, "has no visible message")


def _newest_leaf(nodes: dict[str, Object], parents: dict[str, str]) -> str:
    inner = set(parents.values())
    leaves = [node_id for node_id in nodes if node_id not in inner] or list(nodes)
    return max(
        reversed(leaves),
        key=lambda leaf: (
            machine_time(as_object(nodes[leaf].get("message")).get("create_time")) or 0
        ),
    )


def _is_whole(message: object) -> bool:
    if not isinstance(message, dict) or not isinstance(message.get("author"), dict):
        return False
    content = message.get("content") or {}
    return isinstance(content, dict) and isinstance(content.get("parts") or [], list)


def _visible_text(message: Object) -> str:
    content = as_object(message.get("content"))
    if (
        as_word(message["author"].get("role")) not in ("user", "assistant")
        or message.get("recipient") not in ("all", None)
        or as_object(message.get("metadata")).get("is_visually_hidden_from_conversation")
        or content.get("content_type") not in ("text", "multimodal_text")
    ):
        return ""
    parts = (
        part.get("text") if as_object(part).get("content_type") == "audio_transcription" else part
        for part in as_list(content.get("parts"))
    )
    return _CITATION.sub("", "\n\n".join(filter(None, map(as_text, parts)))).strip()


FORMAT = Format(NAME, claims, read, is_json=True, entry_keys=("mapping",), opens=opens)
