"""Where other products keep their memory. Only names and sizes are looked at, never content."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

_DOWNLOAD = re.compile(
    r"[0-9a-f]{64}-\d{4}-\d\d-\d\d.*\.zip"  # ChatGPT
    r"|data-(\d{4}-\d\d-\d\d|[0-9a-f]{8}-).*\.zip|(conversations|projects|memories)-\d+\.zip"
    r"|conversations(-\d+)?\.json|(chatgpt|claude).*\.zip|.*\.af",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Place:
    product: str
    holds: str
    paths: tuple[Path, ...]
    files: int
    size: int


def discover(home: Path, environment: Mapping[str, str]) -> list[Place]:
    places = []
    for product, holds, paths in _usual_places(home, environment):
        sizes = {path: _sizes(path) for path in sorted(paths)}
        found = tuple(path for path in sizes if sizes[path])
        if found:
            every = [size for each in sizes.values() for size in each]
            places.append(Place(product, holds, found, len(every), sum(every)))
    return places


def _usual_places(
    home: Path, environment: Mapping[str, str]
) -> Iterator[tuple[str, str, Iterable[Path]]]:
    def moved(variable: str, usual: Path) -> Path:
        return Path(environment.get(variable) or usual)

    claude = moved("CLAUDE_CONFIG_DIR", home / ".claude")
    yield "Claude Code", "instructions", [claude / "CLAUDE.md", claude / "rules"]
    yield "Claude Code", "memories", claude.glob("projects/*/memory")
    yield "Claude Code", "transcripts", claude.glob("projects/*/*.jsonl")
    codex = moved("CODEX_HOME", home / ".codex")
    yield "Codex", "instructions", [codex / "AGENTS.md"]
    yield "Codex", "memories", [codex / "memories"]
    yield "Codex", "transcripts", [codex / "sessions", codex / "archived_sessions"]
    openclaw = home / ".openclaw"
    first = moved("OPENCLAW_WORKSPACE_DIR", openclaw / "workspace")
    for workspace in dict.fromkeys([first, *sorted(openclaw.glob("workspace-*"))]):
        yield "OpenClaw", "workspace", [workspace]
    yield "basic-memory", "notes", [home / "basic-memory"]
    if graph := environment.get("MEMORY_FILE_PATH"):
        yield "MCP memory server", "graph", [Path(graph)]
    for download in sorted((home / "Downloads").glob("*")):
        if _DOWNLOAD.fullmatch(download.name):
            yield "Downloads", "what looks like an export", [download]


def _sizes(path: Path) -> list[int]:
    files = [path]
    for folder, below, names in os.walk(path):
        below[:] = [name for name in below if not name.startswith(".")]
        files += [Path(folder, name) for name in names if name.endswith((".md", ".jsonl", ".zst"))]
    return [os.path.getsize(file) for file in files if os.path.isfile(file)]
