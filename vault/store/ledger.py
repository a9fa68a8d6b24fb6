"""The signed, hash-chained history of every change. It holds ids and transitions, no content."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from vault.store.cipher import Connection
from vault.store.meta import get_value, set_value
from vault.store.rows import Sealer

GENESIS = bytes(32)


class Event(NamedTuple):
    device: str
    sequence: int
    stamp: str
    at: int
    actor: str
    action: str
    record: str | None
    status: str | None
    revision: str | None
    digest: bytes | None
    """Of the record's row after this event, salted with a value that is erased with the row."""
    note: str | None
    previous: bytes
    signature: bytes = b""

    def hash(self) -> bytes:
        """What is signed, and what the device's next event names as `previous`."""
        values = [each.hex() if isinstance(each, bytes) else each for each in self[:-1]]
        body = json.dumps(["memvault-event-1", *values], separators=(",", ":"))
        return hashlib.sha256(body.encode()).digest()

    def is_signed_by(self, public_key: bytes) -> bool:
        try:
            Ed25519PublicKey.from_public_bytes(public_key).verify(self.signature, self.hash())
        except (InvalidSignature, TypeError, ValueError):
            return False
        return True


EVENT_COLUMNS = ", ".join(Event._fields)
_INSERT = f"INSERT INTO events ({EVENT_COLUMNS}) VALUES ({', '.join('?' * len(Event._fields))})"


class Head(NamedTuple):
    """Where this device's chain ends. It is sealed, so cutting off the last events shows."""

    sequence: int = 0
    hash: bytes = GENESIS
    tick: int = 0


def device_id(public_key: bytes) -> str:
    return hashlib.sha256(public_key).hexdigest()[:16]


def tick_of(stamp: str) -> int:
    return int(stamp[:16], 16)


def insert_event(connection: Connection, event: Event) -> None:
    connection.execute(_INSERT, event)


class Ledger:
    def __init__(self, signing_seed: bytes, sealer: Sealer) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(signing_seed)
        self._sealer = sealer
        self.public_key = self._key.public_key().public_bytes_raw()
        self.device = device_id(self.public_key)

    def sign(self, message: bytes) -> bytes:
        return self._key.sign(message)

    def stored_head(self, connection: Connection) -> Head | None:
        """None if it is missing or was tampered with."""
        try:
            sequence, last_hash, tick, seal = get_value(connection, "ledger_head")
            head = Head(sequence, bytes.fromhex(last_hash), tick)
        except (TypeError, ValueError):
            return None
        return head if seal == self._seal(head) else None

    def save_head(self, connection: Connection, head: Head) -> None:
        sealed = [head.sequence, head.hash.hex(), head.tick, self._seal(head)]
        set_value(connection, "ledger_head", sealed)

    def begin_if_new(self, connection: Connection) -> None:
        if not device_keys(connection):
            add_device(connection, self.public_key)
            self.save_head(connection, Head())

    def _seal(self, head: Head) -> str:
        return self._sealer.seal(
            f"head {head.sequence} {head.hash.hex()} {head.tick}".encode()
        ).hex()


class Chain:
    """This device's chain and hybrid logical clock, for the length of one transaction."""

    def __init__(self, ledger: Ledger, connection: Connection, now: int) -> None:
        self._ledger = ledger
        self._connection = connection
        self._now = now
        (last,) = connection.execute(
            "SELECT coalesce(max(sequence), 0) FROM events WHERE device = ?", (ledger.device,)
        ).fetchone()
        # After tampering, writes go on past whatever is there, and `check` reports the break.
        head = ledger.stored_head(connection) or Head()
        self._start = self._head = head._replace(sequence=max(head.sequence, last))

    def stamp(self) -> str:
        """Later than every stamp made or observed here, even if the wall clock jumps back."""
        self._head = self._head._replace(tick=max(self._now, self._head.tick + 1))
        return f"{self._head.tick:016x}-{self._ledger.device}"

    def observe(self, stamp: str) -> None:
        self._head = self._head._replace(tick=max(tick_of(stamp), self._head.tick))

    def append(
        self,
        stamp: str,
        actor: str,
        action: str,
        *,
        record: str | None = None,
        status: str | None = None,
        revision: str | None = None,
        digest: bytes | None = None,
        note: str | None = None,
    ) -> None:
        sequence, previous, tick = self._head
        event = Event(
            self._ledger.device, sequence + 1, stamp, self._now, actor, action,
            record, status, revision, digest, note, previous,
        )  # fmt: skip
        event_hash = event.hash()
        insert_event(self._connection, event._replace(signature=self._ledger.sign(event_hash)))
        self._head = Head(event.sequence, event_hash, tick)

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """If the block fails, undo its writes and go back to the event before it."""
        head = self._head
        self._connection.execute("SAVEPOINT step")
        try:
            yield
        except BaseException:
            # After a full disk, SQLite has already rolled the whole transaction back.
            if self._connection.in_transaction:
                self._connection.execute("ROLLBACK TO step")
            self._head = head._replace(tick=self._head.tick)
            raise
        finally:
            if self._connection.in_transaction:
                self._connection.execute("RELEASE step")

    def finish(self) -> None:
        if self._head != self._start:
            self._ledger.save_head(self._connection, self._head)


def add_device(connection: Connection, public_key: bytes) -> None:
    query = "INSERT OR IGNORE INTO devices VALUES (?, ?)"
    connection.execute(query, (device_id(public_key), public_key))


def device_keys(connection: Connection) -> dict[str, bytes]:
    return dict(connection.execute("SELECT id, public_key FROM devices ORDER BY id"))
