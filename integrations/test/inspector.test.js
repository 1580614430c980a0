// The inspector in headless Chromium, against the real server. What a click did is read back with the CLI.

import assert from "node:assert/strict";

import { drawn } from "./browser.js";
import { ROUNDING, fail, play } from "./demo.js";
import { claim, learn, open, press, scenario, sees } from "./scenario.js";

/** @import { Page } from "playwright-core" */

scenario("a lesson reads as a story, and is forgotten and restored", learn, async (page, world) => {
  await open(page, "Lessons");
  await page.getByRole("link", { name: "rounds_to_cents" }).click();
  await sees(page, "What then passed");
  assert.deepEqual(await page.locator("ins").allTextContents(), ROUNDING.versions.slice(1));
  await press(page, "Forget");
  await sees(page, "until you restore it");
  assert.equal(fail(world, "second"), "");

  await open(page, "Memories");
  await page.getByRole("link", { name: "Forgotten" }).click();
  await page.getByRole("link", { name: "rounds_to_cents" }).click();
  await press(page, "Restore");
  await sees(page, "Restored “");
  assert.match(fail(world, "third"), /rounds_to_cents/);
});

scenario(
  "a memory is found, pinned and edited",
  (world) => ["Staging is rebuilt nightly", "Invoices are numbered yearly"].map((text) => world.engram("retain", text)),
  async (page, world) => {
    await page.keyboard.press("/");
    await page.getByRole("searchbox").fill("staging");
    await page.getByText("Invoices").waitFor({ state: "detached" });
    await page.getByRole("link", { name: "Staging" }).click();
    await press(page, "Pin");
    await sees(page, "Pinned “");
    await press(page, "Edit");
    await page.getByRole("textbox").fill("Staging is rebuilt hourly");
    await press(page, "Save");
    await sees(page, "Saved.");
    const [{ content, pinned }] = world.engram("search", "staging").results;
    assert.deepEqual([content, pinned], ["Staging is rebuilt hourly", true]);
  },
);

scenario(
  "a preview shows the packet that the hook then sends, and why",
  (world) => world.engram("retain", "The staging database is rebuilt every night"),
  async (page, world) => {
    const prompt = "Why is the staging database rebuilt?";
    await open(page, "Packet preview");
    await page.getByRole("textbox").fill(prompt);
    await press(page, "Preview");
    await sees(page, "It shares telling words");
    assert.doesNotMatch(page.url(), /staging/);
    assert.equal(
      await page.locator(".packet").textContent(),
      world.hook("UserPromptSubmit", { session_id: "new", prompt }),
    );
  },
);

scenario(
  "a memory leads to its neighbours",
  (world) => [learn(world), world.engram("retain", "Refunds reuse the same helper", "--file", "src/billing/price.rs")],
  async (page) => {
    await open(page, "Lessons");
    await page.getByRole("link", { name: "rounds_to_cents" }).click();
    await page.locator(".tree").getByRole("link", { name: "Refunds reuse" }).click();
    await page.locator(".tree").getByRole("link", { name: "rounds_to_cents" }).waitFor();
  },
);

scenario(
  "the heat map wraps a long name between its words",
  (world) => play(world, "first", { ...ROUNDING, file: "src/quarterlyInvoiceRoundingAdjustment.integration.rs" }),
  async (page) => {
    await open(page, "Fragility");
    const linesOfParts = await page.locator(".tiles b").evaluate((name) =>
      [...name.childNodes].flatMap((part) => {
        const range = new Range();
        range.selectNode(part);
        return part instanceof Text ? [range.getClientRects().length] : [];
      }),
    );
    assert.deepEqual(linesOfParts, [1, 1, 1, 1, 1, 1]);
  },
);

const MARKUP = `<script>alert(1)</script><img src="/x" onerror="alert(2)">`;

scenario(
  "a script tag in stored text is shown as text",
  (world) => {
    world.engram("retain", MARKUP);
    claim(world, `Never trust ${MARKUP} here.`);
    play(world, "first", { ...ROUNDING, prompt: MARKUP, versions: ["before", MARKUP] });
  },
  async (page) => {
    const showsItAsText = async () => {
      await sees(page, MARKUP);
      assert.equal(await page.locator("main :is(script, img)").count(), 0);
    };
    await open(page, "Inbox").then(showsItAsText);
    for (const view of ["Memories", "Lessons", "Sessions"]) {
      await open(page, view).then(showsItAsText);
      await page.getByRole("link", { name: MARKUP }).last().click();
      await page.locator(".back").waitFor().then(showsItAsText);
    }
  },
);

/** @param {Page} page */
async function* everyView(page) {
  for (const name of await page.getByRole("navigation").getByRole("link").allInnerTexts()) {
    await open(page, name.replace(/\s*\d+$/, ""));
    yield name;
  }
}

scenario(
  "every view of an empty store says what to do, in commands that work as written",
  (world) => world.initGit(),
  async (page, world) => {
    const commands = [];
    for await (const view of everyView(page)) {
      assert.match(await page.locator(".empty p").innerText(), /engram |nothing to do|Type a prompt/, view);
      commands.push(...(await page.locator(".empty code").allInnerTexts()));
    }
    assert.ok(commands.length > 5);
    // The evaluation takes a while, and has its own test.
    for (const command of new Set(commands.filter((command) => command !== "engram eval run"))) {
      world.engram(...(command.match(/"[^"]*"|\S+/g) ?? []).slice(1).map((word) => word.replaceAll('"', "")));
    }
  },
);

/** A checkbox counts with its label. @param {Page} page */
const smallTargets = (page) =>
  page.locator("a[href], button, select, summary, label, [type=search]").evaluateAll((targets) =>
    targets
      .filter((target) => target.checkVisibility())
      .filter((target) => target.getBoundingClientRect().height < 40 || target.getBoundingClientRect().width < 40)
      .map((target) => target.outerHTML.slice(0, 120)),
  );

scenario(
  "every view fits a phone, and a finger",
  (world) => [learn(world), play(world, "second"), claim(world, `Never write ${"long".repeat(60)}.`)],
  async (page) => {
    await page.setViewportSize({ width: 360, height: 700 });
    const width = () => page.evaluate(() => document.documentElement.scrollWidth);
    for await (const view of everyView(page)) {
      assert.equal(await width(), 360, view);
      assert.deepEqual(await smallTargets(page), [], view);
      if (!(await page.locator(".row").count())) continue;
      await page.locator(".row").first().click();
      await page.locator(".back").waitFor();
      assert.equal(await width(), 360, `an item of ${view}`);
      assert.deepEqual(await smallTargets(page), [], `an item of ${view}`);
    }
  },
);

scenario("the theme follows the system until it is switched", learn, async (page) => {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(), light);
  await press(page, "Switch theme");
  await page.reload().then(() => drawn(page));
  assert.equal(await background(), light);
});

scenario("the token leaves the address, and a tab without it shows no data", learn, async (page) => {
  assert.doesNotMatch(page.url(), /token/);
  await page.reload();
  await sees(page, "Repeated failures");
  await page.evaluate(() => sessionStorage.clear());
  await page.reload();
  await sees(page, "This tab has no valid token");
});
