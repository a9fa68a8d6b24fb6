"""Portable AI Memory 1.0: a store of memories, and conversations in files of their own."""

from collections.abc import Iterator

from sync.importers.formats.chats import Chat, branch_to
from sync.importers.formats.source import Format, Source
from sync.importers.items import Finding, Item, Notice, Skip, Unreadable
from sync.importers.reading.dates import machine_time
from sync.importers.reading.json_file import Entry, JsonFile
from sync.importers.reading.json_values import (
    Object,
    as_id,
    as_list,
    as_object,
    as_text,
    as_word,
    joined_text,
)
from sync.pam_hashes import checksum, content_hash
from vault.model.record import KINDS, Kind

NAME = "pam"

_SCHEMA = "portable-ai-memory"
_KIND_OF_TYPE: dict[str, Kind] = {
    "preference": "preference",
    "relationship": "relationship",
    "goal": "goal",
    "instruction": "instruction",
    # In PAM these describe the person. An `identity` in the vault is an agent's persona.
    "identity": "personal",
    "skill": "personal",
}


def claims(source: Source) -> bool:
    return as_text(source.json.top.get("schema")).startswith(_SCHEMA)


def read(source: Source) -> Iterator[Finding]:
    file = source.json
    version = as_id(file.top.get("schema_version")) or "1.0"
    if version.partition(".")[0] != "1":
        raise Unreadable(f"is PAM {version[:10]}, and this release reads 1.x. Upgrade memvault.")
    if file.top["schema"] == f"{_SCHEMA}-conversation":
        yield from _conversation(file)
    elif file.top["schema"] == f"{_SCHEMA}-embeddings":
        yield Skip("", "holds only embeddings. The vault makes its own.")
    else:
        if not _is_intact(file):
            yield Notice("does not match its own checksum: it was edited or cut after its export.")
        owner = as_id(as_object(file.top.get("owner")).get("id"))
        for entry in file.entries("memories") if "memories" in file.top else ():
            yield _memory(entry, owner)


def _is_intact(file: JsonFile) -> bool:
    stated = as_object(file.top.get("integrity")).get("checksum")
    memories = (entry.value for entry in file.entries("memories"))
    try:
        return not stated or stated == checksum(memories)
    except (ValueError, RecursionError):
        return False


def _memory(entry: Entry, owner: str) -> Item | Skip:
    memory = entry.value
    text, memory_id = as_text(memory.get("content")), as_id(memory.get("id"))
    place = f"{entry.place} (memory {memory_id[:60]})"
    status = as_word(memory.get("status")) or "active"
    if not text:
        return Skip(place, "has no `content`", damaged=True)
    if memory.get("content_hash") not in (None, content_hash(text)):
        return Skip(place, "does not match its `content_hash`", damaged=True)
    if status != "active":
        return Skip(place, f"is {status[:20]}")
    if as_object(memory.get("access")).get("exportable") is False:
        return Skip(place, "is marked as not exportable")
    temporal = as_object(memory.get("temporal"))
    created_at = machine_time(temporal.get("created_at"))
    confidence = as_object(memory.get("confidence"))
    current = confidence.get("current", confidence.get("initial"))
    ours = _vault_fields(memory)
    kind = next((kind for kind in KINDS if kind == ours.get("kind")), None)
    if kind in ("approval", "scratch"):
        return Skip(place, "is an approval or a scratch note, which no import brings")
    return Item(
        text=text,
        kind=kind or _KIND_OF_TYPE.get(as_word(memory.get("type")), "fact"),
        place=f"memory {memory_id}",
        series=f"{NAME}:{owner}",
        slot=f"{created_at} {memory_id or text}",
        exported_id=memory_id if ours else None,
        occurred_at=machine_time(ours.get("occurred_at")) or created_at,
        changed_at=machine_time(temporal.get("updated_at")),
        expires_at=machine_time(temporal.get("valid_until")),
        tags=tuple(map(as_text, as_list(memory.get("tags")))),
        confidence=current if isinstance(current, int | float) and 0 <= current <= 1 else None,
        speaker=as_text(ours.get("speaker")) or None,
        conversation=as_text(ours.get("conversation")) or None,
        project=as_text(ours.get("project")) or None,
        for_agent=as_text(ours.get("for_agent")) or None,
        sensitivity="sensitive" if ours.get("sensitivity") == "sensitive" else None,
    )


def _vault_fields(memory: Object) -> Object:
    """What memvault's own PAM export adds, so that its records keep their kind and scope."""
    metadata = as_object(memory.get("metadata"))
    is_ours = as_object(memory.get("provenance")).get("platform") == "memvault"
    return as_object(metadata.get("memvault")) or (metadata if is_ours else {})


def _conversation(file: JsonFile) -> Iterator[Finding]:
    messages: dict[str, Object] = {}
    for entry in file.entries("messages") if "messages" in file.top else ():
        messages.setdefault(as_id(entry.value.get("id")) or entry.place, entry.value)
    parents = {key: as_id(message.get("parent_id")) for key, message in messages.items()}
    is_tree = any(parent in messages for parent in parents.values())
    started = machine_time(as_object(file.top.get("temporal")).get("created_at"))
    chat = Chat(NAME, as_id(file.top.get("id")) or file.document.path.stem, started)
    for key in branch_to(next(reversed(messages)), parents) if is_tree else messages:
        message = messages[key]
        content = as_object(message.get("content"))
        text = as_text(content.get("text")) or joined_text(content.get("parts"), "text", "code")
        speaker = as_word(message.get("role"))
        if text and speaker in ("user", "assistant") and not message.get("is_thought"):
            yield from chat.turn(key, speaker, text, f"message {key}", message.get("created_at"))


FORMAT = Format(NAME, claims, read, is_json=True, entry_keys=("content_hash",))
