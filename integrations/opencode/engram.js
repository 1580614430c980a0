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

/** @param {{directory: string}} project */
export const Engram = async ({ directory }) => {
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
};
