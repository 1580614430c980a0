// Starts the Chromium that is installed on this machine.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { chromium } from "playwright-core";

export function launch() {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const found = folders
    .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)))
    .find(existsSync);
  const executablePath = process.env.CHROMIUM ?? found;
  if (!executablePath) throw new Error("There is no Chromium on PATH. Install it, or name it in CHROMIUM.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Waits until the inspector has drawn its view. @param {import("playwright-core").Page} page */
export const drawn = (page) => page.locator("main[aria-busy=false]").waitFor();
