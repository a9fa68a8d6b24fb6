import base64

from tests.tui.pictures import screen_lines

HOSTILE = "[/b][@click=app.quit]x[/] \x1b]52;c;aGk=\x07 \x9b2J \u202eevil :smile: 仓库 🧭"


async def test_search_as_you_type_and_clear(tui, blank_vault):
    blank_vault.owner.remember_many({"text": t} for t in ("Oars are in the loft", "Rope is tarred"))
    async with tui("slash") as ui:
        await ui.press(*"oars")
        await ui.see("1 match", "Oars are in the loft")
        await ui.see_no("Rope")
        await ui.press(*"qx", "enter")
        await ui.see("Nothing matches")
        await ui.press("escape")
        await ui.see("2 records", "Rope is tarred")


async def test_filters_narrow_the_list_and_a_bad_date_is_explained(tui, blank_vault):
    blank_vault.owner.remember("Prefers rowing at dawn", kind="preference")
    blank_vault.owner.remember("The skiff leaks aft")
    async with tui("3", "F") as ui:
        await ui.press("a", *["down"] * 6)
        await ui.fill("lately")
        await ui.see("is not a time")
        await ui.press("ctrl+u")
        await ui.fill("7d")
        await ui.see("about you · since 7d", "1 record ", "Prefers rowing")
        assert "skiff" not in ui.text


async def test_as_of_shows_what_was_true_on_a_day(tui, blank_vault):
    for colour, day in (("red", "2020-01-01"), ("blue", "2022-01-01")):
        blank_vault.owner.remember(f"The hull is {colour}", key="hull", occurred_at=day)
    async with tui("3", "t") as ui:
        await ui.fill("2021-06-01")
        await ui.see("as of 2021-06-01", "1 record ")
        assert ui.selected["text"] == "The hull is red"


async def test_the_details_tell_the_whole_story(tui, blank_vault, user_home):
    owner = blank_vault.owner
    source = owner.remember("Surveyed the mooring", kind="event")["id"]
    chart = {"name": "chart.txt", "content": base64.b64encode(b"3 m").decode()}
    fact = owner.remember("Depth is two metres", derived_from=[source], attachments=[chart])["id"]
    owner.call("edit", id=fact, text="Depth is three metres")
    owner.remember("Moor at high tide only", kind="decision", derived_from=[fact])
    blank_vault.agent("pilot").get(fact)
    async with tui("3", size=(160, 48)) as ui:
        await ui.press("j")
        await ui.see("Versions", "Depth is two metres", "Sources", "Derived from it")
        await ui.see("chart.txt · 3 bytes", "Told to", "pilot  just now")
        await ui.press("w")
        await ui.see("Save an attachment")
        await ui.fill("", str(user_home))
        await ui.see("Saved")
    assert (user_home / "chart.txt").read_bytes() == b"3 m"


async def test_add_complete_restore_and_expire_in_place(tui, blank_vault):
    async with tui("3") as ui:
        await ui.see("The vault is empty")
        await ui.press("a")
        await ui.see("What should your agents know?")
        await ui.type("Varnish the mast")
        await ui.press("tab", "t", "enter")
        await ui.see("▌● Varnish the mast")
        for key, mark, status in (
            ("d", "✓", "completed"),
            ("R", "●", "confirmed"),
            ("x", "×", "expired"),
        ):
            await ui.settle()
            await ui.press(key)
            await ui.see(f"▌{mark} Varnish the mast")
            assert [(r["kind"], r["status"]) for r in blank_vault.records()] == [("task", status)]


async def test_a_refused_form_keeps_what_was_typed(tui, blank_vault):
    async with tui("3", "a") as ui:
        await ui.fill("Tide tables expire", "", "", "", "soonish")
        await ui.see("is not a time", "Tide tables expire")
    assert blank_vault.records() == []


async def test_long_lists_page_and_keep_their_place_while_agents_write(tui, blank_vault):
    scout = blank_vault.agent()
    scout.remember_many({"text": f"Log entry {n}", "kind": "event"} for n in range(250))
    async with tui("3") as ui:
        await ui.see("250 records · 100 loaded")
        await ui.press("G")
        await ui.see("200 loaded", "▌· Log entry 150")
        line = next(n for n, each in enumerate(ui.text.split("\n")) if "▌" in each)
        scout.remember_many({"text": f"Later entry {n}", "kind": "event"} for n in range(150))
        await ui.see("400 records")
        assert "▌· Log entry 150" in ui.text.split("\n")[line]


async def test_forgetting_previews_lets_look_alikes_be_ticked_and_gives_a_receipt(tui, blank_vault):
    scout, said = blank_vault.agent(), "The spare key is under the blue anchor."
    blank_vault.owner.remember("A spare key is under the blue anchor by the door")
    blank_vault.owner.remember("Flares are dated")
    scout.remember(said, kind="turn", speaker="user")
    scout.remember(said, quote=said)
    scout.recall("spare key")
    async with tui("3", "f") as ui:
        await ui.see("2 records will go", "its source", "[ ] ● A spare key")
        await ui.press("enter", "escape")
        assert len(blank_vault.records()) == 4
        await ui.press("f")
        await ui.see("[ ] ● A spare key")
        await ui.press("G", "space")
        await ui.see("Forget 3 records")
        await ui.press("y")
        await ui.see("Forgot 3 records", "1 message that it came from", "Out of reach", "scout")
        await ui.press("escape")
        await ui.see("1 record ")
        for key in "124568":
            await ui.press(key)
            await ui.settle()
            assert "anchor" not in ui.text
    assert [each["text"] for each in blank_vault.records()] == ["Flares are dated"]


async def test_nothing_is_erased_that_the_preview_did_not_show(tui, blank_vault):
    chart = blank_vault.owner.remember("The channel is dredged")["id"]
    async with tui("3", "f") as ui:
        await ui.see("1 record will go")
        blank_vault.owner.remember("Take the short way in", derived_from=[chart])
        await ui.press("y")
        await ui.see("2 records will go")
    assert len(blank_vault.records()) == 2


async def test_stored_text_is_never_markup_or_escape_codes(tui, blank_vault):
    markup = "[/b][@click=app.quit]"
    blank_vault.agent("scout", markup).remember(HOSTILE, tags=[markup], key=markup)
    async with tui("1", size=(160, 48)) as ui:
        for keys in (
            "1",
            "enter",
            "escape 2",
            "e",
            "escape s",
            "escape f",
            "escape 3",
            "c",
            "6",
            "8",
        ):
            await ui.press(*keys.split())
            await ui.settle()
            segments = [each for line in screen_lines(ui.app) for each in line]
            assert not set("\x1b\x07\x9b\u202e") & set(ui.text), keys
            assert not any("@click" in each.style.meta for each in segments if each.style), keys
            assert markup in ui.text or keys == "6", keys
        await ui.press("3", "e")
        await ui.see("\\x1b]52")
        await ui.fill("", "", "", "", "checked")
        await ui.see("Saved")
    assert [(r["text"], r["tags"]) for r in blank_vault.records()] == [(HOSTILE, ["checked"])]
