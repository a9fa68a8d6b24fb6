"""Codex's rollouts, which write most turns twice: as a response item and as an event."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from sync.importers.formats.chats import TEMPORARY, Chat, is_temporary, project_at
from sync.importers.formats.source import Format, Places, Source
from sync.importers.items import Finding, Item, Skip
from sync.importers.reading.dates import machine_time
from sync.importers.reading.documents import Listing
from sync.importers.reading.json_values import (
    Object,
    as_id,
    as_list,
    as_object,
    as_text,
    as_word,
    objects,
)
from vault.model.spoken import is_notice

NAME = "codex"

_METADATA = "internal_chat_message_metadata_passthrough"
_EVENT_SPEAKERS = {
    "user_message": "user",
    "UserMessage": "user",
    "agent_message": "assistant",
    "AgentMessage": "assistant",
}


def claims(source: Source) -> bool:
    kinds = ("session_meta", "response_item", "event_msg")
    samples = source.json.samples
    if any(record.get("type") in kinds and "payload" in record for record in samples):
        return True
    # Early rollouts have a bare header and no envelopes.
    return source.json.layout == "lines" and source.json.has("id", "timestamp", "instructions")


def read(source: Source) -> Iterator[Finding]:
    session = _session(source)
    if "subagent" in as_object(session.get("source")):
        yield Skip("", "is a subagent's session, in which no person took part")
        return
    chat_id = as_id(session.get("id")) or source.document.path.stem
    started, folder = machine_time(session.get("timestamp")), as_text(session.get("cwd"))
    chat = Chat(NAME, chat_id, started, project_at(folder), is_hooked=True)
    messages = (_message(entry.value) for entry in source.json.entries())
    if any(
        is_temporary(text if speaker == "user" else "", text if speaker == "developer" else "")
        for speaker, text in messages
    ):
        yield TEMPORARY
        return
    is_headless = session.get("source") == "exec"
    counts: Counter[str] = Counter()
    events: list[Item] = []
    for place, record in source.json.entries():
        speaker, text = _message(record)
        if speaker not in ("user", "assistant"):
            continue
        slot = f"{speaker} {counts[speaker]}"
        for item in chat.turn(slot, speaker, text, place, record.get("timestamp")):
            item = replace(item, is_headless=is_headless and speaker == "user")
            if record.get("type") != "event_msg":
                counts[speaker] += 1
                # A fork begins with a copy of its parent's messages, under their own ids.
                message_id = as_id(as_object(record.get("payload")).get("id"))
                yield replace(item, series=NAME, slot=message_id) if message_id else item
            elif not counts[speaker]:
                events.append(item)
    # An event stands in only for a speaker who has no response items at all.
    for item in events:
        if not counts[item.speaker or ""]:
            yield replace(item, slot=item.place)


def _session(source: Source) -> Object:
    for record in source.json.samples:
        if record.get("type") == "session_meta":
            return as_object(record.get("payload"))
        if "instructions" in record:
            return record
    return {}


def _message(record: Object) -> tuple[str, str]:
    payload = as_object(record.get("payload", record))
    if record.get("type") == "event_msg":
        if payload.get("type") == "item_completed":
            payload = as_object(payload.get("item"))
        speaker = _EVENT_SPEAKERS.get(as_text(payload.get("type")), "")
    elif record.get("type") in ("response_item", "message") and payload.get("type") == "message":
        speaker = as_word(payload.get("role"))
    else:
        return "", ""
    content = payload.get("content", payload.get("message"))
    texts = [as_text(part.get("text")) for part in objects(content)] or [as_text(content)]
    if speaker == "user":
        kinds = as_list(as_object(payload.get(_METADATA)).get("content_item_kinds"))
        is_injected = kinds and not any(as_text(kind).startswith("user") for kind in kinds)
        texts = [] if is_injected else [text for text in texts if not is_notice(text)]
    return speaker, "\n\n".join(filter(None, texts))


def config_folder(home: Path, environment: Mapping[str, str]) -> Path:
    return Path(environment.get("CODEX_HOME") or home / ".codex")


def places(home: Path, environment: Mapping[str, str]) -> Places:
    folder = config_folder(home, environment)
    yield "Codex", "instructions", [folder / "AGENTS.md"]
    yield "Codex", "memories", [folder / "memories"]
    yield "Codex", "transcripts", [folder / "sessions", folder / "archived_sessions"]


def opens(path: PurePosixPath, names_in: Listing) -> bool | None:
    name, beside = path.name.lower(), names_in(path.parent)
    if path.parent.name.lower() == ".codex" or {"sessions", "config.toml"} <= beside:
        return name in ("agents.md", "memories", "sessions", "archived_sessions")
    if name == "skills" and beside & {"memory_summary.md", "memory.md"}:
        return False
    return {".codex": True, "raw_memories.md": False, "rollout_summaries": False}.get(name)


FORMAT = Format(NAME, claims, read, is_json=True, opens=opens, places=places)
