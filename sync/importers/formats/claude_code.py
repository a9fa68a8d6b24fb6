"""Claude Code's transcripts: JSONL in which most records are not what anyone said."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from sync.importers.formats.chats import TEMPORARY, Chat, is_temporary, project_at
from sync.importers.formats.source import Format, Places, Source
from sync.importers.items import Finding, Skip
from sync.importers.reading.documents import Listing
from sync.importers.reading.json_values import Object, as_id, as_object, as_text, as_word, objects
from vault.model.spoken import is_notice

NAME = "claude-code"

_HIDDEN_FLAGS = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
_SIDE_FILES = ("subagents", "tool-results", "custom-title.json", "sessions-index.json")


def claims(source: Source) -> bool:
    return source.json.has("customTitle") or any(
        "type" in record and ("sessionId" in record or "leafUuid" in record)
        for record in source.json.samples
    )


def read(source: Source) -> Iterator[Finding]:
    if any(_is_temporary(entry.value) for entry in source.json.entries()):
        yield TEMPORARY
        return
    seen: set[str] = set()
    chats: dict[str, Chat] = {}
    for place, record in source.json.entries():
        speaker, message = _message(record)
        record_id, time = as_id(record.get("uuid")), record.get("timestamp")
        if not speaker or record_id in seen:
            continue
        if not isinstance(message, dict):
            yield Skip(place, "has no `message` object", damaged=True)
            continue
        seen.update(filter(None, [record_id]))
        session = as_id(record.get("sessionId")) or source.document.path.stem
        chat = chats.setdefault(session, Chat(NAME, session, is_hooked=True))
        # A branch begins with a copy of the turns of the session that it left.
        chat.id = as_id(as_object(record.get("forkedFrom")).get("sessionId")) or session
        # A session belongs to the folder that it started in, wherever its shell went later.
        chat.project = chat.project or project_at(as_text(record.get("cwd")))
        fields = record | message
        if any(map(fields.get, _HIDDEN_FLAGS)) or (speaker == "user" and _is_automated(fields)):
            continue
        text, is_headless = _text(message, speaker), speaker == "user" and _is_headless(record)
        slot = f"{record_id} {as_id(time)}" if record_id else place
        for item in chat.turn(slot, speaker, text, place, time):
            # Copies in other files keep the record's id and time, which alone identify it.
            yield replace(item, series=NAME if record_id else item.series, is_headless=is_headless)


def _message(record: Object) -> tuple[str, object]:
    """A prompt that was typed while the model worked is only an attachment."""
    attachment, speaker = as_object(record.get("attachment")), as_word(record.get("type"))
    if attachment.get("type") == "queued_command" and not _is_automated(attachment):
        return "user", attachment | {"content": attachment.get("prompt")}
    return (speaker, record.get("message")) if speaker in ("user", "assistant") else ("", None)


def _text(message: Object, speaker: str) -> str:
    """Claude Code adds a notice to a prompt as a block of its own."""
    blocks = [block for block in objects(message.get("content")) if block.get("type") == "text"]
    texts = [as_text(block.get("text")) for block in blocks] or [as_text(message.get("content"))]
    return "\n\n".join(
        text for text in texts if text and not (speaker == "user" and is_notice(text))
    )


def _is_headless(record: Object) -> bool:
    """An editor's extension sends prompts through the SDK too, under an entry point of its own."""
    entry_point = as_text(record.get("entrypoint"))
    is_sdk = record.get("promptSource") == "sdk" and not entry_point.startswith("claude-")
    return is_sdk or entry_point.startswith("sdk")


def _is_automated(prompt: Object) -> bool:
    """A scheduled prompt, a background task's report or another session's message."""
    origin = as_object(prompt.get("origin")).get("kind") or prompt.get("turnOrigin")
    return (
        origin not in (None, "human", "sdk")
        or prompt.get("commandMode") not in (None, "prompt")
        or prompt.get("promptSource") == "system"
        or "scheduledFireId" in prompt
    )


def _is_temporary(record: Object) -> bool:
    speaker, message = _message(record)
    attachment = as_object(record.get("attachment"))
    if speaker == "user":
        text = _text(as_object(message), speaker)
        return is_temporary(text, text if record.get("isMeta") else "")
    is_hook = as_text(attachment.get("type")).startswith("hook") or record.get("type") == "system"
    return is_hook and is_temporary(from_hooks=record)


def config_folder(home: Path, environment: Mapping[str, str]) -> Path:
    return Path(environment.get("CLAUDE_CONFIG_DIR") or home / ".claude")


def places(home: Path, environment: Mapping[str, str]) -> Places:
    folder = config_folder(home, environment)
    yield "Claude Code", "instructions", [folder / "CLAUDE.md", folder / "rules"]
    yield "Claude Code", "memories", folder.glob("projects/*/memory")
    yield "Claude Code", "transcripts", folder.glob("projects/*/*.jsonl")


def opens(path: PurePosixPath, names_in: Listing) -> bool | None:
    name = path.name.lower()
    if path.parent.name.lower() == ".claude":
        return name in ("claude.md", "rules", "projects")
    is_a_sessions_folder = f"{name}.jsonl" in names_in(path.parent) and len(name) == 36
    return False if name in _SIDE_FILES or is_a_sessions_folder else name == ".claude" or None


FORMAT = Format(NAME, claims, read, is_json=True, opens=opens, places=places)
