"""Where other products keep their memory. Only names and sizes are looked at, never content."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from sync.importers.formats.registry import FORMATS
from sync.importers.formats.source import Places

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
            every = [size for path in found for size in sizes[path]]
            places.append(Place(product, holds, found, len(every), sum(every)))
    return sorted(places, key=lambda place: (place.product == "Downloads", place.product.lower()))


def _usual_places(home: Path, environment: Mapping[str, str]) -> Places:
    for format_ in reversed(FORMATS):
        yield from format_.places(home, environment) if format_.places else ()
    for download in sorted((home / "Downloads").glob("*")):
        if _DOWNLOAD.fullmatch(download.name):
            yield "Downloads", "what looks like an export", [download]


def _sizes(path: Path) -> list[int]:
    files = [path]
    for folder, below, names in os.walk(path):
        below[:] = [name for name in below if not name.startswith(".")]
        files += [Path(folder, name) for name in names if name.endswith((".md", ".jsonl", ".zst"))]
    return [os.path.getsize(file) for file in files if os.path.isfile(file)]
