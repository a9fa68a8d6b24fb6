"""ChatGPT exports no list of memories. They show only as hidden messages in conversations."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sync.importers.formats import memory_list
from sync.importers.formats.kinds import guess_kind
from sync.importers.items import Finding, Item, Skip
from sync.importers.reading.dates import machine_time
from sync.importers.reading.json_file import Object, as_list, as_object, as_text
from sync.importers.reading.markdown import Note
from sync.importers.wording import likeness
from vault.model.record import Kind

_SERIES = "chatgpt:memory"
_SETTINGS: tuple[tuple[Kind, str, str], ...] = (
    ("personal", "about_user_message", "user_profile"),
    ("instruction", "about_model_message", "user_instructions"),
)
_WRAPPED = re.compile(r"(?:The user provided|User profile).*?```(.*)```\s*", re.DOTALL)
_FORGET = re.compile(r"(?:please )?(?:forget|delete the memory)\b(?: that| about)?", re.IGNORECASE)


class Memories:
    """Collects them across one file, in which most conversations repeat the same few."""

    def __init__(self) -> None:
        self._saved: dict[str, Item] = {}
        self._settings: dict[tuple[Kind, str], Item] = {}
        self._forgotten: list[Item] = []
        self._snapshots: set[int] = set()

    def notice(self, message: Object, place: str, started: int | None) -> None:
        content = as_object(message.get("content"))
        written = message.get("recipient") == "bio"
        content_type = content.get("content_type")
        if not written and content_type not in ("user_editable_context", "model_editable_context"):
            return
        time = machine_time(message.get("create_time")) or started
        blank = Item(text="", kind="personal", place=place, series=_SERIES, occurred_at=time)
        if content_type == "user_editable_context":
            self._read_settings(message, content, blank)
        elif content_type == "model_editable_context":
            self._read_snapshot(as_text(content.get("model_set_context")), blank)
        elif as_object(message.get("author")).get("role") == "assistant":
            for text in filter(None, map(as_text, as_list(content.get("parts")))):
                if request := _FORGET.match(text):
                    self._forgotten.append(replace(blank, text=text[request.end() :]))
                else:
                    self._save(replace(blank, text=text))

    def items(self) -> Iterator[Finding]:
        yield from sorted(self._settings.values(), key=lambda item: item.changed_at or 0)
        for request in self._forgotten:
            yield Skip(request.place, "asks ChatGPT to forget something, and is no memory")
        for item in self._saved.values():
            if any(_undoes(request, item) for request in self._forgotten):
                yield Skip(item.place, "is a memory that ChatGPT was later asked to forget")
            else:
                yield item

    def _read_settings(self, message: Object, content: Object, blank: Item) -> None:
        clean = as_object(as_object(message.get("metadata")).get("user_context_message_data"))
        for kind, clean_key, wrapped_key in _SETTINGS:
            text = as_text(clean.get(clean_key)) or as_text(content.get(wrapped_key))
            wrapped = _WRAPPED.fullmatch(text)
            if text := wrapped[1].strip() if wrapped else text:
                known = self._settings.get((kind, text))
                times = [
                    blank.occurred_at,
                    *([known.occurred_at, known.changed_at] if known else []),
                ]
                self._settings[kind, text] = replace(
                    blank,
                    text=text,
                    kind=kind,
                    slot=wrapped_key,
                    occurred_at=min(filter(None, times), default=None),
                    changed_at=max(filter(None, times), default=None),
                )

    def _read_snapshot(self, snapshot: str, blank: Item) -> None:
        if hash(snapshot) not in self._snapshots:
            self._snapshots.add(hash(snapshot))
            for entry in memory_list.findings_of(Note.parse(snapshot).body, "mdy"):
                if isinstance(entry, Item):
                    time = entry.occurred_at or blank.occurred_at
                    self._save(replace(blank, text=entry.text, occurred_at=time))

    def _save(self, item: Item) -> None:
        kind = guess_kind(item.text, default="personal")
        self._saved.setdefault(item.text, replace(item, kind=kind, slot=item.text))


def _undoes(request: Item, memory: Item) -> bool:
    is_later = (request.occurred_at or 0) >= (memory.occurred_at or 0)
    return is_later and likeness(request.text, memory.text) >= 0.75
