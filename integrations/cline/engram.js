// Written by `engram setup`, which overwrites changes. It passes Cline's events to engram-hook and hands
// the answers back. If the hook is missing or fails, nothing happens.
import { spawnSync } from "node:child_process";

const COMMAND = ["engram-hook", "plugin", "--agent", "cline"];
// Cline gives a hook three seconds.
const TIMEOUT_MS = 2_500;

/** @type {{sessionId?: string, cwd?: string}} */
const task = {};

/**
 * @param {string} hook
 * @param {{snapshot?: any, toolCall?: object, input?: unknown, result?: any}} event
 * @returns {{appendContext: string} | {skip: true, reason: string} | undefined}
 */
function send(hook, { snapshot, toolCall, input, result }) {
  try {
    // The whole conversation comes with every event, and only its last message is needed.
    const brief = { ...snapshot, messages: hook === "beforeRun" ? snapshot.messages.slice(-1) : [] };
    const outcome = { output: result?.output, outputText: result?.outputText };
    const payload = JSON.stringify({ hook, ...task, snapshot: brief, toolCall, input, result: outcome });
    const options = { input: payload, cwd: task.cwd, timeout: TIMEOUT_MS, windowsHide: true };
    const { context, deny } = JSON.parse(spawnSync(COMMAND[0], COMMAND.slice(1), options).stdout.toString());
    return deny ? { skip: true, reason: deny } : { appendContext: context };
  } catch {
    return undefined;
  }
}

export default {
  name: "engram",
  manifest: { capabilities: ["hooks"] },
  /**
   * Cline also calls this with an empty context.
   * @param {unknown} _api
   * @param {{session?: {sessionId?: string}, workspaceInfo?: {rootPath?: string}}} [context]
   */
  setup(_api, context) {
    task.sessionId = context?.session?.sessionId ?? task.sessionId;
    task.cwd = context?.workspaceInfo?.rootPath ?? task.cwd;
  },
  hooks: {
    beforeRun: (event) => send("beforeRun", event),
    beforeTool: (event) => send("beforeTool", event),
    afterTool: (event) => send("afterTool", event),
    afterRun: (event) => void send("afterRun", event),
  },
};
