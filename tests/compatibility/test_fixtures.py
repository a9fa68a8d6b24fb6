"""What a release wrote opens, whole, in every later one. The keys here guard only invented data."""

import json
import shutil

import pytest

from memvault.documents import Documents, value_of
from tests.compatibility.make_fixtures import FIXTURES
from tests.support.stories import recalled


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
    if vault.records(kind="lesson"):  # From version 2 on.
        later = vault.agent("later", "orchard")
        marked = later.remember("Quillfeather rang", kind="event")["id"]
        assert vault.owner.get(marked)["sensitivity"] == "sensitive"
        assert "The hives are calm. [Forgotten.]" in recalled(later, "hives")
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


@pytest.mark.parametrize("frozen", ["v2"], indirect=True)
def test_a_released_backup_opens_with_its_documents(vault, frozen, expected, tmp_path):
    vault.cli("backup", "restore", frozen / "backup.age", "--yes", input=expected["recovery_code"])
    assert_whole_and_working(vault, expected, tmp_path)
    (document,) = Documents(vault.agent("scout", "orchard")).scan(("notes",))
    assert value_of(document) == bytes(range(256))


@pytest.mark.parametrize("secret", ["sync_code", "recovery_code"])
def test_a_released_sync_folder_opens(vault, frozen, expected, tmp_path, secret):
    vault.cli("sync", "join", frozen / "sync", input=expected[secret])
    assert_whole_and_working(vault, expected, tmp_path)
