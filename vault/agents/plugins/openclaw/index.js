import { defineToolPlugin } from "openclaw/plugin-sdk/tool-plugin";

/** Sessions that a group has written in. OpenClaw can be set to send groups to the main one. */
const groups = new Set();
const briefings = new Map();

function placeOf(context) {
  return {
    session_id: context.sessionId ?? context.sessionKey,
    session_key: context.sessionKey,
    is_group: groups.has(context.sessionKey),
    cwd: context.workspaceDir,
  };
}

/** OpenClaw puts notes of its own after the reply, such as one for each tool of a server. */
function lastReply(messages) {
  const last = messages.findLast(({ role }) => role === "assistant" || role === "user");
  const content = last?.role === "assistant" ? last.content : "";
  if (!Array.isArray(content)) return content;
  return content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

function register(api) {
  api.on("before_dispatch", (event, context) => {
    if (event.isGroup) groups.add(context.sessionKey ?? event.sessionKey);
  });

  api.on("before_prompt_build", async (event, context) => {
    const place = placeOf(context);
    if (briefings.get(place.session_id)?.isGroup !== place.is_group || !place.session_key) {
      const { context: text } = await hook("SessionStart", place);
      briefings.set(place.session_id, { text, isGroup: place.is_group });
    }
    const answer = await hook("UserPromptSubmit", {
      ...place,
      prompt: event.currentUserMessage ?? event.prompt,
      prompt_id: context.runId,
      headless:
        (context.trigger ?? "user") !== "user" ||
        (context.inputProvenance?.kind ?? "external_user") !== "external_user",
    });
    return {
      appendSystemContext: briefings.get(place.session_id)?.text,
      prependContext: answer.context,
    };
  });

  api.on("before_tool_call", async (event, context) => {
    const answer = await hook("PreToolUse", {
      ...placeOf(context),
      tool_name: event.toolName,
      tool_input: event.params,
      tool_use_id: event.toolCallId,
    });
    if (answer.decision === "deny") return { block: true, blockReason: answer.reason };
    if (answer.decision === "ask") {
      const allowedDecisions = ["allow-once", "deny"];
      return { requireApproval: { title: "memvault", description: answer.reason, allowedDecisions } };
    }
    if (answer.arguments) return { params: { ...event.params, ...answer.arguments } };
  });

  api.on("agent_end", async (event, context) => {
    if (!event.success || (context.trigger ?? "user") !== "user") return;
    const reply = { last_assistant_message: lastReply(event.messages), prompt_id: context.runId };
    await hook("Stop", { ...placeOf(context), ...reply });
  });

  for (const [name, ours] of [["after_compaction", "PreCompact"], ["session_end", "SessionEnd"]]) {
    api.on(name, async (_event, context) => {
      const place = placeOf(context);
      briefings.delete(place.session_id);
      await hook(ours, place);
    });
  }
}

// `openclaw plugins validate` accepts only a tool plugin. Our tools come over MCP, so it has none.
const plugin = defineToolPlugin({
  id: "memvault",
  name: "memvault",
  description: "Briefs each conversation from your memvault, and keeps what is said.",
  tools: () => [],
});

export default Object.assign(plugin, { register });
