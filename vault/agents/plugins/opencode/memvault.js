export const Memvault = async ({ client, directory }) => {
  const sessions = new Map();
  let storing = Promise.resolve();

  /** A sub-agent has a session of its own, which belongs to its parent's conversation. */
  async function sessionOf(id) {
    if (!sessions.has(id)) {
      const parent = (await client.session.get({ path: { id } }).catch(() => ({}))).data?.parentID;
      const place = parent
        ? { ...(await sessionOf(parent)).place, agent_id: id }
        : { session_id: id, cwd: directory };
      sessions.set(id, { place });
    }
    return sessions.get(id);
  }

  async function send(session, name, fields) {
    const answer = await hook(name, { ...session.place, ...fields });
    if (answer.notice) {
      client.tui.showToast({ body: { message: answer.notice, variant: "info" } }).catch(() => {});
    }
    return answer;
  }

  function brief(session) {
    session.briefing ??= send(session, session.place.agent_id ? "SubagentStart" : "SessionStart");
    return session.briefing;
  }

  return {
    async "command.execute.before"(input) {
      (await sessionOf(input.sessionID)).command = `/${input.command} ${input.arguments}`;
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const session = await sessionOf(sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      // A command arrives as its expanded template, which the user did not write.
      const prompt = session.command ?? typed.map((part) => part.text).join("\n");
      session.command = undefined;
      session.turn = message.id;
      await storing;
      await brief(session);
      const { context } = await send(session, "UserPromptSubmit", { prompt, prompt_id: message.id });
      if (context && parts.length) {
        const id = `${parts.at(-1).id}m`;
        parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text: context });
      }
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const { context } = sessions.has(sessionID) ? await brief(sessions.get(sessionID)) : {};
      if (context) system.push(context);
    },

    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID };
      const { decision, reason } = await send(await sessionOf(sessionID), "PreToolUse", call);
      if (decision) throw new Error(reason);
    },

    async "experimental.text.complete"({ sessionID }, { text }) {
      (await sessionOf(sessionID)).reply = text;
    },

    async event({ event }) {
      const session = sessions.get(event.properties?.sessionID);
      if (event.type === "session.idle" && session?.reply) {
        const fields = { last_assistant_message: session.reply, prompt_id: session.turn };
        session.reply = undefined;
        storing = storing.then(() => send(session, "Stop", fields));
      } else if (event.type === "session.compacted" && session) {
        session.reply = session.briefing = undefined;
      }
    },

    async dispose() {
      await storing;
      await Promise.all([...sessions.values()].map((session) => send(session, "SessionEnd")));
    },
  };
};
