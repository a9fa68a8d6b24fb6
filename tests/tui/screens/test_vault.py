from pyrage import x25519

from tests.support.pages import behind_its_back
from tests.support.vaults import PASSPHRASE
from tests.tui.driver import opened


async def test_an_import_is_previewed_carried_out_and_undone(tui, blank_vault, user_home):
    notes = user_home / "my notes.md"
    notes.write_text("- The loom is oiled monthly\n- Warp threads are linen\n")
    async with tui("9", "I") as ui:
        await ui.fill("~/nowhere.md")
        await ui.see("There is nothing at")
        await ui.press("ctrl+u")
        await ui.fill(f"'{notes}'")
        await ui.see("Import this?", "2 records", "The loom is oiled monthly")
        assert blank_vault.records() == []
        await ui.press("y")
        await ui.see("Imported")
        assert len(blank_vault.records()) == 2
        await ui.press("escape")
        await ui.choose("my notes.md")
        await ui.see("Undo this import?")
        await ui.press("y")
        await ui.see("Erased 2 records")
    assert blank_vault.records() == []


async def test_an_import_can_be_confirmed_and_told_the_order_of_its_dates(
    tui, blank_vault, user_home
):
    (user_home / "rules.csv").write_text("text,date\nNever dye in the rain,01/02/2020 12:00\n")
    async with tui("9", "I") as ui:
        await ui.type("~/rules.csv")
        await ui.press("tab", "tab", "right", "tab", "tab", "space", "enter")
        await ui.see("Import this?")
        await ui.press("y")
        await ui.see("Imported")
    (rule,) = blank_vault.records()
    assert (rule["status"], rule["occurred_at"][:7]) == ("confirmed", "2020-02")


async def test_an_import_is_made_private_from_its_preview(tui, blank_vault, user_home):
    (user_home / "list.txt").write_text("The loom is oiled monthly\n")
    async with tui("9", "I") as ui:
        await ui.fill("~/list.txt")
        await ui.see("Import this?", "Press p", "For every project: 1")
        await ui.press("p")
        await ui.see("Imported", "Private")
    assert [record["sensitivity"] for record in blank_vault.records()] == ["sensitive"]


async def test_a_bundle_opens_with_a_key_file_as_powershell_saves_it(tui, blank_vault, user_home):
    identity = x25519.Identity.generate()
    (user_home / "key.txt").write_text(f"# created\r\n{identity}\r\n", encoding="utf-16")
    blank_vault.owner.remember("Woad gives blue")
    blank_vault.cli("export", user_home / "all.age", "--recipient", identity.to_public())
    async with tui("9", "I") as ui:
        await ui.fill("~/all.age")
        await ui.see("Key file")
        await ui.fill("~/key.txt")
        await ui.see("Import this bundle?", "1 already here")


async def test_an_export_says_when_it_left_out_a_damaged_record(vault):
    vault.owner.remember("Weld gives yellow")
    vault.owner.remember("Walnut gives brown")
    with behind_its_back(vault) as connection:
        connection.execute("UPDATE records SET text = 'altered' WHERE text LIKE 'Weld%'")
    async with opened(vault.home, "9", "E", passphrase=PASSPHRASE) as ui:
        await ui.choose("CSV")
        await ui.see("not encrypted")
        await ui.fill("~/some.csv")
        await ui.see("1 record written", "Left out 1 damaged record")


async def test_sync_is_run_and_stopped_and_projects_are_merged(vault, user_home):
    vault.as_owner("dyes").remember("Alum is the mordant")
    vault.as_owner("yarn").remember("Skeins weigh 50 g")
    vault.owner.call("sync.init", folder=str(user_home / "shared"))
    async with opened(vault.home, "9", passphrase=PASSPHRASE, size=(160, 60)) as ui:
        await ui.choose("Sync now")
        await ui.see("Synced.")
        await ui.choose("Stop syncing")
        await ui.see("Stop syncing?")
        await ui.press("y")
        await ui.see("Sync is off", "Start sync")
        await ui.choose("dyes")
        await ui.choose("Merge into another")
        await ui.see("Merge dyes")
        await ui.press("enter")
        await ui.see("dyes is now yarn")
    assert not vault.owner.call("sync.status")["enabled"]
    assert {each["project"] for each in vault.records()} == {"yarn"}


async def test_a_plain_export_warns_and_never_overwrites(tui, blank_vault, user_home):
    blank_vault.owner.remember("Indigo needs a warm vat")
    (user_home / "taken.csv").write_text("mine")
    async with tui("9", "E") as ui:
        await ui.choose("CSV")
        await ui.see("not encrypted")
        await ui.fill("~/taken.csv")
        await ui.see("left alone")
        await ui.press("ctrl+u")
        await ui.fill("~/new.csv")
        await ui.see("1 record written")
    assert (user_home / "taken.csv").read_text() == "mine"
    assert "Indigo needs a warm vat" in (user_home / "new.csv").read_text(encoding="utf-8-sig")


async def test_a_bundle_and_then_sync_carry_memory_to_another_vault(make_vault, user_home):
    laptop, desktop = make_vault(), make_vault()
    laptop.owner.remember("Never felt the cashmere", kind="constraint")
    (user_home / "shared").mkdir()
    async with opened(laptop.home, "9", "E", passphrase=PASSPHRASE, size=(160, 48)) as ui:
        await ui.choose("Bundle")
        await ui.see("Export: Bundle")
        await ui.fill("~/all.age", "", "woolly jumper", "woolly jumper")
        await ui.see("1 record written")
        await ui.press("escape")
        await ui.choose("Start sync")
        await ui.see("This device")
        await ui.fill("~/shared", "laptop")
        await ui.see("Sync is on")
        code = laptop.owner.call("sync.code")["code"]
        assert code[:40] in ui.text
    laptop.owner.remember("Madder gives red")
    laptop.owner.call("sync.now")
    async with opened(desktop.home, "9", "I", passphrase=PASSPHRASE) as ui:
        await ui.fill("~/all.age")
        await ui.see("Open the bundle")
        await ui.type("woolly jumper")
        await ui.press("tab", "space", "enter")
        await ui.see("Import this bundle?", "Would add 1 record")
        await ui.press("y")
        await ui.see("Imported")
        assert [each["status"] for each in desktop.records()] == ["confirmed"]
        await ui.press("escape")
        await ui.choose("Join another device")
        await ui.see("This device")
        await ui.fill("~/shared", code, "desktop")
        await ui.see("Joined")
        assert len(desktop.records()) == 2
        await ui.choose("laptop")
        await ui.see("Remove laptop?")
        await ui.press("y")
        await ui.see("Removed")
    devices = desktop.owner.call("sync.status")["devices"]
    assert {each["name"]: each["removed"] for each in devices} == {"laptop": True, "desktop": False}


async def test_projects_settings_the_key_a_mirror_and_the_check(tui, blank_vault, user_home):
    blank_vault.as_owner("weaving").remember("Shuttles are beech")
    async with tui("9", size=(160, 60)) as ui:
        await ui.choose("weaving")
        await ui.choose("Rename")
        await ui.see("Rename weaving")
        await ui.fill("looms")
        await ui.see("weaving is now looms")
        await ui.choose("looms")
        await ui.choose("Exclude")
        await ui.see("Excluded looms")
        await ui.choose("Days to keep messages")
        await ui.see("Days that a message")
        await ui.fill("90")
        await ui.see("Changed “Days to keep messages”")
        await ui.choose("Show the key")
        await ui.see("Show the key?")
        await ui.press("y")
        await ui.see(blank_vault.owner.call("key.export")["key"])
        await ui.press("escape")
        await ui.choose("Mirror to a folder")
        await ui.see("not encrypted")
        await ui.fill("~/m")
        await ui.see("Mirroring")
        await ui.choose(str(user_home / "m"))
        await ui.see("Stop mirroring?")
        await ui.press("y")
        await ui.see("Stopped mirroring")
        await ui.choose("Check the vault")
        await ui.see("Every record matches")
    projects = {p["name"]: p["excluded"] for p in blank_vault.owner.call("project.list")["items"]}
    settings = {s["name"]: s["value"] for s in blank_vault.owner.call("config.list")["items"]}
    assert projects["looms"] is True
    assert settings["turn_retention_days"] == 90
