"""Who can say when a rule applies and how it is enforced."""

import pytest

from tests.support.vaults import refusal
from vault.model.draft import Draft
from vault.service.caller import importer
from vault.service.writing.write_path import write

TEXT = "Never edit a migration that has shipped"
DENY = {"on_path": ["db/**"], "enforce": "deny"}


@pytest.fixture
def vault(blank_vault):
    return blank_vault


def details(vault):
    (rule,) = vault.records(status="confirmed")
    return rule["details"]


def test_the_command_saves_a_rule_and_says_what_it_will_do(vault):
    options = ("--on-path", "db/**", "--on-command", "alembic  downgrade*", "--enforce", "deny")
    written = vault.cli("remember", TEXT, *options)
    assert "denies changing db/** or running alembic downgrade*" in written["message"]
    assert vault.owner.get(written["id"])["role"] == "instruction"
    vault.cli("edit", written["id"], "--on-command", "", "--enforce", "ask", "--reads")
    assert details(vault) == {"on_path": ["db/**"], "enforce": "ask", "reads": True}


def test_setting_or_loosening_needs_the_passphrase(vault):
    shell = vault.as_owner(passphrase=None)
    assert refusal(shell.remember, TEXT, **DENY).reason == "passphrase_required"
    rule = vault.owner.remember(TEXT, **DENY)["id"]
    for method, params in [
        ("edit", {"id": rule, "enforce": "remind"}),
        ("edit", {"id": rule, "on_path": []}),
        ("edit", {"id": rule, "kind": "fact"}),
        ("edit", {"id": rule, "for_agent": "nobody"}),
        ("remember", {"text": TEXT, "on_path": ["elsewhere"]}),
        ("remember", {"text": "Edit freely", "replaces": rule}),
        ("revoke", {"ids": [rule]}),
        ("forget", {"id": rule}),
    ]:
        assert refusal(shell.call, method, **params).reason == "passphrase_required", params
    assert details(vault) == DENY


def test_an_agent_sets_nothing_and_its_rewording_keeps_the_enforcement(vault):
    agent = vault.agent()
    assert refusal(agent.remember, TEXT, kind="constraint", **DENY).code == "forbidden"
    rule = vault.owner.remember(TEXT, **DENY)["id"]
    assert agent.remember(TEXT, kind="instruction")["outcome"] == "duplicate"
    assert agent.forget(rule) == "requested"
    proposal = agent.remember("Leave shipped migrations alone", replaces=rule)
    assert proposal["held"]
    vault.owner.call("confirm", ids=[proposal["id"]])
    assert details(vault) == DENY


def test_saying_it_again_with_other_terms_replaces_the_rule(vault):
    vault.owner.remember(TEXT, on_path=["db/**"])
    assert vault.owner.remember(TEXT, **DENY)["outcome"] == "updated"
    assert vault.owner.remember(TEXT, **DENY)["outcome"] == "duplicate"
    (rule,) = vault.records(status="confirmed")
    reworded = vault.owner.remember("Leave shipped migrations alone", replaces=rule["id"])
    assert details(vault) == DENY
    vault.owner.call("edit", id=reworded["id"], on_path=[])
    assert details(vault) == {}


def test_an_import_keeps_its_paths_but_cannot_enforce(local_vault):
    caller = importer("file")
    with local_vault.change(caller) as change:
        record = write(change, caller, Draft(text=TEXT, kind="constraint", details=DENY)).record
    assert record.details == {"on_path": ["db/**"]}


def test_nor_can_a_foreign_bundle(vault, tmp_path):
    vault.owner.remember(TEXT, **DENY)
    secret = {"MEMVAULT_EXPORT_PASSPHRASE": "a long passphrase for the bundle"}
    vault.cli("export", tmp_path / "rules.age", **secret)
    vault.empty()
    vault.cli("import", tmp_path / "rules.age", "--yes", **secret)
    (rule,) = vault.records()
    assert rule["details"]["on_path"] == ["db/**"] and "enforce" not in rule["details"]


@pytest.mark.parametrize(
    "terms",
    [
        {"enforce": "deny"},
        {"on_path": ["db/[a"]},
        {"on_command": ["*a" * 30]},
        {"on_path": [f"{number}.sql" for number in range(33)]},
        {"on_path": ["db"], "enforce": "allow"},
        {"on_path": ["db"], "enforce": "deny", "kind": "fact"},
        {"on_path": ["db"], "kind": "event"},
        {"on_command": ["deploy"], "enforce": "remind", "approval": "deploy"},
    ],
)
def test_unsound_terms_are_refused_and_nothing_is_stored(shared_vault, terms):
    assert refusal(shared_vault.owner.remember, TEXT, **terms).code in ("invalid", "too_large")
    assert shared_vault.records() == []
