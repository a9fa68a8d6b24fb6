"""Clients' files, edited in a temporary home folder."""

import json
import os
import shlex
import subprocess
import tomllib

import json5
import pytest

from vault.agents.config.clients import CLIENTS, client_name, find_client
from vault.agents.config.entries import Launcher
from vault.agents.config.setup import Setup
from vault.home import Home
from vault.model.errors import VaultError

RELOCATIONS = (
    "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME",
    "OPENCLAW_CONFIG_PATH", "OPENCLAW_STATE_DIR", "OPENCLAW_HOME", "MEMVAULT_HOME",
    "COPILOT_HOME",
)  # fmt: skip


@pytest.fixture
def user(tmp_path, monkeypatch):
    folder = tmp_path / "user"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setattr("sys.platform", "linux")
    for name in RELOCATIONS:
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def connect(user, tmp_path):
    def run(name, *, undo=False):
        setup = Setup(find_client(name), Home(tmp_path / "my vault"))
        (setup.plan_removal() if undo else setup.plan_connection()).save()
        return setup.changes

    return run


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("name", "file", "key"),
    [
        ("claude-code", ".claude.json", ["mcpServers"]),
        ("claude-desktop", ".config/Claude/claude_desktop_config.json", ["mcpServers"]),
        ("codex", ".codex/config.toml", ["mcp_servers"]),
        ("gemini", ".gemini/settings.json", ["mcpServers"]),
        ("antigravity", ".gemini/config/mcp_config.json", ["mcpServers"]),
        ("copilot", ".copilot/mcp-config.json", ["mcpServers"]),
        ("cursor", ".cursor/mcp.json", ["mcpServers"]),
        ("vscode", ".config/Code/User/mcp.json", ["servers"]),
        ("windsurf", ".codeium/windsurf/mcp_config.json", ["mcpServers"]),
        ("zed", ".config/zed/settings.json", ["context_servers"]),
        ("opencode", ".config/opencode/opencode.jsonc", ["mcp"]),
        ("openclaw", ".openclaw/openclaw.json", ["mcp", "servers"]),
        ("lm-studio", ".lmstudio/mcp.json", ["mcpServers"]),
    ],
)
def test_each_client_gets_its_entry_once_and_its_files_back(
    user, tmp_path, connect, name, file, key
):
    is_toml = file.endswith(".toml")
    path = write(user / file, 'theme = "dark"\n' if is_toml else '{\n  "theme": "dark"\n}\n')
    before = files_in(user)

    assert connect(name)
    entry = (tomllib if is_toml else json).loads(path.read_text())
    assert entry["theme"] == "dark"
    for part in [*key, "memvault"]:
        entry = entry[part]
    program, *words = entry["command"] if name == "opencode" else [entry["command"], *entry["args"]]
    assert os.path.isabs(program) and os.access(program, os.X_OK)
    audience = ["--audience", "shared"] if name == "openclaw" else []
    assert words == ["mcp", "--agent", name, *audience, "--home", str(tmp_path / "my vault")]

    connected = files_in(user)
    assert connect(name) == [] and files_in(user) == connected
    assert connect(name, undo=True)
    assert files_in(user) == before


@pytest.mark.parametrize("client", CLIENTS, ids=lambda client: client.name)
def test_files_that_connect_made_are_private_and_go_again(user, connect, client):
    connect(client.name)
    assert {path.stat().st_mode & 0o777 for path in files_in(user)} == {0o600}
    connect(client.name, undo=True)
    assert files_in(user) == {}


def test_a_link_a_mode_a_byte_order_mark_and_an_empty_table_are_kept(user, connect):
    original = '\ufeff// Mine\r\n{\r\n\t"context_servers": {}, // none yet\r\n}\r\n'.encode()
    target = write(user / "dotfiles" / "zed.json", original)
    target.chmod(0o664)
    link = user / ".config" / "zed" / "settings.json"
    link.parent.mkdir(parents=True)
    link.symlink_to(target)

    connect("zed")
    assert link.is_symlink() and target.stat().st_mode & 0o777 == 0o664
    assert "memvault" in json5.loads(target.read_text("utf-8-sig"))["context_servers"]
    connect("zed", undo=True)
    assert target.read_bytes() == original


def test_other_hooks_and_later_edits_survive(user, connect):
    theirs = {"type": "command", "command": "notify-send done"}
    path = write(
        user / ".claude/settings.json", json.dumps({"hooks": {"Stop": [{"hooks": [theirs]}]}})
    )
    connect("claude-code")
    settings = json.loads(path.read_text())
    assert list(settings["hooks"]) == [
        "Stop", "SessionStart", "UserPromptSubmit", "PreCompact", "SessionEnd", "PreToolUse",
        "SubagentStart",
    ]  # fmt: skip
    settings["hooks"]["SessionStart"][0]["hooks"].append(theirs)
    path.write_text(json.dumps({**settings, "model": "mine"}, indent=2))

    assert connect("claude-code") == []
    connect("claude-code", undo=True)
    groups = [{"hooks": [theirs]}]
    assert json.loads(path.read_text()) == {
        "hooks": {"Stop": groups, "SessionStart": groups},
        "model": "mine",
    }


def test_a_moved_program_is_updated_and_the_users_additions_stay(user, connect):
    old = {"command": "/old/memvault", "args": ["mcp"], "env": {"TZ": "UTC"}}
    hook = {"type": "command", "command": "/old/memvault hook gemini", "timeout": 9000}
    settings = {"mcpServers": {"memvault": old}, "hooks": {"BeforeAgent": [{"hooks": [hook]}]}}
    path = write(user / ".gemini/settings.json", json.dumps(settings))

    connect("gemini")
    settings = json.loads(path.read_text())
    assert "/old/" not in path.read_text()
    assert settings["mcpServers"]["memvault"]["env"] == {"TZ": "UTC"}
    timeouts = {
        event: [handler["timeout"] for group in groups for handler in group["hooks"]]
        for event, groups in settings["hooks"].items()
    }
    assert timeouts["BeforeAgent"] == [9000] and timeouts["AfterAgent"] == [3000]
    assert settings["hooks"]["PreCompress"][0]["matcher"] == "manual"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"hooks": ', "not valid JSON"),
        ('{"hooks": {"Stop": "x"}}', "`hooks.Stop` is not a list"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_one_file_that_cannot_be_edited_leaves_all_alone(user, connect, content, cause):
    write(user / ".claude.json", "{}")
    broken = write(user / ".claude/settings.json", content)
    before = files_in(user)
    with pytest.raises(VaultError, match=cause) as refusal:
        connect("claude-code")
    assert str(broken) in refusal.value.message
    assert files_in(user) == before


def test_a_read_only_file_is_left_alone(user, connect):
    write(user / ".cursor/mcp.json", "{}").chmod(0o444)
    with pytest.raises(VaultError, match="read-only"):
        connect("cursor")
    assert list(files_in(user).values()) == [b"{}"]


def test_a_file_changed_meanwhile_is_kept_and_the_others_are_put_back(user, tmp_path):
    state = write(user / ".claude.json", "{}")
    setup = Setup(find_client("claude-code"), Home(tmp_path / "vault")).plan_connection()
    settings = write(user / ".claude/settings.json", '{"model": "new"}')
    with pytest.raises(VaultError, match="just changed"):
        setup.save()
    assert files_in(user) == {state: b"{}", settings: b'{"model": "new"}'}


def test_a_relocated_client_is_found_and_disconnected_without_the_variable(
    user, connect, monkeypatch
):
    monkeypatch.setenv("CODEX_HOME", str(user / "elsewhere"))
    connect("codex")
    assert set(files_in(user)) == {user / "elsewhere/config.toml", user / "elsewhere/hooks.json"}
    monkeypatch.delenv("CODEX_HOME")
    connect("codex", undo=True)
    assert files_in(user) == {}


def test_opencode_keeps_the_newer_shape_where_the_file_has_it(user, connect):
    path = write(user / ".config/opencode/opencode.json", '{"mcp": {"servers": {}}}')
    connect("opencode")
    assert list(json.loads(path.read_text())["mcp"]["servers"]) == ["memvault"]
    connect("opencode", undo=True)
    assert path.read_text() == '{"mcp": {"servers": {}}}'


def test_the_vault_is_named_unless_a_scrubbed_environment_finds_it(user, monkeypatch):
    assert Launcher.of(Home()).home_options == ()
    monkeypatch.setenv("XDG_DATA_HOME", str(user / "data"))
    assert Launcher.of(Home()).home_options == ("--home", str(user / "data" / "memvault"))


def test_the_hook_command_quotes_its_paths_and_outlives_an_uninstall(tmp_path):
    words = [str(tmp_path / "it's gone" / "memvault"), "hook", "gemini", "--home", "/a $b"]
    command = Launcher(words[0], tuple(words[3:])).hook_command("gemini")
    assert shlex.split(command)[:5] == words
    done = subprocess.run(command, shell=True, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_clients_answer_to_their_usual_names():
    typed = ["Claude Code", "claude", "gemini_cli", "VS Code", "My Bot"]
    assert list(map(client_name, typed)) == [
        "claude-code", "claude-code", "gemini", "vscode", "my-bot",
    ]  # fmt: skip
