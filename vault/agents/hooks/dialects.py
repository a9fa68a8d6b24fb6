"""Each client's words for the moments of a conversation, and for a hook's answer."""

import os

from memvault.system.folders import native_path
from vault.agents.environment import client_arguments, is_within, working_folder

Json = dict[str, object]


class Dialect:
    """The hook protocol of Claude Code, which Codex shares and the others vary."""

    names: tuple[str, ...] = ("claude-code", "claude")
    """The agent's name, then the other names that people call the client by."""
    start, prompt, reply = "SessionStart", "UserPromptSubmit", "Stop"
    compact, end = "PreCompact", "SessionEnd"
    tool, subagent = "PreToolUse", "SubagentStart"
    """Empty for a moment that the client has no hook for."""
    conversation_field = "session_id"
    turn_field = "prompt_id"
    reply_field = "last_assistant_message"
    announces_compaction = True
    """Whether every compaction reaches a hook. If not, the briefing is repeated now and then."""
    can_ask = True
    """Whether a hook can have the person asked before a tool runs."""
    can_remind = True
    """Whether a hook before a tool can tell the model something without stopping the tool."""
    has_one_conversation = False
    """Whether a process has one conversation at a time, whose end is that of its MCP calls too."""
    has_group_chats = False
    environment_notice = ""
    """Added when MEMVAULT_TEMPORARY is what made a conversation temporary."""

    def moments(self) -> dict[str, str]:
        """The client's event names, each with the moment that the vault knows it as."""
        moments = {
            self.start: "start",
            self.prompt: "prompt",
            self.reply: "reply",
            self.compact: "compact",
            self.end: "end",
            self.tool: "tool",
            self.subagent: "subagent",
        }
        return {event: moment for event, moment in moments.items() if event}

    def event(self, payload: Json) -> str:
        return text_field(payload, "hook_event_name")

    def is_foreign(self, payload: Json) -> bool:
        """Whether another client is running this one's hooks. It must not get this one's grant."""
        return "cursor_version" in payload

    def conversation(self, payload: Json) -> str:
        return text_field(payload, self.conversation_field) or text_field(payload, "session_id")

    def is_shared(self, payload: Json) -> bool:
        """Whether people other than the owner take part."""
        return False

    def reply_text(self, payload: Json) -> str:
        return text_field(payload, self.reply_field)

    def is_headless(self, payload: Json) -> bool:
        """Whether a script started this run, so that nobody need have typed its prompt."""
        return False

    def typed_prompt(self, payload: Json) -> str:
        return text_field(payload, "prompt")

    def discards_context(self, payload: Json) -> bool:
        return False

    def folder(self, payload: Json) -> str | None:
        folder = native_path(text_field(payload, "cwd"))
        return folder if os.path.isabs(folder) else working_folder()

    def answer(self, event: str, context: str, notice: str) -> Json:
        """`context` is for the model and `notice` for the person."""
        output: Json = {"systemMessage": notice} if notice else {}
        if context:
            output["hookSpecificOutput"] = {"hookEventName": event, "additionalContext": context}
        return output

    def tool_answer(self, decision: str, reason: str, context: str) -> Json | None:
        """Never "allow", which would skip the client's own checks. None is no output at all."""
        specific = _permission(decision, reason, context)
        return {"hookSpecificOutput": {"hookEventName": self.tool, **specific}} if specific else {}


class ClaudeCode(Dialect):
    has_one_conversation = True

    def is_foreign(self, payload: Json) -> bool:
        """Cursor, Devin, Copilot and VS Code all read Claude Code's settings."""
        marks = {"cursor_version", "timestamp"}
        return not marks.isdisjoint(payload) or "DEVIN_PROJECT_DIR" in os.environ

    def is_headless(self, payload: Json) -> bool:
        entry_point = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "")
        return entry_point.startswith("sdk") or entry_point.endswith("github-action")

    def folder(self, payload: Json) -> str | None:
        """`cwd` follows the model's `cd`, which must not split a project that has no git root."""
        folder = super().folder(payload)
        launched_in = os.environ.get("CLAUDE_PROJECT_DIR", "")
        if not (folder and os.path.isabs(launched_in) and is_within(folder, launched_in)):
            return folder
        above = folder
        while not is_within(launched_in, above):
            if os.path.exists(os.path.join(above, ".git")):
                return folder
            above = os.path.dirname(above)
        return launched_in


class Codex(Dialect):
    names = ("codex", "codex-cli")
    turn_field = "turn_id"
    can_ask = False
    environment_notice = (
        "MEMVAULT_TEMPORARY is set. Codex's background server keeps it for later conversations "
        "too, until that server stops. Typing `memvault off` affects only one."
    )

    def is_headless(self, payload: Json) -> bool:
        """A rollout says how its session began, but a script can resume one, or write none."""
        if (arguments := client_arguments("codex")) is not None:
            return "exec" in arguments or arguments[:1] == ["e"]
        path = text_field(payload, "transcript_path")
        if not (os.path.isfile(path) and os.access(path, os.R_OK)):
            return False
        with open(path, "rb") as rollout:
            return b'"source":"exec"' in rollout.readline(4096).replace(b" ", b"")


class Gemini(Dialect):
    names = ("gemini", "gemini-cli")
    prompt, reply, compact = "BeforeAgent", "AfterAgent", "PreCompress"
    reply_field = "prompt_response"
    tool, subagent = "BeforeTool", ""
    announces_compaction = can_remind = False
    has_one_conversation = True

    def is_headless(self, payload: Json) -> bool:
        return _has_prompt_option("gemini")

    def typed_prompt(self, payload: Json) -> str:
        from vault.agents.hooks.commands import typed_in_gemini

        return typed_in_gemini(payload, self.folder(payload))

    def discards_context(self, payload: Json) -> bool:
        return payload.get("source") == "clear"

    def tool_answer(self, decision: str, reason: str, context: str) -> Json | None:
        shown = {"systemMessage": reason} if decision == "ask" else {}
        return {"decision": decision, "reason": reason, **shown} if decision else {}


class Cursor(Dialect):
    names = ("cursor",)
    start, prompt, reply = "sessionStart", "beforeSubmitPrompt", "afterAgentResponse"
    compact, end = "preCompact", "sessionEnd"
    conversation_field = "conversation_id"
    turn_field = "generation_id"
    reply_field = "text"
    tool, subagent = "preToolUse", ""
    can_ask = can_remind = False

    def is_foreign(self, payload: Json) -> bool:
        return False

    def folder(self, payload: Json) -> str | None:
        """Cursor runs a user's hooks in `~/.cursor`, so the working folder says nothing."""
        roots = payload.get("workspace_roots")
        root = roots[0] if isinstance(roots, list) and roots else None
        folder = native_path(root) if isinstance(root, str) else ""
        return folder if os.path.isabs(folder) else None

    def answer(self, event: str, context: str, notice: str) -> Json:
        output: Json = {"continue": True} if event == self.prompt else {}
        if context := _with_notice(context, notice):
            output["additional_context"] = context
        return output

    def tool_answer(self, decision: str, reason: str, context: str) -> Json | None:
        """Cursor may take an object with no `permission` for a fault, and stop the tool."""
        answer: Json = {"permission": decision, "user_message": reason, "agent_message": reason}
        return answer if decision else None


class VsCode(Dialect):
    """Copilot CLI reads the same folder of hooks, so each of the two ignores the other's file."""

    names: tuple[str, ...] = ("vscode", "vs-code", "code", "visual-studio-code")
    end = ""

    def is_foreign(self, payload: Json) -> bool:
        return "COPILOT_CLI" in os.environ

    def reply_text(self, payload: Json) -> str:
        from vault.agents.hooks.copilot_transcript import last_reply

        return last_reply(text_field(payload, "transcript_path"), lags="COPILOT_CLI" in os.environ)


class Copilot(VsCode):
    names = ("copilot", "copilot-cli", "github-copilot")
    end = "SessionEnd"
    has_one_conversation = True

    def event(self, payload: Json) -> str:
        """This one event arrives without its name."""
        return super().event(payload) or (self.subagent if "agentName" in payload else "")

    def is_foreign(self, payload: Json) -> bool:
        in_editor = any(name.startswith("VSCODE_") for name in os.environ)
        return in_editor and "COPILOT_CLI" not in os.environ

    def conversation(self, payload: Json) -> str:
        return text_field(payload, "parent_agent_id") or super().conversation(payload)

    def is_headless(self, payload: Json) -> bool:
        return _has_prompt_option("copilot")

    def answer(self, event: str, context: str, notice: str) -> Json:
        context = _with_notice(context, notice)
        return {"additionalContext": context} if context else {}

    def tool_answer(self, decision: str, reason: str, context: str) -> Json | None:
        return _permission(decision, reason, context)


class Plugin(Dialect):
    """Our own plugins, in vault/agents/plugins, name events as Claude Code does."""

    can_remind = False

    def is_headless(self, payload: Json) -> bool:
        return payload.get("headless") is True

    def answer(self, event: str, context: str, notice: str) -> Json:
        return {"context": context, "notice": notice} if context or notice else {}

    def tool_answer(self, decision: str, reason: str, context: str) -> Json | None:
        return {"decision": decision, "reason": reason} if decision else {}


class OpenCode(Plugin):
    names = ("opencode", "open-code")
    can_ask = False

    def is_headless(self, payload: Json) -> bool:
        return super().is_headless(payload) or "run" in (client_arguments("opencode") or ())[:3]

    def typed_prompt(self, payload: Json) -> str:
        from vault.agents.hooks.commands import typed_in_opencode

        return typed_in_opencode(payload, self.folder(payload))


class OpenClaw(Plugin):
    names = ("openclaw", "open-claw")
    subagent = ""
    has_group_chats = True

    def is_shared(self, payload: Json) -> bool:
        """Only a session that is known to be one to one is private. A key reads agent:ID:REST."""
        kind, *rest = text_field(payload, "session_key").split(":")[2:] or [""]
        if payload.get("is_group") or {"group", "channel"}.intersection([kind, *rest]):
            return True
        is_local = kind.partition("-")[0] in ("main", "explicit", "tui", "dashboard", "cron")
        return not (is_local or "direct" in [kind, *rest])

    def folder(self, payload: Json) -> str | None:
        """Its workspace is the assistant's own home, not a project."""
        return None


DIALECTS = {
    name: dialect
    for dialect in (
        ClaudeCode(),
        Codex(),
        Gemini(),
        Cursor(),
        Copilot(),
        VsCode(),
        OpenCode(),
        OpenClaw(),
    )
    for name in dialect.names
}


def text_field(payload: Json, name: str) -> str:
    value = payload.get(name)
    return value if isinstance(value, str) else ""


def _with_notice(context: str, notice: str) -> str:
    """For a client that shows the person nothing of a hook's: the model has to pass it on."""
    return context if notice in context else f"{context}\n{notice}".strip()


def _permission(decision: str, reason: str, context: str) -> Json:
    fields = {
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
        "additionalContext": context,
    }
    return {name: value for name, value in fields.items() if value}


def _has_prompt_option(program: str) -> bool:
    options = {word.partition("=")[0] for word in client_arguments(program) or ()}
    return not options.isdisjoint(("-p", "--prompt"))
