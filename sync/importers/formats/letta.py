"""Letta's agent files: memory blocks, and each agent's conversation."""

import re
from collections import Counter
from collections.abc import Iterator

from sync.importers.formats.chats import Chat, conversation_id
from sync.importers.formats.kinds import kind_of_label
from sync.importers.formats.source import Format, Source
from sync.importers.items import Finding, Item, Skip
from sync.importers.reading.dates import machine_time
from sync.importers.reading.json_file import Damage, parse
from sync.importers.reading.json_values import (
    Object,
    as_id,
    as_list,
    as_object,
    as_text,
    as_word,
    joined_text,
    objects,
)
from vault.model.record import LAYER_OF, Kind

NAME = "letta"

_PERSONA = re.compile(r"persona(?!l)|soul", re.IGNORECASE)
_AUTOMATED = ("login", "heartbeat", "system_alert", "system_message")


def claims(source: Source) -> bool:
    return source.json.has("agents", "blocks") or source.json.has("core_memory", "messages")


def read(source: Source) -> Iterator[Finding]:
    for entry in source.json.entries():
        agents = objects(entry.value.get("agents")) or [entry.value]
        yield from _blocks(entry.value, agents)
        for agent in agents:
            if agent.get("agent_type") != "sleeptime_agent":  # Its messages are background work.
                yield from _conversation(agent)


def _blocks(file: Object, agents: list[Object]) -> Iterator[Finding]:
    labels: Counter[tuple[str, str]] = Counter()
    for number, block in enumerate(as_list(file.get("blocks") or file.get("core_memory")), 1):
        if not isinstance(block, dict):
            yield Skip(f"block {number}", "is malformed", damaged=True)
            continue
        label = as_text(block.get("label"))
        users = (agent for agent in agents if block.get("id") in as_list(agent.get("block_ids")))
        name = as_text(next(users, agents[0]).get("name")) or NAME
        kind = _kind(label)
        labels[name, label] += 1
        if text := as_text(block.get("value")):
            yield Item(
                text=text,
                kind=kind,
                place=f"block {number} ({label[:60]})",
                series=f"{NAME}:{name}",
                slot=f"{label} {labels[name, label]}",
                occurred_at=machine_time(block.get("created_at") or file.get("created_at")),
                changed_at=machine_time(block.get("updated_at") or file.get("created_at")),
                for_agent=name if LAYER_OF[kind] == "policy" else None,
                tags=(label,),
            )


def _kind(label: str) -> Kind:
    if _PERSONA.search(label):
        return "identity"
    return next(filter(None, map(kind_of_label, reversed(label.split("/")))), "fact")


def _conversation(agent: Object) -> Iterator[Finding]:
    chat = Chat(NAME, conversation_id(as_text(agent.get("name"))))
    for number, message in enumerate(as_list(agent.get("messages")), 1):
        if not isinstance(message, dict):
            yield Skip(f"message {number}", "is malformed", damaged=True)
            continue
        speaker, text = as_word(message.get("role")), joined_text(message.get("content"), "text")
        if speaker == "user":
            text = _typed(text)
        elif speaker == "assistant":
            text = _sent(message) or ("" if _thinks_aloud(agent) else text)
        else:
            continue
        if text:
            # Ids are numbered afresh in each export, so a message is known by its time.
            time = message.get("created_at")
            yield from chat.turn(
                as_id(time) or str(number), speaker, text, f"message {number}", time
            )


def _thinks_aloud(agent: Object) -> bool:
    """Such an agent speaks only through `send_message`. Its own text is private monologue."""
    return (as_text(agent.get("agent_type")) or "memgpt").startswith("memgpt")


def _embedded(value: object) -> Object:
    try:
        return as_object(parse(value) if isinstance(value, str) else value)
    except Damage:
        return {}


def _typed(text: str) -> str:
    wrapper = _embedded(text)
    if wrapper.get("type") == "user_message":
        text = as_text(wrapper.get("message"))
    return "" if wrapper.get("type") in _AUTOMATED else text


def _sent(message: Object) -> str:
    calls = (as_object(call.get("function")) for call in objects(message.get("tool_calls")))
    sent = (
        _embedded(call.get("arguments")) for call in calls if call.get("name") == "send_message"
    )
    return "\n\n".join(filter(None, (as_text(arguments.get("message")) for arguments in sent)))


FORMAT = Format(NAME, claims, read, is_json=True)
