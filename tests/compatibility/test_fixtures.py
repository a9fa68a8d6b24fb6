"""What a release wrote opens, whole, in every later one. The keys here guard only invented data."""

import json
import shutil

import pytest

from tests.compatibility.make_fixtures import FIXTURES


@pytest.fixture(params=sorted(release.name for release in FIXTURES.iterdir()))
def frozen(request, tmp_path):
    return shutil.copytree(FIXTURES / request.param, tmp_path / "frozen")


@pytest.fixture
def expected(frozen):
    return json.loads((frozen / "expected.json").read_text())


def assert_whole_and_working(vault, expected, tmp_path):
    found = {each["id"]: each for each in vault.records()}
    assert found.keys() == {each["id"] for each in expected["records"]}
    for record in expected["records"]:
        assert record.items() <= found[record["id"]].items()
    (with_map,) = vault.owner.recall("果園")
    vault.cli("show", with_map["id"], "--save-attachments", tmp_path / "out")
    assert (tmp_path / "out/map.bin").read_bytes() == bytes(range(256))
    (task,) = vault.records(kind="task")
    assert vault.owner.call("history", id=task["id"])["items"][0]["text"] == "Prune the plums"
    assert vault.agent("later", "orchard").remember("The gate code is forgotten")["held"]
    assert vault.owner.call("erase", ids=[task["id"]])["erased"] == [task["id"]]
    assert vault.owner.call("check")["ok"]


def test_a_released_vault_opens(make_vault, frozen, expected, tmp_path):
    vault = make_vault(create=False)
    shutil.copytree(frozen / "vault", vault.home.folder)
    vault.environment["MEMVAULT_PASSPHRASE"] = expected["passphrase"]
    vault.start()
    assert_whole_and_working(vault, expected, tmp_path)
    vault.tokens["scout"] = expected["agent_token"]
    answer = vault.agent("scout", "orchard").authorize("buy", "second", "5", "EUR")
    assert answer["remaining"] == "25"
    vault.cli("recover", input=expected["recovery_code"])


def test_a_released_bundle_opens(vault, frozen, expected, tmp_path):
    variables = {"MEMVAULT_EXPORT_PASSPHRASE": expected["passphrase"]}
    vault.cli("import", frozen / "bundle.age", "--own", "--yes", **variables)
    assert_whole_and_working(vault, expected, tmp_path)


@pytest.mark.parametrize("secret", ["sync_code", "recovery_code"])
def test_a_released_sync_folder_opens(vault, frozen, expected, tmp_path, secret):
    vault.cli("sync", "join", frozen / "sync", input=expected[secret])
    assert_whole_and_working(vault, expected, tmp_path)
