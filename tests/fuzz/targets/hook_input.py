"""Any bytes, as a hook's input or as a prompt: an event that the daemon accepts."""

import json

from vault.agents.hooks.dialects import DIALECTS
from vault.agents.hooks.events import event_params
from vault.agents.hooks.payload import parse_payload
from vault.model.limits import TEXT_BYTES
from vault.model.spoken import spoken_text
from vault.model.text import require_storable
from vault.model.turns.own_words import typed_parts

_TEXT = (
    "<hook_context>a</hook_context>\nb <private>c <private>d</private></private> <think> e\ud83d"
)
SEEDS = [
    json.dumps({"cwd": "/a/b", "prompt": _TEXT, "turn_id": "t", "source": "clear"}).encode(),
    json.dumps({"workspace_roots": ["/a"], "text": _TEXT, "generation_id": "g"}).encode(),
    b"<memvault-briefing>\na\n</memvault-briefing>\n--- Content from referenced files ---\nb",
]

_HIDDEN = "\U0010fffd"


def run(data):
    typed = data.decode(errors="replace").replace(_HIDDEN, "")
    assert _HIDDEN not in spoken_text(f"{typed}\n<private>{_HIDDEN}</private>").text
    stored = spoken_text(typed).text
    assert all(part in spoken_text(stored).text for part in typed_parts(stored))

    payload = parse_payload(data) or {}
    for dialect in dict.fromkeys(DIALECTS.values()):
        dialect.folder(payload)
        for moment in dialect.moments().values():
            text = event_params(dialect, moment, payload).get("text", "")
            assert len(require_storable(text, "text").encode()) <= TEXT_BYTES
