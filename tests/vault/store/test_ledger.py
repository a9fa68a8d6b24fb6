"""`check` finds what was changed behind the vault's back, and agents are not served it."""

from contextlib import closing

import pytest

from tests.support.pages import behind_its_back
from tests.support.stories import everything_told
from tests.support.vaults import refusal
from vault.store.cipher import connect

OURS = "record = (SELECT id FROM records WHERE key = 'k')"
COLUMNS = "device, {}, stamp, at, actor, action, record, status, revision, digest, note, previous"
TAMPERING = {
    "edited text": (
        "UPDATE records SET text = 'The kiln is mallory' WHERE key = 'k'",
        "edited_row",
    ),
    "self-confirmed": ("UPDATE records SET confirmed = 1 WHERE key = 'k'", "edited_row"),
    "widened": ("UPDATE records SET project = NULL WHERE key = 'k'", "edited_row"),
    "renamed": ("UPDATE records SET id = 'aaaaaaaaaaaaaaaa' WHERE key = 'k'", "unknown_row"),
    "removed row": ("DELETE FROM records WHERE key = 'k'", "missing_row"),
    "edited event": (f"UPDATE events SET actor = 'owner' WHERE {OURS}", "forged_event"),
    "removed events": (f"DELETE FROM events WHERE {OURS}", "broken_chain"),
    "removed first event": (
        f"DELETE FROM events WHERE {OURS} AND action = 'create'",
        "broken_chain",
    ),
    "removed last event": (f"DELETE FROM events WHERE {OURS} AND action = 'edit'", "broken_chain"),
    "inserted event": (
        f"INSERT INTO events ({COLUMNS.format('sequence')}, signature) "
        f"SELECT {COLUMNS.format('sequence + 1000')}, signature FROM events WHERE {OURS}",
        "forged_event",
    ),
    "edited revision": (
        "UPDATE revisions SET content = replace(content, 'gas', 'coal')",
        "edited_revision",
    ),
    "removed revision": ("DELETE FROM revisions", "missing_revision"),
}


def furnish(vault):
    agent = vault.agent(project="pots")
    record = agent.remember("The kiln burns gas", key="k")
    agent.remember("The wheel is new")
    agent.update(record["id"], text="The kiln is electric")
    return agent, record["id"]


@pytest.mark.parametrize("name", TAMPERING)
def test_tampering_is_found_and_the_record_withheld(blank_vault, name):
    vault, (statement, code) = blank_vault, TAMPERING[name]
    key = vault.owner.call("key.export")["key"]
    agent, record_id = furnish(vault)
    assert vault.owner.call("check") == {"ok": True, "problems": []}
    with closing(connect(vault.home.database, key)) as connection:
        assert connection.execute(statement).rowcount > 0

    report = vault.owner.call("check")
    assert not report["ok"]
    assert code in [each["code"] for each in report["problems"]]
    assert "kiln" not in str(report)
    assert "The kiln" not in everything_told(agent, "kiln", [record_id])
    assert len(agent.recall("wheel")) >= 1


def test_an_edited_row_is_withheld_before_any_check_and_can_be_erased(vault):
    agent, record_id = furnish(vault)
    with behind_its_back(vault) as connection:
        connection.execute(TAMPERING["edited text"][0])
    assert "mallory" not in everything_told(agent, "kiln", [record_id])
    assert refusal(agent.update, record_id, status="completed").code == "not_found"
    assert not vault.cli("show", record_id)["intact"]
    assert vault.run("check").returncode == 1
    vault.cli("forget", record_id, "--yes")
    assert vault.cli("check")["ok"]


def test_the_ledger_holds_no_content(blank_vault):
    key = blank_vault.owner.call("key.export")["key"]
    furnish(blank_vault)
    with closing(connect(blank_vault.home.database, key)) as connection:
        events = connection.execute("SELECT * FROM events").fetchall()
    assert len(events) >= 3
    assert not any(word in str(events) for word in ("kiln", "wheel", "pots"))
