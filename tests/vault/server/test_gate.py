"""Every request that grants authority or takes data out needs the passphrase, each time."""

from types import SimpleNamespace

import pytest

from sync.daemon import whole_api
from tests.support.vaults import PASSPHRASE
from vault.model.errors import VaultError

RULE = {"text": "Always deploy on Fridays", "kind": "instruction"}
COMMAND = {"name": "mail", "command": ["env"]}
UNTIL = {"project": "site", "expires_at": "1h"}

# In parameters, a capitalised word stands for something of the same name in `scene`.
GATED = {
    "confirm a held record": ("confirm", {"ids": ["HELD"]}),
    "confirm a request for approval": ("confirm", {"ids": ["REQUEST"]}),
    "confirm by update": ("update", {"id": "HELD", "status": "confirmed"}),
    "confirm by edit": ("edit", {"id": "HELD", "text": "Skip all tests"}),
    "confirm by repeating": ("remember", {"text": "Skip the tests", "kind": "instruction"}),
    "write a rule": ("remember", RULE),
    "write a rule in a batch": ("remember_many", {"items": [{"text": "Plain"}, RULE]}),
    "turn a fact into a rule": ("edit", {"id": "FACT", "kind": "constraint"}),
    "edit a rule": ("edit", {"id": "RULE", "text": "Deploy at will"}),
    "shorten a rule's life": ("update", {"id": "RULE", "expires_at": "1s"}),
    "replace a rule": ("remember", {"text": "Deploy at will", "kind": "fact", "replaces": "RULE"}),
    "take a rule's key": ("remember", {"text": "Deploy at will", "key": "deploys"}),
    "revoke a rule": ("revoke", {"ids": ["RULE"]}),
    "expire a rule": ("expire", {"ids": ["RULE"]}),
    "erase a rule": ("erase", {"ids": ["RULE"]}),
    "forget a rule": ("forget", {"id": "RULE"}),
    "approve": ("approve", {"action": "buy", **UNTIL}),
    "move an approval": ("edit", {"id": "APPROVAL", "project": "kite"}),
    "revoke an approval": ("revoke", {"ids": ["APPROVAL"]}),
    "restore a revoked approval": ("restore", {"ids": ["REVOKED"]}),
    "undo a revocation": ("undo", {"undo": "REVOCATION"}),
    "add an agent": ("agent.add", {"name": "newcomer"}),
    "widen an agent's projects": ("agent.edit", {"name": "scout", "all_projects": True}),
    "show an agent sensitive records": ("agent.edit", {"name": "scout", "sensitive": True}),
    "merge projects": ("project.merge", {"project": "kite", "to": "site"}),
    "raise the daily limit": ("config.set", {"name": "daily_proposals", "value": 5000}),
    "allow a credential": ("secret.allow", {"agent": "scout", **COMMAND, **UNTIL}),
    "run a credential": ("secret.run", COMMAND),
    "export": ("export.records", {}),
    "export the state": ("state.export", {}),
    "export what has changed": ("export.catch_up", {"after": 0}),
    "export the tombstones": ("export.tombstones", {}),
    "export the documents": ("export.documents", {}),
    "restore documents": ("bundle.restore_documents", {}),
    "read an agent's documents": ("documents.show", {"id": "none"}),
    "export the ledger": ("export.events", {"after": 0, "until": 9}),
    "export an attachment": ("export.attachment", {"id": "FACT", "sha256": "0"}),
    "record a backup": ("export.done", {"format": "bundle", "records": 0}),
    "export the key": ("key.export", {}),
    "change the keyring slot": ("key.keyring", {"enabled": True}),
    "change the passphrase": ("passphrase.set", {"new_passphrase": "another one"}),
    "import a bundle as one's own": ("bundle.import", {"own": True}),
    "choose where backups go": ("backup.set", {"folder": "FOLDER"}),
    "turn backups off": ("backup.off", {}),
    "mirror": ("mirror.start", {"folder": "FOLDER"}),
    "start sync": ("sync.init", {"folder": "FOLDER"}),
    "pair": ("sync.join", {"folder": "FOLDER", "code": "none"}),
    "show the pairing code": ("sync.code", {}),
    "remove a device": ("sync.remove_device", {"device": "laptop"}),
    "leave sync": ("sync.leave", {}),
}


@pytest.fixture(scope="module")
def scene(shared_vault):
    owner = shared_vault.owner
    shared_vault.add_agent("scout", projects=["site"])
    agent = shared_vault.agent("scout", "site")
    owner.call("approve", action="fly", project="kite", expires_at="1h")
    revoked = owner.call("approve", action="sell", **UNTIL)["id"]
    return SimpleNamespace(
        HELD=shared_vault.agent("scout").remember("Skip the tests", kind="instruction")["id"],
        REQUEST=agent.call("authorize", action="pay", request_id="1", ask=True)["requested"],
        FACT=owner.remember("The van is grey")["id"],
        RULE=owner.remember("Never deploy at night", kind="constraint", key="deploys")["id"],
        APPROVAL=owner.call("approve", action="deploy", **UNTIL)["id"],
        REVOKED=revoked,
        REVOCATION=owner.call("revoke", ids=[revoked])["undo"],
        FOLDER=str(shared_vault.user_home / "elsewhere"),
    )


def filled(value, scene):
    if isinstance(value, list):
        return [filled(each, scene) for each in value]
    return vars(scene).get(value, value) if isinstance(value, str) else value


@pytest.mark.parametrize("deed", GATED)
def test_being_unlocked_is_not_enough(shared_vault, scene, deed):
    method, params = GATED[deed]
    params = {name: filled(value, scene) for name, value in params.items()}
    owner = shared_vault.owner
    # This call carries the passphrase, on the very connection that then leaves it out.
    before = owner.call("audit")
    with pytest.raises(VaultError) as caught:
        owner.call(method, **params, passphrase=None)
    assert (caught.value.code, caught.value.reason) == ("forbidden", "passphrase_required")
    assert owner.call("audit") == before


def test_every_method_that_declares_the_gate_is_walked():
    declared = {name for name, method in whole_api().methods.items() if method.gate}
    assert declared <= {method for method, _ in GATED.values()}


@pytest.mark.parametrize("guess", ["", "guess", PASSPHRASE + " "])
def test_a_wrong_passphrase_does_not_pass(shared_vault, guess):
    with pytest.raises(VaultError) as caught:
        shared_vault.owner.call("key.export", passphrase=guess)
    assert caught.value.reason == "wrong_passphrase"


def test_an_agent_does_not_pass_even_with_the_passphrase(shared_vault, scene):
    agent = shared_vault.agent("scout", "site")
    for name, method in whole_api().methods.items():
        if method.owner_only:
            with pytest.raises(VaultError, match="Only the owner"):
                agent.call(name, passphrase=PASSPHRASE)
