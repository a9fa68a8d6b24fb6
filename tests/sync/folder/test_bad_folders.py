"""Whatever happens to the folder, nothing is lost, and `sync status` tells."""

import json
import os
import shutil
import time

import pyrage
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from sync.folder import envelope
from sync.folder.envelope import Header
from tests.support.vaults import refusal
from tests.sync.folder.devices import Device, copy_files, files_in, readable_in
from tests.sync.vaults import erase, records, remember, texts
from vault.model.times import DAY, HOUR

NOTE = {"id": "n1", "text": "Planted", "created_at": "2031-01-01T00:00:00Z"}


@pytest.fixture
def segment(first, second, folder):
    """A segment that `second` has not seen yet."""
    before = files_in(folder)
    remember(first.vault, "The van is grey")
    first.now()
    (name,) = files_in(folder, "*.content.age").keys() - before.keys()
    return folder / name


def plant(device, *values, signer=None):
    link = device.link
    header = Header.model_construct(
        kind="content", key=link.roster.key.id, generation=9, written_at=0
    )
    lines = map(envelope.to_line, values)
    signer = signer or link.membership.signer
    return link.files.write(
        "content", envelope.seal(header, lines, signer, [link.roster.key.recipient])
    )


@pytest.mark.parametrize(
    "spoil",
    [
        lambda b: b"",
        lambda b: b[: len(b) // 2],
        lambda b: b[:-1] + bytes([b[-1] ^ 1]),
        lambda b: bytes(len(b)),
    ],
    ids=["empty", "half", "flipped", "zeros"],
)
def test_a_half_copied_segment_is_left_alone_and_read_once_it_is_whole(second, segment, spoil):
    whole = segment.read_bytes()
    segment.write_bytes(spoil(whole))
    second.now()

    assert [(p["code"], p["file"]) for p in second.view["problems"]] == [("damaged", segment.name)]
    assert segment.exists() and texts(second.vault) == []
    segment.write_bytes(whole)
    second.sync()
    assert (second.problems(), texts(second.vault)) == ([], ["The van is grey"])


def test_a_segment_that_stays_damaged_is_written_again_and_can_be_forgotten(first, second, segment):
    segment.write_bytes(segment.read_bytes()[:-9])
    first.now(), second.now()

    assert texts(second.vault) == ["The van is grey"]
    assert first.problems() == ["damaged"]
    erase(first.vault, records(first.vault)[0].id)
    first.purge()
    assert not segment.exists()


@pytest.mark.parametrize("keeps_original", [True, False])
@pytest.mark.parametrize(
    "name",
    [
        "{}.content.sync-conflict-20310409-143000-ABCDEFG.age",
        "{}.content (conflicted copy).age",
        "x",
    ],
)
def test_a_conflict_copy_counts_once(second, segment, name, keeps_original):
    shutil.copy(segment, segment.with_name(name.format(segment.name[:32])))
    if not keeps_original:
        segment.unlink()

    assert second.now()["added"] == 1
    assert second.problems() == ["conflict_copy"]


def test_strays_are_reported_and_never_touched(second, segment, folder, tmp_path):
    (tmp_path / "outside").write_text("not to be read")
    (folder / "notes\x1b[2J.txt").write_text("shopping")
    (folder / os.fsdecode(b"latin\xe9")).write_text("odd name")
    (folder / "photos").mkdir()
    (folder / f"{'0' * 32}.content.age").symlink_to(tmp_path / "outside")
    os.mkfifo(folder / f"{'1' * 32}.content.age")
    stranger = pyrage.x25519.Identity.generate().to_public()
    (folder / "backup.age").write_bytes(pyrage.encrypt(b"other", [stranger]))
    (folder / ".stfolder").mkdir()
    (folder / ".DS_Store").write_bytes(b"")
    (folder / f".syncthing.{segment.name}.tmp").write_bytes(b"part")
    before = set(os.listdir(folder))

    assert second.now()["added"] == 1
    assert second.problems() == ["arriving", *["stray"] * 6]
    assert "\\u001b" not in json.dumps(second.view)
    assert before <= set(os.listdir(folder))


def test_a_write_that_a_crash_left_behind_is_deleted_once_it_is_old(first, folder):
    old, new = (folder / f".{'a' * 32}.content.age.{digit * 12}.tmp" for digit in "12")
    old.write_bytes(b"x"), new.write_bytes(b"x")
    os.utime(old, (0, 0))
    first.now()

    assert (old.exists(), new.exists(), first.problems()) == (False, True, [])


@pytest.mark.parametrize("prefix", [".syncthing.", "~syncthing~"])
def test_a_download_that_syncthing_gave_up_is_deleted(first, folder, prefix):
    names = [f"{'a' * 32}.content.age", f"{'b' * 32}.content.age", "holiday.jpg"]
    stalled, moving, not_ours = (folder / f"{prefix}{name}.tmp" for name in names)
    placeholder = folder / f".{names[0]}.icloud"
    for each in (stalled, moving, not_ours, placeholder):
        each.write_bytes(b"part")
        if each != moving:
            os.utime(each, (time.time() - 61,) * 2)
    first.now()

    assert not stalled.exists()
    assert moving.exists() and not_ours.exists() and placeholder.exists()
    assert first.problems() == ["arriving"] * 3


def test_forgetting_reaches_a_download_of_the_segment(first, segment, folder):
    download = folder / f".syncthing.{segment.name}.tmp"
    download.write_bytes(segment.read_bytes())
    erase(first.vault, records(first.vault)[0].id)
    first.now()

    assert (segment.exists(), download.exists(), first.problems()) == (False, False, [])


def test_a_missing_folder_is_not_made_again_and_sync_resumes(first, second, folder, tmp_path):
    folder.rename(tmp_path / "away")
    remember(first.vault, "Written meanwhile")

    assert refusal(first.now).reason == "folder_missing"
    assert first.problems() == ["folder_missing"] and not folder.exists()
    (tmp_path / "away").rename(folder)
    first.sync(), second.sync()
    assert (first.problems(), texts(second.vault)) == ([], ["Written meanwhile"])


def test_an_emptied_folder_empties_no_vault_and_is_filled_when_asked(
    first, second, segment, folder, pair_another
):
    second.now()
    for each in folder.iterdir():
        each.unlink()

    assert refusal(second.sync).reason == "folder_emptied"
    assert (second.problems(), files_in(folder)) == (["folder_emptied"], {})
    second.now(), first.now()
    assert (second.problems(), first.problems()) == (["folder_refilled"], [])
    for device in (first, second, pair_another("third")):
        assert texts(device.vault) == ["The van is grey"]
    second.vault.now.advance(2 * DAY)
    second.sync()
    assert "folder_refilled" not in second.problems()


def test_a_deleted_segment_is_waited_for_and_then_written_again(first, second, segment, folder):
    segment.unlink()
    before = files_in(folder)
    first.sync()

    assert (first.problems(), files_in(folder)) == (["missing_files"], before)
    first.lose_patience()
    first.sync(), second.sync()
    assert (first.problems(), texts(second.vault)) == ([], ["The van is grey"])


def test_both_devices_notice_a_wrong_clock_until_it_is_right(first, second):
    second.vault.now.advance(-HOUR)
    remember(first.vault, "One")
    first.now(), second.now(), first.now()

    assert "second is behind" in first.view["problems"][0]["message"]
    assert "first is ahead" in second.view["problems"][0]["message"]
    second.vault.now.advance(HOUR)
    second.now(), first.now()
    assert first.problems() == second.problems() == []


def test_a_segment_that_no_member_signed_is_not_merged(first, second):
    plant(first, {"record": NOTE}, signer=Ed25519PrivateKey.generate())
    second.now()

    assert (second.problems(), texts(second.vault)) == (["unknown_member"], [])


def test_a_segment_that_was_altered_after_signing_is_not_merged(first, second, monkeypatch):
    compress = envelope.gzip.compress
    monkeypatch.setattr(
        envelope.gzip, "compress", lambda b, *a, **k: compress(b.replace(b"Planted", b"Altered"))
    )
    plant(first, {"record": NOTE})
    monkeypatch.undo()
    second.now()

    assert (second.problems(), texts(second.vault)) == (["forged"], [])


def test_a_segment_waits_for_the_card_of_its_writer(vaults, first, folder, tmp_path):
    copy_files(folder, tmp_path / "there")
    other = Device(vaults.new(), tmp_path / "there")
    remember(other.vault, "From the other")
    other.pair(first.code()["code"])
    for name, sealed in files_in(other.folder, "*.content.age").items():
        (folder / name).write_bytes(sealed)
    first.sync()

    assert first.problems() == ["unknown_member"]
    copy_files(other.folder, folder)
    first.sync()
    assert (first.problems(), texts(first.vault)) == ([], ["From the other"])


def test_an_unexpected_error_does_not_leave_the_status_at_ok(first, monkeypatch):
    monkeypatch.setattr(first.link, "scan", lambda: 1 / 0)

    assert refusal(first.sync).reason == "sync_failed"
    assert (first.view["state"], first.problems()) == ("attention", ["sync_failed"])


def test_a_newer_format_is_left_for_a_newer_release(first, second, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Header.model_fields["version"], "default", envelope.VERSION + 1)
        plant(first, {"record": NOTE})
    second.now()

    assert second.problems() == ["newer_format"]


def test_a_segment_that_is_understood_only_in_part_is_kept(first, second, folder):
    unknown = {"record": {**NOTE, "id": "n2", "text": "From the future", "kind": "hunch"}}
    plant(first, {"record": NOTE}, unknown, {"novelty": 1}, [])
    for number in range(10):
        remember(second.vault, f"Note {number}")
        second.now()

    assert "Planted" in texts(second.vault)
    assert second.problems() == ["not_merged"]
    assert "From the future" in readable_in(folder, second)


def test_a_segment_that_unpacks_past_the_limit_is_refused(first, second, monkeypatch):
    plant(first, {"padding": "x" * 200_000})
    monkeypatch.setattr(envelope, "MOST_BYTES", 100_000)
    second.now()

    assert second.problems() == ["too_large"]
