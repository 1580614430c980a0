// Correcting memories in headless Chromium: the right repository, rules, drafts and the audit trail.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { drawn } from "./browser.js";
import { learn, open, pending, press, scenario, sees } from "./scenario.js";

/** @import { World } from "./world.js" */

/** @param {World} world */
function inThreeScopes(world) {
  learn(world);
  world.engram("retain", "The mobile app ships on Tuesdays", "--scope", "mobile");
  world.engram("remember", "Answer in German", "--scope", "global");
}

scenario(
  "Back returns to the repository of the page, and rows say whose they are",
  inThreeScopes,
  async (page, world) => {
    await open(page, "Memories");
    assert.match(await page.getByRole("link", { name: "German" }).innerText(), /Global/);
    assert.match(await page.getByRole("link", { name: "rounds_to_cents" }).innerText(), /\bshop\b/);
    await page.getByRole("link", { name: "rounds_to_cents" }).click();
    await sees(page, "What then passed");
    await page.getByLabel("Scope").selectOption("mobile");
    await open(page, "Memories");
    await sees(page, "ships on Tuesdays");
    await page.goBack().then(() => page.goBack());
    await sees(page, "What then passed");
    assert.equal(await page.getByLabel("Scope").inputValue(), "");
    await page.locator(".heading").getByText(world.project).waitFor();

    await page.goto(`${page.url()}?scope=mobile`);
    await sees(page, `This belongs to ${world.project}, not to mobile`);
  },
);

scenario("the link from serve opens its own repository, whichever was chosen before", inThreeScopes, async (page) => {
  const token = await page.evaluate(() => sessionStorage.getItem("token"));
  await page.getByLabel("Scope").selectOption("mobile");
  await sees(page, "No sessions");
  await page.goto(`${page.url().split("#")[0]}#token=${token}`);
  await sees(page, "Repeated failures");
  assert.equal(await page.getByLabel("Scope").inputValue(), "");
});

scenario(
  "a rule is added, edited, promoted and made a note",
  (world) => world.engram("config", "set", "policy", "enforce"),
  async (page, world) => {
    const before = (/** @type {string} */ command) => {
      world.hook("SessionStart", { session_id: "s" });
      return world.hook("PreToolUse", { session_id: "s", tool_name: "Bash", tool_input: { command } });
    };
    await open(page, "Rules");
    await page.getByRole("textbox").fill("Never run `git stash drop`");
    await press(page, "Add rule");
    await page.getByRole("link", { name: "Triggers:" }).click();
    assert.match(before("git stash drop"), /"deny"/);

    await press(page, "Edit");
    await page.getByRole("textbox").fill("Never run `git clean`");
    await press(page, "Save");
    await sees(page, "Saved.");
    assert.deepEqual([before("git stash drop"), /"deny"/.test(before("git clean -fd"))], ["", true]);

    await press(page, "Promote");
    await press(page, "Write these lines");
    await sees(page, "Commit it");
    assert.match(readFileSync(join(world.project, "AGENTS.md"), "utf8"), /Never run `git clean`/);

    await press(page, "Edit");
    await page.getByLabel("Kind").selectOption("note");
    await press(page, "Save");
    await page.getByRole("heading", { name: "Note", level: 1 }).waitFor();
    assert.equal(before("git clean -fd"), "");
  },
);

scenario("a draft outlives a pin and another view, and the correction is then the fix", learn, async (page) => {
  const correction = "Round half to even, in one place";
  await open(page, "Lessons");
  await page.getByRole("link", { name: "rounds_to_cents" }).click();
  await press(page, "Edit");
  await page.getByRole("textbox").fill(correction);
  await press(page, "Pin");
  await sees(page, "Pinned “");
  await press(page, "Edit");
  await open(page, "Sessions");
  await page.goBack();
  assert.equal(await page.getByRole("textbox").inputValue(), correction);
  await press(page, "Save");
  await sees(page, "The fix, as it was corrected").then(() => drawn(page));
  assert.doesNotMatch(await page.locator("main").innerText(), /proven|What then passed|\.round\(\)/i);

  await page.getByRole("link", { name: "See the audit trail" }).click();
  await sees(page, "in the inspector or the API");
  assert.equal(await page.locator(".change ins").innerText(), correction);
  assert.match(await page.locator(".change del").innerText(), /\.round\(\)/);
});

scenario(
  "the audit trail says that the user typed a rule, and to whom",
  (world) => world.hook("UserPromptSubmit", { session_id: "s", prompt: "From now on, never push to main." }),
  async (page) => {
    await open(page, "Audit trail");
    await sees(page, "by user, in a prompt to claude-code");
  },
);

scenario("the menu keeps a newly chosen scope while its view still loads", inThreeScopes, async (page) => {
  await open(page, "Lessons");
  const loading = pending();
  await page.route("**/v1/lessons*", (route) => loading.promise.then(() => route.continue()));
  const asked = page.waitForRequest("**/v1/lessons*");
  await page.getByLabel("Scope").selectOption("mobile");
  await asked;
  await open(page, "Memories");
  await sees(page, "ships on Tuesdays");
  loading.resolve();
});
