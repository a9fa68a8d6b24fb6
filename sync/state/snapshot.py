"""Read a vault's state in its portable shapes."""

import json
from collections.abc import Iterable

from sync.state.fields import LOWEST_STAMP
from sync.state.records import Entry
from sync.state.shapes import DeviceKey, Fingerprint, FingerprintKey, ProjectIdentity, Tombstone
from vault.model.record import Record
from vault.service.vault import Vault
from vault.store.cipher import Connection
from vault.store.ledger import EVENT_COLUMNS, Event
from vault.store.reader import IN_LIST, Reader, as_list

TRAVELS = "kind != 'scratch'"
"""The condition on records that may leave the vault."""


def entries_of(reader: Reader, records: Iterable[Record]) -> list[Entry]:
    records = list(records)
    query = f"SELECT DISTINCT record FROM visible_revisions WHERE record {IN_LIST}"
    rows = reader.connection.execute(query, (as_list(each.id for each in records),))
    revised = {record_id for (record_id,) in rows}
    return [
        Entry(each, tuple(reader.revisions(each)) if each.id in revised else ()) for each in records
    ]


def tombstones(connection: Connection, ids: Iterable[str] | None = None) -> list[Tombstone]:
    """All of them, or those of `ids`."""
    query = "SELECT id, stamp, reach, spares FROM tombstones LEFT JOIN tombstone_reach USING (id)"
    if ids is None:
        rows = connection.execute(f"{query} ORDER BY id")
    else:
        rows = connection.execute(f"{query} WHERE id {IN_LIST} ORDER BY id", (as_list(ids),))
    return [
        Tombstone(id=name, stamp=stamp, reach=reach or "record", spares=json.loads(spares or "[]"))
        for name, stamp, reach, spares in rows
    ]


def fingerprints(connection: Connection, names: Iterable[str] | None = None) -> list[Fingerprint]:
    """All of them, or those with these hex values."""
    query = "SELECT fingerprint, by_owner FROM fingerprints"
    if names is None:
        rows = connection.execute(f"{query} ORDER BY 1")
    else:
        named = "fingerprint IN (SELECT unhex(value) FROM json_each(?))"
        rows = connection.execute(f"{query} WHERE {named} ORDER BY 1", (as_list(names),))
    return [Fingerprint(fingerprint=each.hex(), by_owner=bool(owner)) for each, owner in rows]


def fingerprint_keys(vault: Vault, connection: Connection) -> list[FingerprintKey]:
    return [FingerprintKey(key=key.hex()) for key in sorted(vault.fingerprints.keys(connection))]


def identities(connection: Connection) -> list[ProjectIdentity]:
    """A path means nothing on another machine, so those identities stay here."""
    rows = connection.execute(
        "SELECT identity, known.project, stamp FROM project_identities AS known "
        "LEFT JOIN identity_stamps USING (identity) WHERE identity NOT LIKE 'path:%' ORDER BY 1"
    )
    return [
        ProjectIdentity.model_construct(identity=each, project=project, stamp=stamp or LOWEST_STAMP)
        for each, project, stamp in rows
    ]


def device_keys(connection: Connection) -> list[DeviceKey]:
    rows = connection.execute("SELECT public_key FROM devices ORDER BY id")
    return [DeviceKey(public_key=key.hex()) for (key,) in rows]


def events(connection: Connection, condition: str, *values: object) -> list[Event]:
    """`condition` is our own SQL, and may end in ORDER BY or LIMIT."""
    rows = connection.execute(f"SELECT {EVENT_COLUMNS} FROM events WHERE {condition}", values)
    return [Event(*row) for row in rows]
