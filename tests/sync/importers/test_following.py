"""What Claude Code and Codex note for themselves reaches the vault, if the owner chooses."""

from tests.support.vaults import refusal, wait_for
from tests.sync.importers.support import write


def topic(text):
    return f"---\nname: till\ndescription: The till\ntype: project\n---\n{text}"


def test_memory_files_are_followed_until_the_owner_stops_it(vault):
    def current():
        return {record["text"] for record in vault.records(status="proposed")}

    memory = vault.user_home / ".claude/projects/-srv-shop/memory"
    write(memory / "till.md", topic("The till is on port 81."))
    write(vault.user_home / ".codex/memories/raw_memories.md", "- HIDDEN")
    write(vault.user_home / ".codex/memories/memory_summary.md", "v1\n\n- Owns a van.")
    ungated = vault.as_owner(passphrase=None)
    assert "passphrase" in refusal(ungated.call, "import.follow", clients={"codex": "/a"}).message

    assert vault.cli("import", "--follow")["records"] == 2
    write(memory / "till.md", topic("The till is on port 82."))
    wait_for(lambda: current() == {"The till is on port 82.", "Owns a van."}, 90)

    vault.stop()
    (memory / "till.md").unlink()
    write(memory / "tax.md", topic("Tax is added last."))
    vault.start()
    wait_for(lambda: current() == {"Tax is added last.", "Owns a van."}, 90)

    (tax,) = vault.owner.call("search", query="tax")["items"]
    receipt = vault.owner.call("erase", ids=[tax["id"]])
    assert receipt["copies"] == [] and "tax.md still has it" in str(receipt["out_of_reach"])

    stopped = vault.cli("import", "--no-follow")
    assert (stopped["folders"], stopped["records"]) == ([], 1)
    assert vault.owner.call("status")["following"] == []
