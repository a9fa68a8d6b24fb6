"""Read a vault's state in its portable shapes."""

import json
from collections.abc import Iterable

from sync.state.fields import LOWEST_STAMP
from sync.state.records import Entry
from sync.state.shapes import DeviceKey, Fingerprint, FingerprintKey, ProjectIdentity, Tombstone
from vault.model.record import Record
from vault.service.vault import Vault
from vault.store import directory, ledger
from vault.store import tombstones as erasures
from vault.store.cipher import Connection
from vault.store.reader import Reader


def entries_of(reader: Reader, records: Iterable[Record]) -> list[Entry]:
    records = list(records)
    revised = reader.revised_among(record.id for record in records)
    return [
        Entry(each, tuple(reader.revisions(each)) if each.id in revised else ()) for each in records
    ]


def tombstones(connection: Connection, ids: Iterable[str] | None = None) -> list[Tombstone]:
    """All of them, or those of `ids`."""
    return [
        Tombstone(id=name, stamp=stamp, reach=reach or "record", spares=json.loads(spares or "[]"))
        for name, stamp, reach, spares in erasures.listed(connection, ids)
    ]


def fingerprints(connection: Connection, names: Iterable[str] | None = None) -> list[Fingerprint]:
    """All of them, or those with these hex values."""
    rows = erasures.fingerprints(connection, names)
    return [Fingerprint(fingerprint=each.hex(), by_owner=bool(owner)) for each, owner in rows]


def fingerprint_keys(vault: Vault, connection: Connection) -> list[FingerprintKey]:
    return [FingerprintKey(key=key.hex()) for key in sorted(vault.fingerprints.keys(connection))]


def identities(connection: Connection) -> list[ProjectIdentity]:
    return [
        ProjectIdentity.model_construct(identity=name, project=project, stamp=stamp or LOWEST_STAMP)
        for name, (project, stamp) in directory.portable_identities(connection).items()
    ]


def device_keys(connection: Connection) -> list[DeviceKey]:
    return [DeviceKey(public_key=key.hex()) for key in ledger.device_keys(connection).values()]
