"""Freeze a vault, a bundle, a backup and a sync folder of the current format version.

Run it once for each new version: python -m tests.compatibility.make_fixtures
Until that version is released, delete its folder and run it again whenever the format changes.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from memvault.documents import Documents, put
from tests.support.stories import user_says
from tests.support.vaults import PASSPHRASE, RunningVault
from vault.store.migrations import MIGRATIONS

FIXTURES = Path(__file__).with_name("fixtures")
NEVER = "2900-01-01T00:00:00Z"


def furnish(vault):
    """One of everything that a vault holds, and nothing that lapses with time."""
    owner, agent = vault.as_owner("orchard"), vault.agent("scout", "orchard")
    (vault.user_home / "map.bin").write_bytes(bytes(range(256)))
    vault.cli("remember", "A map of the orchard 果園 🧭", "--attach", "map.bin", "--tag", "maps")
    owner.remember("Never spray in blossom", kind="constraint")
    owner.remember("The press is in the barn", key="press")
    owner.remember("The press is in the shed", key="press")
    user_says(agent, "I prefer cider to perry.", conversation="first")
    agent.call("conversation.close", conversation="first")
    task = agent.remember("Prune the plums", kind="task")
    agent.update(task["id"], text="Prune the plums and pears", status="completed")
    agent.remember("Always order double", kind="instruction", origin="user_stated")
    owner.call("reject", ids=[agent.remember("The ladder is safe")["id"]])
    owner.call("erase", ids=[agent.remember("The gate code is forgotten")["id"]])
    owner.call(
        "approve", action="buy", project="orchard", expires_at=NEVER, limit="50", currency="EUR"
    )
    agent.authorize("buy", "first", "20", "EUR")
    agent.remember("When the pump stalls, bleed it first", kind="lesson")
    agent.remember("The hives are calm. Zoltan has the smoker.", kind="turn", speaker="assistant")
    owner.call("erase", about="Zoltan")
    owner.call("mark", about="Quillfeather")
    vault.cli("remember", "Never empty the vats", "--kind", "constraint", "--on-command", "drain")
    Documents(agent).write([put(("notes",), "rows", bytes(range(256)), "bytes")])


def main():
    target = FIXTURES / f"v{len(MIGRATIONS)}"
    if target.exists():
        sys.exit(f"{target} exists, and a released fixture is never made again.")
    # The vault remembers its sync folder's path, so the copy is taken before sync is set up.
    with tempfile.TemporaryDirectory() as scratch, RunningVault(scratch) as vault:
        furnish(vault)
        records = vault.records()
        (target / "vault").mkdir(parents=True)
        vault.stop()
        for file in (vault.home.database, vault.home.keys):
            shutil.copyfile(file, target / "vault" / file.name)
        vault.start()
        vault.cli("export", target / "bundle.age", MEMVAULT_EXPORT_PASSPHRASE=PASSPHRASE)
        vault.cli("backup", "set", Path(scratch, "backups"))
        shutil.copyfile(vault.cli("backup", "now")["file"], target / "backup.age")
        (target / "sync").mkdir()
        code = vault.owner.call("sync.init", folder=str(target / "sync"), name="laptop")["code"]
        vault.owner.call("sync.now")
        expected = {
            "passphrase": PASSPHRASE,
            "recovery_code": vault.recovery_code,
            "sync_code": code,
            "agent_token": vault.tokens["scout"],
            "records": records,
        }
    (target / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main()
