"""Backups in the Vault screen, and a first run that restores or joins."""

import shutil

from tests.support.vaults import PASSPHRASE
from tests.tui.driver import opened
from vault.keys.recovery import new_recovery_code

NOTE = "The kiln cools for nine hours"


async def create_the_vault(ui):
    await ui.see("Create your vault")
    await ui.fill(PASSPHRASE, PASSPHRASE)
    await ui.see("Your recovery code", "does not open this one")
    await ui.press("space", "enter")


async def test_backups_are_started_made_tried_and_stopped(tui, blank_vault, tmp_path):
    blank_vault.owner.remember(NOTE)
    folder = tmp_path / "stick"
    async with tui("9") as ui:
        await ui.choose("Back up every day")
        await ui.see("Best on another disk")
        await ui.fill(str(folder))
        await ui.see("Backups are on", "Backed up 1 record")
        await ui.press("escape")
        await ui.choose("Back up now")
        await ui.until(lambda: len(list(folder.glob("*.age"))) == 2)

        await ui.choose("Restore a backup")
        await ui.see("Recovery code")
        await ui.fill("", blank_vault.recovery_code)
        await ui.see("Restore this backup?", "1 already here")
        await ui.press("escape")

        shutil.rmtree(folder)
        await ui.choose("Back up now")
        await ui.see("is missing")
        await ui.choose("Stop making backups")
        await ui.see("Stop making backups?")
        await ui.press("y")
        await ui.see("Back up every day")
    assert not blank_vault.owner.call("backup.status")["enabled"]


async def test_the_first_run_restores_a_backup(blank_vault, make_vault, tmp_path):
    blank_vault.owner.remember(NOTE)
    blank_vault.owner.call("backup.set", folder=str(tmp_path / "stick"))
    blank_vault.owner.call("backup.now")
    new = make_vault(create=False)
    async with opened(new.home) as ui:
        await ui.choose("Restore a backup")
        await ui.see("Recovery code")
        await ui.fill(str(tmp_path / "stick"), new_recovery_code())
        await ui.see("does not open this backup")
        assert not new.home.has_vault
        await ui.press("end", "ctrl+u")
        await ui.fill(blank_vault.recovery_code)
        await create_the_vault(ui)
        await ui.see("Restored", "Added 1 record")
    assert [record["text"] for record in new.records()] == [NOTE]


async def test_the_first_run_joins_another_device(blank_vault, make_vault, tmp_path):
    blank_vault.owner.remember(NOTE)
    (tmp_path / "shared").mkdir()
    code = blank_vault.owner.call("sync.init", folder=str(tmp_path / "shared"))["code"]
    blank_vault.owner.call("sync.now")
    new = make_vault(create=False)
    async with opened(new.home) as ui:
        await ui.choose("Join another device")
        await ui.see("This device")
        await ui.fill(str(tmp_path / "shared"), code)
        await create_the_vault(ui)
        await ui.see("Fetch the search model?")
    assert [record["text"] for record in new.records()] == [NOTE]
