"""From a client's event to the parameters of `hook.event`."""

from vault.agents.hooks.dialects import Dialect, Json, text_field
from vault.agents.hooks.payload import storable
from vault.model.limits import TEXT_BYTES
from vault.model.spoken import spoken_text

_MOST_SCHEDULED = 100


def event_params(dialect: Dialect, moment: str, payload: Json) -> Json:
    params: Json = {"moment": moment}
    if moment == "start":
        params["discarded"] = dialect.discards_context(payload)
        params |= {"resumed": True} if payload.get("source") == "resume" else {}
    elif moment in ("prompt", "reply"):
        if moment == "prompt":
            spoken = spoken_text(storable(dialect.typed_prompt(payload)))
            params |= {"headless": True} if dialect.is_headless(payload) else {}
        else:
            spoken = spoken_text(storable(dialect.reply_text(payload)), "assistant")
            params |= {"scheduled": prompts} if (prompts := _scheduled_prompts(payload)) else {}
        params["text"], params["private_words"] = _within_limit(spoken.text), spoken.private_words
        params["turn"] = text_field(payload, dialect.turn_field)[:200]
        params["repeat_briefing"] = not dialect.announces_compaction
    return params


def _scheduled_prompts(payload: Json) -> list[str]:
    """Claude Code sends a scheduled prompt as if it were typed, but lists it after each reply."""
    jobs = payload.get("session_crons")
    listed = jobs[:_MOST_SCHEDULED] if isinstance(jobs, list) else []
    return [storable(text_field(job, "prompt"))[:2000] for job in listed if isinstance(job, dict)]


def _within_limit(text: str) -> str:
    """A turn past the limit is a paste. What its author wrote stands before or after it."""
    encoded = text.encode()
    if len(encoded) <= TEXT_BYTES:
        return text
    keep = TEXT_BYTES // 4
    # Whole words only, so that no fragment of a credential escapes the vault's masking.
    start = encoded[:keep].decode(errors="ignore").rsplit(None, 1)[0]
    end = encoded[-keep:].decode(errors="ignore").split(None, 1)[-1]
    left_out = len(text) - len(start) - len(end)
    return f"{start}\n[{left_out:,} characters not captured]\n{end}"
