"""`import memvault`, as a user's own program meets it."""

import json
import re
import subprocess
import sys

import memvault
from tests.support.docs import page
from tests.support.vaults import PASSPHRASE
from vault.server import client, client_types


def test_it_loads_only_the_standard_library():
    script = (
        "import sys, json; before = set(sys.modules); import memvault, memvault.types; "
        "print(json.dumps([m.partition('.')[0] for m in set(sys.modules) - before]))"
    )
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", script]))
    assert set(loaded) - sys.stdlib_module_names == {"memvault"}


def test_the_first_releases_paths_give_the_same_classes():
    assert (client.Client, client.VaultError) == (memvault.Client, memvault.VaultError)
    assert client_types.Written is memvault.types.Written


def test_it_starts_the_daemon_from_beside_a_users_own_vault_module(vault, tmp_path):
    token = vault.add_agent("scout")
    vault.stop()
    for name in ("vault", "sync", "tui"):
        (tmp_path / f"{name}.py").write_text("MINE = True")
    (tmp_path / "program.py").write_text(
        "import vault, memvault\n"
        "print(vault.MINE, memvault.Client().remember('The press is in the barn')['outcome'])"
    )
    given = {
        "MEMVAULT_TOKEN": token,
        "MEMVAULT_PASSPHRASE": PASSPHRASE,
        "PYTHONPATH": str(tmp_path),
    }
    printed = subprocess.check_output(
        [sys.executable, "program.py"], cwd=tmp_path, env=vault.environment | given, text=True
    )
    assert printed == "True created\n"


def test_the_reference_pages_examples_print_what_they_say(blank_vault):
    examples = re.findall(r"^```python\n(.*?)^```$", page("python.md"), re.DOTALL | re.MULTILINE)
    environment = blank_vault.environment | {"MEMVAULT_TOKEN": blank_vault.add_agent("scout")}
    assert len(examples) >= 2
    for example in examples:
        printed = subprocess.check_output(
            [sys.executable, "-c", example], env=environment, encoding="utf-8"
        )
        assert printed.splitlines() == re.findall(r"(?m)^ +# (.*)$", example)


def test_the_reference_page_has_every_method():
    methods = [name for name in vars(memvault.Client) if not name.startswith("_")]
    assert [name for name in methods if f"| `{name}(" not in page("python.md")] == []


def test_an_agent_lists_only_what_it_may_see(blank_vault):
    owner, scout = blank_vault.as_owner("orchard"), blank_vault.agent("scout", "orchard")
    for text, more in (
        ("Plums need netting", {}),
        ("The knee is sore", {"sensitivity": "sensitive"}),
    ):
        owner.remember(text, tags=["june"], **more)
    blank_vault.as_owner("harbour").remember("The ferry is late", tags=["june"])
    scout.remember("Always order double", kind="instruction", tags=["june"])
    scout.update(scout.remember("Prune", kind="task", tags=["june"])["id"], status="completed")
    assert [record["text"] for record in scout.records(tag="june")] == ["Plums need netting"]
    assert [record["text"] for record in scout.records(status="completed")] == ["Prune"]
    assert list(scout.records(tag="jun")) == list(scout.records(status="proposed")) == []
    assert list(blank_vault.agent("scout", "orchard", audience="shared").records()) == []
    assert "browse" in {event["action"] for event in owner.call("audit")["items"]}
