"""Typed access to JSON in which any field may be missing, null or of the wrong type."""

from typing import Any

Object = dict[str, Any]


def as_text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ""


def as_word(value: Any) -> str:
    """A keyword such as a role or a type, in whatever case it was written."""
    return as_text(value).lower()


def as_id(value: Any) -> str:
    return str(value).strip() if isinstance(value, str | int) else ""


def as_object(value: Any) -> Object:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def objects(value: Any) -> list[Object]:
    return [entry for entry in as_list(value) if isinstance(entry, dict)]


def joined_text(content: Any, *types: str) -> str:
    """The text of a message whose content is a string, or blocks of which `types` are visible."""
    if isinstance(content, str):
        return content.strip()
    texts = (as_text(block.get("text")) for block in objects(content) if block.get("type") in types)
    return "\n\n".join(filter(None, texts))
