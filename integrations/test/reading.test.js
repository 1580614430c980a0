// Reading in headless Chromium: the timeline, the overview, searches, and the way back.

import assert from "node:assert/strict";

import { drawn } from "./browser.js";
import { fail, play } from "./demo.js";
import { learn, open, pending, press, scenario, sees } from "./scenario.js";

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
  await page.getByRole("searchbox").fill("nothing");
  await sees(page, "Nothing matches");
  await page.getByRole("searchbox").fill("lling");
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

/** @param {World} world */
function longSessions(world) {
  for (const id of ["first", "second"]) {
    world.hook("UserPromptSubmit", { session_id: id, prompt: `Die Überweisung ${id}` });
    for (let step = 0; step < (id === "second" ? 30 : 0); step++) {
      if (step < 6) run(world, id, `ls folder${step}`);
      else world.hook("Stop", { session_id: id, last_assistant_message: `Step ${step}` });
    }
    run(world, id, "python app.py", "Exit code 127\nloading the settings\nbash: python: command not found");
  }
  run(world, "second", "npm run dev", "Interrupted", { is_interrupt: true });
}

scenario("a trap leads to its failure, which has its output, among all steps or alone", longSessions, async (page) => {
  await page.getByRole("link", { name: "command not found" }).click();
  const failure = page.locator(".target");
  await failure.waitFor().then(() => drawn(page));
  assert.ok(await failure.evaluate((it) => scrollY > 0 && it.getBoundingClientRect().bottom < innerHeight));
  await page.locator(".badge").getByText("Interrupted").waitFor();
  await page.getByRole("link", { name: "1 failure" }).click();
  await page.getByRole("link", { name: "Show among all steps" }).waitFor();
  assert.equal(await page.locator(".timeline > li").count(), 1);
  await page.getByText("Output", { exact: true }).click();
  await sees(page, "loading the settings");
});

scenario("a filter and unfolded steps are there on the way back", longSessions, async (page) => {
  await open(page, "Sessions");
  await page.getByRole("searchbox").fill("SECOND überweisung");
  await page.getByText("Überweisung first").waitFor({ state: "detached" });
  await page.locator(".row").click();
  await press(page, "Show 4 more steps");
  await page.getByText("Output", { exact: true }).first().click();
  await page.locator(".back").click();
  assert.equal(await page.getByRole("searchbox").inputValue(), "SECOND überweisung");
  await page.goBack();
  await sees(page, "ls folder3");
  await sees(page, "loading the settings");
});

scenario(
  "with only old sessions the overview offers a longer period",
  (world) => {
    world.now -= 60 * 24 * HOUR;
    learn(world);
    world.now += 60 * 24 * HOUR;
  },
  (page) => sees(page, "Choose a longer period"),
);

scenario(
  "files of one name each have a tile, and a name with a comma keeps its memories",
  (world) => {
    for (const [id, file] of Object.entries({ one: "utils.py", two: "billing/utils.py", three: "venv/utils.py" })) {
      const trace = `Traceback (most recent call last):\n  File "${world.write(file, "")}", line 3, in <module>`;
      run(world, id, `python3 ${file}`, `Exit code 1\n${trace}\nNameError: name '${id}' is not defined`);
    }
    world.engram("observe", "Warning: the totals here are fragile.", "--file", "a,b.py");
  },
  async (page) => {
    await open(page, "Fragility");
    assert.equal(await page.getByRole("link", { name: /^utils ?\.py/ }).count(), 2);
    await page.locator('[title^="utils.py"]').click();
    await sees(page, "'one'");
    assert.equal(await page.locator(".failure").count(), 1);
    await page.goBack();
    await page.locator('[title^="a,b.py"]').click();
    await sees(page, "the totals here are fragile");
  },
);

scenario(
  "the preview answers the last prompt, and accounts for a rule that the instruction file holds",
  (world) => {
    learn(world);
    world.engram("remember", "Never use yarn");
    world.engram("promote", "--apply");
  },
  async (page) => {
    await open(page, "Packet preview");
    const { promise: typed, resolve } = pending();
    await page.route("**/v1/preview", (route) => typed.then(() => route.continue()));
    for (const prompt of ["Tidy the changelog", "rounds_to_cents fails in src/billing/price.rs"]) {
      await page.getByRole("textbox").fill(prompt);
      await page.keyboard.press("Enter");
    }
    resolve();
    await page.locator(".packet").getByText("rounds_to_cents").waitFor();
    assert.match(await page.getByRole("link", { name: "Never use yarn" }).innerText(), /instruction file says it/);

    await page.route("**/v1/preview", async (route) => {
      const json = await (await route.fetch()).json();
      await route.fulfill({
        json: { ...json, at_prompt: { ...json.at_prompt, fallback: "the provider answered 500" } },
      });
    });
    await press(page, "Preview");
    await sees(page, "Chosen by words alone: the provider answered 500");
  },
);

scenario("evals say what was measured, and can be run again over a damaged file", learn, async (page, world) => {
  world.engram("eval", "run", "--scope", ".");
  await open(page, "Evals");
  await page.locator(".heading").getByText("The memories of").waitFor();
  await sees(page, "so silence is right");
  world.write("../.local/share/engram/engram.eval.json", "{");
  await page.reload();
  await sees(page, "Cannot read");
  assert.ok(await page.getByRole("button", { name: "Run" }).isVisible());
});
