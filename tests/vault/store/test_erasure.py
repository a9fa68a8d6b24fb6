"""Forgotten text is on no page of the database or its log, for someone who holds the key."""

import random
import re

from tests.support.pages import decrypted_pages
from tests.support.stories import everything_told


def test_a_marker_is_there_before_forget_and_nowhere_after(model_vault):
    vault, agent = model_vault, model_vault.agent(project="kite")
    agent.remember_many({"text": f"Ordinary note {n}"} for n in range(200))
    record = agent.remember("The codeword is plumtree", key="plumtree", tags=["plumtree"])
    agent.update(record["id"], text="The codeword is still plumtree " + "and more " * 2000)
    agent.recall("plumtree")
    vault.wait_until_indexed()
    assert b"plumtre" in decrypted_pages(vault)

    assert vault.cli("forget", record["id"], "--yes")["erased"] == [record["id"]]

    assert vault.process.poll() is None
    assert b"lumtre" not in decrypted_pages(vault)
    vault.restart()
    assert "plumtree" not in everything_told(agent, "codeword", [record["id"]])
    assert vault.run("history", record["id"]).returncode == 1
    vault.cli("export", vault.user_home / "all.csv", "--format", "csv")
    assert "plumtree" not in (vault.user_home / "all.csv").read_text() + vault.home.log.read_text()
    assert vault.cli("check")["ok"]


def test_no_copy_is_left_where_a_page_was_rebalanced(blank_vault):
    """`secure_delete` alone leaves the odd row in a page's unused middle under churn like this."""
    vault, dice = blank_vault, random.Random(1)
    agent = vault.agent(project="kite")
    vault.owner.call("config.set", name="daily_proposals", value=10_000)
    live, gone = {}, set()
    for batch in range(8):
        markers = [f"zq{batch}{n:03}x" for n in range(250)]
        items = [{"text": f"{m} " + "filler " * dice.randrange(120), "key": m} for m in markers]
        live |= zip(agent.remember_many(items), markers, strict=True)
        vault.owner.call("confirm", ids=dice.sample(list(live), 100))
        ids = dice.sample(list(live), 150)
        vault.owner.call("erase", ids=ids)
        gone |= {live.pop(each) for each in ids}
    found = {each.decode() for each in re.findall(rb"zq\d{4}x", decrypted_pages(vault))}
    assert found >= set(live.values())
    assert not found & gone
