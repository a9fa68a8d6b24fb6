"""From the bytes that a client sends to the parameters of `hook.event`."""

import json
import os

from vault.agents.hooks.dialects import Dialect, Json, text_field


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


def event_params(dialect: Dialect, moment: str, payload: Json) -> Json:
    params: Json = {"moment": moment}
    if moment == "start":
        params["discarded"] = dialect.discards_context(payload)
    elif moment in ("prompt", "reply"):
        from vault.agents.hooks.capture import spoken_text

        field = "prompt" if moment == "prompt" else dialect.reply_field
        params["text"], params["private_words"] = spoken_text(text_field(payload, field))
        params["turn"] = text_field(payload, dialect.turn_field)[:200]
        params["repeat_briefing"] = not dialect.announces_compaction
    return params
