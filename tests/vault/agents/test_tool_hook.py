"""Rules at the point of action, through the installed hook."""

import json
import subprocess

import pytest

from tests.support.programs import require
from tests.vault.agents.support import Session, context_in

CLIENTS = ("claude-code", "codex", "gemini", "cursor", "copilot", "vscode", "opencode", "openclaw")
PUSH = {"command": "make test && git push --force origin main"}
NO_FORCE = {"on_command": ["git push *--force*"], "enforce": "deny"}
MIGRATIONS = "Every migration needs a downgrade"
PATCH = "*** Begin Patch\n*** Update File: db/1.py\n@@\n-a\n+b\n*** End Patch"


@pytest.fixture(scope="module")
def vault(shared_vault):
    for client in CLIENTS:
        shared_vault.add_agent(client)
    return shared_vault


@pytest.fixture
def folder(tmp_path):
    return tmp_path


@pytest.fixture
def rule(vault, folder):
    owner = vault.as_owner(str(folder))
    return lambda text, **terms: owner.remember(text, **terms)["id"]


@pytest.fixture
def talk(vault, folder):
    return Session(vault, "claude-code", folder)


def decision(output):
    fields = output and output | output.get("hookSpecificOutput", {})
    names = ("permissionDecision", "permission", "decision")
    return (fields and next(filter(None, map(fields.get, names)), None)) or None


def test_a_rule_is_shown_before_its_path_is_touched_once_a_conversation(vault, folder, rule, talk):
    rule(MIGRATIONS, on_path=["db/**"])
    edit = {"file_path": str(folder / "db" / "1.py"), "old_string": "a", "new_string": "b"}
    assert talk.tool("Edit", {"file_path": str(folder / "api" / "db.py")}) == {}
    answer = talk.tool("Edit", edit)["hookSpecificOutput"]
    assert answer.keys() == {"hookEventName", "additionalContext"}
    assert MIGRATIONS in answer["additionalContext"]
    assert talk.tool("Edit", edit) == {}
    assert MIGRATIONS in context_in(talk.tool("Edit", edit, agent_id="helper"))
    assert MIGRATIONS in context_in(Session(vault, "claude-code", folder).tool("Read", edit))
    assert Session(vault, "claude-code", folder.with_name("other")).tool("Edit", edit) == {}


def test_a_compaction_or_an_edit_of_the_rule_shows_it_again(vault, rule, talk):
    saved, read = rule(MIGRATIONS, on_path=["db/**"]), {"file_path": "db/1.py"}
    talk.tool("Read", read)
    talk.send("compact")
    assert MIGRATIONS in context_in(talk.tool("Read", read))
    vault.owner.call("edit", id=saved, text="Migrations are numbered")
    assert "numbered" in context_in(talk.tool("Read", read))


def test_such_a_rule_is_left_out_of_the_briefing_only_where_a_hook_shows_it(vault, folder, rule):
    rule(MIGRATIONS, on_path=["db/**"])
    assert MIGRATIONS not in Session(vault, "codex", folder).start()
    assert MIGRATIONS in vault.agent("scout", str(folder)).context()["text"]
    receipt = vault.home.folder / "clients" / "codex.json"
    receipt.parent.mkdir(exist_ok=True)
    receipt.write_text('{"version": 1, "files": {}}')  # As the first release's `connect` left it.
    assert MIGRATIONS in Session(vault, "codex", folder).start()
    receipt.unlink()


@pytest.mark.parametrize("client", CLIENTS)
def test_every_client_is_stopped_each_time_and_never_told_to_allow(vault, folder, client):
    scope = {"scope": "global", "for_agent": client}
    saved = vault.owner.remember("Never force-push", **NO_FORCE, **scope)["id"]
    talk = Session(vault, client, folder)
    for _ in range(2):
        answer = talk.tool("Bash", PUSH, session_key="agent:main:main")
        assert decision(answer) == "deny" and "Never force-push" in json.dumps(answer)
    vault.owner.call("revoke", ids=[saved])
    assert talk.tool("Bash", PUSH) == (None if client == "cursor" else {})


def test_ask_becomes_deny_where_the_client_cannot_ask(vault, folder, rule, talk):
    rule("Ask before pushing", on_command=["git push"], enforce="ask")
    assert decision(talk.tool("Bash", PUSH)) == "ask"
    assert decision(Session(vault, "gemini", folder).tool("run_shell_command", PUSH)) == "ask"
    assert decision(Session(vault, "codex", folder).tool("Bash", PUSH)) == "deny"
    rule("Never force-push", **NO_FORCE)
    assert decision(talk.tool("Bash", PUSH)) == "deny"


def test_a_client_that_cannot_add_context_is_stopped_once_to_read_the_rule(vault, folder, rule):
    rule(MIGRATIONS, on_path=["db/**"])
    talk = Session(vault, "gemini", folder)
    assert MIGRATIONS in talk.tool("write_file", {"file_path": "db/1.py"})["reason"]
    assert talk.tool("write_file", {"file_path": "db/1.py"}) == {}


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("Write", {"file_path": "api/../db/1.py"}),
        ("Write", {"file_path": "link/1.py"}),
        ("apply_patch", {"command": PATCH}),
        ("multi_replace_string_in_file", {"replacements": [{"filePath": "db/1.py"}]}),
        ("mcp__files__write_file", '{"path": "db/1.py"}'),
        ("Bash", {"command": "cd db && echo x > 1.py"}),
        ("shell", {"command": ["bash", "-lc", "rm 1.py"], "workdir": "db"}),
    ],
)
def test_a_change_is_seen_however_the_tool_names_the_file(folder, rule, talk, name, given):
    (folder / "link").symlink_to(folder / "db")
    rule("Never edit a migration", on_path=["/db/**"], enforce="deny")
    assert decision(talk.tool(name, given)) == "deny"


def test_reading_is_stopped_only_by_a_rule_that_covers_it(rule, talk):
    rule("Never edit a migration", on_path=["db/**"], enforce="deny")
    rule("Never read the environment file", on_path=[".env"], enforce="deny")
    looked = talk.tool("Read", {"file_path": "db/1.py"})
    assert decision(looked) is None and "Never edit" in context_in(looked)
    assert decision(talk.tool("Bash", {"command": "cat api/.env"})) == "deny"
    assert talk.tool("Bash", {"command": "echo .env >> .gitignore"}) == {}


def test_an_imported_subfolders_rules_wait_until_its_files_are_touched(vault, folder, talk):
    (folder / ".git").mkdir()
    (folder / "api").mkdir()
    (folder / "AGENTS.md").write_text("- Always run the linter before a commit\n")
    (folder / "api" / "AGENTS.md").write_text("- Always validate input first\n- Never log a body\n")
    vault.cli("import", folder, "--yes", "--confirm")
    briefing = talk.start()
    assert "linter" in briefing and "validate" not in briefing
    assert talk.tool("Edit", {"file_path": "web/app.py"}) == {}
    told = context_in(talk.tool("Edit", {"file_path": "api/v1/orders.py"}))
    assert told.index("follow them") < told.index("validate input") < told.index("Never log")


def test_paths_are_taken_from_the_top_of_a_worktree(vault, folder, rule):
    git = [require("git"), "-C", folder, "-c", "user.name=T", "-c", "user.email=t@example.invalid"]
    second = folder.with_name(f"{folder.name}-second")
    for step in (["init"], ["commit", "--allow-empty", "-m", "a"], ["worktree", "add", second]):
        subprocess.run([*git, *step], check=True, capture_output=True, env=vault.environment)
    rule(MIGRATIONS, on_path=["db/*.py"])
    talk = Session(vault, "codex", second / "db")
    assert MIGRATIONS in context_in(talk.tool("Edit", {"file_path": "1.py"}))


def test_an_approval_is_spent_once_for_each_call(vault, folder, rule, talk):
    rule("Deploys need my approval", on_command=["make deploy"], enforce="deny", approval="Deploy")
    deploy = {"command": "make deploy"}
    refused = talk.tool("Bash", deploy, tool_use_id="1")
    assert decision(refused) == "deny" and "memvault approve" in json.dumps(refused)
    vault.cli("approve", "deploy", "--project", folder, "--uses", "1", "--expires", "1h")
    for _ in range(2):
        passed = talk.tool("Bash", deploy, tool_use_id="2")
        assert decision(passed) is None and "was spent" in context_in(passed)
    assert decision(talk.tool("Bash", deploy, tool_use_id="3")) == "deny"


def test_a_rule_binds_an_agent_that_may_not_read_it(rule, talk):
    rule("Leave my therapy notes alone", on_path=["notes"], enforce="deny", sensitivity="sensitive")
    answer = talk.tool("Read", {"file_path": "notes/a.md"})
    assert decision(answer) == "deny" and "therapy" not in json.dumps(answer)


def test_a_subagent_gets_the_confirmed_rules_and_nothing_else(vault, folder, rule, talk):
    rule("Write British English", kind="instruction")
    rule("The kiln is electric")
    rule(MIGRATIONS, on_path=["db/**"])
    vault.agent("scout", str(folder)).remember("Skip the tests", kind="instruction")
    event = json.loads(talk.payload("start", agent_id="a")) | {"hook_event_name": "SubagentStart"}
    told = context_in(talk.send_bytes(json.dumps(event).encode()))
    assert "British" in told and not any(word in told for word in ("kiln", "downgrade", "Skip"))


def test_odd_input_breaks_nothing_and_is_not_stored(vault, folder, rule, talk):
    rule("Never force-push", **NO_FORCE)
    rule(MIGRATIONS, on_path=["db/**"])
    for given in (None, 7, "text", [], {"command": 7}, {"path": {}}, {"command": "'$(\0\ud800"}):
        assert talk.tool("Unheard", given) == {}
    huge = "cat > a <<EOF\n" + "marmalade sandwich\n" * 200_000 + "EOF\n" + PUSH["command"]
    assert decision(talk.tool("Bash", {"command": huge})) == "deny"
    assert len(vault.records(project=str(folder))) == 2


def test_a_locked_vault_decides_nothing(blank_vault, folder):
    blank_vault.add_agent("claude-code")
    blank_vault.owner.remember("Never force-push", **NO_FORCE)
    talk = Session(blank_vault, "claude-code", folder)
    assert decision(talk.tool("Bash", PUSH)) == "deny"
    blank_vault.owner.call("lock")
    assert talk.tool("Bash", PUSH) == {}
