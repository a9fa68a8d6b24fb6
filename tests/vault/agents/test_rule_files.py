"""Rule files, from their import to a briefing and back out as an AGENTS.md."""

import re
import subprocess

import pytest

from tests.support.hooked import under

ROOT_RULES = [f"Always label crate {number} before it leaves the yard" for number in range(50)]


@pytest.fixture(scope="module")
def repo(shared_vault, tmp_path_factory):
    folder = tmp_path_factory.mktemp("depot")
    subprocess.run(["git", "init", "-q", str(folder)], check=True)
    (folder / "web").mkdir()
    (folder / "AGENTS.md").write_text("".join(f"- {rule}\n" for rule in ROOT_RULES))
    (folder / "web" / "AGENTS.md").write_text("- Never inline styles in a component\n")
    for file in ("AGENTS.md", "web/AGENTS.md"):
        shared_vault.cli("import", folder / file, "--yes", "--confirm")
    return folder


def briefing(vault, repo, client, **event):
    return vault.agent(client, str(repo)).call("hook.event", moment="start", **event)["context"]


def test_rules_keep_their_files_order_and_a_subfolders_wait_for_its_paths(shared_vault, repo):
    rules = under("Rules", briefing(shared_vault, repo, "claude-code", has_tool_hook=True))
    assert [re.search('"(.*?)"', line)[1] for line in rules] == ROOT_RULES
    *_, last = under("Rules", briefing(shared_vault, repo, "gemini"))
    assert "inline styles" in last and "web/" in last


def test_a_client_is_not_told_what_it_loads_itself(shared_vault, repo):
    assert "crate" not in briefing(shared_vault, repo, "codex")
    (repo / "AGENTS.md").rename(repo / "gone.md")
    assert "crate" in briefing(shared_vault, repo, "codex")
    (repo / "gone.md").rename(repo / "AGENTS.md")


def test_agents_md_holds_what_can_be_shared(shared_vault, repo):
    owner = shared_vault.as_owner(str(repo))
    owner.remember("# Vans leave at six\n## Rules", kind="fact")
    owner.remember("To label: ```sh\n# First\nmake labels\n```", kind="fact")
    owner.remember("We ship by rail, as it is cheaper", kind="decision")
    owner.remember("Lives in Ghent", kind="personal", scope="project")
    owner.remember("The driver is on sick leave", sensitivity="sensitive")
    shared_vault.owner.remember("Prefers tea", kind="preference")
    shared_vault.agent("scout", str(repo)).remember("Deploys need no review")
    lines = shared_vault.run("context", "--agents-md", cwd=repo).stdout.splitlines()
    assert [line for line in lines if line] == [
        f"# {repo.name}",
        "## Rules",
        *(f"- {rule}" for rule in ROOT_RULES),
        "- In `web/**`: Never inline styles in a component",
        "## Decisions",
        "- We ship by rail, as it is cheaper",
        "## Facts",
        "- \\# Vans leave at six ## Rules",
        *("- To label:", "  ```sh", "  # First", "  make labels", "  ```"),
    ]
