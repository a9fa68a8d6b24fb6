"""A real encrypted database and its index, driven as the service drives them."""

import time
from dataclasses import dataclass, replace
from datetime import UTC
from itertools import count

from tests.support.programs import missing
from vault.model.errors import VaultError
from vault.model.record import LIVE_STATUSES, Record
from vault.model.times import parse_time
from vault.recall import models
from vault.recall.entries import IndexChange
from vault.recall.index import RecallIndex
from vault.recall.selection import Selection
from vault.store.database import Database
from vault.store.rows import to_columns

KEY = "ab" * 32
NOW = parse_time("2031-04-10T12:00:00Z")  # A Thursday.
NO_MODEL = "nobody/no-such-model"


def require_model(name):
    if not models.can_run(name):
        missing("the extra [transformers] is not installed")
    try:
        models.fetch(name)
    except VaultError as error:
        missing(str(error))
    return name


@dataclass(frozen=True)
class Current:
    project: str | None = None

    def __call__(self, facets):
        in_use = facets.status in LIVE_STATUSES and not facets.held and not facets.hidden
        return in_use and facets.project in (None, self.project)


class Harness:
    def __init__(self, folder, model):
        self.path = folder / "vault.db"
        self.records = {}
        self._ids = count()
        Database.create(self.path, KEY)
        self.open(model)

    def open(self, model):
        self.db = Database(self.path, KEY, lambda: NOW)
        self.index = RecallIndex(self.db, model)
        self.index.start()

    def close(self):
        self.index.close()
        self.db.close()

    def restart(self, model):
        self.close()
        self.open(model)

    def add(self, text, **fields):
        """Like `remember`: embedded before it is stored."""
        embedding = self.index.embed(text, fields.get("speaker"))
        return self.commit([IndexChange(None, self._record(text, **fields), embedding)])[0]

    def add_many(self, items, **fields):
        """Like `remember_many`. An item is a text, or a record's fields."""
        items = [{"text": item} if isinstance(item, str) else item for item in items]
        return self.commit([IndexChange(None, self._record(**fields | item)) for item in items])

    def add_turns(self, *texts, conversation="c", **fields):
        turns = [{"text": t, "speaker": ("Ana", "Bo")[i % 2]} for i, t in enumerate(texts)]
        return self.add_many(
            turns, kind="turn", status="recorded", conversation=conversation, **fields
        )

    def change(self, record, **fields):
        before = self.records[record.number]
        return self.commit([IndexChange(before, replace(before, **fields))])[0]

    def erase(self, *records):
        self.commit([IndexChange(self.records[record.number], None) for record in records])

    def commit(self, changes):
        with self.db.writer_lock:
            with self.db.write() as connection:
                changes = [self._store(connection, change) for change in changes]
                self.index.write(connection, changes)
            self.index.committed(changes)
        return [change.after for change in changes]

    def search(self, query, limit=10, *, project=None, zone=UTC, now=NOW, **bounds):
        selection = Selection(Current(project), **bounds)
        return self.index.search(query, selection, limit, now=now, zone=zone)

    def find(self, query, limit=10, **options):
        return [self.records[hit.number].text for hit in self.search(query, limit, **options)]

    def alike(self, text, embedding=None):
        embedding = embedding or self.index.embed(text)
        hits = self.index.neighbours(text, embedding, Selection(Current()), 5)
        return [self.records[hit.number].text for hit in hits]

    def settle(self, patience=120):
        deadline = time.monotonic() + patience
        while self.index.status()["pending"]:
            assert time.monotonic() < deadline, self.index.status()
            time.sleep(0.02)

    def _record(self, text, **fields):
        usual = {"kind": "fact", "origin": "inferred", "source": "agent", "status": "proposed"}
        times = {"created_at": NOW, "occurred_at": NOW}
        name = f"r{next(self._ids)}"
        return Record(id=name, text=text, policy_version=1, **usual | times | fields)

    def _store(self, connection, change):
        if change.before:
            connection.execute("DELETE FROM records WHERE number = ?", (change.before.number,))
        if change.after is None:
            return change
        row = to_columns(change.after)
        row |= {"number": change.after.number or None, "text_hash": 0, "salt": b"", "seal": b""}
        sql = f"INSERT INTO records ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        record = replace(change.after, number=connection.execute(sql, [*row.values()]).lastrowid)
        self.records[record.number] = record
        return replace(change, after=record)
