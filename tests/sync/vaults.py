"""Vaults inside the test's process, and short ways to change and compare them."""

import shutil
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import count

from sync.daemon import ReplicatedVault
from sync.state import snapshot
from sync.state.merge import State, merge
from sync.state.records import dump_record, load_record
from sync.state.shapes import dump_event, load_event
from tests.support.local import Clock
from tests.support.vaults import PASSPHRASE
from vault.home import Home
from vault.keys.slots import KeyFile
from vault.model.draft import Draft
from vault.service.caller import THE_OWNER, Caller
from vault.service.creation import create_vault
from vault.service.deciding import decisions
from vault.service.deciding.edit import Edit, apply_edit
from vault.service.forgetting import forget
from vault.service.writing import write_path
from vault.store import events
from vault.store.reader import TRAVELS
from vault.store.verification import verify_ledger

OWNER = replace(THE_OWNER, passed_gate=True)
AGENT = Caller(name="helper", party="agent")


class Blanks:
    """New vaults with distinct keys, made once: stretching a passphrase is slow on purpose."""

    def __init__(self, folder):
        self._folder = folder
        self._made = {}

    def __getitem__(self, number):
        if number not in self._made:
            home = Home(self._folder / str(number))
            code = create_vault(home, PASSPHRASE, use_keyring=False)
            self._made[number] = home, KeyFile(home.keys).unlock_with_recovery_code(code), code
        return self._made[number]


class Vaults(ExitStack):
    """Opens copies of the blanks. No sync thread runs in them."""

    def __init__(self, blanks, folder):
        super().__init__()
        self._blanks = blanks
        self._folder = folder
        self._numbers = count()
        self._places = count()

    def new(self):
        home, keys, code = self._blanks[next(self._numbers)]
        return self._open(home, keys, code)

    def copy_of(self, vault):
        with vault.database.outside_transaction() as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return self._open(vault.home, vault.keys, vault.recovery_code)

    def _open(self, original, keys, code):
        home = Home(self._folder / f"vault{next(self._places)}")
        home.folder.mkdir(parents=True)
        for file in (original.keys, original.database):
            shutil.copy(file, home.folder)
        key_file = KeyFile(home.keys)
        key_file.unlock_with_recovery_code(code)
        vault = self.enter_context(closing(ReplicatedVault(home, key_file, keys, Clock())))
        vault.recovery_code = code
        return vault


def remember(vault, text, caller=OWNER, **fields):
    with vault.change(caller) as change:
        return write_path.write(change, caller, Draft(text=text, **fields)).record.id


def edit(vault, record_id, **fields):
    with vault.change(OWNER) as change:
        apply_edit(change, change.records.get(record_id), Edit(**fields))


def decide(vault, record_id, action):
    with vault.change(OWNER) as change:
        decisions.apply(change, change.records.get(record_id), action)


def erase(vault, *ids, **options):
    return forget.forget(vault, OWNER, forget.Selector(ids=ids), **options)


def records(vault, condition="TRUE"):
    with vault.reading() as everything:
        return everything.where(f"{condition} ORDER BY id")


def texts(vault, condition="TRUE"):
    return sorted(each.text for each in records(vault, condition))


def in_use(vault):
    return sorted(each.text for each in records(vault) if each.is_current(vault.now()))


def in_inbox(vault):
    return texts(vault, "held AND status = 'proposed'")


def dumped(vault):
    with vault.snapshot() as reader:
        found = reader.where(f"{TRAVELS} ORDER BY id")
        return [dump_record(each) for each in snapshot.entries_of(reader, found)]


def state_of(vault):
    """All that travels, by way of its JSON."""
    with vault.snapshot() as reader:
        connection = reader.connection
        state = State(
            tombstones=snapshot.tombstones(connection),
            fingerprint_keys=snapshot.fingerprint_keys(vault, connection),
            fingerprints=snapshot.fingerprints(connection),
            identities=snapshot.identities(connection),
            devices=snapshot.device_keys(connection),
            events=[load_event(dump_event(e)) for e in events.where(connection, "TRUE")],
        )
    return replace(state, entries=[load_record(each) for each in dumped(vault)])


def take(vault, state, files=lambda _: None):
    with vault.change(OWNER) as change:
        return merge(change, state, files)


def exchange(one, other):
    states = state_of(one), state_of(other)
    files = attachments_of(one) | attachments_of(other)
    take(one, states[1], files.get)
    take(other, states[0], files.get)


def attachments_of(vault):
    with vault.database.read() as connection:
        return dict(connection.execute("SELECT sha256, content FROM attachments"))


def findings(vault):
    with vault.database.read() as connection:
        return verify_ledger(connection, vault.ledger, vault.sealer)


def shared(pair, text, *arguments, **fields):
    """A record that both vaults of `pair` have."""
    made = remember(pair[0], text, *arguments, **fields)
    exchange(*pair)
    return made
