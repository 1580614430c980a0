// The inbox in headless Chromium: no slip rules on the wrong item, and each ruling can be undone.

import assert from "node:assert/strict";

import { drawn } from "./browser.js";
import { claim, inState, open, pending, press, scenario, sees } from "./scenario.js";

/** @import { Page } from "playwright-core" */
/** @import { World } from "./world.js" */

/** The inbox shows them in this order. */
const [DELTA, GAMMA, BETA, ALPHA] = [
  "Never delete delta.",
  "Never rename gamma.",
  "Never skip beta.",
  "Never edit alpha.",
];

/** @param {World} world */
const four = (world) => claim(world, ALPHA, BETA, GAMMA, DELTA);

/** @param {World} world */
const many = (world) => claim(world, ...Array.from({ length: 14 }, (_, at) => `Never touch the w${at}x${at} module.`));

/** @type {(page: Page, keys: string) => Promise<void>} */
async function type(page, keys) {
  for (const key of keys) await page.keyboard.press(key);
}

scenario("a double click rules on one item, which is named and can be undone", four, async (page, world) => {
  await open(page, "Inbox");
  await page.getByRole("button", { name: "Approve", exact: true }).first().dblclick({ delay: 150 });
  await sees(page, `Approved “${DELTA}”`);
  assert.deepEqual(inState(world, "active"), [DELTA]);
  await press(page, "Undo");
  await sees(page, `Back in the inbox: “${DELTA}”`);
  assert.equal(inState(world, "raw").length, 4);
});

scenario("keys rule on a selection and take the ruling back", four, async (page, world) => {
  await open(page, "Inbox");
  await type(page, "jxjjxr");
  await sees(page, `Rejected “${GAMMA}” and 1 more.`);
  assert.deepEqual(inState(world, "archived"), [GAMMA, ALPHA]);
  await page.locator("nav .count").getByText("2").waitFor();
  await type(page, "u");
  await sees(page, "Back in the inbox");
  await page.locator("nav .count").getByText("4").waitFor();
  await type(page, "*a");
  await sees(page, "and 3 more");
  assert.equal(inState(world, "active").length, 4);
});

scenario("with nothing ticked, no button and no key rules on an item off screen", many, async (page, world) => {
  await open(page, "Inbox");
  assert.ok(await page.getByRole("button", { name: "Approve selected" }).isDisabled());
  await page.locator(".inbox > li").last().scrollIntoViewIfNeeded();
  await type(page, "a");
  await page.waitForFunction(() => scrollY < 200);
  assert.deepEqual(inState(world, "active"), []);
});

scenario(
  "Back returns to the cursor and the selection, and an item's page has each ruling",
  four,
  async (page, world) => {
    await open(page, "Inbox");
    await type(page, "jxjo");
    await page.getByRole("heading", { name: "Rule", level: 1 }).waitFor();
    for (const name of ["Approve", "Reject", "Archive"]) {
      await press(page, name);
      await page.getByRole("button", { name: "Undo ruling" }).waitFor();
      assert.equal(inState(world, "raw").length, 3);
      await press(page, "Undo ruling");
      await page.getByRole("button", { name: "Reject" }).waitFor();
    }
    await page.goBack();
    await sees(page, "1 selected");
    assert.ok(await page.getByRole("checkbox", { name: GAMMA }).isChecked());
    assert.match(await page.locator(".inbox > [aria-current]").innerText(), /skip beta/);
  },
);

scenario(
  "the keys work after a switch of repository",
  (world) => world.engram("observe", ALPHA, "--kind", "assistant", "--scope", "mobile"),
  async (page, world) => {
    await open(page, "Inbox");
    await page.getByLabel("Scope").focus();
    await page.getByLabel("Scope").selectOption("mobile");
    await sees(page, ALPHA).then(() => drawn(page));
    await type(page, "a");
    await sees(page, `Approved “${ALPHA}”`);
    assert.equal(world.engram("rules", "--scope", "mobile").rules.length, 1);
  },
);

scenario(
  "an item that was dealt with elsewhere leaves the list, and the rest can be ruled on",
  four,
  async (page, world) => {
    await open(page, "Inbox");
    world.engram("inbox", "reject", world.engram("inbox").items[1].id);
    await type(page, "*a");
    await sees(page, "not in the inbox");
    assert.deepEqual(inState(world, "active"), []);
    await sees(page, "3 selected");
    await press(page, "Approve selected");
    await sees(page, "and 2 more");
    assert.deepEqual(inState(world, "archived"), [GAMMA]);
  },
);

scenario(
  "in a bulk approval the newer claim stays, and the older says so",
  (world) =>
    claim(world, ...[8080, 9090].map((port) => `We decided that the staging API gateway listens on port ${port}.`)),
  async (page, world) => {
    await open(page, "Inbox");
    await type(page, "*a");
    await sees(page, "a newer memory takes its place");
    assert.match(inState(world, "active").join(), /^[^,]*9090\.$/);
  },
);

scenario("keys pressed during a request wait for it, and undo returns the cursor", four, async (page, world) => {
  await open(page, "Inbox");
  const { promise: typed, resolve } = pending();
  await page.route("**/v1/inbox", (route) => typed.then(() => route.continue()));
  await type(page, "aur");
  resolve();
  await sees(page, `Rejected “${DELTA}”`);
  assert.deepEqual([inState(world, "archived"), inState(world, "active")], [[DELTA], []]);
});

scenario("a ruling can be undone after Back, and after a request that failed", four, async (page, world) => {
  await open(page, "Inbox");
  await type(page, "ao");
  await page.getByRole("heading", { name: "Rule", level: 1 }).waitFor();
  await page.goBack();
  await page.getByRole("button", { name: "Undo", exact: true }).waitFor();
  const error = { kind: "busy", cause: "the store is busy", next_step: "Try again." };
  await page.route("**/v1/inbox", (route) => route.fulfill({ status: 409, json: { error } }), { times: 1 });
  await type(page, "u");
  await sees(page, "The store is busy");
  await type(page, "u");
  await sees(page, `Back in the inbox: “${DELTA}”`);
  assert.equal(inState(world, "raw").length, 4);
});

scenario(
  "an approved claim says when a later approval replaces it",
  (world) =>
    claim(world, ...[15, 16].map((version) => `We decided that the staging database runs PostgreSQL ${version}.`)),
  async (page) => {
    await open(page, "Inbox");
    await type(page, "jaa");
    const older = page.locator(".inbox > li", { hasText: "PostgreSQL 15" });
    await older.getByText("a newer memory takes its place").waitFor();
    await type(page, "u");
    await older.getByText("Approved", { exact: true }).waitFor();
  },
);

scenario(
  "every item of a long inbox can be reached",
  (world) => {
    const notes = Array.from({ length: 130 }, (_, at) => JSON.stringify({ content: `Invoice q${at}z is special` }));
    world.engram("import", world.write("notes.jsonl", notes.join("\n")), "--apply");
  },
  async (page) => {
    await open(page, "Inbox");
    await type(page, "r");
    await sees(page, "Rejected “");
    await press(page, "Show more");
    await sees(page, "129 items");
    assert.equal(await page.locator(".inbox > li").count(), 130);
  },
);

scenario(
  "on a phone the bulk bar waits for a selection, a notice fits, and namesakes are told apart",
  (world) => {
    for (const scope of ["work/app", "home/app"])
      world.engram("observe", `Never edit ${"very_long_".repeat(12)}name.`, "--kind", "assistant", "--scope", scope);
  },
  async (page) => {
    await page.setViewportSize({ width: 360, height: 700 });
    await page.getByLabel("Scope").selectOption("work/app");
    await page.waitForURL(/work/).then(() => drawn(page));
    await open(page, "Inbox");
    await page.locator(".inbox").getByText("work/app").waitFor();
    assert.ok(await page.getByRole("button", { name: "Approve selected" }).isHidden());
    await page.getByLabel("Select all").check();
    await press(page, "Approve selected");
    const notice = await page
      .locator(".notices p")
      .evaluate((it) => [it.scrollWidth - it.clientWidth, it.getBoundingClientRect().right <= 360]);
    assert.deepEqual(notice, [0, true]);
  },
);
