"""Likely changes and suggestions in the Inbox, rules that act, and frameworks' documents."""

from memvault.documents import Documents, put
from tests.support.vaults import PASSPHRASE

VAGUE = (
    "From now on always do it that way.",
    "Never touch that one again.",
    "Always use option B.",
)


def say(agent, *lines):
    for text in lines:
        agent.remember(text, kind="turn", speaker="user")


def texts(vault, **wanted):
    return {record["text"] for record in vault.records(**wanted) if record["kind"] != "turn"}


def doubt(vault, project, old, new):
    scout = vault.agent("scout", project)
    scout.remember(old, origin="user_stated")
    say(scout, new)


async def test_a_likely_change_is_settled_with_one_key_either_way(tui, blank_vault):
    mail, hosts = (
        "we use mailgun for email and stripe for payments",
        "we use fly for hosting and neon for data",
    )
    doubt(blank_vault, "shop", mail, "we dropped mailgun")
    doubt(blank_vault, "site", hosts, "we dropped neon")
    async with tui("1", size=(140, 40)) as ui:
        await ui.see(f"? {mail}", "outdated?")
        await ui.press("2")
        await ui.see("Outdated?  2", "Said since", "c it changed", "r still true")
        await ui.press("r", "c")
        await ui.see("Ended “we use mailgun")
        assert texts(blank_vault, status="superseded") == {mail}
        assert blank_vault.owner.call("review")["changes"] == []
        await ui.press("u")
        await ui.see("Undone")
    assert texts(blank_vault, status="superseded") == set()


async def test_a_suggestion_is_saved_reworded_or_dismissed_with_one_key(tui, blank_vault):
    say(blank_vault.agent("scout", "shop"), *VAGUE)
    async with tui("2") as ui:
        await ui.see("Worth keeping?  3", "c save", "r dismiss")
        saved, _, reworded = (row.data.name for row in ui.app.main.section.listing.rows)
        await ui.press("c", "r")
        await ui.see("Dismissed", "Worth keeping?  1")
        await ui.press("e")
        await ui.see("Word it so")
        await ui.fill(" I mean the ledger.")
        await ui.see("Remembered")
    assert texts(blank_vault) == {saved, f"{reworded} I mean the ledger."}
    assert blank_vault.owner.call("review")["suggestions"] == []


async def test_all_suggestions_are_dismissed_after_a_summary(tui, blank_vault):
    say(blank_vault.agent("scout", "shop"), *VAGUE)
    blank_vault.agent().remember("Crates are stacked by size")
    async with tui("2", "A", "r") as ui:
        await ui.see("Dismiss 3 suggestions?", *VAGUE)
        await ui.press("y")
        await ui.see("Dismissed 3 suggestions", "▌○ Crates")
    assert blank_vault.owner.call("review")["suggestions"] == []


async def test_a_rule_is_set_to_deny_and_loosened_only_past_the_gate(tui, blank_vault):
    scout = blank_vault.agent("scout")

    def verdict():
        return scout.call("hook.tool", folder="/", commands=["git push --force"])["decision"]

    async with tui("1", "a", passphrase=None) as ui:
        await ui.type("Never push by force")
        await ui.press(*["tab"] * 7)
        await ui.type("git push --force*")
        await ui.press("tab", "d", "enter")
        await ui.see("Is it you?")
        assert blank_vault.records() == []
        await ui.fill(PASSPHRASE)
        await ui.see("▌● Never push by force", "deny")
        assert verdict() == "deny"
        ui.app.link.passphrase = None
        await ui.press("e")
        await ui.see("Privacy")
        await ui.press(*["tab"] * 7, "r", "enter")
        await ui.see("Is it you?")
        assert verdict() == "deny"
        await ui.fill(PASSPHRASE)
        await ui.see("Saved")
        assert verdict() == ""
        await ui.press("u")
        await ui.see("Undone")
        assert verdict() == "deny"


async def test_documents_are_listed_covered_read_and_forgotten(tui, blank_vault):
    documents = Documents(blank_vault.agent("planner"))
    documents.write([put(["anthropic-memory"], "/memories/plan.md", b"Sow the leeks", "text")])
    documents.write([put(["openai-session", "spring"], None, b'"Order seed"', "json")])
    async with tui("6", size=(140, 40)) as ui:
        await ui.see("2 documents")
        await ui.press("d")
        await ui.go_to("memory folder")
        await ui.see("show what it holds")
        assert "leeks" not in ui.text
        await ui.press("v")
        await ui.see("/memories/plan.md", "Sow the leeks")
        await ui.press("f")
        await ui.see("all of planner's memory folder")
        await ui.press("y")
        await ui.see("Forgot 1 document")
        await ui.see_no("leeks")
    (left,) = blank_vault.owner.call("documents.list")["items"]
    assert left["namespace"] == ["openai-session", "spring"]
