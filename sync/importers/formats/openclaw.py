"""An OpenClaw workspace, in which each file's name says what its lines are."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from sync.importers.formats import basic_memory, markdown
from sync.importers.formats.source import Format, Places, Source
from sync.importers.items import Finding, Skip
from sync.importers.reading.dates import human_time
from sync.importers.reading.documents import Document, Listing
from sync.importers.reading.markdown import Block, Note
from vault.model.record import LAYER_OF, Kind

NAME = "openclaw"

_KIND_OF_FILE: dict[str, Kind] = {
    "soul.md": "identity",
    "identity.md": "identity",
    "user.md": "personal",
    "heartbeat.md": "task",
    "agents.md": "instruction",
    "tools.md": "fact",
    "memory.md": "fact",
}
_TELLING_FILES = frozenset({"soul.md", "identity.md", "user.md", "heartbeat.md"})
_START_UP_FILES = ("boot.md", "bootstrap.md")
_DAILY = re.compile(r"(\d{4}-\d\d-\d\d)(?:-([01]\d|2[0-3])([0-5]\d)\b)?.*\.md")
_OBSERVED = re.compile(r"observed:\s*([^\s|]+)", re.IGNORECASE)
_SUPERSEDED = re.compile(r"status:\s*superseded", re.IGNORECASE)
_HINT = re.compile(r"[_*]\([^\n]*?\)[_*]")
_EMPTY_FIELD = re.compile(r"(\*\*[^*]+(:\*\*|\*\*:)|[\w ]{1,30}:)?")
_ASIDE = re.compile(r"_[^_]+_|\*[^*]+\*")
_DIGEST = re.compile(r"(light|rem|deep) sleep", re.IGNORECASE)


def claims(source: Source) -> bool:
    return _workspace(source.document) is not None


def _workspace(document: Document) -> PurePosixPath | None:
    if document.suffix != ".md":
        return None
    is_workspace = {"soul.md", "agents.md"} <= document.names_in(document.path.parent)
    if markdown.is_in_obsidian(document) and not (
        is_workspace or document.path.parent.name == "memory"
    ):
        return None  # A note may well be called "Identity".
    if document.name in _TELLING_FILES:
        return document.path.parent
    roots = [up.parent for up in document.path.parents[:3] if up.name.lower() == "memory"]
    if document.name in (*_KIND_OF_FILE, *_START_UP_FILES):
        roots.insert(0, document.path.parent)
    for root in roots:
        has_logs = any(map(_DAILY.fullmatch, document.names_in(root / "memory")))
        if has_logs or document.names_in(root) & _TELLING_FILES:
            return root
    return document.path.parent if _DAILY.fullmatch(document.name) else None


def read(source: Source) -> Iterator[Finding]:
    document, note = source.document, source.note
    if document.name in _START_UP_FILES:
        yield Skip("", "is a checklist for starting the agent, not memory")
        return
    workspace = _workspace(document) or document.path.parent
    # Further agents have a workspace-<name> each.
    agent = workspace.name.removeprefix("workspace-") if "workspace-" in workspace.name else NAME
    default = _KIND_OF_FILE.get(document.name, "fact")
    written_at = markdown.time_of(source)
    if day := _DAILY.fullmatch(document.name):
        default, written_at = "event", human_time(f"{day[1]} {day[2] or '00'}:{day[3] or '00'}")
    for block in markdown.statements(filter(None, (_filled_in(b, default) for b in note.blocks))):
        remark = _remark_on(block, note)
        observed = _OBSERVED.search(remark)
        if any(map(_DIGEST.fullmatch, block.headings)) or "YYYY-MM-DD" in remark:
            continue
        if _SUPERSEDED.search(remark):
            yield Skip(f"line {block.line}", "is marked as superseded")
            continue
        item = basic_memory.item_of(block, default)
        is_policy = LAYER_OF[item.kind] == "policy"
        if default == "task" and not block.done and not is_policy:
            item = replace(item, kind="task")
        yield replace(
            item,
            occurred_at=(observed and source.time(observed[1], block.line)) or written_at,
            for_agent=agent if LAYER_OF[default] == "policy" else None,
        )


def _filled_in(block: Block, default: Kind) -> Block | None:
    """The block without what an untouched template put there."""
    if default == "event":
        return block
    text = _HINT.sub("", block.text).strip()
    leads_in = block.has_children or (block.style == "paragraph" and text and "*" not in text)
    if block.style == "code" or text.startswith(("YYYY-MM-DD", "[YYYY-MM-DD")):
        return None
    if (_EMPTY_FIELD.fullmatch(text) and not leads_in) or _ASIDE.fullmatch(text):
        return None
    return replace(block, text=re.sub(r":\*\*\s*\n\s*", ":** ", text))


def _remark_on(block: Block, note: Note) -> str:
    """The comment on a bullet's own line, or alone on the line above it."""
    above = block.line - 1
    is_alone = above in note.comments and not note.lines[above - note.first_line]
    return note.comments.get(block.line, "") + (note.comments[above] if is_alone else "")


def places(home: Path, environment: Mapping[str, str]) -> Places:
    first = Path(environment.get("OPENCLAW_WORKSPACE_DIR") or home / ".openclaw/workspace")
    for workspace in dict.fromkeys([first, *sorted(home.glob(".openclaw/workspace-*"))]):
        yield "OpenClaw", "workspace", [workspace]


def opens(path: PurePosixPath, names_in: Listing) -> bool | None:
    name, parent, beside = path.name.lower(), path.parent.name.lower(), names_in(path.parent)
    if (parent == ".openclaw" or "openclaw.json" in beside) and not name.startswith("workspace"):
        return False
    is_digest = name == "dreams.md" or (parent == "memory" and name in ("dreaming", "imports"))
    if is_digest or (name == "skills" and "soul.md" in beside):
        return False
    return name == ".openclaw" or None


FORMAT = Format(NAME, claims, read, opens=opens, places=places)
