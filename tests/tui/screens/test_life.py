"""The timeline, the reader, people's pages, selections and private things."""

import time

from tests.support.vaults import PASSPHRASE
from tests.tui.driver import opened


def talk(vault, name, day, *lines, project="orchard", **fields):
    """The user speaks first. Returns the turns' ids."""
    return vault.agent("scout", project, conversation=name).remember_many(
        {
            "text": text,
            "kind": "turn",
            "speaker": "assistant" if number % 2 else "user",
            "occurred_at": f"{day}T12:{number // 60:02}:{number % 60:02}Z",
            **fields,
        }
        for number, text in enumerate(lines)
    )


def texts(vault, **wanted):
    return [record["text"] for record in vault.records(**wanted)]


async def test_a_given_days_conversation_is_four_keys_away_and_reads_whole(tui, blank_vault):
    long_reply = " ".join(f"step{number}" for number in range(300))
    asked, *_ = talk(
        blank_vault, "grafting", "2021-05-03", "How is a pear grafted?", long_reply, "Thanks!"
    )
    talk(blank_vault, "pressing", "2021-06-20", "When do we press?")
    blank_vault.owner.remember(
        "Wants to graft a pear", conversation="grafting", derived_from=[asked]
    )
    async with tui("4") as ui:
        await ui.see("Sunday 20 June 2021", "Monday 3 May 2021")
        await ui.press("t")
        await ui.fill("3 May 2021")
        await ui.see_no("When do we press?")
        await ui.press("enter")
        await ui.see("3 messages", "↳ saved")
        places = [ui.text.index(words) for words in ("How is a pear", "Wants to graft", "step0 ")]
        assert places == sorted(places)
        seen = set()
        while ui.selected["text"] != "Thanks!":
            await ui.press("j")
            seen |= set(ui.text.replace("▌", " ").split())
        assert seen >= set(long_reply.split())
        await ui.press("escape")
        await ui.see("up to 3 May 2021")


async def test_a_message_is_saved_marked_private_and_forgotten_where_it_stands(tui, blank_vault):
    talk(
        blank_vault,
        "fence",
        "2021-05-03",
        "Which wood lasts?",
        "Chestnut outlasts larch.",
        "And the gate?",
    )
    async with tui("4", "enter") as ui:
        await ui.see("3 messages")
        await ui.press("j", "a")
        await ui.see("Remember")
        await ui.press("enter")
        await ui.see("↳ saved · fact · confirmed")
        (saved,) = blank_vault.records(kind="fact")
        assert (saved["project"], len(saved["derived_from"])) == ("orchard", 1)
        await ui.look()
        await ui.press("G", "m")
        await ui.see("private ░")
        assert "And the gate?" in texts(blank_vault, private=True)
        await ui.press("f")
        await ui.see("1 record will go")
        await ui.press("y")
        await ui.see("Forgot 1 record")
    assert "And the gate?" not in texts(blank_vault)


async def test_a_match_opens_in_its_conversation_past_the_first_page(tui, blank_vault):
    talk(
        blank_vault,
        "long",
        "2021-05-03",
        *(f"Row {n} done?" for n in range(450)),
        "Any quince left?",
    )
    async with tui("slash") as ui:
        await ui.fill("quince")
        await ui.see("1 match")
        await ui.press("i")
        await ui.see("451 messages", "▌  Any quince left?", "Row 449 done?")


async def test_a_person_has_a_page_and_is_forgotten_in_five_keys(tui, blank_vault):
    owner = blank_vault.owner
    owner.remember("My partner Rowan keeps the bees", kind="relationship", key="bees")
    owner.remember("The hives were sold when Rowan left", kind="relationship", key="bees")
    owner.remember("Likes dry cider", kind="preference")
    talk(blank_vault, "first", "2021-05-03", "Should I ring Rowan about the smoker?")
    talk(blank_vault, "second", "2021-06-03", "Did Rowan take the veil?", project="hives")
    blank_vault.agent("pilot").recall("hives sold")
    async with tui("5") as ui:
        await ui.see("@ Rowan", "4 mentions")
        await ui.press("enter")
        await ui.see("Preferences", "Likes dry cider")
    async with tui("5", "slash") as ui:
        await ui.fill("rowan")
        await ui.see(
            "told to pilot",
            "hives were sold",
            "How it changed",
            "keeps the bees",
            "Where it came up  2",
        )
        await ui.press("F")
        await ui.see("4 records will go")
        await ui.press("y")
        await ui.see("Forgot 4 records", "no other mention")
        await ui.press("escape")
        await ui.see("People and topics")
        assert "rowan" not in ui.text.lower()
    assert texts(blank_vault) == ["Likes dry cider"]


async def test_a_subject_and_a_conversation_can_be_marked_private(tui, blank_vault):
    blank_vault.owner.remember("Rowan owes for the honey")
    talk(blank_vault, "fence", "2021-05-03", "Which wood lasts?")
    async with tui("5", "slash") as ui:
        await ui.type("Rowan")
        await ui.press("down", "m")
        await ui.see("Mark “Rowan” as private?", "1 record")
        await ui.press("y", "4")
        await ui.go_to("Which wood")
        await ui.press("m")
        await ui.see("Mark 1 conversation as private?")
        await ui.press("y")
        await ui.see("» private ░")
        assert texts(blank_vault, private=False) == []
        await ui.press("m")
        await ui.see("Stop keeping 1 conversation private?")
        await ui.press("y")
        await ui.see("» Which wood")
    assert texts(blank_vault, private=False) == ["Which wood lasts?"]


async def test_what_lies_near_a_person_is_ticked_and_private_rows_stay_covered(tui, blank_vault):
    talk(blank_vault, "call", "2021-05-03", "Should I ring Rowan?", "He may still be cross.")
    talk(blank_vault, "fence", "2021-05-04", "Which wood lasts?")
    blank_vault.owner.remember("Rowan has gout", sensitivity="sensitive")
    async with tui("5", "slash") as ui:
        await ui.type("Rowan")
        await ui.press("down", "f")
        await ui.see("2 to forget · 1 close to it", "[ ] · scout: He may still", "private ░")
        assert "gout" not in ui.text
        await ui.press("v", "A")
        await ui.see("Rowan has gout", "Forget 3 records")
        await ui.press("y")
        await ui.see("Forgot 3 records")
    assert texts(blank_vault) == ["Which wood lasts?"]


async def test_confirming_all_from_an_agent_shows_its_rules_and_contradictions_first(
    tui, blank_vault
):
    scout = blank_vault.agent("scout", "orchard")
    scout.remember_many(
        {"text": f"Always {verb} first", "kind": "instruction"} for verb in ("sweep", "ask")
    )
    scout.remember_many(
        {"text": f"The cider press is kept in the {at} barn"} for at in ("north", "south")
    )
    scout.remember("Ladders get oiled yearly")
    async with tui("2", "A", size=(100, 60)) as ui:
        await ui.choose("All from scout")
        await ui.see("5 selected")
        await ui.press("c")
        await ui.see("Confirm 5 records?", "2 rules", "that may contradict", "Always sweep first")
        pairs = ui.text.partition("May contradict each other")[2].partition("Rules")[0]
        assert "north barn" in pairs and "south barn" in pairs and "Ladders" not in pairs
        await ui.press("enter")
        assert texts(blank_vault, status="confirmed") == []
        await ui.press("c")
        await ui.see("Confirm 5 records?")
        await ui.press("y")
        await ui.see("Confirmed 5 records")


async def test_records_conversations_and_agents_can_all_be_selected(tui, blank_vault):
    blank_vault.owner.remember_many(
        {"text": text, "kind": "task"} for text in ("Mow", "Prune", "Graft")
    )
    for name, words in (("one", "Any frost?"), ("two", "Which ladder?")):
        talk(blank_vault, name, "2021-05-03", words)
    blank_vault.add_agent("pilot")
    async with tui("3") as ui:
        await ui.go_to("Graft")
        await ui.press("space", "space", "d")
        await ui.see("Complete 2 records?")
        await ui.press("y")
        await ui.see("Completed 2 records")
        await ui.press("4")
        await ui.go_to("ladder")
        await ui.press("A", "f")
        await ui.see("2 records will go")
        await ui.press("y")
        await ui.see("Forgot 2 records")
        await ui.press("escape", "6")
        await ui.see("pilot")
        await ui.press("A", "m")
        await ui.see("Mute 2 agents?")
        await ui.press("y")
        await ui.see("Muted pilot, scout")
    assert (texts(blank_vault, status="confirmed"), texts(blank_vault, kind="turn")) == (
        ["Mow"],
        [],
    )


async def test_private_things_are_covered_until_revealed_and_again_when_idle(
    tui, blank_vault, monkeypatch
):
    (turn,) = talk(blank_vault, "clinic", "2021-05-03", "Is the lump bad?", sensitivity="sensitive")
    blank_vault.owner.remember("The lump was benign", kind="personal", sensitivity="sensitive")
    blank_vault.owner.remember("Mondays are busy", sensitivity="personal", derived_from=[turn])
    async with tui("1", size=(160, 48)) as ui:
        for key in "345681":
            await ui.press(key)
            await ui.settle()
            assert "lump" not in ui.text, key
        await ui.see("● private ░")
        await ui.press("v")
        await ui.see("● private The lump was benign")
        await ui.press("enter")
        await ui.see("─ Details")
        later = time.time() + 11 * 60
        with monkeypatch.context() as patch:
            patch.setattr("tui.shell.time", type("Clock", (), {"time": lambda: later}))
            assert ui.app.link.passphrase == PASSPHRASE
            await ui.press("j")
            await ui.see_no("lump")
            assert ui.app.link.passphrase is None


async def test_now_counts_a_flood_truly_and_keeps_the_newest_in_view(tui, blank_vault):
    blank_vault.owner.call("config.set", name="daily_proposals", value=10_000)
    scout = blank_vault.agent()
    scout.remember("The first crate")
    async with tui("1") as ui:
        scout.remember_many({"text": f"Crate {n}", "kind": "event"} for n in range(600))
        for _ in range(2):
            scout.remember_many({"text": "ok", "kind": "turn"} for _ in range(1000))
        scout.remember("The last crate", kind="event")
        await ui.see("50 of 602")
        assert "The last crate" in ui.text.partition("50 of 602")[2].split("\n")[1]


async def test_two_edits_are_credited_to_the_owner_and_their_devices(make_vault, tmp_path):
    desk, laptop, folder = make_vault(), make_vault(), tmp_path / "shared"
    folder.mkdir()
    fact = desk.agent("scout").remember("The press is in the barn")["id"]
    code = desk.owner.call("sync.init", folder=str(folder), name="desk")["code"]
    laptop.owner.call("sync.join", folder=str(folder), code=code, name="laptop")
    desk.owner.call("sync.now")
    folder.rename(tmp_path / "away")
    for vault, place in ((desk, "shed"), (laptop, "cellar")):
        vault.owner.call("edit", id=fact, text=f"The press is in the {place}")
    (tmp_path / "away").rename(folder)
    for vault in (desk, laptop, desk):
        vault.owner.call("sync.now")
    async with opened(desk.home, "2", size=(200, 48)) as ui:
        await ui.see("Two devices edited", "you on desk", "you on laptop")
    assert "Edited by\tyou on " in desk.run("show", fact).stdout


async def test_you_said_it_only_when_that_is_verified(tui, blank_vault):
    scout = blank_vault.agent()
    scout.remember("Is it raining?", kind="turn", speaker="user")
    scout.remember("Owns a red tractor", origin="user_stated")
    async with tui("3", size=(160, 48)) as ui:
        await ui.see("it says that you said so")
        await ui.press("j")
        await ui.see("scout · you said it")
        assert "inference" not in ui.text


async def test_a_path_completes(tui, user_home):
    (user_home / "orchard notes.md").write_text("- The well is deep\n")
    async with tui("1", "I") as ui:
        await ui.see("→ complete")
        await ui.type("~/orch")
        await ui.see("~/orchard notes.md")
        await ui.press("right", "enter")
        await ui.see("Import this?", "The well is deep")
