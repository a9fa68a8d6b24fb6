"""`memvault model …`, through the installed command and a real daemon."""

import shutil

import pytest

from tests.support.vaults import MODEL_CACHE
from tests.vault.recall.harness import require_model
from vault.model.errors import VaultError
from vault.recall import models
from vault.recall.models import DEFAULT_MODEL

pytestmark = pytest.mark.slow

E5 = "intfloat/e5-small-v2"


def test_a_model_that_does_not_load_is_refused_and_a_good_one_is_kept(model_vault, tmp_path):
    vault = model_vault
    broken = shutil.copytree(models.locate(require_model(E5)).folder, tmp_path / "broken")
    (broken / "config.json").write_text("{")
    vault.owner.remember("Our puppy sleeps under the desk")
    refused = vault.run("model", "use", broken)
    assert refused.returncode != 0
    assert "did not load" in refused.stderr
    assert vault.cli("model", "status")["name"] == DEFAULT_MODEL
    assert vault.owner.recall("dog")

    assert vault.cli("model", "use", E5)["name"] == E5
    vault.wait_until_indexed()
    assert vault.owner.recall("dog")
    vault.restart()
    index = vault.owner.call("status")["index"]
    assert (index["model"], index["pending"]) == (E5, 0)
    assert vault.cli("model", "use", "default")["name"] == DEFAULT_MODEL


def test_a_daemon_started_without_the_owners_variables_still_finds_the_model(model_vault):
    vault = model_vault
    assert vault.environment.pop("HF_HUB_CACHE") == str(MODEL_CACHE)
    vault.restart()
    assert vault.owner.call("status")["index"]["model"] == DEFAULT_MODEL


def test_with_no_model_and_no_network_each_command_says_what_to_do(vault):
    assert "memvault model fetch" in vault.run("model", "status").stdout
    assert not any(item["on_disk"] for item in vault.cli("model", "list")["items"])
    for arguments, advice in (
        (["fetch"], "memvault model fetch"),
        (["use", "no such thing"], "neither a folder"),
    ):
        done = vault.run("model", *arguments, HF_HUB_OFFLINE="1")
        assert done.returncode != 0
        assert advice in " ".join(done.stderr.split())
    with pytest.raises(VaultError, match="no whole model"):
        vault.owner.call("model.use", name="default")
    with pytest.raises(VaultError) as refusal:
        vault.agent().call("model.use", name="default")
    assert refusal.value.code == "forbidden"
