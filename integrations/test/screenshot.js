// Makes docs/inspector.png from the demo sessions: `node integrations/test/screenshot.js`, after `cargo build`.

import { join } from "node:path";

import { launch } from "./browser.js";
import { ROUNDING, play } from "./demo.js";
import { World } from "./world.js";

const [world, browser] = [new World(), await launch()];
try {
  for (const session of ["monday", "wednesday"]) {
    play(world, session);
    world.now += 2 * 86_400_000;
  }
  world.engram("observe", "We decided to store prices as cents in the database.", "--file", ROUNDING.file);
  world.engram("observe", "Warning: refunds share this rounding code.", "--file", ROUNDING.file);
  world.engram("observe", "Never call the payment sandbox from unit tests.", "--kind", "assistant");

  const page = await browser.newPage({ viewport: { width: 1200, height: 900 } });
  await page.clock.setFixedTime(world.now);
  await page.goto((await world.serve()).inspector);
  await page.getByRole("link", { name: "Lessons" }).click();
  await page.locator(".row").click();
  await page.locator(".tree").waitFor();
  await page.screenshot({ path: join(import.meta.dirname, "../../docs/inspector.png") });
} finally {
  await Promise.all([browser.close(), world.close()]);
}
