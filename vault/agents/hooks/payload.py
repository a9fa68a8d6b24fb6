"""The bytes that a client sends to a hook."""

import json
import os

from vault.agents.hooks.dialects import Json


def read_payload() -> Json:
    """Read up to the end of the object, for a client may leave its end of the pipe open."""
    received = bytearray()
    while chunk := os.read(0, 1 << 20):
        received += chunk
        if chunk.rstrip().endswith(b"}") and (payload := parse_payload(received)) is not None:
            return payload
    return {}


def parse_payload(received: bytes | bytearray) -> Json | None:
    try:
        payload = json.loads(received.decode("utf-8", "replace").lstrip("\ufeff"))
    except (ValueError, RecursionError):
        return None
    return payload if isinstance(payload, dict) else None


def storable(text: str) -> str:
    return text.encode("utf-8", "replace").decode().replace("\0", "")
