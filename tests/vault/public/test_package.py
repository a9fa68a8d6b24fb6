"""`import memvault`, as a user's own program meets it."""

import json
import subprocess
import sys

import memvault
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
