"""What `connect` has installed for a client, as far as a hook needs to know."""

import os

from memvault.home import Home
from vault.agents.hooks.payload import parse_payload


def has_tool_hook(home: Home, client: str) -> bool:
    """False only if `connect` left a receipt from before there was such a hook."""
    receipt = _read(os.path.join(home.path, "clients", f"{client}.json"))
    return not receipt or receipt.get("tool_hook") is True


def claude_code_runs_hook(event: str) -> bool:
    """Whether the user's own settings run our hook for this event, so that the plugin need not."""
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    hooks = _read(os.path.join(folder, "settings.json")).get("hooks")
    entries = str(hooks.get(event)) if isinstance(hooks, dict) else ""
    return "memvault" in entries and " hook claude" in entries


def claude_code_runs_server() -> bool:
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~")
    servers = _read(os.path.join(folder, ".claude.json")).get("mcpServers")
    return isinstance(servers, dict) and "memvault" in servers


def _read(path: str) -> dict[str, object]:
    try:
        with open(path, "rb") as file:
            return parse_payload(file.read()) or {}
    except OSError:
        return {}
