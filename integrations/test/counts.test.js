// What vouches for a worded lesson, the state of reflection, and figures that must agree across views.

import assert from "node:assert/strict";

import { drawn } from "./browser.js";
import { open, scenario, sees } from "./scenario.js";

/** @import { Page } from "playwright-core" */
/** @import { World } from "./world.js" */

const LINE = "Run `zap attach orders` before `zap report`, which otherwise finds no store.";
const NO_STORE = "Exit code 1\nerror: no store named orders in this workspace";
const NO_PYTHON = "Exit code 127\nbash: python: command not found";
const NO_FLAG = "Exit code 1\nunknown flag: --stat";

/** @type {(world: World, session_id: string, command: string, error?: string) => string} */
function run(world, session_id, command, error) {
  const call = { session_id, tool_use_id: `${world.now}`, tool_name: "Bash", tool_input: { command } };
  return error
    ? world.hook("PostToolUseFailure", { ...call, error })
    : world.hook("PostToolUse", { ...call, tool_response: {} });
}

/** @type {(page: Page, title: string) => import("playwright-core").Locator} */
const panel = (page, title) => page.locator(".panel", { has: page.getByRole("heading", { name: title }) });

/** @param {Page} page */
const reload = (page) => page.reload().then(() => drawn(page));

/** @type {(world: World, script: string) => string} */
const model = (world, script) => world.write("../model.sh", `/bin/cat >/dev/null\n${script}\n`);

/** A script in the place of a model words one lesson. @param {World} world */
function reflect(world) {
  const script = model(world, `echo '{"lessons": [], "rules": []}'`);
  world.engram("reflect", "enable", "command", "--command", `/bin/sh ${script}`);
  world.engram("config", "set", "reflect.background", "false");
  run(world, "first", "zap report --week 3", NO_STORE);
  for (const command of ["zap attach orders", "zap rotate", "zap report --week 3"]) run(world, "first", command);
  world.hook("SessionEnd", { session_id: "first" });
  model(world, `echo '${JSON.stringify({ lessons: [{ failed: [1], proof: 4, text: LINE }], rules: [] })}'`);
  world.engram("reflect");
}

/** @param {World} world */
function learnPython(world) {
  run(world, "learns", "python app.py", NO_PYTHON);
  run(world, "learns", "python3 app.py");
}

scenario("a worded lesson shows who worded it, its steps and its votes", reflect, async (page, world) => {
  const { id, worded_by } = world.engram("lessons").lessons[0];
  world.engram("feedback", id, "helpful");
  await open(page, "Lessons");
  await page.getByRole("link", { name: "zap attach orders" }).click();
  await sees(page, "Worded by");
  assert.equal(await page.locator("dt:text('Worded by') + dd").innerText(), worded_by);
  const steps = panel(page, "Steps that vouch for it");
  assert.match(await steps.innerText(), /zap report --week 3.*no store named.*Failed.*zap report --week 3\s+Passed/s);
  assert.match(await panel(page, "Votes").innerText(), /2 for\s+Fix worked\s+1 time\s+Called helpful.*0 against/s);

  world.engram("feedback", id, "harmful");
  world.engram("memory", id, "edit", "Attach the orders first.");
  await reload(page);
  assert.match(await panel(page, "Votes").innerText(), /1 against\s+Called harmful/);
  await sees(page, "then corrected by you");
  await panel(page, "before it was corrected").getByRole("link").first().click();
  await page.locator(".target").getByText("zap report --week 3").waitFor();
});

scenario("the overview shows reflection as status does", learnPython, async (page, world) => {
  const shown = () => reload(page).then(() => panel(page, "Reflection").innerText());
  assert.match(await shown(), /Off\. engram reflect enable/);
  reflect(world);
  run(world, "waits", "zap sync", "Exit code 1\nerror: the remote is locked");
  world.hook("SessionEnd", { session_id: "waits" });
  const { tokens_today, sessions_waiting } = world.engram("status").reflection;
  assert.ok(tokens_today > 0 && sessions_waiting > 0);
  const spent = `Spent today\\s+${tokens_today.toLocaleString("en")} of`;
  assert.match(await shown(), new RegExp(`Last ran\\s+Today.*${spent}.*Waiting\\s+${sessions_waiting} session`, "s"));
  model(world, "exit 3");
  // One bad answer is tried again before it counts as a stop.
  for (let tries = 0; tries < 2; tries += 1) assert.throws(() => world.engram("reflect"));
  assert.match(await shown(), /Stopped Today/);
});

scenario("a trap shows its share of sessions, and stays counted once forgotten", learnPython, async (page, world) => {
  for (const session_id of ["heeds", "slips"]) world.hook("SessionStart", { session_id });
  run(world, "heeds", "python3 app.py");
  run(world, "slips", "python app.py", NO_PYTHON);
  await reload(page);
  const shares = /before it was told: 1 of 1 session \(100%\)\s+since: 1 of 2 sessions \(50%\)/;
  assert.match(await panel(page, "Traps with a remedy").innerText(), shares);

  world.engram("forget", world.engram("lessons").lessons[0].id);
  await reload(page);
  await sees(page, "1 with no remedy");
  const list = panel(page, "Traps with no remedy yet");
  assert.match(await list.innerText(), /you forgot\s+1 avoided\s+1 came anyway\s+repeated 1 time$/);
  await list.getByRole("link").click();
  await sees(page, "python: command not found");
});

scenario("the timelines' marks add up to the overview's figures", learnPython, async (page, world) => {
  run(world, "learns", "gh pr diff 71 --stat", NO_FLAG);
  run(world, "learns", "gh pr diff 71 --name-only");
  // Each is warned again after a compaction, and does the same again.
  for (const source of ["startup", "compact"]) {
    for (const session_id of ["heeds", "slips"]) world.hook("SessionStart", { session_id, source });
    run(world, "heeds", "python3 app.py");
    run(world, "slips", "python app.py", NO_PYTHON);
  }
  world.hook("SessionStart", { session_id: "other" });
  run(world, "other", "gh pr view 71 --stat", NO_FLAG);
  await reload(page);
  const figures = (await page.locator(".figures strong").allInnerTexts()).slice(1, 3);
  assert.deepEqual(figures, ["1", "1"]);

  const marks = [];
  for (const { session_id } of world.engram("work", "list").sessions) {
    await page.goto(page.url().replace(/#.*/, `#/sessions/${session_id}`));
    await page.locator("main .facts").getByText(session_id.slice(-6)).waitFor();
    marks.push(...(await page.locator(".told .badge").allInnerTexts()));
  }
  assert.deepEqual(marks.sort(), ["Avoided", "Came anyway"]);
});
