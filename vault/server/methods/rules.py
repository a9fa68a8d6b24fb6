"""What `memvault hook` calls before a tool runs, and when a sub-agent starts."""

from pydantic import Field

from vault.protocol.hooks import HOOK_SUBAGENT, HOOK_TOOL, SubagentAnswer, ToolAnswer
from vault.server.params import Params, Text
from vault.server.registry import Api, Call
from vault.service.rules.briefings import rules_for_subagent
from vault.service.rules.guard import Asker
from vault.service.rules.tool_calls import ToolCall

API = Api()


class BeforeTool(Params):
    folder: Text
    commands: list[Text] = Field(default_factory=list, max_length=10)
    reads: list[Text] = Field(default_factory=list, max_length=1000)
    changes: list[Text] = Field(default_factory=list, max_length=1000)
    call_id: Text = ""
    subagent: Text = ""
    can_ask: bool = True
    can_remind: bool = True
    answer_by: float | None = None


@API.for_anyone(HOOK_TOOL)
def before_tool(call: Call, params: BeforeTool) -> ToolAnswer:
    folder = call.handshake.match and call.handshake.match.folder
    root = (folder.worktree or folder.root) if folder else None
    tool = ToolCall(root, params.folder, params.commands, params.reads, params.changes)
    asker = Asker(**params.model_dump(exclude={"folder", "commands", "reads", "changes"}))
    return call.vault.guard.before_tool(call.caller, tool, asker)


@API.for_anyone(HOOK_SUBAGENT)
def subagent_started(call: Call, params: Params) -> SubagentAnswer:
    return {"context": rules_for_subagent(call.vault, call.caller)}
