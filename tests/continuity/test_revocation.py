import pytest

from tests.support.stories import briefed, recalled
from tests.support.vaults import refusal


def test_a_revoked_rule_leaves_the_next_briefing(ada, owner):
    rule = owner.remember("Always sign as the team", kind="instruction")
    assert briefed(ada) == {"Always sign as the team": "instruction"}
    owner.call("revoke", ids=[rule["id"]])
    assert briefed(ada) == {}
    assert recalled(ada, "sign") == []
    assert [each["role"] for each in ada.recall("sign", history=True)] == ["history"]


def test_revoking_an_agent_cuts_off_its_open_connection(vault, ada, bob):
    ada.remember("The kiln is electric")
    vault.owner.call("agent.revoke", name="ada")
    assert refusal(ada.recall, "kiln").code == "unauthenticated"
    assert refusal(vault.agent("ada").hello).code == "unauthenticated"
    assert recalled(bob, "kiln") == ["The kiln is electric"]


@pytest.mark.parametrize(
    ("off", "on", "params"),
    [
        ("agent.mute", "agent.unmute", {"name": "ada"}),
        ("pause", "resume", {}),
        ("project.exclude", "project.include", {"project": "kite"}),
    ],
)
def test_an_off_switch_reaches_open_connections(vault, ada, off, on, params):
    record = ada.remember("The kiln is electric")
    vault.owner.call(off, **params)
    for call, argument in [
        (ada.recall, "kiln"), (ada.context, None), (ada.get, record["id"]),
        (ada.remember, "The wheel is new"), (ada.forget, record["id"]),
    ]:  # fmt: skip
        assert refusal(call, argument).code == "paused"
    assert len(vault.records()) == 1
    vault.owner.call(on, **params)
    assert recalled(ada, "kiln") == ["The kiln is electric"]


def test_muting_and_excluding_touch_no_one_else(vault, ada, bob):
    vault.owner.call("agent.mute", name="ada")
    vault.owner.call("project.exclude", project="other")
    assert bob.remember("The wheel is new")["outcome"] == "created"


def test_a_narrowed_grant_reaches_an_open_connection(vault, ada):
    ada.remember("The kiln is electric")
    vault.owner.call("agent.edit", name="ada", write=False)
    assert refusal(ada.remember, "The wheel is new").code == "forbidden"
    vault.owner.call("agent.edit", name="ada", projects=["other"])
    assert refusal(ada.recall, "kiln").code == "forbidden"


def test_a_new_token_cancels_the_old_one(vault, ada):
    ada.hello()
    vault.add_agent("ada")
    assert refusal(ada.context).code == "unauthenticated"


def test_a_read_only_agent_changes_nothing(vault, ada):
    record = ada.remember("The kiln is electric")
    vault.add_agent("reader", write=False)
    reader = vault.agent("reader", "kite")
    assert recalled(reader, "kiln") == ["The kiln is electric"]
    assert refusal(reader.remember, "x", kind="turn").code == "forbidden"
    assert refusal(reader.remember_many, [{"text": "x"}]).code == "forbidden"
    assert refusal(reader.update, record["id"], text="x").code == "forbidden"
    assert refusal(reader.forget, record["id"]).code == "forbidden"
