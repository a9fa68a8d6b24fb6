"""A sync file below its encryption, and its lines below the signature."""

import gzip
from contextlib import suppress

import pyrage
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from sync.folder import cards, envelope, payload
from sync.folder.codes import new_pairing_code
from sync.folder.envelope import Header, Opened, Unreadable, to_line
from sync.state.edit_conflicts import held_copies
from sync.state.join import join
from sync.state.records import Entry, dump_record, load_record
from vault.store.ledger import device_id
from vault.store.rows import content_json

_IDENTITY = pyrage.x25519.Identity.generate()
_HEADER = Header.model_construct(kind="content", key="0" * 16, generation=1, written_at=0)
_TIME = "2031-04-09T14:30:00Z"
_FIRST, _SECOND, _THIRD = (f"0006{number:012x}-{number:016x}" for number in (1, 2, 3))
_RECORD = {
    "id": "r1",
    "text": "The van is red",
    "created_at": _TIME,
    "revision": _THIRD,
    "parent_revision": _FIRST,
    "standing_stamp": f"{_FIRST}/confirmed",
    "details": {"a": [1.5]},
    "revisions": [
        {"text": "The van is grey", "created_at": _TIME, "revision": _FIRST},
        {"text": "Green", "created_at": _TIME, "revision": _SECOND, "parent_revision": _FIRST},
    ],
}
_EVENT = {
    "device": "1" * 16,
    "sequence": 1,
    "stamp": _FIRST,
    "at": _TIME,
    "actor": "owner",
    "action": "create",
    "previous": "0" * 64,
    "signature": "0" * 128,
}
_MEMBER = {
    "public_key": "0" * 64,
    "recipient": str(_IDENTITY.to_public()),
    "recovery": str(_IDENTITY.to_public()),
    "device": "1" * 16,
    "name": "laptop",
    "joined_at": _TIME,
}
_LINES = [
    {"record": _RECORD},
    {"event": _EVENT},
    {"tombstone": {"id": "r2", "reach": "derived", "spares": ["r1"]}},
    {"identity": {"identity": "remote:example.org/a", "project": "a"}},
    {"attachment": {"sha256": "0" * 64, "content": "AAE="}},
    {"roster": {"keys": [{"code": new_pairing_code()}], "members": [_MEMBER]}},
]


def seeds():
    lines = [to_line(each) for each in _LINES]
    sealed = envelope.seal(_HEADER, lines, Ed25519PrivateKey.generate(), [_MEMBER["recipient"]])
    return [*lines, gzip.decompress(pyrage.decrypt(sealed, [_IDENTITY]))]


def run(data):
    if data.startswith(b'{"p'):
        with suppress(Unreadable):
            sealed = pyrage.encrypt(gzip.compress(data), [_IDENTITY.to_public()])
            envelope.unseal(sealed, [str(_IDENTITY)])
    lines = data.split(b"\n")
    with suppress(Unreadable):
        card = cards.to_card(Opened(device_id(bytes(32)), _HEADER, lines))
        to_line(cards.absorb(card.roster, [card]).without().model_dump())
    for value in payload.parse(lines).values:
        payload.item_of(value).name.encode()
        if isinstance(value, Entry):
            # Whatever is let in must be storable, and able to leave again.
            joined = join(value, load_record(_RECORD))
            for record in (joined.record, *held_copies(joined)):
                content_json(record).encode()
            assert load_record(dump_record(value)) == value
