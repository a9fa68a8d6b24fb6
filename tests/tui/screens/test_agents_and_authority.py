import json

from tests.support.keyring import secret_service
from tests.support.vaults import PASSPHRASE, refusal
from tests.tui.driver import opened


async def test_see_as_shows_the_briefing_that_the_agent_gets(tui, blank_vault):
    blank_vault.owner.remember("Likes strong tea", kind="preference")
    blank_vault.as_owner("attic").remember("Boxes are numbered")
    blank_vault.add_agent("archivist", projects=["attic"], profile=False)
    briefing = blank_vault.agent("archivist", "attic").context()["text"]
    async with tui("6", size=(160, 48)) as ui:
        await ui.see("was briefed on Boxes are numbered")
        await ui.press("s")
        await ui.see("What archivist is told in attic", *briefing.splitlines())
        assert "strong tea" not in ui.text


async def test_add_narrow_mute_and_revoke_an_agent(tui, blank_vault):
    async with tui("6", "a") as ui:
        await ui.fill("aardvark", "attic, cellar")
        await ui.see("memvault mcp --agent aardvark")
        blank_vault.tokens["aardvark"] = blank_vault.home.agent_token("aardvark")
        client = blank_vault.agent("aardvark", "attic")
        await ui.press("escape", "g", "e")
        await ui.see("What aardvark may do")
        await ui.press("down", "down", "space", "enter")
        await ui.see("no   Writes and proposes", "attic, cellar")
        await ui.press("m")
        await ui.see("○ muted")
        assert refusal(client.recall, "anything").code == "paused"
        await ui.press("m")
        await ui.see("● active")
        await ui.press("r")
        await ui.see("Revoke aardvark?")
        await ui.press("enter")  # A destructive question defaults to no.
        assert client.recall("anything") == []
        await ui.press("r")
        await ui.see("Revoke aardvark?")
        await ui.press("y")
        await ui.see("Revoked aardvark")
        assert refusal(client.recall, "anything").code == "unauthenticated"


async def test_connecting_a_client_edits_its_files_and_revoking_undoes_it(tui, user_home):
    settings = user_home / ".cursor" / "mcp.json"
    settings.parent.mkdir()
    async with tui("6", "C") as ui:
        await ui.choose("Cursor")
        await ui.see("Connect Cursor")
        await ui.press("enter")
        await ui.see("Change Cursor's settings?", "mcpServers")
        assert not settings.exists()
        await ui.press("enter")
        await ui.see("Connected Cursor")
        assert "memvault" in json.loads(settings.read_text())["mcpServers"]
        await ui.press("escape")
        await ui.settle()
        await ui.press("g", "r")
        await ui.see("Revoke cursor?", "configuration")
        await ui.press("y")
        await ui.until(lambda: not settings.exists() or "memvault" not in settings.read_text())


async def test_an_approval_is_given_runs_down_live_and_is_revoked(tui, blank_vault):
    buyer = blank_vault.agent("buyer", "bakery")
    buyer.remember("Needs flour")
    async with tui("7", "a") as ui:
        await ui.fill("buy_flour", "", "", "100", "EUR")
        await ui.see("100 of 100 EUR left")
        assert buyer.authorize("buy_flour", "sack", "30.50", "EUR")["allowed"]
        await ui.see("69.50 of 100 EUR left")
        await ui.press("r")
        await ui.see("Not spendable")
        assert not buyer.authorize("buy_flour", "another", "1", "EUR")["allowed"]
        buyer.authorize("buy_yeast", "tin", "4", "EUR", ask=True)
        await ui.see("Asked for")
        await ui.press("g", "c")
        await ui.see("Confirmed")
        assert buyer.authorize("buy_yeast", "tin", "4", "EUR")["allowed"]


async def test_a_credential_is_stored_and_lent_by_name_and_never_shown(make_vault):
    value = "-".join(["plum", "tree", "4471"])
    with secret_service() as keyring:
        vault = make_vault()
        vault.environment |= keyring.environment
        vault.restart()
        agent = vault.agent("deployer", "site")
        agent.remember("Deploys are manual")
        async with opened(vault.home, "7", "n", passphrase=PASSPHRASE) as ui:
            await ui.type("shop-api")
            await ui.press("tab")
            await ui.type(value)
            assert value not in ui.text
            await ui.press("enter")
            await ui.see("$ shop-api", "0 allowed commands")
            await ui.settle()
            await ui.press("w")
            await ui.see("Allow a command")
            await ui.fill("echo 'all done'")
            await ui.see("1 allowed command", "echo 'all done'")
            assert value not in ui.text
            assert agent.use_secret("shop-api")["stdout"] == "all done\n"
            await ui.press("d")
            await ui.choose("all done")
            await ui.see("0 allowed commands")
            await ui.press("r")
            await ui.see("Remove shop-api?")
            await ui.press("y")
            await ui.see("No agent is allowed")
        assert value not in keyring.entries().values()


async def test_the_trail_shows_writes_and_reads_and_follows_one_agent(tui, blank_vault):
    bell = blank_vault.agent("writer").remember("The bell is craked")
    blank_vault.owner.call("edit", id=bell["id"], text="The bell is cracked")
    blank_vault.agent("reader").recall("bell")
    async with tui("8") as ui:
        await ui.see("wrote The bell is cracked", "recalled The bell is cracked", "today")
        await ui.see("edited The bell is cracked")
        await ui.press("a")
        await ui.choose("reader")
        await ui.see_no("wrote The bell")
        await ui.see("recalled The bell is cracked")
