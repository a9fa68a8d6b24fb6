"""What `memvault hook` asks before a tool runs, and when a sub-agent starts."""

from typing import TypedDict

from vault.protocol import Internal


class ToolAnswer(TypedDict):
    decision: str
    """`ask`, `deny`, or empty to leave it to the client."""
    reason: str
    context: str


class SubagentAnswer(TypedDict):
    context: str


HOOK_TOOL = Internal[ToolAnswer]("hook.tool")
HOOK_SUBAGENT = Internal[SubagentAnswer]("hook.subagent")
