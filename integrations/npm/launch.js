// Runs one of the native programs that this package carries.

import { spawn } from "node:child_process";
import { constants } from "node:os";
import { join } from "node:path";

const PLATFORM = `${process.platform}-${process.arch}`;

/** @param {string} name */
export const nativePath = (name) =>
  join(import.meta.dirname, "native", PLATFORM, process.platform === "win32" ? `${name}.exe` : name);

/** @param {string} name */
export function launch(name) {
  const child = spawn(nativePath(name), process.argv.slice(2), { stdio: "inherit" });
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
    process.on(signal, () => child.kill(signal));
  }
  child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
  child.on("error", (error) => {
    console.error(`error: this package has no ${name} that runs on ${PLATFORM} (${error.message})`);
    console.error("Install Engram with cargo instead.");
    // A hook must never stop an agent.
    process.exit(name === "engram-hook" ? 0 : 1);
  });
}
