// Makes docs/inspector.png from the demo sessions: `node integrations/test/screenshot.js`, after `cargo build`.

import { join } from "node:path";

import { drawn, launch } from "./browser.js";
import { playMonth } from "./demo.js";
import { World } from "./world.js";

const [world, browser] = [new World(), await launch()];
try {
  playMonth(world);
  const page = await browser.newPage({ viewport: { width: 1280, height: 880 } });
  await page.clock.setFixedTime(world.now);
  await page.goto((await world.serve()).inspector);
  await drawn(page);
  await page.screenshot({ path: join(import.meta.dirname, "../../docs/inspector.png") });
} finally {
  await Promise.all([browser.close(), world.close()]);
}
