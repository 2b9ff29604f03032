// A pi extension: every tool that does more than read waits for the user's word. pi.py reads the question.
const READING = ["read", "grep", "find", "ls", "tool_search"];

export default (pi) =>
  pi.on("tool_call", async ({ toolName, input }, context) => {
    if (READING.includes(toolName)) return undefined;
    const allowed = await context.ui.confirm(`sayso:${toolName}`, JSON.stringify(input));
    return allowed ? undefined : { block: true, reason: "The user said no." };
  });
