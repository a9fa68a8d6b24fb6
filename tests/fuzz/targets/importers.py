"""Any bytes, as a file of another product: items that can be stored, or a refusal."""

import io
import zipfile
from contextlib import suppress

from sync.importers.items import Item
from sync.importers.scan import Scan
from tests.sync.importers.support import FIXTURES
from vault.model.errors import VaultError
from vault.model.limits import TEXT_BYTES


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
    return [path.read_bytes() for path in files] + archives


def run(data):
    with suppress(VaultError):
        for finding in Scan(data):
            if isinstance(finding, Item):
                assert 0 < len(finding.text.encode()) <= TEXT_BYTES
