"""A bundle is written as a stream, and what it reports can be restored."""

import io
import os

import pyrage
import pytest

from sync.bundle import envelope, passphrase_stream
from sync.bundle.daemon.export_pages import VaultSource
from sync.bundle.envelope import Key, Lock
from sync.bundle.reading import open_bundle
from sync.bundle.spool import Spool
from sync.bundle.writing import write_bundle
from tests.support.bundles import IDENTITY, RECIPIENT
from vault.model.errors import VaultError
from vault.service.caller import THE_VAULT
from vault.store import tombstones

LOCKS = [Lock(recipients=(RECIPIENT,)), Lock(passphrase="lantern över brook")]


@pytest.fixture(autouse=True)
def quick_scrypt(monkeypatch):
    monkeypatch.setattr(passphrase_stream, "_WORK_FACTOR", 4)


def written_and_opened(vault, folder):
    file = io.BytesIO()
    written = write_bundle(VaultSource(vault), file, LOCKS[0], folder)
    return written, open_bundle(file.getvalue(), Key(identity=str(IDENTITY)))


@pytest.mark.parametrize("size", [0, 1, 65535, 65536, 65537, 131072])
def test_pyrage_opens_a_passphrase_stream_of_any_length(size):
    content, file = os.urandom(size), io.BytesIO()
    envelope.encrypt([content[:7], b"", content[7:]], file, LOCKS[1])
    assert pyrage.passphrase.decrypt(file.getvalue(), LOCKS[1].passphrase) == content


@pytest.mark.parametrize("lock", LOCKS)
@pytest.mark.parametrize("failure", [VaultError("locked", "Locked."), KeyboardInterrupt()])
def test_a_failure_while_reading_comes_out_as_it_is(lock, failure):
    def chunks():
        yield bytes(100_000)
        raise failure

    with pytest.raises(type(failure)) as raised:
        envelope.encrypt(chunks(), io.BytesIO(), lock)
    assert raised.value is failure


@pytest.mark.parametrize("lock", LOCKS)
@pytest.mark.parametrize("room", [0, 70_000, 100_100])
def test_a_disk_that_fills_is_never_a_success(lock, room):
    class Small(io.BytesIO):
        def write(self, content):
            if self.tell() + len(content) > room:
                raise OSError(28, "No space left on device")
            return super().write(content)

    with pytest.raises(OSError, match="No space"):
        envelope.encrypt([bytes(100_000)], Small(), lock)


def test_the_spool_holds_no_plaintext():
    file = io.BytesIO()
    spool = Spool(file)
    blocks = [spool.add(b"The codeword is plumtree") for _ in range(2)]
    assert [spool.read(block) for block in blocks] == [b"The codeword is plumtree"] * 2
    assert b"plumtree" not in file.getvalue()
    assert len({file.getvalue()[at : at + size] for at, size in blocks}) == 2


def test_the_daemon_writes_a_bundle_with_every_page_of_tombstones(local_vault, tmp_path):
    with local_vault.change(THE_VAULT) as change:
        for number in range(2000):
            tombstones.bury(change.connection, f"gone-{number}", f"{1:016x}-{0:016x}")
    _, bundle = written_and_opened(local_vault, tmp_path)
    assert len({stone.id for stone in bundle.tombstones}) == 2000
    assert [path.name for path in tmp_path.iterdir()] == ["vault"]
