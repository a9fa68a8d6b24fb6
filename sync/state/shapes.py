"""What travels beside the records. Load with `fields.validated`, dump with `model_dump`."""

from typing import Annotated, Any, Literal

from pydantic import Field

from sync.state.fields import (
    LOWEST_STAMP,
    Count,
    DeviceId,
    Hex16,
    Hex32,
    Hex64,
    Id,
    Label,
    Portable,
    Stamp,
    Time,
    validated,
)
from vault.model.presentation import Json
from vault.model.times import format_time
from vault.store.ledger import Event

Reach = Literal["record", "episodes", "derived"]
REACHES: tuple[Reach, ...] = ("record", "episodes", "derived")
"""From the narrowest to the widest."""


class Tombstone(Portable):
    """An erased record. Its id never comes back."""

    id: Id
    stamp: Stamp = LOWEST_STAMP
    reach: Reach = Field(
        default="record",
        description="What goes with it: nothing else, the episodes derived from it, or everything "
        "derived from it and every held change to it. Copies of its concurrent edits always go.",
    )
    spares: list[Id] = Field(
        default_factory=list, description="Records within that reach which were knowingly kept."
    )


class Fingerprint(Portable):
    """A forgotten text, as a keyed hash that recognises it if another product offers it again."""

    fingerprint: Hex16
    by_owner: bool = True


class FingerprintKey(Portable):
    """A fingerprint may have been made with any of the keys."""

    key: Hex32


class ProjectIdentity(Portable):
    """How a project's folder is recognised on any machine."""

    identity: Annotated[str, Field(pattern=r"^(marker|remote|commit):[^\x00]+$", max_length=4096)]
    project: Label
    stamp: Stamp = LOWEST_STAMP


class DeviceKey(Portable):
    """The Ed25519 key that signs a device's events. Its id is the start of the key's SHA-256."""

    public_key: Hex32


class PortableEvent(Portable):
    """One signed step of a device's ledger. It holds no content."""

    device: DeviceId
    sequence: Count
    stamp: Stamp
    at: Time
    actor: Label
    action: Label
    record: Id | None = None
    status: Label | None = None
    revision: Stamp | None = None
    digest: Hex32 | None = None
    note: Annotated[str, Field(pattern=r"^[^\x00]*$", max_length=65536)] | None = None
    previous: Hex32
    signature: Hex64


def dump_event(event: Event) -> Json:
    return event._asdict() | {
        "at": format_time(event.at),
        "digest": None if event.digest is None else event.digest.hex(),
        "previous": event.previous.hex(),
        "signature": event.signature.hex(),
    }


def load_event(given: Any) -> Event:
    values = dict(vars(validated(PortableEvent, given)))
    for name in ("digest", "previous", "signature"):
        values[name] = values[name] and bytes.fromhex(values[name])
    return Event(**values)
