// Reading in headless Chromium: the timeline, the overview, searches, and the way back.

import assert from "node:assert/strict";

import { drawn } from "./browser.js";
import { fail, play } from "./demo.js";
import { learn, open, press, scenario, sees } from "./scenario.js";

/** @import { World } from "./world.js" */

const HOUR = 3_600_000;

/** @type {(world: World, session_id: string, command: string, error?: string, rest?: object) => string} */
function run(world, session_id, command, error, rest) {
  const call = { session_id, tool_use_id: `${world.now}`, tool_name: "Bash", tool_input: { command }, ...rest };
  return error
    ? world.hook("PostToolUseFailure", { ...call, error })
    : world.hook("PostToolUse", { ...call, tool_response: {} });
}

/** A trap is learned, avoided in one session and met in another. Returns what the last was told. @param {World} world */
function warnTwice(world) {
  const slip = (/** @type {string} */ id) =>
    run(world, id, "python app.py", "Exit code 127\nbash: python: command not found");
  slip("learns");
  run(world, "learns", "python3 app.py");
  world.hook("SessionStart", { session_id: "heeds" });
  run(world, "heeds", "python3 app.py");
  const said = [
    world.hook("SessionStart", { session_id: "slips" }),
    JSON.parse(slip("slips")).hookSpecificOutput.additionalContext,
  ];
  run(world, "slips", "python3 app.py");
  return said;
}

scenario(
  "the timeline and the overview show what was said and what came of it, whatever was forgotten since",
  () => {},
  async (page, world) => {
    const said = warnTwice(world);
    await page.reload().then(() => drawn(page));
    const { tokens_injected } = world.engram("status");
    assert.deepEqual(await page.locator(".figures strong").allInnerTexts(), ["1", "1", "1", `${tokens_injected}`]);
    for (const word of ["Repeated", "Avoided", "Came anyway", "Tokens"])
      await page.locator("dt").getByText(word).waitFor();

    world.engram("forget", world.engram("lessons").lessons[0].id);
    await open(page, "Sessions");
    await page.locator(".row").first().click();
    await sees(page, "Its error has just happened");
    assert.deepEqual(await page.locator(".told .packet").allTextContents(), said);
    assert.deepEqual(await page.locator(".told .badge").allInnerTexts(), ["Came anyway", "Applied after the failure"]);
  },
);

scenario(
  "a timeout, a denial, a subagent and a compaction are shown as such, and cut text opens",
  (world) => {
    world.engram("remember", "Never run `git stash drop`");
    world.engram("config", "set", "policy", "enforce");
    world.hook("SessionStart", { session_id: "s" });
    world.hook("UserPromptSubmit", { session_id: "s", prompt: `${"Look at this line.\n".repeat(12)}The end.` });
    world.hook("PreToolUse", { session_id: "s", tool_name: "Bash", tool_input: { command: "git stash drop" } });
    run(world, "s", "npm run dev", "Exit code 143\nCommand timed out after 2m 0s", { agent_id: "helper" });
    world.hook("SessionStart", { session_id: "s", source: "compact" });
  },
  async (page) => {
    await open(page, "Sessions");
    await page.locator(".row").click();
    for (const text of ["Engram stopped a call", "Timed out", "Subagent 1", "Context compacted"])
      await sees(page, text);
    const isCut = () => page.getByText("The end.").evaluate((text) => text.scrollHeight > text.clientHeight);
    assert.ok(await isCut());
    await press(page, "Show all");
    assert.ok(!(await isCut()));
  },
);

scenario(
  "sessions have calendar dates, a failure count and a filter, and say when their events have expired",
  (world) => {
    world.now -= 400 * 24 * HOUR;
    run(world, "old", "make", "Exit code 2\nmake: *** No targets specified and no makefile found.  Stop.");
    world.now += 400 * 24 * HOUR - 34 * HOUR;
    world.hook("UserPromptSubmit", { session_id: "calm", prompt: "Tidy the changelog" });
    world.now += 24 * HOUR;
    play(world, "late");
    world.now += 10 * HOUR;
    world.engram("sleep");
  },
  async (page) => {
    await open(page, "Sessions");
    const [late, calm, old] = await page.locator(".row .facts").allInnerTexts();
    assert.match(
      `${late}|${calm}|${old}`,
      /2 failures\s+Yesterday, 23:.*\|.*Feb 27, 23:.*\|.*1 failure\s+Jan 25, 2025/s,
    );
    await page.getByLabel("Only with failures").check();
    await page.getByText("Tidy the changelog").waitFor({ state: "detached" });
    await page.locator(".row").last().click();
    await sees(page, "Its events have expired");
    await page.goBack();
    await page.getByRole("searchbox").fill("rounding");
    await page.getByText("No prompt was recorded").waitFor({ state: "detached" });
    assert.equal(await page.locator(".row").count(), 1);
  },
);

scenario("lessons are found by part of a word", learn, async (page) => {
  await open(page, "Lessons");
  await page.getByRole("searchbox").fill("nothing");
  await sees(page, "Nothing matches");
  await page.getByRole("searchbox").fill("billi");
  await sees(page, "rounds_to_cents");
});

scenario(
  "Back keeps the query, the loaded pages and the scroll position",
  (world) => {
    const notes = Array.from({ length: 90 }, (_, at) => JSON.stringify({ content: `Invoice rule q${at}z is special` }));
    world.engram("import", world.write("notes.jsonl", notes.join("\n")), "--apply", "--trusted");
  },
  async (page) => {
    await open(page, "Memories");
    const searched = page.waitForResponse(/\/v1\/search/);
    await page.getByRole("searchbox").fill("invoice");
    await searched.then(() => page.waitForLoadState("networkidle"));
    await press(page, "Show more");
    const row = page.locator(".row").nth(70);
    await row.scrollIntoViewIfNeeded();
    const position = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => done(scrollY))));
    const before = await position();
    await row.click();
    await page.locator(".back").waitFor();
    await page.goBack();
    await row.waitFor().then(() => drawn(page));
    const after = [
      await page.getByRole("searchbox").inputValue(),
      await page.locator(".row").count(),
      await position(),
    ];
    assert.deepEqual(after, ["invoice", 80, before]);
  },
);

scenario(
  "a tile leads to the failures of its file",
  (world) => fail(world, "first"),
  async (page) => {
    await open(page, "Fragility");
    await page.getByRole("link", { name: "price.rs" }).click();
    await sees(page, "rounds_to_cents");
    await page.getByRole("link", { name: "Latest session" }).click();
    await page.getByRole("heading", { name: "Session", exact: true }).waitFor();
  },
);

scenario(
  "an evaluation that ends leaves another view alone",
  () => {},
  async (page, world) => {
    await open(page, "Evals");
    await press(page, "Run");
    await open(page, "Packet preview");
    const field = await page.getByRole("textbox").elementHandle();
    await page.getByText("The evaluation has ended").waitFor({ timeout: 120_000 });
    assert.ok(await field?.evaluate((field) => field.isConnected));
    await open(page, "Evals");
    const { count, of } = world.engram("eval", "summary").evaluation.recall;
    await sees(page, `${count} of ${of} related prompts`);
  },
);
