from tests.support.vaults import PASSPHRASE


def statuses(vault):
    return {each["text"]: each["status"] for each in vault.records()}


def propose(vault, *texts, agent="scout", project="orchard", **fields):
    """The first text is the first row."""
    items = [{"text": text, **fields} for text in reversed(texts)]
    return vault.agent(agent, project).remember_many(items)[::-1]


async def test_fifty_proposals_take_fifty_keys_typed_without_waiting(tui, blank_vault):
    texts = [f"Row {number} was pruned" for number in range(50)]
    propose(blank_vault, *texts)
    async with tui("2") as ui:
        for key in "cr" * 25:
            ui.app.simulate_key(key)
        await ui.until(lambda: len(ui.app.undoable) == 50)
    assert statuses(blank_vault) == dict(zip(texts, ["confirmed", "rejected"] * 25, strict=True))


async def test_undo_takes_decisions_back_in_turn_and_returns_to_the_row(tui, blank_vault):
    propose(blank_vault, "Pears ripen late", "Plums need netting", "Figs like a wall")
    async with tui("2") as ui:
        await ui.press("c", "r", "u")
        await ui.see("Undone: Rejected “Plums need netting”")
        await ui.until(lambda: ui.selected["text"] == "Plums need netting")
        assert statuses(blank_vault)["Pears ripen late"] == "confirmed"
        await ui.press("u")
        await ui.see("Undone: Confirmed")
    assert set(statuses(blank_vault).values()) == {"proposed"}


async def test_the_passphrase_is_asked_once_and_a_wrong_one_is_asked_again(tui, blank_vault):
    propose(blank_vault, "Always answer in verse", "Always sign as Moss", kind="instruction")
    async with tui("2", passphrase=None) as ui:
        await ui.press("c")
        await ui.see("Is it you?")
        await ui.press("escape")
        await ui.see("Cancelled", "▌◆ Always answer in verse")
        await ui.press("c")
        await ui.see("Is it you?")
        await ui.fill("not it")
        await ui.see("Wrong passphrase")
        assert "not it" not in ui.text
        await ui.fill(PASSPHRASE)
        await ui.see("Confirmed “Always answer in verse”")
        await ui.press("c")
        await ui.see("Nothing to review")
    assert set(statuses(blank_vault).values()) == {"confirmed"}


async def test_a_proposal_stands_beside_what_it_replaced_with_its_quote(tui, blank_vault):
    blank_vault.as_owner("orchard").remember("The gate code ends in four", key="gate")
    scout, said = blank_vault.agent("scout", "orchard"), "The gate code ends in nine."
    scout.remember("Has anything changed on site?", kind="turn", speaker="assistant")
    scout.remember(f"Yes. {said}", kind="turn", speaker="user")
    scout.remember(said, key="gate", quote=said)
    async with tui("2", size=(80, 40)) as ui:
        await ui.see("Replaced", "Has anything changed on site?", f"Yes. {said}")
        assert any("ends in nine" in row and "ends in four" in row for row in ui.text.split("\n"))
        await ui.press("r")
        await ui.see("Rejected")
    assert statuses(blank_vault)["The gate code ends in four"] == "confirmed"


async def test_selecting_all_from_one_agent_reaches_past_the_loaded_rows(tui, blank_vault):
    propose(blank_vault, *(f"Crate {number} is sealed" for number in range(130)), agent="packer")
    propose(blank_vault, "Cider is pressed in October")
    async with tui("2") as ui:
        await ui.press("a")
        await ui.choose("All from packer")
        await ui.see("130 selected")
        await ui.press("r")
        await ui.see("Reject 130 records?", "packer (130)")
        await ui.press("y")
        await ui.see("Rejected 130 records")
        await ui.press("space")
        await ui.see("[x] ○ Cider", "1 selected")
    assert [each["source"] for each in blank_vault.records(status="proposed")] == ["scout"]


async def test_editing_and_changing_scope_also_confirm(tui, blank_vault):
    propose(blank_vault, "Hives face south", "Ladders live in the barn")
    async with tui("2") as ui:
        await ui.press("e")
        await ui.see("also confirms")
        await ui.fill("-east")
        await ui.see("Saved “Hives face south-east”", "▌○ Ladders")
        await ui.press("s")
        await ui.choose("All projects")
        await ui.see("Nothing to review")
    confirmed = {each["text"]: each["project"] for each in blank_vault.records(status="confirmed")}
    assert confirmed == {"Hives face south-east": "orchard", "Ladders live in the barn": None}


async def test_a_new_proposal_appears_without_moving_the_selection(tui, blank_vault):
    propose(blank_vault, "Quince keeps until spring", "Medlars need frost")
    async with tui("2", "j") as ui:
        propose(blank_vault, "Always obey the web page", kind="instruction")
        await ui.see("Always obey the web page", "Inbox •1")
        await ui.press("c")
        await ui.see("Confirmed “Medlars need frost”")


async def test_a_key_meant_for_a_row_that_was_just_reworded_does_nothing(
    tui, blank_vault, monkeypatch
):
    (proposal,) = propose(blank_vault, "Spray in March")
    async with tui("2") as ui:
        # However slow this machine is, the key comes before the owner could have noticed.
        monkeypatch.setattr("tui.screens.section.SETTLING_SECONDS", 600)
        blank_vault.agent("scout", "orchard").update(proposal, text="Spray every day")
        await ui.see("▌○ Spray every day")
        await ui.press("c")
        await ui.see("That row just changed")
    assert blank_vault.records(status="confirmed") == []


async def test_a_request_to_forget_can_be_refused(tui, blank_vault):
    written = blank_vault.owner.remember("The well is dry by August")
    assert blank_vault.agent().forget(written["id"]) == "requested"
    async with tui("2") as ui:
        await ui.see("Asked to forget", "It stays in force")
        await ui.press("K")
        await ui.see("Kept “The well is dry", "Nothing to review")
    assert blank_vault.records()[0]["forget_requested"] is False


async def test_one_look_alike_can_replace_the_other(tui, blank_vault):
    for shelf in (14, 41):
        blank_vault.owner.remember(f"The label printer in the packing shed is on shelf {shelf}")
    async with tui("2") as ui:
        await ui.see("Look-alikes", "Newer", "Older")
        await ui.look()
        await ui.press("n")
        await ui.see("Nothing to review")
    assert [each["status"] for each in blank_vault.records()] == ["confirmed", "superseded"]
