
const workspaces = new Map(); // by session, since no folder comes with a tool call

export default {
  id: "team-pitfalls",
  register(api) {
    async function ask(hook, { messages, ...event }, context) {
      const { sessionId, sessionKey, trigger, inputProvenance, workspaceDir } =
        context ?? {};
      if (workspaceDir) workspaces.set(sessionId, workspaceDir);
      const workspace =
        workspaces.get(sessionId) ?? api.config?.agents?.defaults?.workspace;
      const reply = await send(sessionId, workspaces.get(sessionId), {
        hook,
        workspace,
        event,
        context: { sessionId, sessionKey, trigger, inputProvenance },
      });
      if (reply.notice) (api.logger ?? console).warn(reply.notice);
      return reply;
    }

    api.on("before_prompt_build", async (event, context) => ({
      appendSystemContext: (await ask("system_context", event, context))
        .context,
      prependContext: (await ask("before_prompt_build", event, context))
        .context,
    }));
    api.on("before_tool_call", async (event, context) => {
      const { block, ask: description } = await ask(
        "before_tool_call",
        event,
        context,
      );
      if (block) return { block: true, blockReason: block };
      if (description)
        return { requireApproval: { title: "team-pitfalls", description } };
    });
    api.on("before_agent_finalize", async (event, context) => {
      const { block } = await ask("before_agent_finalize", event, context);
      if (block) return { action: "revise", reason: block };
    });
    api.registerAgentToolResultMiddleware(
      async (event, context) => {
        const { context: text } = await ask("tool_result", event, context);
        const content = [
          ...(event.result?.content ?? []),
          { type: "text", text },
        ];
        if (text) return { result: { ...event.result, content } };
      },
      { runtimes: ["openclaw"] },
    );
  },
};
