"""What the folder holds as memories are written, compacted and forgotten."""

import gzip
import json
import subprocess

import pytest

from sync.folder import publishing
from tests.support.programs import require
from tests.sync.folder.devices import Device, copy_files, files_in, readable_in
from tests.sync.vaults import (
    OWNER,
    attachments_of,
    dumped,
    edit,
    erase,
    findings,
    in_use,
    records,
    remember,
    texts,
)
from vault.model.errors import VaultError
from vault.model.times import DAY
from vault.service.authority.approvals import Offer, approve, list_approvals
from vault.store import events


def test_everything_but_scratch_arrives_as_it_was(first, second):
    made = remember(first.vault, "The van is grey", files=(("plate.bin", b"\0plate"),))
    edit(first.vault, made, text="The van is green")
    remember(first.vault, "Half a thought", kind="scratch", conversation="c1")

    assert (first.now()["sent"], second.now()["added"]) == (1, 1)
    assert dumped(second.vault) == dumped(first.vault)
    assert attachments_of(second.vault) == attachments_of(first.vault)
    assert "Half a thought" not in readable_in(first.folder, first)
    with second.vault.database.read() as connection:
        history = events.where(connection, "record = ? ORDER BY stamp", made)
    assert [each.action for each in history] == ["create", "edit", "merge"]
    assert findings(second.vault) == []


def test_once_in_step_nobody_writes(first, second, folder):
    remember(first.vault, "One"), remember(second.vault, "Two")
    for device in (first, second, first):
        device.now()
    before = files_in(folder)

    assert first.now() == second.now() == {"sent": 0, "added": 0, "updated": 0, "erased": 0}
    assert files_in(folder) == before


def test_the_age_program_opens_a_segment_and_events_hold_no_content(first, folder, tmp_path):
    remember(first.vault, "The van is grey")
    first.now()
    (tmp_path / "identity").write_text(first.link.roster.key.identity)

    def opened(pattern):
        command = [require("age"), "-d", "-i", tmp_path / "identity"]
        return b"".join(
            gzip.decompress(subprocess.run(command, input=each, capture_output=True).stdout)
            for each in files_in(folder, pattern).values()
        )

    lines = [json.loads(line) for line in opened("*.content.age").splitlines()]
    assert [each["record"]["text"] for each in lines if "record" in each] == ["The van is grey"]
    assert b'"create"' in opened("*.events.age")
    assert b"grey" not in opened("*.events.age") + b"".join(files_in(folder).values())


def test_the_number_of_files_stays_small(first, second, folder, pair_another):
    for number in range(60):
        device = (first, second)[number % 2]
        remember(device.vault, f"Note {number}")
        device.sync()
        assert len(files_in(folder)) <= 2 + 2 * 7

    assert len(texts(pair_another("third").vault)) == 60


def test_a_small_change_does_not_rewrite_the_full_segments(first, folder, monkeypatch):
    monkeypatch.setattr(publishing, "MOST_ITEMS", 40)
    for number in range(80):
        remember(first.vault, f"Note {number}")
    first.now()
    full = {each.digest for each in first.link.segments() if each.items == 40}
    for number in range(10):
        remember(first.vault, f"Later {number}")
        first.now()

    assert len(full) == 4
    assert full <= {name[:32] for name in files_in(folder)}


def test_forgetting_reaches_what_an_offline_device_wrote(first, second, folder, pair_another):
    trial = remember(second.vault, "The trial ends in May")
    remember(second.vault, "Keep this")
    second.now()
    edit(second.vault, trial, text="The trial ends in June")
    second.now(), first.now()
    for name, sealed in files_in(folder, "*.content.age").items():
        (folder / name.replace(".age", " (conflicted copy).age")).write_bytes(sealed)

    erase(first.vault, trial)
    first.purge()

    assert "trial" not in readable_in(folder, first)
    assert texts(pair_another("third").vault) == ["Keep this"]


def test_an_old_segment_that_turns_up_again_is_cleared_again(first, second, folder, tmp_path):
    trial = remember(first.vault, "The trial ends in May")
    first.now()
    copy_files(folder, tmp_path / "late")
    erase(first.vault, trial)
    first.purge()
    copy_files(tmp_path / "late", folder)
    second.now()

    assert texts(second.vault) == []
    assert "trial" not in readable_in(folder, first)


def test_forgetting_the_losing_edit_takes_it_out_of_every_segment(first, second, folder):
    van = remember(first.vault, "The van is grey")
    first.now(), second.now()
    edit(first.vault, van, text="The van is green")
    edit(second.vault, van, text="The van is red")
    first.now(), second.now()

    erase(second.vault, records(second.vault, "held")[0].id)
    second.purge()

    assert "green" not in readable_in(folder, first)
    first.now()
    assert "green" not in json.dumps(dumped(first.vault))


def test_forgetting_while_the_folder_is_away_says_so_and_catches_up(first, folder, tmp_path):
    trial = remember(first.vault, "The trial ends in May")
    first.now()
    folder.rename(tmp_path / "away")
    erase(first.vault, trial)

    assert "keeps its copies" in first.purge()[0]
    (tmp_path / "away").rename(folder)
    first.sync()
    assert "trial" not in readable_in(folder, first)


@pytest.mark.parametrize("writes_before_the_fault", range(3))
def test_a_full_disk_in_the_middle_of_forgetting_loses_nothing(
    first, folder, pair_another, monkeypatch, writes_before_the_fault
):
    remember(first.vault, "Keep this")
    trial = remember(first.vault, "The trial ends in May")
    first.now()
    erase(first.vault, trial)
    write, budget = first.link.files.write, iter(range(writes_before_the_fault))

    def failing(kind, sealed):
        if next(budget, None) is None:
            raise OSError(28, "No space left on device")
        return write(kind, sealed)

    with monkeypatch.context() as patch, pytest.raises(VaultError, match="No space left"):
        patch.setattr(first.link.files, "write", failing)
        first.now()

    assert "Keep this" in texts(pair_another("second").vault)
    Device(first.vault, folder).now()
    assert "trial" not in readable_in(folder, first)


def test_a_vault_that_was_copied_to_a_second_machine_still_merges(vaults, first, folder):
    copy = Device(vaults.copy_of(first.vault), folder)
    remember(first.vault, "From the original")
    remember(copy.vault, "From the copy")
    for device in (first, copy, first, copy):
        device.now()
    before = files_in(folder)

    for device in (first, copy):
        device.now()
        assert in_use(device.vault) == ["From the copy", "From the original"]
        assert device.problems() == ["copied_vault"]
        assert findings(device.vault) == []
    assert files_in(folder) == before


@pytest.mark.parametrize("was_used", [True, False])
def test_a_copy_that_joins_becomes_a_device_of_its_own(vaults, first, second, folder, was_used):
    edit(first.vault, remember(first.vault, "The van is grey"), text="The van is green")
    terms = {"agent": None, "limit": None, "currency": None, "uses": 1}
    offer = Offer(action="buy", project="shop", expires_at=first.vault.now() + DAY, **terms)
    approve(first.vault, OWNER, offer)
    first.now()
    copy = Device(vaults.copy_of(first.vault), folder)
    remember(first.vault, "From the original"), remember(copy.vault, "From the copy")
    for device in (first, copy, second) if was_used else ():
        device.now()

    copy.pair(first.code()["code"], "third")
    own = copy.vault.ledger.device
    copy.pair(first.code()["code"])
    remember(copy.vault, "From the third"), remember(first.vault, "From the first")
    for device in (first, copy, second) * 2:
        device.now()

    assert copy.vault.ledger.device == own != first.vault.ledger.device
    assert copy.problems() == second.problems() == []
    for device in (first, copy, second):
        assert dumped(device.vault) == dumped(first.vault)
        assert {each["name"] for each in device.view["devices"]} == {"first", "second", "third"}
        assert findings(device.vault) == []
    states = [list_approvals(d.vault, None, ended_too=True)[0]["state"] for d in (first, copy)]
    assert states[0] == "live" != states[1]
    reopened = vaults.copy_of(copy.vault)
    assert (reopened.ledger.device, findings(reopened)) == (own, [])
