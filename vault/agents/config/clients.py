"""The clients that `connect` knows, and where each keeps its configuration."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from memvault.system.folders import settings_folder
from vault.agents.config.document import Key
from vault.agents.config.json_document import Syntax
from vault.agents.hooks.dialects import DIALECTS


@dataclass(frozen=True)
class HookLayout:
    """How a client's file lists hooks. The defaults are Claude Code's."""

    grouped: bool = True
    """If not, handlers stand directly under their event, in a file with `"version": 1`."""
    typed: bool = True
    named: bool = False
    """It shows the person a hook's whole command, unless the hook has a name."""
    units_a_second: int = 1
    matchers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class KnownClient:
    name: str
    """Also the name of its agent."""
    title: str
    files: Callable[[], list[Path]]
    """Where its MCP servers may be listed. The first file that exists is used, else the first."""
    syntax: Syntax | Literal["toml"] = "json"
    servers: tuple[str, ...] = ("mcpServers",)
    entry_type: Literal["stdio", "local"] | None = None
    hooks_file: Callable[[], Path] | None = None
    hook_layout: HookLayout = HookLayout()
    plugin_folder: Callable[[], Path] | None = None
    """Where its plugin from vault/agents/plugins goes, if it has plugins in place of hooks."""
    plugin_settings: Mapping[Key, dict[str, object]] = field(default_factory=dict)
    """What turns that plugin on, in the file that lists its servers."""
    server_options: tuple[str, ...] = ()
    program: str | None = None
    aliases: tuple[str, ...] = ()
    path_is_certain: bool = True
    """If not, its file is edited where it exists and is never created."""
    note: str = ""

    @property
    def has_hooks(self) -> bool:
        return self.hooks_file is not None or self.plugin_folder is not None

    def config_file(self) -> Path:
        files = self.files()
        return next((file for file in files if os.path.lexists(file)), files[0])


def _folder(variable: str, default: Path) -> Path:
    value = os.environ.get(variable)
    return Path(value).expanduser().absolute() if value else default


def _xdg_config() -> Path:
    return _folder("XDG_CONFIG_HOME", Path.home() / ".config")


def _applications() -> Path:
    return Path(settings_folder())


def _zed() -> Path:
    return Path(settings_folder(xdg_on_macos=True), "zed")


def _codex() -> Path:
    return _folder("CODEX_HOME", Path.home() / ".codex")


def _gemini_settings() -> Path:
    return _folder("GEMINI_CLI_HOME", Path.home()) / ".gemini" / "settings.json"


def _copilot() -> Path:
    return _folder("COPILOT_HOME", Path.home() / ".copilot")


def _openclaw() -> Path:
    return _folder("OPENCLAW_STATE_DIR", _folder("OPENCLAW_HOME", Path.home()) / ".openclaw")


CLIENTS = (
    KnownClient(
        "claude-code",
        "Claude Code",
        lambda: [_folder("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"],
        entry_type="stdio",
        hooks_file=lambda: _folder("CLAUDE_CONFIG_DIR", Path.home() / ".claude") / "settings.json",
        program="claude",
        aliases=DIALECTS["claude-code"].names,
        note="Claude Code runs hooks only in folders that you have trusted.",
    ),
    KnownClient(
        "claude-desktop",
        "Claude Desktop",
        lambda: [_applications() / "Claude" / "claude_desktop_config.json"],
    ),
    KnownClient(
        "codex",
        "Codex",
        lambda: [_codex() / "config.toml"],
        syntax="toml",
        servers=("mcp_servers",),
        hooks_file=lambda: _codex() / "hooks.json",
        program="codex",
        aliases=DIALECTS["codex"].names,
        note="Codex skips new hooks until you approve them: type /hooks in Codex.",
    ),
    KnownClient(
        "gemini",
        "Gemini CLI",
        lambda: [_gemini_settings()],
        syntax="jsonc",
        hooks_file=_gemini_settings,
        # Its `auto` trigger fires before nearly every model call, compression or not.
        hook_layout=HookLayout(named=True, units_a_second=1000, matchers={"PreCompress": "manual"}),
        program="gemini",
        aliases=DIALECTS["gemini"].names,
        note="Gemini CLI runs hooks and servers only in folders that you have trusted.",
    ),
    KnownClient(
        "antigravity",
        "Antigravity CLI",
        lambda: [Path.home() / ".gemini" / "config" / "mcp_config.json"],
        program="agy",
        aliases=("antigravity-cli", "agy"),
    ),
    KnownClient(
        "copilot",
        "Copilot CLI",
        lambda: [_copilot() / "mcp-config.json"],
        syntax="jsonc",
        entry_type="stdio",
        hooks_file=lambda: _copilot() / "hooks" / "memvault-copilot.json",
        hook_layout=HookLayout(grouped=False),
        program="copilot",
        aliases=DIALECTS["copilot"].names,
    ),
    KnownClient(
        "cursor",
        "Cursor",
        lambda: [Path.home() / ".cursor" / "mcp.json"],
        syntax="jsonc",
        entry_type="stdio",
        hooks_file=lambda: Path.home() / ".cursor" / "hooks.json",
        hook_layout=HookLayout(grouped=False, typed=False),
        program="cursor",
    ),
    KnownClient(
        "vscode",
        "VS Code",
        lambda: [_applications() / "Code" / "User" / "mcp.json"],
        syntax="jsonc",
        servers=("servers",),
        entry_type="stdio",
        hooks_file=lambda: Path.home() / ".copilot" / "hooks" / "memvault-vscode.json",
        hook_layout=HookLayout(grouped=False),
        program="code",
        aliases=DIALECTS["vscode"].names,
        path_is_certain=False,
    ),
    KnownClient(
        "windsurf",
        "Windsurf",
        lambda: [
            Path.home() / ".codeium" / "windsurf" / "mcp_config.json",
            Path(settings_folder(xdg_on_macos=True), "devin", "mcp_config.json"),
        ],
        syntax="jsonc",
        program="windsurf",
        path_is_certain=False,
    ),
    KnownClient(
        "zed",
        "Zed",
        lambda: [_zed() / "settings.json"],
        syntax="jsonc",
        servers=("context_servers",),
        program="zed",
    ),
    KnownClient(
        "opencode",
        "OpenCode",
        lambda: [_xdg_config() / "opencode" / f"opencode.{end}" for end in ("json", "jsonc")],
        syntax="jsonc",
        servers=("mcp",),
        entry_type="local",
        plugin_folder=lambda: _xdg_config() / "opencode" / "plugins",
        program="opencode",
        aliases=DIALECTS["opencode"].names,
    ),
    KnownClient(
        "openclaw",
        "OpenClaw",
        lambda: [_folder("OPENCLAW_CONFIG_PATH", _openclaw() / "openclaw.json")],
        syntax="json5",
        servers=("mcp", "servers"),
        plugin_folder=lambda: _openclaw() / "extensions" / "memvault",
        plugin_settings={
            ("plugins", "entries", "memvault"): {
                "enabled": True,
                "hooks": {"allowConversationAccess": True},
            }
        },
        server_options=("--audience", "shared"),
        program="openclaw",
        aliases=DIALECTS["openclaw"].names,
        note="Group chats get only public records. If you keep a `plugins.allow` list, add "
        "memvault to it, or every chat does.",
    ),
    KnownClient(
        "lm-studio",
        "LM Studio",
        lambda: [
            Path.home() / ".lmstudio" / "mcp.json",
            Path.home() / ".cache" / "lm-studio" / "mcp.json",
        ],
        aliases=("lmstudio",),
        path_is_certain=False,
    ),
)

WEB_APPS = {
    "chatgpt": "ChatGPT",
    "claude-web": "Claude on the web",
    "claude.ai": "Claude on the web",
    "gemini-web": "Gemini on the web",
    "grok": "Grok",
    "perplexity": "Perplexity",
}
"""These run on their vendor's servers, from where no local socket can be reached."""


def client_name(typed: str) -> str:
    """One spelling for "Claude Code", "claude_code" and "claude"."""
    name = "-".join(typed.lower().replace("_", " ").split())
    return next((client.name for client in CLIENTS if name in client.aliases), name)


def find_client(name: str) -> KnownClient | None:
    return next((client for client in CLIENTS if client.name == name), None)
