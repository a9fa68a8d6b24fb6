"""Each client's words for the moments of a conversation, and for a hook's answer."""

import os

from vault.agents.environment import client_arguments, is_within, working_folder

Json = dict[str, object]


class Dialect:
    """The hook protocol of Claude Code, which Codex shares and the others vary."""

    names: tuple[str, ...] = ("claude-code", "claude")
    """The agent's name, then the other names that people call the client by."""
    start, prompt, reply = "SessionStart", "UserPromptSubmit", "Stop"
    compact, end = "PreCompact", "SessionEnd"
    conversation_field = "session_id"
    turn_field = "prompt_id"
    reply_field = "last_assistant_message"
    announces_compaction = True
    """Whether every compaction reaches a hook. If not, the briefing is repeated now and then."""

    def moments(self) -> dict[str, str]:
        """The client's event names, each with the moment that the vault knows it as."""
        return {
            self.start: "start",
            self.prompt: "prompt",
            self.reply: "reply",
            self.compact: "compact",
            self.end: "end",
        }

    def is_foreign(self, payload: Json) -> bool:
        """Sub-agents run these hooks too, and Cursor runs Claude Code's besides its own."""
        return bool(payload.get("agent_id")) or "cursor_version" in payload

    def is_headless(self, payload: Json) -> bool:
        """Whether a script started this run, so that nobody need have typed its prompt."""
        return False

    def typed_prompt(self, payload: Json) -> str:
        return text_field(payload, "prompt")

    def discards_context(self, payload: Json) -> bool:
        return False

    def folder(self, payload: Json) -> str | None:
        folder = text_field(payload, "cwd")
        return folder if os.path.isabs(folder) else working_folder()

    def answer(self, event: str, context: str, notice: str) -> Json:
        """`context` is for the model and `notice` for the person."""
        output: Json = {"systemMessage": notice} if notice else {}
        if context:
            output["hookSpecificOutput"] = {"hookEventName": event, "additionalContext": context}
        return output


class ClaudeCode(Dialect):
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
    announces_compaction = False

    def is_headless(self, payload: Json) -> bool:
        options = {word.partition("=")[0] for word in client_arguments("gemini") or ()}
        return not options.isdisjoint(("-p", "--prompt"))

    def typed_prompt(self, payload: Json) -> str:
        from vault.agents.hooks.gemini_commands import unexpanded

        return unexpanded(payload, self.folder(payload))

    def discards_context(self, payload: Json) -> bool:
        return payload.get("source") == "clear"


class Cursor(Dialect):
    names = ("cursor",)
    start, prompt, reply = "sessionStart", "beforeSubmitPrompt", "afterAgentResponse"
    compact, end = "preCompact", "sessionEnd"
    conversation_field = "conversation_id"
    turn_field = "generation_id"
    reply_field = "text"

    def is_foreign(self, payload: Json) -> bool:
        return False

    def folder(self, payload: Json) -> str | None:
        """Cursor runs a user's hooks in `~/.cursor`, so the working folder says nothing."""
        roots = payload.get("workspace_roots")
        root = roots[0] if isinstance(roots, list) and roots else None
        return root if isinstance(root, str) and os.path.isabs(root) else None

    def answer(self, event: str, context: str, notice: str) -> Json:
        output: Json = {"continue": True} if event == self.prompt else {}
        # Cursor shows a hook's message only when the hook blocks, so the model has to pass it on.
        if notice and notice not in context:
            context = f"{context}\n{notice}".strip()
        if context:
            output["additional_context"] = context
        return output


DIALECTS = {
    name: dialect
    for dialect in (ClaudeCode(), Codex(), Gemini(), Cursor())
    for name in dialect.names
}


def text_field(payload: Json, name: str) -> str:
    value = payload.get(name)
    return value if isinstance(value, str) else ""
