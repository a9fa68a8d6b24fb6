"""The lines of a content or events segment: from the vault's items, and back to a state."""

import base64
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from sync.folder.envelope import to_line
from sync.state import snapshot
from sync.state.fields import validated
from sync.state.join import FORGOTTEN_TEXT, is_same
from sync.state.merge import State
from sync.state.records import Entry, dump_record, load_record
from sync.state.shapes import (
    DeviceKey,
    Fingerprint,
    FingerprintKey,
    ProjectIdentity,
    Tombstone,
    dump_event,
    load_event,
)
from vault.model.cuts import cuts_of
from vault.model.errors import VaultError
from vault.service.vault import Vault
from vault.store import events
from vault.store.ledger import Event
from vault.store.reader import IN_LIST, TRAVELS, Reader, as_list
from vault.store.sync_index import ItemKind, SyncItem

Value = Entry | Tombstone | Fingerprint | FingerprintKey | ProjectIdentity | Event

_SHAPES: dict[str, Any] = {
    "tombstone": Tombstone,
    "fingerprint": Fingerprint,
    "fingerprint_key": FingerprintKey,
    "identity": ProjectIdentity,
    "device": DeviceKey,
}
_BLANKS_OF_A_CUT = 1000
"""A cut also erases blank revisions, and must still count as more."""
_LINE_NAMES = {shape: name for name, shape in _SHAPES.items()}
_EVENTS_NAMED = (
    "(device, sequence) IN (SELECT substr(value, 1, 16), substr(value, 18) + 0 FROM json_each(?)) "
    "ORDER BY number"
)


@dataclass
class Payload:
    values: list[Value] = field(default_factory=list)
    devices: list[DeviceKey] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    not_understood: int = 0
    mentions: dict[str, int] = field(default_factory=dict)
    """Each record in it, understood or not, with its number of blank revisions."""

    def state(self) -> State:
        def only(shape: type) -> list[Any]:
            return [each for each in self.values if isinstance(each, shape)]

        return State(
            tombstones=only(Tombstone),
            fingerprint_keys=only(FingerprintKey),
            fingerprints=only(Fingerprint),
            identities=only(ProjectIdentity),
            entries=only(Entry),
            devices=self.devices,
            events=only(Event),
        )


def item_of(value: Value) -> SyncItem:
    match value:
        case Entry():
            return SyncItem("record", value.record.id)
        case Tombstone():
            return SyncItem("record", value.id)
        case Fingerprint():
            return SyncItem("fingerprint", value.fingerprint)
        case FingerprintKey():
            return SyncItem("fingerprint_key", value.key)
        case ProjectIdentity():
            return SyncItem("identity", value.identity)
        case Event():
            return SyncItem("event", f"{value.device}:{value.sequence}")


def is_equal(one: Value | None, other: Value) -> bool:
    if isinstance(one, Entry) and isinstance(other, Entry):
        return is_same(one, other)
    return one == other


def blanks_in(entry: Entry) -> int:
    """How much was forgotten of it. A segment that has it with fewer blanks must be replaced."""
    cuts = min(len(cuts_of(version)) for version in (entry.record, *entry.revisions))
    return cuts * _BLANKS_OF_A_CUT + sum(old.text == FORGOTTEN_TEXT for old in entry.revisions)


def values_of(vault: Vault, reader: Reader, items: Iterable[SyncItem]) -> dict[SyncItem, Value]:
    """What the vault holds for each item, in the order in which it came to hold them."""
    items = dict.fromkeys(items)
    names: dict[ItemKind, list[str]] = {}
    for kind, name in items:
        names.setdefault(kind, []).append(name)
    connection = reader.connection
    found: list[Value] = []
    if "fingerprint_key" in names:
        found += snapshot.fingerprint_keys(vault, connection)
    if "fingerprint" in names:
        found += snapshot.fingerprints(connection, names["fingerprint"])
    if "identity" in names:
        found += snapshot.identities(connection)
    if ids := names.get("record"):
        found += snapshot.tombstones(connection, ids)
        condition = f"id {IN_LIST} AND {TRAVELS} ORDER BY number"
        found += snapshot.entries_of(reader, reader.where(condition, as_list(ids)))
    if "event" in names:
        found += events.where(connection, _EVENTS_NAMED, as_list(names["event"]))
    return {item: value for value in found if (item := item_of(value)) in items}


def lines_of(reader: Reader, value: Value | DeviceKey) -> Iterator[bytes]:
    if isinstance(value, Entry):
        versions = (value.record, *value.revisions)
        for digest in sorted({file.sha256 for each in versions for file in each.attachments}):
            content = base64.b64encode(reader.attachment(value.record, digest)).decode()
            yield to_line({"attachment": {"sha256": digest, "content": content}})
        yield to_line({"record": dump_record(value)})
    elif isinstance(value, Event):
        yield to_line({"event": dump_event(value)})
    else:
        yield to_line({_LINE_NAMES[type(value)]: value.model_dump()})


def parse(lines: Iterable[bytes]) -> Payload:
    """A line that makes no sense here, perhaps from a later release, spoils no other."""
    payload = Payload()
    for line in lines:
        try:
            ((name, given),) = json.loads(line).items()
            _take(payload, name, given)
        except (VaultError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            payload.not_understood += 1
    return payload


def _take(payload: Payload, name: str, given: Any) -> None:
    if name == "record":
        record_id = validated(Tombstone, {"id": given["id"]}).id
        payload.mentions[record_id] = 0
        payload.values.append(entry := load_record(given))
        payload.mentions[record_id] = blanks_in(entry)
    elif name == "event":
        payload.values.append(load_event(given))
    elif name == "attachment":
        payload.files[given["sha256"]] = base64.b64decode(given["content"], validate=True)
    elif name == "device":
        payload.devices.append(validated(DeviceKey, given))
    else:
        payload.values.append(validated(_SHAPES[name], given))
