/** `describe` gives a session's `parentID` and `directory`, and `show` tells the person. */
function conversations(describe, show) {
  const known = new Map();

  /** A sub-agent has a session of its own, which belongs to its parent's conversation. */
  async function of(id) {
    if (!known.has(id)) {
      const { parentID, directory } = await describe(id);
      const place = parentID
        ? { ...(await of(parentID)).place, agent_id: id }
        : { session_id: id, cwd: directory };
      known.set(id, { place });
    }
    return known.get(id);
  }

  async function send(session, name, fields) {
    const answer = await hook(name, { ...session.place, ...fields });
    if (answer.notice) show(answer.notice);
    return answer;
  }

  async function briefing(session) {
    session.briefing ??= send(session, session.place.agent_id ? "SubagentStart" : "SessionStart");
    return (await session.briefing).context;
  }

  return {
    known,
    of,
    briefing,
    async prompt(session, id, fields) {
      session.turn = id;
      await briefing(session);
      return (await send(session, "UserPromptSubmit", { ...fields, prompt_id: id })).context;
    },
    async beforeTool(id, tool_name, tool_input, tool_use_id) {
      const answer = await send(await of(id), "PreToolUse", { tool_name, tool_input, tool_use_id });
      if (answer.decision) throw new Error(answer.reason);
    },
    reply: (session, text) =>
      send(session, "Stop", { last_assistant_message: text, prompt_id: session.turn }),
    end: () => Promise.all([...known.values()].map((session) => send(session, "SessionEnd"))),
  };
}

function textOf(parts) {
  return parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : [])).join("\n");
}

/** OpenCode 1. */
async function server({ client, directory }) {
  const sessions = conversations(
    async (id) => ({ ...(await client.session.get({ path: { id } }).catch(() => ({}))).data, directory }),
    (message) => client.tui.showToast({ body: { message, variant: "info" } }).catch(() => {}),
  );
  let storing = Promise.resolve();

  return {
    async "command.execute.before"(input) {
      (await sessions.of(input.sessionID)).command = `/${input.command} ${input.arguments}`;
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const session = await sessions.of(sessionID);
      // A command arrives as its expanded template, which the user did not write.
      const prompt = session.command ?? textOf(parts);
      session.command = undefined;
      await storing;
      const text = await sessions.prompt(session, message.id, { prompt });
      if (text && parts.length) {
        const id = `${parts.at(-1).id}m`;
        parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text });
      }
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const session = sessions.known.get(sessionID);
      const text = session && (await sessions.briefing(session));
      if (text) system.push(text);
    },

    "tool.execute.before": ({ tool, sessionID, callID }, { args }) =>
      sessions.beforeTool(sessionID, tool, args, callID),

    async "experimental.text.complete"({ sessionID }, { text }) {
      (await sessions.of(sessionID)).reply = text;
    },

    async event({ event }) {
      const session = sessions.known.get(event.properties?.sessionID);
      if (event.type === "session.idle" && session?.reply) {
        const text = session.reply;
        session.reply = undefined;
        storing = storing.then(() => sessions.reply(session, text));
      } else if (event.type === "session.compacted" && session) {
        session.reply = session.briefing = undefined;
      }
    },

    dispose: () => storing.then(sessions.end),
  };
}

/** OpenCode 2, whose plugins run in a background server and cannot reach the screen. */
async function setup(host) {
  // Later releases of OpenCode 1 call this too, with a host that has no sessions.
  if (!host.session?.hook) return undefined;
  const sessions = conversations(
    async (sessionID) => {
      const { parentID, location } = await host.session.get({ sessionID }).catch(() => host);
      return { parentID, directory: location.directory };
    },
    () => {},
  );
  const additions = new Map();

  await host.session.hook("prompt", async ({ sessionID, messageID, prompt }) => {
    // Only an interface in which a person can mention agents sends that list. `run` does not.
    const fields = { prompt: prompt.text, headless: !prompt.agents };
    const text = await sessions.prompt(await sessions.of(sessionID), messageID, fields);
    if (text) additions.set(messageID, text);
  });

  await host.session.hook("context", async ({ sessionID, system, messages }) => {
    const briefing = await sessions.briefing(await sessions.of(sessionID));
    if (briefing) system.push({ type: "text", text: briefing });
    for (const { id, content } of messages) {
      if (additions.has(id)) content.push({ type: "text", text: additions.get(id) });
    }
  });

  await host.session.hook("compaction", async ({ sessionID }) => {
    (await sessions.of(sessionID)).briefing = undefined;
  });

  await host.session.hook("experimental.idle", async ({ sessionID }) => {
    const last = (await host.session.context({ sessionID }).catch(() => [])).at(-1);
    if (last?.type === "assistant") await sessions.reply(await sessions.of(sessionID), textOf(last.content));
  });

  await host.tool.hook("execute.before", ({ sessionID, tool, input, id }) =>
    sessions.beforeTool(sessionID, tool, input, id),
  );

  return sessions.end;
}

export default { id: "memvault", server, setup };
