"""Sync as its users drive it: real daemons, the installed command, and one folder."""

import json
from types import SimpleNamespace

import pytest

from tests.support.bundles import IDENTITY, RECIPIENT
from tests.support.pages import behind_its_back
from tests.support.vaults import RunningVault, wait_for
from tests.sync.folder.devices import Device, copy_files, files_in
from tests.sync.vaults import dumped, edit, in_inbox, in_use, records, remember
from vault.model.times import HOUR


@pytest.fixture(scope="module")
def machines(tmp_path_factory):
    root = tmp_path_factory.mktemp("machines")
    with RunningVault(root / "a") as a, RunningVault(root / "b") as b:
        alone = a.owner.call("status")
        a.owner.remember("From before the pairing")
        code = a.cli("sync", "init", root / "shared", "--name", "laptop")["code"]
        joined = b.cli("sync", "join", root / "shared", "--name", "desk", input=f"{code}\n")
        yield SimpleNamespace(a=a, b=b, folder=root / "shared", alone=alone, joined=joined)


def texts(vault):
    return [each["text"] for each in vault.records()]


def test_status_warns_until_there_is_a_second_copy(machines):
    assert "no backup and no sync" in str(machines.alone["warnings"])
    assert "no backup" not in str(machines.a.owner.call("status")["warnings"])


def test_joining_brings_the_memories_and_lists_the_devices(machines):
    assert machines.joined["added"] == 1
    shown = machines.a.run("sync", "status").stdout
    assert "laptop (this one)" in shown and "desk" in shown


def test_a_change_arrives_unasked_also_after_a_restart(machines):
    machines.a.agent("scout", "site").remember("Deploys go out on Tuesdays")
    wait_for(lambda: "Deploys go out on Tuesdays" in texts(machines.b), 15)
    machines.b.kill()
    machines.a.owner.remember("Written while the desk was off")
    machines.b.start()

    wait_for(lambda: "Written while the desk was off" in texts(machines.b), 15)
    assert machines.b.owner.call("agent.list")["items"] == []
    found = machines.b.agent("other", "site").recall("deploys")
    assert found[0]["text"] == "Deploys go out on Tuesdays"


def test_an_approval_is_spendable_only_where_it_was_given(machines):
    a, b = machines.a, machines.b
    approval = a.owner.call("approve", action="buy", project="shop", expires_at="1h")["id"]
    a.owner.call("sync.now"), b.owner.call("sync.now")

    assert b.owner.call("get", id=approval)["status"] == "confirmed"
    assert not b.agent("buyer", "shop").call("authorize", action="buy", request_id="1")["allowed"]
    assert a.agent("buyer", "shop").call("authorize", action="buy", request_id="1")["allowed"]


def test_a_forgotten_memory_does_not_come_back_by_sync_or_an_older_export(machines, tmp_path):
    a, b = machines.a, machines.b
    trial = a.owner.remember("The trial ends in May")["id"]
    a.owner.call("sync.now"), b.owner.call("sync.now")
    a.cli("export", tmp_path / "older.age", "--recipient", RECIPIENT)
    (tmp_path / "key").write_text(str(IDENTITY))
    b.owner.call("edit", id=trial, tags=["billing"])
    b.owner.call("sync.now")
    b.owner.call("lock")
    copy_files(machines.folder, tmp_path / "as b left it")

    receipt = a.cli("forget", trial, "--yes")
    copy_files(tmp_path / "as b left it", machines.folder)
    a.owner.call("sync.now")
    b.cli("unlock")
    b.owner.call("sync.now")
    imported = a.cli(
        "import", tmp_path / "older.age", "--identity", tmp_path / "key", "--own", "-y"
    )
    a.owner.call("sync.now"), b.owner.call("sync.now")

    assert str(machines.folder) in receipt["copies"][0]
    assert (imported["added"], imported["reasons"]["forgotten"]) == (0, 1)
    for vault in (a, b):
        assert "The trial ends in May" not in texts(vault)
        assert vault.owner.call("check")["ok"]


def test_a_missing_folder_fails_with_its_cause_and_is_watched_again(machines, tmp_path):
    machines.folder.rename(tmp_path / "away")
    failed = machines.a.run("sync", "now")
    status = machines.a.owner.call("sync.status")
    copy_files(tmp_path / "away", machines.folder)

    assert failed.returncode != 0 and "is missing" in failed.stderr
    assert [each["code"] for each in status["problems"]] == ["folder_missing"]
    for text in ("The folder is back", "And it is watched"):
        machines.a.owner.remember(text)
        wait_for(lambda text=text: text in texts(machines.b), 15)


def test_after_a_repair_the_folder_gives_back_what_was_lost(machines):
    b = machines.b
    with behind_its_back(b) as connection:
        connection.execute("DELETE FROM records WHERE text = 'From before the pairing'")

    assert len(b.cli("check", "--repair")["lost"]) == 1
    b.owner.call("sync.now")
    assert "From before the pairing" in texts(b)
    assert b.owner.call("check")["ok"]


def test_the_folder_and_the_recovery_code_restore_a_vault(machines, make_vault):
    machines.a.owner.call("sync.now")
    new = make_vault(create=False)

    refused = new.run("sync", "join", machines.folder, input="SYNC-1234")
    assert refused.returncode != 0 and not new.home.has_vault
    restored = new.cli("sync", "join", machines.folder, input=machines.a.recovery_code)

    assert restored["recovery_code"] != machines.a.recovery_code
    assert sorted(texts(new)) == sorted(texts(machines.a))
    removed = machines.a.cli("sync", "remove", restored["device"], "--yes")
    assert (removed["removed"], removed["rotate"]) == (restored["device"], [])
    assert new.owner.call("sync.status")["state"] == "removed"


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_sync_overwrites_no_edit_even_with_a_slow_clock(vaults, folder, order):
    a, b = Device(vaults.new(), folder), Device(vaults.new(), folder)
    van = remember(a.vault, "The van is grey")
    b.pair(a.begin())
    b.vault.now.advance(-HOUR)
    edit(a.vault, van, text="The van is green")
    edit(b.vault, van, text="The van is red")

    for name in order * 2:
        {"a": a, "b": b}[name].now()

    assert dumped(a.vault) == dumped(b.vault)
    assert (in_use(a.vault), in_inbox(a.vault)) == (["The van is green"], ["The van is red"])
    assert records(b.vault, f"id = '{van}'")[0].disputed
    a.now()
    before = json.dumps(dumped(a.vault)), files_in(folder)
    b.now(), a.now()
    assert (json.dumps(dumped(b.vault)), files_in(folder)) == before
