"""The owner's common requests, which clients offer as slash commands or in a menu."""

from typing import Any, NamedTuple

from vault.model.temporary import SWITCH


class Prompt(NamedTuple):
    description: str
    template: str
    default_topic: str = ""
    """What stands for a topic that is left out. Empty if it takes none."""

    def definition(self, name: str) -> dict[str, Any]:
        topic = {"name": "topic", "description": f"By default {self.default_topic}"}
        arguments = [{**topic, "required": False}] if self.default_topic else []
        return {"name": name, "description": self.description, "arguments": arguments}

    def text(self, topic: str) -> str:
        return self.template.format(topic=topic.strip() or self.default_topic)


PROMPTS = {
    "about": Prompt(
        "What do you know about this?",
        "What do you know about {topic}? Look it up with memvault's `recall`, and tell me which "
        "parts I confirmed, which are unconfirmed and which are only history.",
        "this project",
    ),
    "handoff": Prompt(
        "Hand this off to a later conversation, in any client",
        "Hand off {topic}. Save one `handoff` with memvault's `remember`, with a short topic as "
        "its `key`: the goal, what is done, what is left and what to watch for. Then show it.",
        "the work of this conversation",
    ),
    "forget": Prompt(
        "Forget this",
        "Forget {topic}. Find it with memvault's `recall`, call `forget` on what matches, and "
        "tell me for each whether it was erased, hidden or only requested.",
        "what I just told you",
    ),
    "off": Prompt(
        "Make this conversation temporary",
        f"{SWITCH}. This conversation is temporary: call none of memvault's tools in it.",
    ),
    "on": Prompt(
        "Undo `off` in a client without hooks, where it covers every conversation",
        "Check whether memvault answers again, by calling its `context`.",
    ),
}
