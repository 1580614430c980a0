// What the browser tests share: a page on a real server, and the steps that most of them take.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { drawn, launch } from "./browser.js";
import { play } from "./demo.js";
import { World } from "./world.js";

/** @import { Page } from "playwright-core" */

const browser = await launch();
after(() => browser.close());

/**
 * Each of these also fails on any error in the page, breach of its content policy or request to another site.
 * @param {string} name
 * @param {(world: World) => unknown} prepare
 * @param {(page: Page, world: World) => Promise<void>} check
 */
export const scenario = (name, prepare, check) =>
  test(name, async (context) => {
    const [world, page] = [new World(), await browser.newPage({ timezoneId: "UTC" })];
    context.after(() => page.close().then(() => world.close()));
    prepare(world);
    const { url, inspector } = await world.serve();
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => faults.push(`a dialog: ${dialog.message()}`));
    page.on("request", (request) => request.url().startsWith(`${url}/`) || faults.push(request.url()));
    page.on(
      "console",
      (line) => line.type() === "error" && !/status of 40[019]/.test(line.text()) && faults.push(line.text()),
    );
    await page.clock.setFixedTime(world.now);
    await page.goto(inspector);
    await drawn(page);
    await check(page, world);
    assert.deepEqual(faults, []);
  });

/** @type {(page: Page, name: string) => Promise<void>} */
export async function open(page, name) {
  await page.getByRole("navigation").getByRole("link", { name }).click();
  await page.getByRole("heading", { name, level: 1 }).waitFor();
  await drawn(page);
}

/** @type {(page: Page, name: string) => Promise<void>} */
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

/** @type {(page: Page, text: string) => Promise<void>} */
export const sees = (page, text) => page.getByText(text).first().waitFor();

/** @param {World} world */
export const learn = (world) => play(world, "first");

/** @type {(world: World, ...texts: string[]) => unknown} */
export const claim = (world, ...texts) => texts.map((text) => world.engram("observe", text, "--kind", "assistant"));

/** @type {(world: World, state: string) => string[]} */
export const inState = (world, state) =>
  world
    .engram("memories", "--state", state)
    .memories.map((/** @type {{ content: string }} */ memory) => memory.content);

/** A promise, and the function that fulfils it. */
export function pending() {
  let resolve = () => {};
  /** @type {Promise<void>} */
  const promise = new Promise((done) => (resolve = done));
  return { promise, resolve };
}
