"""An MCP server outlives `/clear`, so its calls end with the conversation that the hooks report."""

from vault.service.caller import Caller
from vault.service.conversations.closing import close_conversation
from vault.service.vault import Vault
from vault.store import conversations as table


def close_bridges(vault: Vault, caller: Caller, client_process: int) -> None:
    """A bridge names its conversation after the process that started it, as the hook does here."""
    with vault.database.read() as connection:
        still_open = table.where(connection, "closed_at IS NULL AND source = ?", caller.name)
    for conversation in still_open:
        is_its_own = conversation.id.startswith(f"mcp-{client_process}-")
        if is_its_own and caller.grant.covers(conversation.project):
            close_conversation(vault, caller.in_project(conversation.project), conversation.id)
