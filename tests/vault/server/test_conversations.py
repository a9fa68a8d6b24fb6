import pytest

from vault.model.errors import VaultError


def test_a_batch_of_turns_is_triaged_and_closed_over_the_socket(shared_vault):
    agent = shared_vault.agent("scout", "kite")
    said = ["My account ID is 4471", "It's raining here today", "TODO: rotate the disks"]
    turns = [{"text": t, "kind": "turn", "speaker": "user", "conversation": "c1"} for t in said]
    agent.call("remember_many", items=turns)
    handoff = agent.call("conversation.handoff", conversation="c1")["handoff"]
    closed = agent.call("conversation.close", conversation="c1", summary="Set up the account.")
    assert [agent.call("get", id=each)["text"] for each in closed["extracted"]] == said[::2]
    assert agent.call("get", id=closed["summary"])["text"] == "Set up the account."
    assert "rotate the disks" in agent.call("get", id=handoff)["text"]


def test_a_refused_summary_leaves_the_conversation_open(shared_vault):
    agent = shared_vault.agent("scout", "orchard")
    scratch = agent.call("remember", text="half a thought", kind="scratch")["id"]
    with pytest.raises(VaultError) as refusal:
        agent.call("conversation.close", summary="x" * 70_000)
    assert refusal.value.code == "too_large"
    assert agent.call("get", id=scratch)["text"] == "half a thought"


def test_an_agent_cannot_review(shared_vault):
    with pytest.raises(VaultError) as refusal:
        shared_vault.agent().call("review")
    assert refusal.value.code == "forbidden"
