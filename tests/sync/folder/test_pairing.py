import pytest

from sync.folder.codes import new_pairing_code
from tests.support.vaults import refusal
from tests.sync.folder.devices import Device, copy_files, files_in, readable_in
from tests.sync.vaults import OWNER, dumped, remember, texts


def names(device):
    return {each["name"]: each["removed"] for each in device.view["devices"]}


def test_joining_merges_what_both_vaults_had(vaults, folder):
    one, other = Device(vaults.new(), folder), Device(vaults.new(), folder)
    remember(one.vault, "From one"), remember(other.vault, "From the other")
    other.pair(one.begin(), "second")
    one.now()

    assert texts(one.vault) == texts(other.vault) == ["From one", "From the other"]
    assert names(one) == names(other) == {"first": False, "second": False}


@pytest.mark.parametrize(
    "retyped", [str.lower, lambda c: f" {c}\r\n", lambda c: c.replace("-", " "), lambda c: c[5:]]
)
def test_a_code_may_be_retyped_loosely(vaults, first, folder, retyped):
    assert len(names(Device(vaults.new(), folder).pair(retyped(first.code()["code"])))) == 2


def test_a_refused_join_changes_nothing(vaults, first, folder, tmp_path):
    other, code, before = Device(vaults.new(), folder), first.code()["code"], files_in(folder)
    (tmp_path / "empty").mkdir()

    def reason(where, given):
        return refusal(other.join, OWNER, where, given, None).reason

    assert reason(folder, code[:-1]) == "mistyped_code"
    assert reason(folder, new_pairing_code()) == "wrong_code"
    assert reason(folder, other.vault.recovery_code) == "wrong_code"
    assert reason(tmp_path / "empty", code) == "not_a_sync_folder"
    assert reason(tmp_path / "nowhere", code) == "folder_unusable"
    assert (other.link, files_in(folder)) == (None, before)


def test_where_sync_will_not_start(vaults, first, folder, tmp_path):
    other = Device(vaults.new(), folder)
    (tmp_path / "file").write_text("")

    def refused(device, where):
        return refusal(device.start, OWNER, where, None)

    assert refused(other, folder).reason == "folder_taken"
    assert refused(other, tmp_path / "file").reason == "folder_unusable"
    assert "live database" in refused(other, other.vault.home.folder / "inside").message
    assert "live database" in refused(other, tmp_path).message
    assert refused(first, tmp_path / "another").reason == "already_syncing"
    assert first.begin() == first.code()["code"]


def test_any_paired_vaults_recovery_code_restores_everything(vaults, first, second, folder):
    remember(first.vault, "From the first"), remember(second.vault, "From the second")
    first.now(), second.now()

    for lost in (first, second):
        restored = Device(vaults.new(), folder).pair(lost.vault.recovery_code)
        assert dumped(restored.vault) == dumped(second.vault)


def test_joining_again_follows_a_folder_that_moved(first, second, folder, tmp_path):
    folder.rename(tmp_path / "moved")
    second.join(OWNER, tmp_path / "moved", second.code()["code"], None)

    assert (second.view["folder"], second.problems()) == (str(tmp_path / "moved"), [])
    assert len(second.link.roster.members) == 2


def test_leaving_keeps_the_memories_and_stops_noting_changes(first, second):
    remember(first.vault, "Before")
    first.now(), second.now()
    second.leave(OWNER)
    remember(second.vault, "After")

    assert refusal(second.now).reason == "sync_off"
    with second.vault.database.read() as connection:
        assert connection.execute("SELECT * FROM sync_items").fetchall() == []
    second.pair(first.code()["code"], "second")
    first.now()
    assert texts(first.vault) == texts(second.vault) == ["After", "Before"]
    assert names(first) == {"first": False, "second": False}


class TestRemovingADevice:
    @pytest.fixture
    def lost(self, first, second, pair_another):
        device = pair_another("lost")
        remember(device.vault, "From the lost one")
        with device.vault.database.write() as connection:
            connection.execute("INSERT INTO credentials VALUES ('deploy-key', 'entry', 0, NULL)")
        device.now()
        return device

    def test_it_can_read_nothing_there_and_the_others_go_on(self, first, second, lost, folder):
        old_code = first.code()["code"]
        remember(second.vault, "Written offline")

        result = first.remove_device(OWNER, "lost")
        second.sync(), first.sync()

        assert result["rotate"] == ["deploy-key"]
        assert second.remove_device(OWNER, "lost") == result
        assert second.code()["code"] == result["code"] != old_code
        assert texts(first.vault) == texts(second.vault) == ["From the lost one", "Written offline"]
        assert first.problems() == second.problems() == []
        assert names(second) == {"first": False, "second": False, "lost": True}
        assert readable_in(folder, lost) == ""

    def test_its_codes_open_nothing_and_the_others_restore_all(self, vaults, first, second, lost):
        old_code = first.code()["code"]
        first.remove_device(OWNER, lost.vault.ledger.device[:8])
        new = Device(vaults.new(), first.folder)

        assert refusal(new.pair, old_code).reason == "wrong_code"
        assert refusal(new.pair, lost.vault.recovery_code).reason == "wrong_code"
        assert texts(new.pair(second.vault.recovery_code).vault) == ["From the lost one"]

    def test_it_stops_writing_keeps_its_memories_and_can_pair_again(self, first, lost, folder):
        first.remove_device(OWNER, "lost")
        remember(lost.vault, "Found again")
        before = files_in(folder)

        assert refusal(lost.now).reason == lost.view["state"] == "removed"
        assert files_in(folder) == before
        lost.pair(first.code()["code"])
        first.now()
        assert texts(first.vault) == ["Found again", "From the lost one"]
        assert names(first)["lost"] is False

    def test_what_it_writes_afterwards_is_dropped(self, first, second, lost, folder, tmp_path):
        copy_files(folder, tmp_path / "its own")
        lost.join(OWNER, tmp_path / "its own", lost.code()["code"], None)
        first.remove_device(OWNER, "lost")
        remember(lost.vault, "Written by a thief")
        lost.remove_device(OWNER, "first")
        second.now()
        copy_files(tmp_path / "its own", folder)
        second.now(), first.now()

        assert texts(first.vault) == texts(second.vault) == ["From the lost one"]
        assert names(second) == {"first": False, "second": False, "lost": True}

    def test_two_removals_at_once_end_in_a_key_that_neither_has(
        self, first, second, lost, pair_another, folder, tmp_path
    ):
        stolen = pair_another("stolen")
        copy_files(folder, tmp_path / "apart")
        second.join(OWNER, tmp_path / "apart", second.code()["code"], None)
        stolen.now()
        first.remove_device(OWNER, "lost")
        stolen.now()
        second.remove_device(OWNER, "stolen")
        copy_files(tmp_path / "apart", folder)
        second.join(OWNER, folder, second.code()["code"], None)
        first.now(), second.now()

        assert first.code() == second.code()
        assert readable_in(folder, lost) == readable_in(folder, stolen) == ""
        assert "From the lost one" in readable_in(folder, first)

    def test_it_must_be_another_known_device(self, first, second):
        assert "this device" in refusal(first.remove_device, OWNER, "first").message
        assert refusal(first.remove_device, OWNER, "nobody").code == "not_found"
