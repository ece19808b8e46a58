
// For OpenCode 1.
async function server({ client, directory }) {
  const parents = new Map(); // of subagents' sessions

  async function ask(hook, input, output) {
    const parent = parents.get(input.sessionID);
    const reply = await send(parent ?? input.sessionID, directory, {
      hook,
      directory,
      parent,
      input,
      output,
    });
    if (reply.notice) {
      console.error(reply.notice);
      client?.tui
        ?.showToast({ body: { message: reply.notice, variant: "warning" } })
        .catch(() => {});
    }
    return reply;
  }

  return {
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      const { context } = await ask("experimental.chat.system.transform", {
        sessionID,
      });
      if (context) output.system.push(context);
    },
    "chat.message": async (input, output) => {
      const { context: text } = await ask("chat.message", input, output);
      const { id, sessionID, messageID } = output.parts.at(-1) ?? {};
      const part = {
        id: `${id}${output.parts.length}`,
        sessionID,
        messageID,
        synthetic: true,
      };
      if (text && id) output.parts.push({ ...part, type: "text", text });
    },
    "tool.execute.before": async (input, output) => {
      const { block } = await ask("tool.execute.before", input, output);
      if (block) throw new Error(block);
    },
    "tool.execute.after": async (input, output) => {
      const { context } = await ask("tool.execute.after", input, output);
      if (context && typeof output?.output === "string")
        output.output += `\n${context}`;
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created")
        parents.set(properties.info.id, properties.info.parentID);
      if (
        !["session.compacted", "session.error", "session.idle"].includes(type)
      )
        return;
      const { block: text } = await ask(type, properties);
      const prompt = {
        path: { id: properties.sessionID },
        body: { parts: [{ type: "text", text }] },
      };
      if (text && type === "session.idle")
        client?.session?.promptAsync(prompt).catch(() => {});
    },
  };
}

// For OpenCode 2. Its events are sent on under the names that version 1 has for them.
async function setup({ location: { directory }, session, tool }) {
  const parents = new Map();

  async function ask(hook, input, output) {
    const { sessionID } = input;
    if (!parents.has(sessionID)) {
      const about = await session.get({ sessionID }).catch(() => ({}));
      parents.set(sessionID, about.parentID);
    }
    const parent = parents.get(sessionID);
    const payload = { hook, directory, parent, input, output };
    const reply = await send(parent ?? sessionID, directory, payload);
    // It runs in a server, which has no way to show the user a message.
    const notice =
      reply.notice && `[team-pitfalls] Tell the user: ${reply.notice}`;
    return {
      ...reply,
      context: [reply.context, notice].filter(Boolean).join("\n"),
    };
  }

  function describe({ sessionID, tool, id, input }) {
    return { sessionID, tool, callID: id, args: input };
  }

  await session.hook("context", async ({ sessionID, system }) => {
    const { context: text } = await ask("experimental.chat.system.transform", {
      sessionID,
    });
    if (text) system.push({ type: "text", text });
  });
  await session.hook("prompt", async ({ sessionID, prompt }) => {
    const parts = [{ text: prompt.text }];
    const { context } = await ask("chat.message", { sessionID }, { parts });
    if (context) prompt.text += `\n\n${context}`;
  });
  await session.hook("compaction", async ({ sessionID }) => {
    await ask("session.compacted", { sessionID });
  });
  await session.hook("experimental.idle", async ({ sessionID }) => {
    const { block: text } = await ask("session.idle", { sessionID });
    if (text) await session.synthetic({ sessionID, text });
  });
  await tool.hook("execute.before", async (call) => {
    const { block } = await ask("tool.execute.before", describe(call));
    if (block) throw new Error(block);
  });
  await tool.hook("execute.after", async (call) => {
    if (call.status !== "completed") return;
    const { content = [], metadata } = call.result;
    const parts =
      typeof content === "string" ? [{ type: "text", text: content }] : content;
    const { context: text } = await ask("tool.execute.after", describe(call), {
      output: parts,
      metadata,
    });
    if (text)
      call.result = {
        ...call.result,
        content: [...parts, { type: "text", text }],
      };
  });
}

export default { id: "team-pitfalls", server, setup };
