"""Open a vault of the first release, and `kill -9` at a chosen statement of its migration."""

import json
import os
import shutil
import signal
import tempfile
from contextlib import closing
from functools import cache
from itertools import count
from pathlib import Path
from unittest.mock import patch

from sync.daemon import ReplicatedVault
from tests.compatibility.make_fixtures import FIXTURES
from tests.support.pages import decrypted_pages
from tests.support.vaults import PASSPHRASE
from vault.home import Home
from vault.keys.slots import KeyFile
from vault.service.upkeep import integrity
from vault.store import database

_TALK = FIXTURES / "v1" / "talk"
_SECRET_IN_CLEAR = b"Xk29vLq81zTr"


def kill_a_migration(processes, dice):
    """Returns whether the kill came before the last step. `processes` makes a process."""
    with tempfile.TemporaryDirectory() as scratch:
        home = Home(shutil.copytree(_TALK / "vault", Path(scratch, "vault")))
        keys, statements, whole = _undisturbed()
        was_killed = False
        for _ in range(dice.randint(1, 2)):  # The second kill meets what the first one left.
            last = dice.randrange(statements)
            process = processes.Process(target=_open_until, args=(home, keys, last))
            process.start()
            process.join()
            assert process.exitcode in (0, -signal.SIGKILL)
            was_killed |= bool(process.exitcode)
        with closing(_open(home, keys)) as vault:
            vault.scrub_if_due()
            assert _contents(vault) == whole
            assert integrity.check(vault) == []
            assert _SECRET_IN_CLEAR not in decrypted_pages(vault, keys.database_key)
        assert [file.name for file in home.folder.rglob("*.db*")] == ["vault.db"]
    return was_killed


@cache
def _undisturbed():
    """The keys, the number of statements, and the records that a migration ends with."""
    with tempfile.TemporaryDirectory() as scratch:
        home = Home(shutil.copytree(_TALK / "vault", Path(scratch, "vault")))
        keys, seen = KeyFile(home.keys).unlock_with_passphrase(PASSPHRASE), []
        with closing(_open(home, keys, seen.append)) as vault:
            statements, whole = len(seen), _contents(vault)
    assert whole.keys() == set(json.loads((_TALK / "expected.json").read_text())["ids"])
    return keys, statements, whole


def _open_until(home, keys, last):
    numbers = count()
    _open(home, keys, lambda _: next(numbers) == last and os.kill(os.getpid(), signal.SIGKILL))
    os._exit(0)


def _open(home, keys, on_statement=None):
    migrate = database.migrate

    def traced(connection):
        connection.set_trace_callback(on_statement)
        migrate(connection)

    with patch.object(database, "migrate", traced):
        return ReplicatedVault(home, KeyFile(home.keys), keys)


def _contents(vault):
    with vault.reading() as everything:
        return {r.id: (r.text, r.status, r.sensitivity) for r in everything.where("TRUE")}
