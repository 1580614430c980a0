// Written by `engram setup`, which overwrites changes. It passes OpenCode's events to engram-hook and hands
// the answers back. If the hook is missing or fails, nothing happens.
import { spawnSync } from "node:child_process";

const COMMAND = ["engram-hook", "plugin", "--agent", "opencode"];
const TIMEOUT_MS = 10_000;

/**
 * It waits for the hook because OpenCode drops pending work when it exits.
 * @param {object} payload
 * @param {string} cwd
 * @returns {{context?: string, deny?: string}}
 */
function ask(payload, cwd) {
  try {
    const options = { input: JSON.stringify(payload), cwd, timeout: TIMEOUT_MS, windowsHide: true };
    return JSON.parse(spawnSync(COMMAND[0], COMMAND.slice(1), options).stdout.toString()) ?? {};
  } catch {
    return {};
  }
}

/**
 * What both versions keep about the sessions in one folder.
 * @param {string} directory
 */
function connect(directory) {
  /** @type {Map<string, {root?: string, answer?: string, held: string[]}>} */
  const sessions = new Map();

  /** @param {string} id */
  const session = (id) => sessions.get(id) ?? sessions.set(id, { held: [] }).get(id);

  /**
   * Context is held until there is a message or a result to carry it.
   * @param {string} hook
   * @param {string} id
   * @param {object} input
   * @param {object} [output]
   * @returns {string | undefined} the reason for a denial
   */
  const send = (hook, id, input, output) => {
    const { root, answer, held } = session(id);
    const { context, deny } = ask({ hook, input, output, directory, root, answer }, directory);
    if (context) held.push(context);
    return deny;
  };

  /** @param {string} id */
  const take = (id) => session(id).held.splice(0).join("\n");

  return { sessions, session, send, take };
}

/**
 * The plugin of OpenCode 1 and Kilo.
 * @param {{directory: string}} project
 */
async function server({ directory }) {
  const { session, send, take } = connect(directory);
  return {
    event: async (input) => {
      const { sessionID, info } = input.event?.properties ?? {};
      const type = input.event?.type;
      if (type === "session.created" && info?.parentID) {
        session(info.id).root = session(info.parentID).root ?? info.parentID;
      } else if (type === "session.compacted" || type === "session.idle") {
        send("event", sessionID, input);
        session(sessionID).answer = undefined;
      }
    },
    "experimental.text.complete": async (input, output) => {
      session(input.sessionID).answer = output?.text;
    },
    "chat.message": async (input, output) => {
      const { sessionID } = input;
      const messageID = output?.message?.id;
      if (!messageID || !Array.isArray(output.parts)) return;
      // Attached files come as data URLs, and are of no use to Engram.
      const parts = output.parts.filter((part) => part.type === "text");
      send("chat.message", sessionID, input, { message: { id: messageID }, parts });
      const text = take(sessionID);
      // Parts are ordered by id.
      const id = `${output.parts.at(-1)?.id ?? `prt_${messageID}`}engram`;
      if (text) output.parts.push({ id, sessionID, messageID, type: "text", synthetic: true, text });
    },
    "tool.execute.before": async (input, output) => {
      const denial = send("tool.execute.before", input.sessionID, input, output);
      if (denial) throw new Error(denial);
    },
    "tool.execute.after": async (input, output) => {
      if (typeof output?.output !== "string") return;
      send("tool.execute.after", input.sessionID, input, { output: output.output, metadata: output.metadata });
      const text = take(input.sessionID);
      if (text) output.output += `\n\n${text}`;
    },
  };
}

/**
 * The plugin of OpenCode 2. It sends its events in the shape of version 1.
 * @param {any} host
 */
async function setup(host) {
  // Version 1 calls this too, without the hooks.
  if (!host.tool?.hook || !host.session?.hook) return undefined;
  const { sessions, session, send, take } = connect(host.location.directory);

  /**
   * Finds out once whether a session is a subagent's.
   * @param {string} sessionID
   */
  const meet = async (sessionID) => {
    if (sessions.has(sessionID)) return;
    const { parentID } = await host.session.get({ sessionID }).catch(() => ({}));
    session(sessionID).root = parentID && (session(parentID).root ?? parentID);
  };

  /** @param {string} sessionID */
  const tell = async (sessionID) => {
    const text = take(sessionID);
    if (text) await host.session.synthetic({ sessionID, text, description: "Engram", resume: false }).catch(() => {});
  };

  await host.session.hook("prompt", async ({ sessionID, messageID, prompt }) => {
    await meet(sessionID);
    send("chat.message", sessionID, { sessionID }, { message: { id: messageID }, parts: [{ text: prompt?.text }] });
    await tell(sessionID);
  });
  await host.tool.hook("execute.before", async ({ tool, sessionID, id, input }) => {
    await meet(sessionID);
    const denial = send("tool.execute.before", sessionID, { tool, sessionID, callID: id }, { args: input });
    if (denial) throw new Error(denial);
  });
  await host.tool.hook("execute.after", (event) => {
    const { tool, sessionID, id, input, result } = event;
    if (event.status !== "completed" || !Array.isArray(result?.content)) return;
    const content = result.content.filter((part) => part.type === "text");
    const call = { tool, sessionID, callID: id, args: input };
    send("tool.execute.after", sessionID, call, { content, metadata: result.metadata });
    const text = take(sessionID);
    if (text) event.result = { ...result, content: [...result.content, { type: "text", text }] };
  });

  const stop = new AbortController();
  const follow = async () => {
    for await (const { type, data } of host.event.subscribe({ signal: stop.signal })) {
      const sessionID = data?.sessionID;
      // The stream has the sessions of every folder.
      if (!sessions.has(sessionID)) continue;
      if (type === "session.text.ended") {
        session(sessionID).answer = data.text;
      } else if (type === "session.execution.succeeded") {
        send("session.idle", sessionID, { sessionID });
        session(sessionID).answer = undefined;
      } else if (type === "session.compaction.ended") {
        send("session.compacted", sessionID, { sessionID });
      } else if (type === "session.inbox.enqueued" && data.item?.payload?.metadata?.source === "shell") {
        send("shell.finished", sessionID, { sessionID }, data.item.payload);
      }
    }
  };
  follow().catch(() => {});
  return () => stop.abort();
}

export default { id: "engram", server, setup };
