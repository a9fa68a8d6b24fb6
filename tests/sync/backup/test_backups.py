"""When backups are made, which are kept, and what forgetting and bad disks do to them."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest

from sync.backup import writing
from sync.backup.restoring import find_backup, recovery_key
from sync.backup.worker import Backups
from sync.bundle import envelope
from sync.bundle.reading import open_bundle
from tests.support.disks import fill, small_disk
from tests.support.local import open_local_vault
from tests.support.vaults import PASSPHRASE, refusal
from vault.home import Home
from vault.model.documents import Document
from vault.model.draft import Draft
from vault.model.scope import Viewer
from vault.model.times import DAY, HOUR
from vault.service.caller import THE_OWNER, THE_VAULT, Caller
from vault.service.creation import create_vault
from vault.service.documents import forgetting as documents
from vault.service.documents.writing import Put, write
from vault.service.forgetting.forget import Selector, forget
from vault.service.writing.remember import Item, remember
from vault.store.directory import link_identity
from vault.store.documents import namespaces

SCOUT = Caller(name="scout", party="agent", viewer=Viewer(agent="scout"))


class Desk:
    """A vault in this process, with a backup folder."""

    def __init__(self, folder):
        self.key = recovery_key(create_vault(Home(folder / "vault"), PASSPHRASE, False))
        self.vault = open_local_vault(folder / "vault")
        self.use(folder / "backups")

    def close(self):
        self.vault.close()

    def restart(self):
        self.close()
        self.vault = open_local_vault(self.vault.home.folder)

    @property
    def backups(self):
        return self.vault.replica(Backups)

    def use(self, folder):
        self.folder = folder
        folder.mkdir(exist_ok=True)
        self.backups.set_folder(THE_OWNER, str(folder))

    def say(self, text, caller=THE_OWNER):
        return remember(self.vault, caller, Item(Draft(text=text)))["id"]

    def store(self, value):
        write(self.vault, SCOUT, [(("notes",), Put(Document(key="a", value=value, format="text")))])

    def now(self):
        return Path(self.backups.back_up(THE_OWNER)["file"])

    def wait(self, span):
        self.vault.now.advance(span)
        self.backups.keep_up()

    def forget(self, record_id):
        return forget(self.vault, THE_OWNER, Selector(ids=(record_id,)))

    def files(self):
        return sorted(self.folder.iterdir())

    def holding(self, words):
        return [f for f in self.files() if words in envelope.decrypt(f.read_bytes(), self.key)]

    def warnings(self):
        return " ".join(self.backups.status()["warnings"])


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "no-models"))
    with closing(Desk(tmp_path)) as made:
        yield made


def test_one_is_made_each_day_on_which_anything_changed(desk):
    desk.wait(0)
    desk.wait(3 * DAY)
    assert len(desk.files()) == 1
    desk.say("The kiln is gas fired")
    desk.wait(0)
    desk.store(b"glaze")
    desk.wait(23 * HOUR)
    assert len(desk.files()) == 2 and desk.backups.report()["changed"]
    desk.wait(HOUR)
    assert len(open_bundle(desk.files()[-1], desk.key, own=True).documents) == 1
    assert len(desk.files()) == 3 and not desk.backups.report()["changed"]


def test_a_few_are_kept_and_many_in_one_day_do_not_push_out_earlier_days(desk):
    mine = desk.folder / "memvault-20200101T000000Z-abcdef.age"
    mine.write_bytes(b"not written by this vault")
    desk.vault.now.advance(DAY - desk.vault.now() % DAY)
    daily = [desk.vault.now.advance(DAY) or desk.now() for _ in range(7)]
    today = [desk.now() for _ in range(5)]
    assert set(desk.files()) == {mine, *daily[2:6], *today[2:]}


def test_a_clock_that_was_wrong_neither_stops_backups_nor_costs_the_newest(desk):
    desk.wait(400 * DAY)
    desk.say("The kiln is gas fired")
    desk.wait(-400 * DAY)
    assert len(desk.holding(b"gas fired")) == 1


def test_none_goes_unless_the_new_one_reads_back(desk, monkeypatch):
    earlier = [desk.now() for _ in range(3)]

    def flip_a_bit(descriptor):
        (file,) = desk.folder.glob(".*")
        content = bytearray(file.read_bytes())
        content[-40] ^= 1
        file.write_bytes(content)

    monkeypatch.setattr(writing, "flush_to_disk", flip_a_bit)
    assert refusal(desk.now).reason == "backup_unreadable"
    assert set(desk.files()) == set(earlier) and "did not read back" in desk.warnings()


def test_a_forget_replaces_them_before_its_receipt(desk):
    phone = desk.say("My number is 555 0134")
    desk.say("The kiln is gas fired")
    desk.now(), desk.now()
    receipt = desk.forget(phone)
    assert desk.holding(b"555 0134") == [] and len(desk.holding(b"gas fired")) == 1
    assert str(desk.folder) in str(receipt["copies"])
    assert str(desk.folder) not in str(receipt["out_of_reach"])


def test_forgetting_a_document_replaces_them(desk):
    desk.store(b"glaze")
    desk.now()
    with desk.vault.database.read() as connection:
        (namespace,) = namespaces(connection)
    documents.forget_namespace(desk.vault, THE_OWNER, namespace.id, [], dry_run=False)
    assert [open_bundle(file, desk.key).documents for file in desk.files()] == [[]]


def test_an_agents_erasure_replaces_only_those_that_have_the_record(desk):
    before = desk.now()
    slip = desk.say("The gate is green", SCOUT)
    desk.now()
    with desk.vault.change(SCOUT) as change:
        change.erase(change.records.get(slip))
    desk.wait(0)
    assert before in desk.files() and len(desk.files()) == 2 and not desk.holding(b"is green")


def test_what_merely_lapses_leaves_the_generations_alone(desk):
    old = desk.say("The gate is green", SCOUT)
    made = {desk.now(), desk.now()}
    with desk.vault.change(THE_VAULT) as change:
        change.erase(change.records.get(old))
    desk.wait(0)
    assert set(desk.files()) == made


def test_a_forget_during_a_backup_is_not_missed(desk, monkeypatch):
    slip, write_bundle = desk.say("The gate is green", SCOUT), writing.write_bundle

    def then_erase(*arguments):
        monkeypatch.setattr(writing, "write_bundle", write_bundle)
        written = write_bundle(*arguments)
        with desk.vault.change(SCOUT) as change:
            change.erase(change.records.get(slip))
        return written

    monkeypatch.setattr(writing, "write_bundle", then_erase)
    desk.now()
    desk.wait(0)
    assert len(desk.files()) == 1 and not desk.holding(b"is green")


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_a_disk_that_is_away_is_named_and_cleared_when_it_is_back(desk, leaves_mount_point):
    phone = desk.say("My number is 555 0134")
    desk.now()
    away = desk.folder.rename(desk.folder.with_name("away"))
    if leaves_mount_point:
        desk.folder.mkdir()
    receipt = desk.forget(phone)
    assert "not replaced" in str(receipt["out_of_reach"]).lower()
    if not leaves_mount_point:
        assert receipt["copies"] == []
        assert "is missing" in desk.warnings() and "forgotten" in desk.warnings()
        assert refusal(desk.now).reason == "backup_folder_missing" and not desk.folder.exists()

    desk.restart()
    shutil.rmtree(desk.folder, ignore_errors=True)
    away.rename(desk.folder)
    desk.wait(0)
    assert len(desk.files()) == 1 and not desk.holding(b"555 0134") and not desk.warnings()


def test_a_full_disk_loses_nothing_and_shows(desk, tmp_path):
    phone = desk.say("My number is 555 0134")
    with small_disk(tmp_path / "stick", 1) as stick:
        desk.use(stick / "backups")
        only = desk.now()
        ballast = fill(stick)
        assert refusal(desk.now).reason == "backup_unwritable"
        assert "No space left" in desk.warnings()
        assert "not replaced" in str(desk.forget(phone)["out_of_reach"])
        assert desk.holding(b"555 0134") == desk.files() == [only]
        ballast.unlink()
        desk.wait(HOUR)
        assert len(desk.files()) == 1 and not desk.holding(b"555 0134") and not desk.warnings()


def test_the_receipt_names_backups_that_it_may_not_touch(desk, tmp_path):
    phone = desk.say("My number is 555 0134")
    first = desk.now()
    desk.use(tmp_path / "second")
    shutil.copy(desk.now(), desk.folder / "conflicted copy.age")
    said = str(desk.forget(phone)["out_of_reach"])
    assert str(first.parent) in said and "conflicted copy.age" in said and first.exists()


def test_the_last_whole_backup_outlives_damage_to_the_vault(desk):
    kiln = desk.say("The kiln is gas fired")
    whole = desk.now()
    with desk.vault.database.write() as connection:
        connection.execute("UPDATE records SET text = 'altered' WHERE id = ?", (kiln,))
    for _ in range(4):
        desk.now()
    assert desk.holding(b"gas fired") == [whole] and "1 damaged record" in desk.warnings()


def test_a_project_whose_remote_no_import_would_read_costs_no_backup(desk):
    desk.say("The kiln is gas fired")
    with desk.vault.change(THE_VAULT) as change:
        change.ensure_project("kite")
        link_identity(change.connection, "remote:" + "x" * 5000, "kite")
    assert len(open_bundle(desk.now(), desk.key).memories) == 1


def test_two_vaults_share_a_folder(desk, tmp_path):
    ours = desk.now()
    with closing(Desk(tmp_path / "other")) as other:
        other.use(desk.folder)
        other.vault.now.advance(HOUR)
        other.now()
        other.forget(other.say("My number is 555 0134"))
    assert find_backup(desk.folder, desk.key) == ours != find_backup(desk.folder, other.key)
    assert len(desk.files()) == 2
