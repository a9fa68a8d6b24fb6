"""ChatGPT's export: conversations as trees, with memories and instructions hidden in them."""

import re
from collections.abc import Iterator

from sync.importers.formats.chatgpt_memory import Memories
from sync.importers.formats.source import Source
from sync.importers.formats.threads import branch_to, conversation_id, naming
from sync.importers.items import Finding, Skip, turn
from sync.importers.reading.dates import machine_time
from sync.importers.reading.json_file import (
    Entry,
    Object,
    as_id,
    as_list,
    as_object,
    as_text,
    as_word,
    objects,
)

NAME = "chatgpt"

# U+E203 and U+E204 bracket text that is shown, so only those two characters go.
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201|【[^【】]*†[^【】]*】|[\ue200-\ue206]")


def claims(source: Source) -> bool:
    wrapped = objects(source.json.top.get("conversations"))
    return any(isinstance(x.get("mapping"), dict) for x in (*source.json.samples, *wrapped))


def read(source: Source) -> Iterator[Finding]:
    memories = Memories()
    for entry in source.json.entries(
        "conversations" if "conversations" in source.json.top else None
    ):
        if isinstance(entry, Skip):
            yield entry
        else:
            yield from _conversation(entry, memories)
    yield from memories.items()


def _conversation(entry: Entry, memories: Memories) -> Iterator[Finding]:
    chat = entry.value
    title = as_text(chat.get("title"))
    given_id = as_id(chat.get("conversation_id")) or as_id(chat.get("id"))
    place = naming(entry.place, given_id, title)
    nodes = {k: v for k, v in as_object(chat.get("mapping")).items() if isinstance(v, dict)}
    if not nodes:
        yield Skip(place, "has no `mapping` of messages", damaged=True)
        return
    if chat.get("is_do_not_remember") is True:
        yield Skip(place, "was kept out of memory in ChatGPT")
        return
    started = machine_time(chat.get("create_time"))
    chat_id = given_id or conversation_id(title, started)
    for node_id, node in nodes.items():
        memories.notice(as_object(node.get("message")), f"message {node_id}", started)

    parents = {node_id: as_id(node.get("parent")) for node_id, node in nodes.items()}
    leaf = as_id(chat.get("current_node"))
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
            yield turn(
                NAME,
                chat_id,
                node_id,
                as_word(message["author"]["role"]),
                text,
                place=f"message {node_id}",
                occurred_at=machine_time(message.get("create_time")) or started,
            )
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
