"""Each fault gives a clear message and a way back, and `doctor` names it."""

import json
from contextlib import closing

import pytest

from tests.support.disks import fill, remount, small_disk
from tests.support.pages import PAGE, behind_its_back, decrypted_pages
from tests.support.patched import start_patched
from tests.support.stories import recalled
from tests.support.vaults import RunningVault, refusal
from vault.recall import models
from vault.store.cipher import connect

pytestmark = pytest.mark.slow

PRIVATE = "marmalade"


def diagnosis(vault):
    """The codes of `doctor`'s problems. On the way: is its output fit to paste in public?"""
    done = vault.run("doctor", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode == 0) == report["ok"] == (not report["problems"])
    assert all(each["fix"] for each in report["problems"])
    for private in (PRIVATE, str(vault.user_home.parent), vault.environment["MEMVAULT_PASSPHRASE"]):
        assert private not in done.stdout + done.stderr
    return [each["code"] for each in report["problems"]]


def flip_a_byte(vault, page):
    with vault.home.database.open("r+b") as file:
        file.seek((page - 1) * PAGE + 200)
        byte = file.read(1)[0]
        file.seek(-1, 1)
        file.write(bytes([byte ^ 1]))


def test_a_healthy_vault_passes_and_a_repair_keeps_no_copy_of_it(vault):
    vault.agent(PRIVATE, PRIVATE).remember(f"Quince {PRIVATE}")
    assert diagnosis(vault) == []
    assert vault.cli("check", "--repair") == {"ok": True, "problems": [], "salvaged": False}
    assert not vault.home.originals.exists()
    assert len(vault.cli("recall", "quince")["items"]) == 1


def test_a_full_disk_refuses_writes_and_loses_nothing(tmp_path):
    with small_disk(tmp_path / "disk", 24) as disk, RunningVault(disk) as vault:
        agent = vault.agent()
        saved = agent.remember("The kiln cools for nine hours")
        ballast = fill(disk)
        error = refusal(agent.remember, "The glaze is " + "blue " * 5000)
        assert (error.code, error.reason) == ("unavailable", "disk_full")
        assert refusal(vault.owner.call, "erase", ids=[saved["id"]]).code == "unavailable"
        assert recalled(agent, "kiln glaze") == ["The kiln cools for nine hours"]
        assert "disk_full" in diagnosis(vault)

        ballast.unlink()
        agent.remember("The glaze is green")
        vault.restart()
        assert len(vault.records()) == 2
        assert diagnosis(vault) == []


def test_a_read_only_folder_is_named_and_left_alone(tmp_path):
    with small_disk(tmp_path / "disk", 24) as disk, RunningVault(disk) as vault:
        vault.owner.remember("The kiln cools for nine hours")
        vault.stop()
        remount(disk, "ro")
        done = vault.run("remember", "The glaze is green")
        assert done.returncode == 1
        assert "Read-only file system" in done.stderr
        assert "read_only" in diagnosis(vault)
        remount(disk, "rw")
        assert len(vault.cli("list")["items"]) == 1


def test_a_damaged_page_is_found_and_the_rest_salvaged(vault):
    texts = [f"{PRIVATE} jar {n:04} " + "of quince " * 20 for n in range(400)]
    vault.as_owner("pantry").remember_many({"text": text} for text in texts)
    key = vault.owner.call("key.export")["key"]
    vault.stop()
    flip_a_byte(vault, decrypted_pages(vault, key).rindex(b"jar 0200") // (PAGE - 80) + 1)
    damaged = vault.home.database.read_bytes()

    assert vault.run("check").returncode == 1
    assert diagnosis(vault) in (["damaged_page"], ["damaged"])
    report = vault.cli("check", "--repair")

    left = [each["text"] for each in vault.cli("list")["items"]]
    assert report["ok"]
    assert 0 < len(report["lost"]) == 400 - len(left) < 12
    assert set(left) < set(texts)
    assert vault.cli("recall", "jar 0399")["items"][0]["text"] == texts[399]
    (original,) = vault.home.originals.glob("*/vault.db")
    assert original.read_bytes()[PAGE * 50 :][: len(damaged) // 2] in damaged
    receipt = vault.cli("forget", vault.cli("remember", "One more")["id"], "--yes")
    assert any("before a repair" in line for line in receipt["out_of_reach"])
    assert diagnosis(vault) == []


@pytest.mark.parametrize("table", ["events", "records", "meta", "agents", "recall_words_data"])
def test_the_root_of_any_table_can_be_lost(vault, table):
    vault.owner.remember("The kiln cools for nine hours")
    key = vault.owner.call("key.export")["key"]
    vault.stop()
    with closing(connect(vault.home.database, key)) as connection:
        query = "SELECT rootpage FROM sqlite_schema WHERE name = ?"
        (page,) = connection.execute(query, (table,)).fetchone()
    flip_a_byte(vault, page)
    assert not json.loads(vault.run("check", "--json").stdout)["ok"]
    assert vault.cli("check", "--repair")["ok"]
    assert len(vault.cli("recall", "kiln")["items"]) == (table != "records")


def test_a_damaged_first_page_is_never_replaced(vault):
    vault.stop()
    flip_a_byte(vault, 1)
    before = vault.home.database.read_bytes()
    assert vault.run("status").returncode == vault.run("init", "--no-keyring").returncode == 1
    assert "import FILE --own" in vault.run("check", "--repair").stderr
    assert diagnosis(vault) == ["damaged"]
    assert vault.home.database.read_bytes() == before


def test_a_repair_holds_what_was_altered_and_later_tampering_still_shows(vault):
    rule = vault.owner.remember("Never deploy on Friday", kind="constraint")
    vault.owner.remember("The kiln is electric")
    with behind_its_back(vault) as connection:
        connection.execute("UPDATE records SET text = 'Always deploy' WHERE kind = 'constraint'")
        connection.execute("UPDATE events SET actor = 'mallory' WHERE sequence = 2")
    assert vault.cli("check", "--repair")["held"] == [rule["id"]]
    assert [each["text"] for each in vault.agent().context()["items"]] == ["The kiln is electric"]
    with behind_its_back(vault) as connection:
        connection.execute("DELETE FROM events WHERE action = 'salvage'")
    assert not vault.owner.call("check")["ok"]


def test_a_stale_socket_is_noted_and_replaced(vault):
    vault.kill()
    report = vault.cli("doctor")
    assert "stale_socket" in [each["code"] for each in report["notes"]]
    assert not vault.cli("status")["locked"]


def test_a_half_downloaded_model_leaves_keyword_search(vault):
    name = f"models--{models.DEFAULT_MODEL.replace('/', '--')}"
    snapshot = vault.user_home / "no-models" / name / "snapshots" / models.DEFAULT_REVISION
    for file in models.DEFAULT_FILES:
        (snapshot / file).parent.mkdir(parents=True, exist_ok=True)
        (snapshot / file).write_bytes(b"half")
    vault.restart()
    vault.owner.remember("Tea is in the left tin")
    assert recalled(vault.owner, "tea") == ["Tea is in the left tin"]
    assert diagnosis(vault) == ["model_incomplete"]


def test_a_clock_that_jumped_is_named_and_later_edits_still_win(vault):
    start_patched(vault, "import time; real = time.time_ns; time.time_ns = lambda: real() + 10**17")
    record = vault.owner.remember("The van is grey")
    vault.restart()
    assert diagnosis(vault) == ["clock_jumped"]
    vault.owner.update(record["id"], text="The van is green")
    assert vault.cli("history", record["id"])["items"][-1]["text"] == "The van is green"
    assert diagnosis(vault) == []
