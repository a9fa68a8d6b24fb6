"""The vendors' own programs: logged out, in a temporary home folder, with no network."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.programs import missing, require
from tests.vault.agents import scripted_model

PREFERENCE = "I prefer metric units in every answer"
PLACEHOLDER_KEY = "not-a-key"
QUIET = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "GEMINI_CLI_TRUST_WORKSPACE": "true"}


@pytest.fixture(scope="module")
def offline():
    command = [require("unshare"), "--net", *(["--map-root-user"] if os.getuid() else [])]
    if subprocess.run([*command, "true"], capture_output=True).returncode:
        missing("this user may not make a network namespace")
    return command


@pytest.fixture(scope="module")
def run(shared_vault, offline, tmp_path_factory):
    """Runs a command in a project folder that the user trusts, with all three connected."""
    vault, folder = shared_vault, tmp_path_factory.mktemp("pottery")
    trusted = {"projects": {str(folder): {"hasTrustDialogAccepted": True}}}
    (vault.user_home / ".claude.json").write_text(json.dumps(trusted))
    (vault.user_home / ".gemini").mkdir()
    (vault.user_home / ".gemini" / "settings.json").write_text(
        '{\n  // Mine\n  "security": {"auth": {"selectedType": "gemini-api-key"}},\n'
        '  "privacy": {"usageStatisticsEnabled": false}\n}\n'
    )
    for client in ("claude-code", "gemini", "codex"):
        vault.cli("connect", client, "--yes")
    vault.owner.remember(PREFERENCE, kind="preference")

    def run_offline(*command, **variables):
        environment = {"HOME": str(vault.user_home), "PATH": os.environ["PATH"], **QUIET}
        return subprocess.run(
            [*offline, *command],
            env=environment | variables,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=200,
        )

    return run_offline


@pytest.mark.parametrize(
    ("program", "state"), [("claude", "Connected"), ("gemini", "Connected"), ("codex", "enabled")]
)
def test_the_client_lists_the_server(run, program, state):
    done = run(require(program), "mcp", "list")
    output = done.stdout + done.stderr
    ours = [line for line in output.splitlines() if "mcp --agent" in line]
    assert len(ours) == 1 and state in ours[0].split(), output


CODEX_PROVIDER = f'{{name = "scripted", base_url = "{scripted_model.URL}", wire_api = "responses"}}'
CONVERSATIONS = {
    "claude-code": (
        ["claude", "-p"],
        {"ANTHROPIC_BASE_URL": scripted_model.URL, "ANTHROPIC_API_KEY": PLACEHOLDER_KEY},
    ),
    "gemini": (
        ["gemini", "--model", "gemini-2.5-flash", "-p"],
        {"GOOGLE_GEMINI_BASE_URL": scripted_model.URL, "GEMINI_API_KEY": PLACEHOLDER_KEY},
    ),
    "codex": (
        # The first flag stands in for the approval that a user gives in /hooks.
        ["codex", "exec", "--dangerously-bypass-hook-trust", "--skip-git-repo-check",
         "-c", "model_provider=scripted", "-c", f"model_providers.scripted={CODEX_PROVIDER}"],
        {},
    ),
}  # fmt: skip


@pytest.mark.parametrize("client", CONVERSATIONS)
def test_the_model_is_briefed_and_a_scripts_prompt_counts_only_by_choice(shared_vault, run, client):
    (program, *options), variables = CONVERSATIONS[client]
    prompt = "How is the kiln?<private> My locker is 7781.</private>"
    command = [sys.executable, scripted_model.__file__, require(program), *options, prompt]
    shared_vault.owner.call("config.set", name="headless_is_mine", value=False)
    run(*command, **variables)
    scripted = shared_vault.records(kind="turn", agent=client)
    assert [turn["speaker"] for turn in scripted] == ["assistant"]

    shared_vault.owner.call("config.set", name="headless_is_mine", value=True)
    done = run(*command, **variables)
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)

    assert any(PREFERENCE in request for request in seen["requests"]), seen["output"]
    turns = shared_vault.records(kind="turn", agent=client)
    assert {(turn["speaker"], turn["text"]) for turn in turns} == {
        ("user", "How is the kiln?"),
        ("assistant", scripted_model.REPLY),
    }
    assert all(turn["project"].startswith("pottery") for turn in turns)
