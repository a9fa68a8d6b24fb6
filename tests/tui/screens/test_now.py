from tests.tui.driver import opened


async def test_now_follows_one_project_and_tells_what_changed_since_the_last_visit(
    tui, blank_vault
):
    scout = blank_vault.agent("scout", "bakery")
    scout.remember("The oven runs hot")
    blank_vault.as_owner("choir").remember("Rehearse the descant", kind="task")
    blank_vault.owner.call("visit")
    scout.remember("Rye is back in stock")
    async with tui("1", size=(160, 48)) as ui:
        changed = ui.app.main.query_one("#changed")
        assert [row.data["text"] for row in changed.rows] == ["Rye is back in stock"]
        await ui.see("The oven runs hot", "Rehearse the descant")
        await ui.press("p")
        await ui.choose("choir")
        await ui.see_no("The oven runs hot")
        await ui.see("No agent has changed anything")
        await ui.press("l", "d")
        await ui.see("Completed “Rehearse the descant”", "Nothing is open")


async def test_every_empty_screen_says_what_to_do_next(vault):
    async with opened(vault.home) as ui:
        for key, *words in (
            ("1", "Nothing is remembered here yet", "C connect"),
            ("2", "Nothing to review"),
            ("3", "The vault is empty", "a add"),
            ("4", "No conversations yet", "I import"),
            ("6", "No agent can use this vault yet", "C connect"),
            ("7", "No agent is allowed", "a new approval"),
            ("8", "Nothing has happened yet", "C connect an agent"),
        ):
            await ui.see("Memory on")
            await ui.press(key)
            await ui.see(*words)


async def test_the_mouse_reaches_tabs_rows_keys_and_the_off_switch(tui, blank_vault):
    blank_vault.agent().remember_many({"text": t} for t in ("Proof overnight", "Score at a slant"))
    async with tui("1") as ui:
        await ui.click("Inbox")
        await ui.see("▌○ Score at a slant")
        await ui.click("Proof overnight")
        await ui.click("c confirm")
        await ui.see("Confirmed “Proof overnight”")
        await ui.click("Memory on")
        await ui.see("Memory OFF", "No agent can read or store anything")
        assert blank_vault.owner.call("status")["paused"] is True
        await ui.press("P")
        await ui.see("Memory on")


async def test_the_palette_offers_what_applies_and_the_theme_is_kept(tui, blank_vault):
    async with tui("2") as ui:
        await ui.press("ctrl+p")
        await ui.see("memvault: Search")
        assert "Inbox: Confirm" not in ui.text
        await ui.press("escape")
        blank_vault.agent().remember("Steam the oven first")
        await ui.see("Steam the oven first")
        await ui.press("ctrl+p")
        await ui.see("Inbox: Confirm")
        await ui.type("theme")
        await ui.see_no("Inbox: Confirm")
        await ui.see("Light or dark")
        await ui.press("enter")
        await ui.until(lambda: (blank_vault.home.folder / "theme").exists())
    async with tui() as ui:
        assert not ui.app.current_theme.dark
