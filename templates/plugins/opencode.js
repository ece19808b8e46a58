
export const TeamPitfalls = async ({ client, directory }) => {
  const parents = new Map(); // of subagents' sessions

  async function ask(hook, input, output) {
    const parent = parents.get(input.sessionID);
    const reply = await send({ hook, directory, parent, input, output });
    if (reply.notice) {
      console.error(reply.notice);
      client?.tui?.showToast({ body: { message: reply.notice, variant: "warning" } }).catch(() => {});
    }
    return reply;
  }

  return {
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      const { context } = await ask("experimental.chat.system.transform", { sessionID });
      if (context) output.system.push(context);
    },
    "chat.message": async (input, output) => {
      const { context: text } = await ask("chat.message", input, output);
      const { id, sessionID, messageID } = output.parts.at(-1) ?? {};
      const part = { id: `${id}${output.parts.length}`, sessionID, messageID, synthetic: true };
      if (text && id) output.parts.push({ ...part, type: "text", text });
    },
    "tool.execute.before": async (input, output) => {
      const { block } = await ask("tool.execute.before", input, output);
      if (block) throw new Error(block);
    },
    "tool.execute.after": async (input, output) => {
      const { context } = await ask("tool.execute.after", input, output);
      if (context && typeof output?.output === "string") output.output += `\n${context}`;
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created") parents.set(properties.info.id, properties.info.parentID);
      if (!["session.compacted", "session.error", "session.idle"].includes(type)) return;
      const { block: text } = await ask(type, properties);
      const prompt = { path: { id: properties.sessionID }, body: { parts: [{ type: "text", text }] } };
      if (text && type === "session.idle") client?.session?.promptAsync(prompt).catch(() => {});
    },
  };
};
