import jsonschema
import pytest

from tests.support.schemas import published_schema
from vault.model.errors import VaultError


def pages_of(agent):
    pages = [agent.call("state.export")]
    while pages[-1]["cursor"] is not None:
        pages.append(agent.call("state.export", cursor=pages[-1]["cursor"]))
    return pages


def exported(agent):
    return [record for page in pages_of(agent) for record in page["records"]]


def test_an_agent_gets_its_scope_and_nothing_else(shared_vault, project):
    owner, agent = shared_vault.as_owner(project), shared_vault.agent("scout", project)
    edited = owner.remember("The safe opens with 4711")["id"]
    owner.call("edit", id=edited, text="The safe has a code")
    owner.remember("Public notice", sensitivity="public")
    owner.remember("Old offer", expires_at="2001-01-01")
    owner.remember("Private matter", sensitivity="sensitive")
    owner.remember("Persona of another", kind="identity", for_agent="other")
    shared_vault.as_owner(f"{project}-docs").remember("Elsewhere")
    agent.remember("Held rule", kind="instruction")
    agent.remember("Passing thought", kind="scratch")

    (page,) = pages_of(agent)

    assert (page["format"], page["version"]) == ("memvault", 1)
    assert {each["text"]: each["status"] for each in page["records"]} == {
        "The safe has a code": "confirmed",
        "Public notice": "confirmed",
        "Old offer": "expired",
    }
    assert "4711" not in str(page)
    for record in page["records"]:
        jsonschema.validate(record, published_schema("record"))
    shared = shared_vault.agent("scout", project, audience="shared")
    assert [each["text"] for each in exported(shared)] == ["Public notice"]
    assert exported(shared_vault.agent("scout", project, temporary=True)) == []


def test_pages_give_each_record_once_while_others_write(shared_vault, project):
    agent = shared_vault.agent("pager", project)
    ids = agent.remember_many({"text": f"Event {n}", "kind": "event"} for n in range(700))
    first = agent.call("state.export")
    agent.remember("Meanwhile")
    shared_vault.owner.call("forget", id=first["records"][0]["id"])
    second = agent.call("state.export", cursor=first["cursor"])

    seen = [each["id"] for each in first["records"] + second["records"]]
    assert second["cursor"] is None and len(seen) == len(set(seen)) and set(seen) >= set(ids)
    with pytest.raises(VaultError, match="cursor"):
        agent.call("state.export", cursor="nonsense")


def test_state_moves_to_another_vault_as_proposals_once(shared_vault, other_vault, project):
    owner = shared_vault.as_owner(project)
    owner.remember("The depot opens at six", tags=["depot"], occurred_at="2024-03-05T12:00:00Z")
    owner.remember("Never deploy on Friday", kind="constraint")
    owner.remember("Good morning", kind="turn", speaker="user")
    owner.remember("The gate is north", key="gate")
    owner.remember("The gate is south", key="gate")
    owner.call("approve", action="refund", project=project, expires_at="1d")
    source, target = (each.agent("scout", project) for each in (shared_vault, other_vault))
    records = exported(source)

    first = target.call("state.import", records=records)

    assert (first["added"], first["held"]) == (4, 1)
    assert first["reasons"] == {"approval": 1, "not_current": 1}
    here = {each["text"]: each for each in other_vault.records(project=project)}
    assert not any(each["confirmed"] or each["source"] != "scout" for each in here.values())
    depot = here["The depot opens at six"]
    assert (depot["tags"], depot["occurred_at"]) == (["depot"], "2024-03-05T12:00:00Z")
    target.remember("The gate is east", key="gate")
    for agent in (target, source):
        again = agent.call("state.import", records=records)
        assert (again["added"], again["skipped"]) == (0, 6)


def test_it_reaches_no_further_than_remember(shared_vault, project):
    agent = shared_vault.agent("scout", project)
    mine = shared_vault.as_owner(project).remember("The van is grey")["id"]
    unseen = shared_vault.as_owner(f"{project}-docs").remember("Elsewhere")["id"]
    forgotten = shared_vault.as_owner(project).remember("The codeword is plumtree")["id"]
    shared_vault.owner.call("forget", id=forgotten)
    token = "ghp" + "_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    claims = {"status": "confirmed", "confirmed": True, "origin": "owner", "project": project}
    records = [
        {"id": mine, "text": "The van is red"},
        {"text": "The van is blue", "supersedes": mine},
        {"id": unseen, "text": "Planted", "project": f"{project}-docs", "supersedes": unseen},
        {"text": "The codeword is plumtree"},
        {"text": f"The CI token is {token}"},
    ]

    result = agent.call("state.import", records=[claims | each for each in records])

    assert (result["added"], result["held"]) == (3, 2)
    assert shared_vault.owner.get(result["ids"][3])["held"]
    assert result["reasons"] == {"unchanged": 1, "secret": 1}
    assert agent.get(result["ids"][2])["project"] == project
    for record_id, text in ((mine, "The van is grey"), (unseen, "Elsewhere")):
        record = shared_vault.owner.get(record_id)
        assert (record["text"], record["status"]) == (text, "confirmed")


@pytest.mark.parametrize(
    ("records", "code"),
    [
        ([{"text": "Fine"}, {"text": ""}], "invalid"),
        ([{"text": "Fine"}, {"text": "x", "kind": "spell"}], "invalid"),
        ([{"text": "Fine"}, "text"], "invalid"),
        ([{"text": "Fine"}, {"text": "x" * 70_000}], "too_large"),
        ([{"text": "Fine"}] * 1001, "too_large"),
    ],
)
def test_one_bad_record_stores_none(shared_vault, project, records, code):
    agent = shared_vault.agent("scout", project)
    with pytest.raises(VaultError) as refusal:
        agent.call("state.import", records=records)
    assert refusal.value.code == code and exported(agent) == []


def test_grants_and_the_gate_apply(shared_vault, project):
    shared_vault.add_agent("reader", write=False)
    with pytest.raises(VaultError, match="read-only"):
        shared_vault.agent("reader", project).call("state.import", records=[{"text": "x"}])
    with pytest.raises(VaultError, match="Only the owner"):
        shared_vault.agent("scout", project).call("export.records")
    with pytest.raises(VaultError, match="passphrase"):
        shared_vault.as_owner(passphrase=None).call("state.export")
