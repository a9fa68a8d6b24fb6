import json
import zipfile
from pathlib import Path

from sync.importers.items import Item, Notice, Skip
from sync.importers.scan import Scan
from vault.model.times import format_optional

FIXTURES = Path(__file__).parent / "fixtures"


class Found:
    """A finished scan."""

    def __init__(self, origin, date_order=None, encoding=None):
        scan = Scan(origin, date_order, encoding)
        findings = list(scan)
        self.formats = set(scan.formats)
        self.items = [each for each in findings if isinstance(each, Item)]
        self.skips = [each for each in findings if isinstance(each, Skip)]
        self.notices = [each.message for each in findings if isinstance(each, Notice)]
        self.texts = [item.text for item in self.items]
        self.times = [format_optional(item.occurred_at) for item in self.items]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            is_raw = isinstance(content, str | bytes)
            archive.writestr(name, content if is_raw else json.dumps(content))
    return path


def chat(name, *texts):
    """A ChatGPT conversation in which the user and the assistant take turns."""
    mapping = {
        str(n): {
            "parent": str(n - 1) if n else None,
            "message": {
                "author": {"role": "assistant" if n % 2 else "user"},
                "create_time": 1735732800 + n,
                "content": {"content_type": "text", "parts": [text]},
            },
        }
        for n, text in enumerate(texts)
    }
    return {"id": name, "title": name, "mapping": mapping, "current_node": str(len(texts) - 1)}
