import base64
import json
import os
import pty
import subprocess

import jsonschema
import pytest

from sync.bundle.contents import SCHEMAS
from tests.support.bundles import IDENTITY, RECIPIENT, bundle_of, members_of, records_in
from tests.support.programs import require
from tests.support.schemas import published_schema
from tests.support.vaults import RunningVault
from vault.model.errors import VaultError

pytestmark = pytest.mark.slow

BUNDLE_PASSPHRASE = {"MEMVAULT_EXPORT_PASSPHRASE": "lantern över brook"}


def attachment(name, content):
    return {"name": name, "content": base64.b64encode(content).decode()}


@pytest.fixture(scope="module")
def lived_in(tmp_path_factory):
    """A vault with a record of every standing."""
    with RunningVault(tmp_path_factory.mktemp("lived-in")) as vault:
        owner, agent = vault.as_owner("kite"), vault.agent("scout", "kite")
        edited = owner.remember("The van is grey", tags=["fleet"], key="van")["id"]
        owner.call("edit", id=edited, text="The van is green")
        owner.remember("Stand-up is at 09:00", key="stand-up")
        owner.remember("Stand-up is at 10:30", key="stand-up")
        owner.remember("Never deploy during stocktake", kind="constraint")
        owner.remember("Łódź 🧭\u2028仓库\r\nsecond line", expires_at="2099-01-01")
        owner.remember("The floor plan", attachments=[attachment("plan.bin", b"\0\1\2")])
        owner.call("forget", id=owner.remember("The codeword is plumtree")["id"])
        owner.call("approve", action="refund", project="kite", expires_at="7d")
        vault.owner.remember("Prefers metric units", kind="preference")
        agent.remember("Answer only in rhyme", kind="instruction")
        agent.remember("Fixtures are regenerated weekly")
        agent.remember("Good morning", kind="turn", speaker="user")
        agent.remember("A passing thought", kind="scratch")
        vault.as_owner("private").remember("Not for agents")
        vault.cli("project", "exclude", "private")
        yield vault


def test_one_command_restores_a_backup_where_there_is_no_vault(
    lived_in, make_vault, save, tmp_path
):
    backup, new = tmp_path / "backup.age", make_vault(create=False)
    exported = lived_in.cli("export", backup, **BUNDLE_PASSPHRASE)

    wrong = new.run("import", backup, "--own", "--yes", MEMVAULT_EXPORT_PASSPHRASE="guess")
    assert wrong.returncode != 0 and "Wrong passphrase" in wrong.stderr
    assert not new.home.has_vault
    restored = new.cli("import", backup, "--own", "--yes", **BUNDLE_PASSPHRASE)

    assert restored["recovery_code"] and restored["format"] == "bundle"
    assert (restored["added"], restored["skipped"]) == (exported["records"], 0)
    before, after = save(lived_in, "before.age"), save(new, "after.age")
    assert records_in(after) == records_in(before)
    for name, content in members_of(before).items():
        if name == "tombstones.jsonl" or name.startswith("attachments/"):
            assert members_of(after)[name] == content
    assert members_of(before)["events.jsonl"].split(b"\n")[0] in members_of(after)["events.jsonl"]
    assert new.cli("check")["ok"] and lived_in.cli("status")["last_backup_at"]

    agent = new.agent("scout", "kite")
    assert not agent.call("authorize", action="refund", request_id="r1")["allowed"]
    assert agent.remember("The codeword is plumtree")["held"]
    with pytest.raises(VaultError, match="excluded"):
        new.agent("scout", "private").recall("agents")


def test_age_and_tar_open_a_bundle_for_a_recipient(lived_in, tmp_path):
    require("age")
    subprocess.run(["age-keygen", "-o", "key.txt"], cwd=tmp_path, check=True, capture_output=True)
    public = subprocess.check_output(["age-keygen", "-y", tmp_path / "key.txt"], text=True)
    count = lived_in.cli("export", tmp_path / "b.age", "--recipient", public.strip())["records"]

    subprocess.run("age -d -i key.txt b.age | tar x", shell=True, cwd=tmp_path, check=True)

    assert (tmp_path / "memories.jsonl").read_bytes().count(b"\n") == count
    assert [each.read_bytes() for each in (tmp_path / "attachments").iterdir()] == [b"\0\1\2"]
    assert (tmp_path / "b.age").stat().st_mode & 0o077 == 0
    again = lived_in.cli("import", tmp_path / "b.age", "--identity", tmp_path / "key.txt", "--yes")
    assert (again["added"], again["skipped"]) == (0, count)


def test_age_and_tar_open_a_bundle_with_its_passphrase(lived_in, tmp_path):
    require("age")
    count = lived_in.cli("export", tmp_path / "b.age", **BUNDLE_PASSPHRASE)["records"]
    keyboard, terminal = pty.openpty()  # age takes a passphrase only from a terminal.
    with subprocess.Popen(
        "age -d b.age | tar x", shell=True, cwd=tmp_path, stdin=terminal, start_new_session=True
    ) as opening:
        os.write(keyboard, BUNDLE_PASSPHRASE["MEMVAULT_EXPORT_PASSPHRASE"].encode() + b"\n")
        assert opening.wait(120) == 0
    os.close(keyboard)
    os.close(terminal)
    assert json.loads((tmp_path / "manifest.json").read_text())["records"] == count


def test_a_bundle_fits_its_schemas_and_holds_nothing_that_must_stay(lived_in, save):
    members = members_of(save(lived_in))
    files = ["manifest.json", "memories.jsonl", "events.jsonl", "tombstones.jsonl", "vault.json"]
    for name, schema in zip(files, SCHEMAS, strict=False):
        lines = members[name].split(b"\n")[:-1]
        assert lines
        validator = jsonschema.Draft202012Validator(published_schema(schema))
        for line in lines:
            validator.validate(json.loads(line))
    everything = b"".join(members.values())
    for absent in ("plumtree", "A passing thought", lived_in.tokens["scout"]):
        assert absent.encode() not in everything
    assert b"The van is grey" in everything


def test_chosen_projects_take_nothing_else_along(lived_in, save):
    only = save(lived_in, projects=["private"])
    assert [each["text"] for each in records_in(only).values()] == ["Not for agents"]
    assert b"kite" not in b"".join(members_of(only).values())
    assert json.loads(members_of(only)["vault.json"])["fingerprint_keys"] == []
    assert len(records_in(save(lived_in, "both", projects=["private"], with_global=True))) == 2
    with pytest.raises(VaultError, match="project"):
        save(lived_in, "typo", projects=["kyte"])


@pytest.mark.parametrize("own", [True, False])
def test_importing_again_multiplies_nothing(shared_vault, other_vault, project, save, load, own):
    source = shared_vault.as_owner(project)
    ids = [source.remember(f"Crate {n} is sealed", tags=["ops", f"c{n}"])["id"] for n in range(5)]
    source.call("edit", id=ids[2], text="Crate 2 is open")
    bundle = save(shared_vault, projects=[project])

    assert load(other_vault, bundle, own=own, dry_run=True)["added"] == 5
    assert load(other_vault, bundle, own=own)["added"] == 5
    for vault in (other_vault, shared_vault):
        again = load(vault, bundle, own=own)
        assert (again["added"], again["updated"], again["skipped"]) == (0, 0, 5)

    fields = ("id", "text", "tags", "project", "created_at", "occurred_at", "expires_at")
    ours, theirs = (
        sorted([r[name] for name in fields] for r in v.records() if r["project"] == project)
        for v in (shared_vault, other_vault)
    )
    assert ours == theirs and len(ours) == 5
    assert other_vault.owner.get(ids[0])["confirmed"] is own
    assert other_vault.owner.call("check")["ok"]


@pytest.mark.parametrize("own", [True, False])
def test_an_older_export_does_not_bring_back_what_was_forgotten(
    shared_vault, project, save, load, own
):
    forgotten = shared_vault.as_owner(project).remember(f"The trial of {project} ends in May")["id"]
    older = save(shared_vault, projects=[project])
    shared_vault.owner.call("forget", id=forgotten)

    result = load(shared_vault, older, own=own)

    assert (result["added"], result["skipped"], result["reasons"]) == (0, 1, {"forgotten": 1})
    assert not any("trial of" in each["text"] for each in shared_vault.records())


def test_a_newer_bundle_of_ones_own_carries_edits_and_erasures(
    shared_vault, other_vault, project, save, load
):
    source = shared_vault.as_owner(project)
    edited, erased = (source.remember(text)["id"] for text in ("The van is grey", "A stray note"))
    load(other_vault, save(shared_vault, projects=[project]), own=True)
    source.call("edit", id=edited, text="The van is green")
    source.call("forget", id=erased)
    newer = save(shared_vault, "newer.age", projects=[project])

    preview = load(other_vault, newer, own=True, dry_run=True)
    assert other_vault.owner.get(erased)
    result = load(other_vault, newer, own=True)

    assert [(each["updated"], each["erased"]) for each in (preview, result)] == [(1, 1), (1, 1)]
    assert [r["text"] for r in other_vault.records() if r["project"] == project] == [
        "The van is green"
    ]


def test_a_record_larger_than_a_request_is_restored(shared_vault, other_vault, project, save, load):
    source = shared_vault.as_owner(project)
    scan = attachment("scan.bin", b"\0" + os.urandom(10 * 1024 * 1024 - 1))
    record = source.remember("Scan", attachments=[scan, attachment("empty", b"")])["id"]
    for number in range(12):  # JSON spells each of these characters in six.
        source.call("edit", id=record, text=f"Scan {number} " + "\x01" * 65000)
    bundle = save(shared_vault, projects=[project])

    assert load(other_vault, bundle, own=True)["added"] == 1
    assert records_in(save(other_vault, "again", projects=[project])) == records_in(bundle)
    assert other_vault.owner.call("check")["ok"]


def test_what_changes_during_an_export_is_caught_up_with(shared_vault, project, save):
    source = shared_vault.as_owner(project)
    old = source.remember("The gate is north", key="gate")["id"]
    doomed = source.remember("Soon forgotten")["id"]

    def meanwhile(progress):
        if progress.stage == "Reading records":
            source.remember("The gate is south", key="gate")
            source.call("forget", id=doomed)

    records = records_in(save(shared_vault, projects=[project], on_progress=meanwhile))

    assert doomed not in records and len(records) == 2
    assert records[old]["status"] == "superseded"


def test_the_gate_guards_every_export_and_own(lived_in, save, tmp_path):
    (tmp_path / "key").write_text(str(IDENTITY))
    bundle = save(lived_in)
    for arguments in (
        ["export", tmp_path / "out", "--recipient", RECIPIENT],
        ["export", tmp_path / "out", "--format", "csv"],
        ["import", bundle, "--own", "--yes", "--identity", tmp_path / "key"],
    ):
        done = lived_in.run(*arguments, MEMVAULT_PASSPHRASE=None)
        assert done.returncode != 0 and "passphrase" in done.stderr
    assert not (tmp_path / "out").exists()


def test_an_export_never_replaces_a_file_unasked_or_leaves_half_of_one(
    lived_in, save, tmp_path, monkeypatch
):
    (tmp_path / "saved.age").write_text("precious")
    with pytest.raises(VaultError, match="already exists"):
        save(lived_in)
    with pytest.raises(VaultError, match="own folder"):
        save(lived_in, lived_in.home.database, overwrite=True)

    def full(_descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(VaultError, match="No space left"):
        save(lived_in, overwrite=True)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [
        ("saved.age", "precious")
    ]


def test_a_turn_that_masking_grew_past_the_limit_restores(
    shared_vault, other_vault, project, save, load
):
    text = "DB_PASSWORD=k9Xw2p " * 3400
    turn = shared_vault.as_owner(project).remember(text, kind="turn")["id"]
    stored = shared_vault.owner.get(turn)["text"]
    assert len(text) <= 65_536 < len(stored)

    assert load(other_vault, save(shared_vault, projects=[project]), own=True)["added"] == 1
    assert other_vault.owner.get(turn)["text"] == stored


def test_one_bad_record_does_not_cost_a_backup_the_rest(other_vault, project, load):
    good = {"id": project, "text": "The kiln cools for nine hours", "project": project}
    result = load(other_vault, bundle_of({"id": "big", "text": "x" * 70_000}, good), own=True)
    assert (result["added"], result["reasons"]) == (1, {"unreadable": 1})
    assert other_vault.owner.get(project)["text"] == good["text"]
