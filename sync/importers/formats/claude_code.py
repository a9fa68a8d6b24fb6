"""Claude Code's transcripts: JSONL in which most records are not what anyone said."""

from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from sync.importers.formats.chats import Chat, project_at, without_reminders
from sync.importers.formats.source import Format, Places, Source
from sync.importers.items import Finding, Skip
from sync.importers.reading.documents import Listing
from sync.importers.reading.json_values import Object, as_id, as_text, as_word, objects

NAME = "claude-code"

_HIDDEN_FLAGS = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
_INJECTED = (
    "<command-", "<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>",
    "<task-notification>", "<ide_opened_file>", "<ide_selection>", "<user-prompt-submit-hook>",
    "Caveat: The messages below", "[Request interrupted",
)  # fmt: skip


def claims(source: Source) -> bool:
    return any(
        "type" in record and ("sessionId" in record or "leafUuid" in record)
        for record in source.json.samples
    )


def read(source: Source) -> Iterator[Finding]:
    seen: set[str] = set()
    folders: dict[str, str] = {}
    for entry in source.json.entries():
        record = entry.value
        speaker, record_id = as_word(record.get("type")), as_id(record.get("uuid"))
        if speaker not in ("user", "assistant") or record_id in seen:
            continue
        if not isinstance(record.get("message"), dict):
            yield Skip(entry.place, "has no `message` object", damaged=True)
            continue
        if record_id:
            seen.add(record_id)
        session = as_id(record.get("sessionId")) or source.document.path.stem
        # A session belongs to the folder that it started in, wherever its shell went later.
        folders[session] = folders.get(session) or as_text(record.get("cwd"))
        if text := _visible_text(record):
            chat = Chat(NAME, session, project=project_at(folders[session]))
            yield chat.turn(
                record_id or entry.place, speaker, text, entry.place, record.get("timestamp")
            )


def _visible_text(record: Object) -> str:
    if any(record.get(flag) for flag in _HIDDEN_FLAGS):
        return ""
    content = record["message"].get("content")
    blocks = [block.get("text") for block in objects(content) if block.get("type") == "text"]
    texts = [as_text(text) for text in blocks or [content]]
    if as_word(record["type"]) == "user":
        texts = [text for text in map(without_reminders, texts) if not text.startswith(_INJECTED)]
    return "\n\n".join(filter(None, texts))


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
    return {".claude": True, "subagents": False, "tool-results": False}.get(name)


FORMAT = Format(NAME, claims, read, is_json=True, opens=opens, places=places)
