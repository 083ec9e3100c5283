// Passes OpenCode's events to hardwon, and its answers back. It serves OpenCode 1 and 2.
// Written by `hardwon init`, which replaces it. Delete this line to keep changes of your own.
import { execFile } from "node:child_process";
import { homedir } from "node:os";

const COMMAND = "hardwon hook opencode ";
const [program, ...words] = COMMAND.trim().split(" ");

// Any failure is an empty answer, so an agent works as usual where hardwon is not installed.
function run(event, payload) {
  // Windows looks for a program in the current folder first, so that is never the repository.
  const options = { cwd: homedir(), timeout: 30_000, windowsHide: true };
  return new Promise((resolve) => {
    const done = (_, printed) => resolve(printed);
    const { stdin } = execFile(program, [...words, event], options, done);
    stdin.on("error", () => {}).end(JSON.stringify(payload));
  })
    .then(JSON.parse)
    .catch(() => ({}));
}

function relay(cwd, lookUp) {
  const roots = new Map(); // from each session to the one that a person started
  const briefed = new Set();

  async function rootOf(id) {
    if (!roots.has(id)) {
      const parent = (await lookUp(id).catch(() => null))?.parentID;
      roots.set(id, parent ? await rootOf(parent) : id);
    }
    return roots.get(id);
  }

  async function send(event, id, fields) {
    const root = await rootOf(id);
    const reader = root === id ? "" : id;
    return run(event, { cwd, session_id: root, agent_id: reader, ...fields });
  }

  // OpenCode has no event for a start, so the brief comes with the first text.
  async function hear(event, id, fields) {
    const answers = [];
    if (!briefed.has(id)) {
      briefed.add(id);
      const isMain = (await rootOf(id)) === id;
      answers.push(await send(isMain ? "SessionStart" : "SubagentStart", id));
    }
    answers.push(await send(event, id, fields));
    const texts = answers.map((answer) => answer.additionalContext);
    return texts.filter(Boolean).join("\n");
  }

  return {
    prompt: (id, prompt) => hear("UserPromptSubmit", id, { prompt }),
    async before(id, tool_name, tool_input) {
      const answer = await send("PreToolUse", id, { tool_name, tool_input });
      if (answer.permissionDecision === "deny")
        throw new Error(answer.permissionDecisionReason);
    },
    after(id, tool_name, tool_input, output, exitCode) {
      const ended = typeof exitCode === "number";
      const tool_response = ended ? { output, exitCode } : null;
      return hear("PostToolUse", id, { tool_name, tool_input, tool_response });
    },
    async compact(id) {
      briefed.delete(id);
      await send("PreCompact", id);
    },
    idle: (id) => send("Stop", id),
    async end() {
      for (const id of new Set(roots.values())) await send("SessionEnd", id);
    },
  };
}

// OpenCode 2
async function setup({ location, session, tool }) {
  if (!session) return; // OpenCode 1 calls this too
  const to = relay(location.directory, (id) => session.get({ sessionID: id }));
  await session.hook("prompt", async ({ sessionID, prompt }) => {
    const text = await to.prompt(sessionID, prompt.text);
    if (text) await session.synthetic({ sessionID, text, resume: false });
  });
  await tool.hook("execute.before", (call) =>
    to.before(call.sessionID, call.tool, call.input),
  );
  await tool.hook("execute.after", async (call) => {
    if (call.status !== "completed") return;
    const { sessionID, tool, input, result } = call;
    const { output, exit } = result.output ?? {};
    const text = await to.after(sessionID, tool, input, output, exit);
    const content = [result.content ?? [], text]
      .flat()
      .map((part) => (part.type ? part : { type: "text", text: part }));
    if (text) call.result = { ...result, content };
  });
  await session.hook("compaction", (event) => to.compact(event.sessionID));
  await session.hook("experimental.idle", (event) => to.idle(event.sessionID));
  return to.end;
}

// OpenCode 1
async function server({ directory, client }) {
  const lookUp = async (id) =>
    (await client.session.get({ path: { id } })).data;
  const to = relay(directory, lookUp);
  return {
    async "chat.message"({ sessionID }, { message, parts }) {
      const typed = parts.filter((part) => part.text && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n");
      const text = await to.prompt(sessionID, prompt);
      const id = `prt_${crypto.randomUUID()}`;
      const place = { id, sessionID, messageID: message.id };
      if (text) parts.push({ ...place, type: "text", text, synthetic: true });
    },
    "tool.execute.before": ({ sessionID, tool }, { args }) =>
      to.before(sessionID, tool, args),
    async "tool.execute.after"({ sessionID, tool, args }, result) {
      if (typeof result?.output !== "string") return;
      const { output, metadata } = result;
      const text = await to.after(
        sessionID,
        tool,
        args,
        output,
        metadata?.exit,
      );
      if (text) result.output += `\n\n${text}`;
    },
    async "shell.env"({ sessionID }, { env }) {
      if (sessionID) env.OPENCODE_SESSION_ID = sessionID; // as OpenCode 2 does
    },
    "experimental.session.compacting": ({ sessionID }) => to.compact(sessionID),
    async event({ event }) {
      if (event.type === "session.idle")
        await to.idle(event.properties.sessionID);
    },
    dispose: to.end,
  };
}

export default { id: [program, ...words].join("-"), setup, server };
