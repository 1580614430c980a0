// Written by `engram setup`, which overwrites changes. It passes Pi's events to engram-hook and hands
// the answers back. If the hook is missing or fails, nothing happens.
import { spawnSync } from "node:child_process";

const COMMAND = ["engram-hook", "plugin", "--agent", "pi"];
const TIMEOUT_MS = 10_000;

/** @param {{on: (event: string, handler: (event: any, context: any) => unknown) => void}} pi */
export default function engram(pi) {
  /**
   * Context waits here until there is a message or a result to carry it.
   * @type {string[]}
   */
  const held = [];
  const take = () => held.splice(0).join("\n");
  let answer = "";

  /**
   * @param {object} event
   * @param {{cwd: string, sessionManager: any}} context
   * @returns {string | undefined} the reason for a denial
   */
  const send = (event, { cwd, sessionManager }) => {
    try {
      const payload = { sessionId: sessionManager.getSessionId(), transcript: sessionManager.getSessionFile(), cwd, event };
      const options = { input: JSON.stringify(payload), cwd, timeout: TIMEOUT_MS, windowsHide: true };
      const { context, deny } = JSON.parse(spawnSync(COMMAND[0], COMMAND.slice(1), options).stdout.toString());
      if (context) held.push(context);
      return deny;
    } catch {
      return undefined;
    }
  };

  for (const type of ["session_start", "session_compact", "session_shutdown"]) {
    pi.on(type, ({ reason }, context) => void send({ type, reason }, context));
  }
  pi.on("input", ({ type, text, source }, context) => void send({ type, text, source }, context));
  pi.on("before_agent_start", () => {
    const content = take();
    return content ? { message: { customType: "engram", content, display: false } } : undefined;
  });
  pi.on("tool_call", ({ type, toolName, input }, context) => {
    const reason = send({ type, toolName, input }, context);
    return reason ? { block: true, reason } : undefined;
  });
  pi.on("tool_result", (event, context) => {
    const { content = [], structuredContent } = event;
    send({ ...event, content: content.filter((block) => block.type === "text"), structuredContent: undefined }, context);
    // A script's call has no reader but the script.
    const text = event.parentToolCallId ? "" : take();
    return text ? { content: [...content, { type: "text", text }], structuredContent } : undefined;
  });
  pi.on("message_end", ({ message }) => {
    if (message?.role !== "assistant" || !Array.isArray(message.content)) return;
    answer = message.content.map((block) => block.text ?? "").join("");
  });
  pi.on("agent_settled", ({ type }, context) => void send({ type, answer }, context));
}
