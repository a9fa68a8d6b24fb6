"""Write a method's result as the one block of text that a model reads."""

import json
from typing import Any

Result = dict[str, Any]

# Past about 10,000 tokens, clients cut a result or spill it to an unencrypted file.
_LIST_TEXT_CHARS = 16_000
_ITEM_TEXT_CHARS = 2_000
_ITEM_FIELDS = (
    "kind", "role", "source", "key", "speaker", "tags", "disputed", "occurred_at", "expires_at",
    "outdated",
)  # fmt: skip


def render(tool_name: str, result: Result) -> str:
    if tool_name == "context":
        return str(result["text"])
    if tool_name == "recall":
        result = {**result, "items": _brief_items(result["items"])}
    elif result.get("similar"):
        result = {**result, "similar": _brief_items(result["similar"])}
    return json.dumps(result, ensure_ascii=False, separators=(",", ":"))


def _brief_items(records: list[Result]) -> list[Result]:
    room = min(_ITEM_TEXT_CHARS, _LIST_TEXT_CHARS // max(len(records), 1))
    return [_brief_item(record, room) for record in records]


def _brief_item(record: Result, room: int) -> Result:
    item = {"id": record["id"], "text": record["text"]}
    if len(record["text"]) > room:
        item["text"] = (record.get("passage") or record["text"])[:room]
        item["partial"] = "get has the whole text"
    item |= {name: record[name] for name in _ITEM_FIELDS if record.get(name)}
    if record.get("doubted_by"):
        item["outdated?"] = f"{record['doubted_by']} is newer, and may replace it"
    if record.get("quote") and not record.get("stated"):
        item["the user said"] = record["quote"][:room]
    if record.get("status") not in (None, "proposed", "confirmed", "recorded"):
        item["status"] = record["status"]  # For a current record, the role says it all.
    return item
