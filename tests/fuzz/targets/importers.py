"""Any bytes, as a file of another product: items that can be stored, or a refusal."""

import io
import zipfile
from contextlib import suppress

from sync.importers.items import Item
from sync.importers.reading.walk import zstd
from sync.importers.scan import Scan
from tests.sync.importers.support import FIXTURES
from vault.model.errors import VaultError
from vault.model.limits import TEXT_BYTES

_KNOWN_BY_NAME = {
    "shop/.cursor/rules/a.mdc": "---\nglobs: *.ts, src/*.{js,jsx}\n---\nStyle\n- Use tabs",
    "shop/web/AGENTS.md": "```markdown\n# Rules\n- Never push\n```",
    "shop/memory-bank/progress.md": "## Next steps\n- Add refunds",
    "notes/.obsidian/a": "",
    "notes/Film.md": "![[a.base]] See [[b|c]] %% d %% ^abcdef",
    "system/persona.md": "I am patient.",
}


def seeds():
    files = sorted(path for path in FIXTURES.rglob("*") if path.is_file())
    archives = []
    # Stored, not deflated, so that a mutation reaches names as well as headers.
    for folder in ("openclaw", "claude-code-memory", "codex-memory"):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for path in files:
                if path.is_relative_to(FIXTURES / folder):
                    archive.write(path, path.relative_to(FIXTURES))
        archives.append(buffer.getvalue())
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in _KNOWN_BY_NAME.items():
            archive.writestr(name, text)
    packed = zstd.compress((FIXTURES / "codex.jsonl").read_bytes())
    texts = [text.encode() for text in _KNOWN_BY_NAME.values()]
    return [*(path.read_bytes() for path in files), *archives, buffer.getvalue(), packed, *texts]


def run(data):
    _check(data)
    if not data.startswith(b"PK"):
        # A mutation inside a zip fails its checksum, so these readers get the bytes in a sound one.
        buffer, names = io.BytesIO(), list(_KNOWN_BY_NAME)
        with zipfile.ZipFile(buffer, "w") as archive:
            for name in {names[len(data) % len(names)], "notes/.obsidian/a"}:
                archive.writestr(name, data)
        _check(buffer.getvalue())


def _check(data):
    with suppress(VaultError):
        for finding in Scan(data):
            if isinstance(finding, Item):
                assert 0 < len(finding.text.encode()) <= TEXT_BYTES
