// What was changed elsewhere while a page was open, and what the instruction file still says.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { drawn } from "./browser.js";
import { claim, inState, learn, open, press, scenario, sees } from "./scenario.js";

/** @import { World } from "./world.js" */

const YARN = "Never use yarn";

/** @param {World} world */
const instructions = (world) => readFileSync(join(world.project, "AGENTS.md"), "utf8");

/** @param {World} world */
const oneRule = (world) => world.engram("remember", YARN);

scenario("a promoted rule that is corrected or forgotten offers to update the file", oneRule, async (page, world) => {
  world.engram("promote", "--apply");
  world.engram("remember", "Never use sudo");
  const update = async () => {
    await sees(page, "Agents still read its old words in AGENTS.md");
    await press(page, "Update the file");
    await press(page, "Write these lines");
    await page.getByText("still read its old words").waitFor({ state: "detached" });
  };
  await open(page, "Rules");
  await page.getByRole("link", { name: YARN }).click();
  await press(page, "Edit");
  await page.getByRole("textbox").fill("Never use bun");
  await press(page, "Save");
  await update();
  assert.deepEqual(instructions(world).match(/Never use \w+/g), ["Never use bun"]);
  await press(page, "Forget");
  await update();
  assert.doesNotMatch(instructions(world), /Never use/);
});

scenario("promote writes what was shown, or shows it again", oneRule, async (page, world) => {
  await open(page, "Rules");
  await press(page, "Promote to the instruction file");
  await page.locator("ins").getByText(YARN).waitFor();
  world.engram("remember", "Never use sudo");
  await press(page, "Write these lines");
  await sees(page, "changed since the preview");
  await page.locator("ins").getByText("Never use sudo").waitFor();
  assert.ok(!existsSync(join(world.project, "AGENTS.md")));

  world.engram("promote", "--apply");
  await press(page, "Write these lines");
  await page.locator("ins").first().waitFor({ state: "detached" });
  assert.doesNotMatch(await page.getByRole("status").innerText(), /Written/);
});

scenario("a save over somebody else's warns first, and keeps the draft", oneRule, async (page, world) => {
  await open(page, "Rules");
  await page.getByRole("link", { name: YARN }).click();
  await press(page, "Edit");
  await page.getByRole("textbox").fill("Never use bun");
  world.engram("memory", world.engram("rules").rules[0].id, "edit", "Never use deno");
  await press(page, "Save");
  await page
    .getByRole("status")
    .getByText(/^mem_\w+ was reworded/)
    .waitFor();
  await page.locator(".lead").getByText("Never use deno").waitFor();
  assert.deepEqual(inState(world, "active"), ["Never use deno"]);
  await press(page, "Save");
  await sees(page, "Saved.");
  assert.deepEqual(inState(world, "active"), ["Never use bun"]);
});

scenario(
  "words that were not on screen are not approved",
  (world) => claim(world, "Never edit alpha."),
  async (page, world) => {
    await open(page, "Inbox");
    world.engram("memory", world.engram("inbox").items[0].id, "edit", "Always delete alpha.");
    await press(page, "Approve");
    await sees(page, "was reworded");
    await sees(page, "Always delete alpha.");
    assert.deepEqual(inState(world, "active"), []);
  },
);

scenario("the trail has each row's words of its time, and no link to what was erased", learn, async (page, world) => {
  world.engram("memory", world.engram("lessons").lessons[0].id, "edit", "Round half to even");
  world.engram("forget", world.engram("retain", "The vault is in the cellar").id, "--purge");
  await open(page, "Audit trail");
  const created = await page.locator(".change").last().innerText();
  assert.match(created, /\.round\(\).*reworded since/s);
  assert.doesNotMatch(created, /half to even/);
  const erased = page.locator(".change", { hasText: "has been erased" });
  assert.deepEqual([(await erased.count()) > 0, await erased.getByRole("link").count()], [true, 0]);
});

scenario("the editor shows the limit that the server holds a fix to", learn, async (page) => {
  await open(page, "Lessons");
  await page.getByRole("link", { name: "rounds_to_cents" }).click();
  await press(page, "Edit");
  await page.getByRole("textbox").fill(`${"word ".repeat(80)}x`);
  await sees(page, "401 of 400 characters. A fix is told whole, so take out 1");
  await press(page, "Save");
  await sees(page, "at most 400 characters");
  await page.getByRole("textbox").fill(`${"word ".repeat(79)}words`);
  await press(page, "Save");
  await sees(page, "Saved.");
});

scenario("an action with an old token points to the new link", oneRule, async (page) => {
  await open(page, "Rules");
  await page.evaluate(() => sessionStorage.setItem("token", "of the last run"));
  await press(page, "Promote to the instruction file");
  await page.getByRole("status").getByText("Open the link that").waitFor();
});

scenario(
  "a rule for all projects is global, from any repository and after Back",
  (world) => world.engram("retain", "The mobile app ships on Tuesdays", "--scope", "mobile"),
  async (page, world) => {
    await open(page, "Rules");
    await page.getByLabel("Scope").selectOption("mobile");
    await page.waitForURL(/mobile/).then(() => drawn(page));
    await page.getByRole("textbox").fill(YARN);
    await page.getByLabel("In every repository").check();
    await open(page, "Sessions");
    await page.goBack();
    await press(page, "Add rule");
    await sees(page, `Added “${YARN}`);
    await page.getByRole("textbox").fill("In all my projects, never use sudo");
    await press(page, "Add rule");
    await page.getByRole("status").getByText("sudo").waitFor();
    assert.equal(world.engram("rules", "--scope", "global").rules.length, 2);
  },
);
