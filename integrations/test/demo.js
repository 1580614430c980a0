// A model-written session in a made-up web shop, played through the real hook.

/** @import { World } from "./world.js" */

export const ROUNDING = {
  prompt: "Totals are a cent short on some orders. Fix the rounding.",
  command: "cargo test",
  file: "src/billing/price.rs",
  /** The line as it was, then after each edit. Only the last passes. */
  versions: ["(total * 100.0) as i64", "(total * 100.0).ceil() as i64", "(total * 100.0).round() as i64"],
};

/** The story's test fails. Returns the hook's answer. @type {(world: World, session_id: string, story?: typeof ROUNDING) => string} */
export function fail(world, session_id, { command, file } = ROUNDING) {
  const error = `Exit code 101\ntest rounds_to_cents ... FAILED\nthread 'rounds_to_cents' panicked at ${file}:9:5:\ngot 1998, want 1999`;
  const call = { tool_use_id: `${world.now}`, tool_name: "Bash", tool_input: { command } };
  return world.hook("PostToolUseFailure", { session_id, ...call, error });
}

/** @type {(world: World, session_id: string, story?: typeof ROUNDING) => void} */
export function play(world, session_id, story = ROUNDING) {
  const { prompt, command, file, versions } = story;
  /** @type {(event: string, payload?: object) => string} */
  const send = (event, payload) => world.hook(event, { session_id, tool_use_id: `${world.now}`, ...payload });
  const test = { tool_name: "Bash", tool_input: { command } };

  send("SessionStart", { source: "startup" });
  send("UserPromptSubmit", { prompt });
  versions.slice(1).forEach((new_string, at) => {
    fail(world, session_id, story);
    const tool_input = { file_path: world.write(file, new_string), old_string: versions[at], new_string };
    send("PostToolUse", { tool_name: "Edit", tool_input, tool_response: {} });
  });
  send("PostToolUse", { ...test, tool_response: { stdout: "test result: ok. 1 passed; 0 failed" } });
  send("SessionEnd");
}
