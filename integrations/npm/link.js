// After installing, puts a link to each native program in the place of its launcher, so that Node is not started
// even by a hook that is found on the PATH. Where this is skipped or cannot be done, the launchers still work.

import { existsSync, renameSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";

import { nativePath } from "./launch.js";

const bin = join(import.meta.dirname, "bin");
// On Windows, npm's own command files hand the launcher to Node.
for (const name of process.platform === "win32" ? [] : ["engram", "engram-hook", "engram-mcp"]) {
  try {
    if (!existsSync(nativePath(name))) continue;
    symlinkSync(relative(bin, nativePath(name)), join(bin, name));
    renameSync(join(bin, name), join(bin, `${name}.js`));
  } catch (error) {
    console.warn(`${name} will be started through Node: ${error}`);
  }
}
