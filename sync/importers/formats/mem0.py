"""What mem0's `get_all` returns, from the library or the hosted service."""

from collections.abc import Iterator

from sync.importers.formats.kinds import guess_kind
from sync.importers.formats.source import Format, Source
from sync.importers.items import Finding, Item, Notice, Skip
from sync.importers.reading.dates import machine_time
from sync.importers.reading.json_file import Entry
from sync.importers.reading.json_values import as_id, as_list, as_text, as_word
from vault.model.times import DAY

NAME = "mem0"

_DEFAULT_PAGE = 20
_OWNER_KEYS = ("user_id", "agent_id", "actor_id")


def claims(source: Source) -> bool:
    return source.json.top.get("results") == [] or any(
        "id" in record and isinstance(record.get("memory"), str)
        for record in source.json.first("results")
    )


def read(source: Source) -> Iterator[Finding]:
    count, people = 0, set()
    for entry in source.json.entries("results"):
        count += 1
        people.add(as_id(entry.value.get("user_id")))
        yield _memory(entry)
    if source.json.top.get("next"):
        yield Notice("is one page of several. Save the other pages, and import them too.")
    elif count == _DEFAULT_PAGE:
        yield Notice("holds 20 memories, which is mem0's default limit. Raise `top_k` for more.")
    if len(people - {""}) > 1:
        yield Notice("holds the memories of several people. Each is tagged with its `user_id`.")


def _memory(entry: Entry) -> Item | Skip:
    record = entry.value
    text, record_id = as_text(record.get("memory")), as_id(record.get("id"))
    if not text:
        return Skip(entry.place, "has no `memory` text", damaged=True)
    if record.get("replaced_by"):
        return Skip(entry.place, "was replaced by a later memory in mem0")
    speaker = as_word(record.get("attributed_to")) or as_word(record.get("role"))
    last_day = machine_time(record.get("expiration_date"))
    owners = (f"{key}:{as_id(record[key])}" for key in _OWNER_KEYS if record.get(key))
    return Item(
        text=text,
        # What the assistant said is no part of the owner's profile.
        kind="fact" if speaker == "assistant" else guess_kind(text),
        place=f"memory {record_id}" if record_id else entry.place,
        series=NAME,
        slot=f"{as_id(record.get('created_at'))} {record_id or text}",
        occurred_at=machine_time(record.get("created_at")),
        changed_at=machine_time(record.get("updated_at")),
        expires_at=last_day and last_day + DAY,
        speaker=as_text(record.get("actor_id")) or speaker or None,
        tags=(*map(as_text, as_list(record.get("categories"))), *owners),
    )


FORMAT = Format(NAME, claims, read, is_json=True, entry_keys=("memory",))
