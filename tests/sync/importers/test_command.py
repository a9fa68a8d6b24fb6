"""`memvault import`, through the installed command."""

import json
import os
import pty
import subprocess

import pytest
from pyrage import x25519

from tests.support.vaults import MEMVAULT
from tests.sync.importers.support import Found, chat, write

pytestmark = pytest.mark.slow


def texts(vault):
    return {each["text"] for each in vault.records()}


def test_a_malformed_conversation_is_named_and_the_others_are_imported(shared_vault, tmp_path):
    export = [
        chat("one", "First"),
        {"id": "two", "title": "Glaze", "mapping": 7},
        chat("3", "Last"),
    ]
    result = shared_vault.cli("import", write(tmp_path / "conversations.json", export), "--yes")
    assert (result["format"], result["added"], result["skipped"]) == ("chatgpt", 2, 1)
    assert result["problems"][0]["place"] == 'entry 2 (conversation two "Glaze")'
    assert result["problems"][0]["reason"] == "has no `mapping` of messages"
    assert {"First", "Last"} <= texts(shared_vault)


@pytest.mark.parametrize(
    ("content", "cause"),
    [({"colour": "red"}, "unknown shape"), ([{"chat_messages": 7}], "no list of `chat_messages`")],
)
def test_a_file_that_gives_nothing_fails_and_stores_nothing(shared_vault, tmp_path, content, cause):
    before = texts(shared_vault)
    done = shared_vault.run("import", write(tmp_path / "a.json", content), "--yes")
    assert done.returncode != 0
    assert cause in done.stderr
    assert texts(shared_vault) == before


def test_nothing_is_stored_without_consent(shared_vault):
    unasked = shared_vault.run("import", "-", input="Owns a loom")
    assert unasked.returncode != 0
    assert "Would add 1 record" in unasked.stdout
    assert "--yes" in unasked.stderr
    assert shared_vault.cli("import", "-", "--dry-run", input="Owns a loom")["added"] == 1
    assert "Owns a loom" not in texts(shared_vault)


@pytest.mark.parametrize(("answer", "status"), [("", None), ("y", "proposed"), ("c", "confirmed")])
def test_the_preview_asks_on_a_terminal(shared_vault, tmp_path, answer, status):
    text = f"Crate {answer or 'n'} is sealed"
    answer_on_a_terminal(shared_vault, tmp_path, text, answer)
    assert {each["text"]: each["status"] for each in shared_vault.records()}.get(text) == status


def test_the_preview_offers_to_make_it_private(shared_vault, tmp_path):
    answer_on_a_terminal(shared_vault, tmp_path, "The crate is heavy", "p\ny")
    marks = {record["text"]: record["sensitivity"] for record in shared_vault.records()}
    assert marks["The crate is heavy"] == "sensitive"


def answer_on_a_terminal(shared_vault, tmp_path, text, answer):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    command = [MEMVAULT, "import", write(tmp_path / "list.txt", text)]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    subprocess.run(command, env=shared_vault.environment, timeout=100, **streams)
    os.close(terminal)
    os.close(keyboard)


def test_an_import_is_listed_and_undone(shared_vault):
    import_id = shared_vault.cli("import", "-", "--yes", input="Owns a lathe")["id"]
    assert shared_vault.cli("import", "--list")["items"][0]["id"] == import_id
    assert shared_vault.cli("import", "--undo", import_id, "--yes")["erased"] == 1
    assert "Owns a lathe" not in texts(shared_vault)


def test_discovery_takes_only_what_is_picked(shared_vault):
    write(shared_vault.user_home / ".codex" / "AGENTS.md", "Lint first.")
    write(shared_vault.user_home / ".openclaw" / "workspace" / "USER.md", "Works mornings.")
    listed = shared_vault.cli("import", "--discover", "--yes")
    assert [place["product"] for place in listed["items"]] == ["Codex", "OpenClaw"]
    assert "Works mornings." not in texts(shared_vault)
    shared_vault.cli("import", "--discover", "--pick", "2", "--yes")
    assert texts(shared_vault) & {"Lint first.", "Works mornings."} == {"Works mornings."}


def test_a_manifest_gives_the_reason_that_nothing_was_added(shared_vault):
    result = shared_vault.cli("import", "-", "--yes", input=json.dumps({"data_files": []}))
    assert result["added"] == 0
    assert "Download the zips" in result["reason"]


def test_a_bundle_is_handed_on_and_its_imports_are_still_known(make_vault, tmp_path):
    first, second = make_vault(), make_vault()
    export, bundle = write(tmp_path / "export.json", [chat("a", "Hello")]), tmp_path / "all.age"
    identity = x25519.Identity.generate()
    opening = ("--identity", write(tmp_path / "key.txt", str(identity)), "--own", "--yes")
    assert "not one" in first.run("import", export, "--own", "--yes").stderr
    first.cli("import", export, "--yes")
    first.cli("export", bundle, "--recipient", identity.to_public())
    assert second.cli("import", bundle, *opening)["added"] == 1
    assert second.cli("import", export, "--yes")["skipped_because"] == {"known": 1}


@pytest.mark.parametrize("plain_format", ["csv", "pam"])
def test_the_vaults_own_plain_exports_come_back(shared_vault, tmp_path, plain_format):
    text, path = f"=1+1 is how {plain_format} starts", tmp_path / f"out.{plain_format}"
    shared_vault.as_owner("sums").remember(text, kind="decision", tags=["maths", "sheet"])
    shared_vault.cli("export", path, "--format", plain_format)
    (item,) = (each for each in Found(path).items if each.text == text)
    assert (item.kind, item.project, item.tags) == ("decision", "sums", ("maths", "sheet"))
