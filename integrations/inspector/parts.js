// The pieces that several views are made of.

import { Refusal } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { age, label, moment, sentence } from "./format.js";

/** @import { Child, Icon } from "./dom.js" */
/** @import { Schemas } from "../typescript/src/index.js" */

/**
 * What a view is given.
 * @typedef {object} Visit
 * @property {string} id The part of the address after the view's name.
 * @property {URLSearchParams} query
 * @property {AbortSignal} signal Ends when the view is left.
 * @property {() => Promise<void>} refresh Draws the view again, with fresh counts.
 */

/** @type {(view: string, query?: Record<string, string>) => string} */
export function address(view, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  return `#/${view}${given.size ? `?${given}` : ""}`;
}

/** @param {string} id */
export const memoryAddress = (id) => address(`${id.startsWith("les_") ? "lessons" : "memories"}/${id}`);

/** @type {(title: string, about: Child, ...controls: Child[]) => HTMLElement} */
export const heading = (title, about, ...controls) =>
  h("header", "heading", h("div", "", h("h1", "", title), h("div", "muted", about)), ...controls);

/** @type {(view: string, name: string) => HTMLElement} */
export const backTo = (view, name) => h("a", { class: "back", href: address(view) }, icon("back"), name);

/** @type {(title: string, ...content: Child[]) => HTMLElement} */
export const panel = (title, ...content) => h("section", "panel", h("h2", "", title), ...content);

/** @type {(text: string, tone?: string) => HTMLElement} */
export const badge = (text, tone = "") => h("span", `badge ${tone}`, text);

/** @param {string} at */
export const when = (at) => h("time", { datetime: at, title: moment(at) }, age(at));

/** Small facts in a line. @param {...Child} items */
export const facts = (...items) =>
  h(
    "div",
    "facts",
    items.flat().map((item) => (item instanceof Node ? item : item ? h("span", "", item) : null)),
  );

/** Text with its `quoted code` set as code. @param {string} text */
export function prose(text) {
  if (text.includes("``")) return [text];
  return text.split(/`([^`]+)`/).map((piece, at) => (at % 2 ? h("code", "", piece) : piece));
}

/** A path or a name that wraps between its parts. @param {string} name */
export const breakable = (name) =>
  name.split(/(?<=[/_])(?=.)|(?<=\w)(?=\.\w)|(?<=[a-z])(?=[A-Z])/).flatMap((part) => [part, h("wbr")]);

/** @type {(symbol: Icon, title: string, nextStep: string) => HTMLElement} */
export const empty = (symbol, title, nextStep) =>
  h("div", "empty", icon(symbol), h("h2", "", title), h("p", "muted", prose(nextStep)));

/** Only a state that is not the ordinary one gets a badge. */
export const standing = (/** @type {{ state: Schemas["State"], pinned: boolean, forgotten?: boolean }} */ memory) => [
  memory.forgotten && badge("Forgotten", "bad"),
  memory.pinned && badge("Pinned", "accent"),
  memory.state === "raw" && badge("In the inbox", "warn"),
  ["superseded", "contradicted", "archived"].includes(memory.state) && badge(label(memory.state)),
];

/** Links that choose one of a few values. */
export const tabs = (/** @type {[name: string, href: string, isChosen: boolean][]} */ choices) =>
  h(
    "div",
    "tabs",
    choices.map(([name, href, isChosen]) => h("a", { href, "aria-current": isChosen && "true" }, name)),
  );

/** @type {(name: string, value: string, about: string) => HTMLElement} */
export const figure = (name, value, about) =>
  h("section", "", h("h2", "", name), h("strong", "", value), h("p", "muted", about));

/** @type {(part: number, whole: number) => HTMLElement} */
export const meter = (part, whole) => h("span", { class: "meter", "--share": Math.min(1, part / (whole || 1)) });

/**
 * A list that grows a page at a time.
 * @param {(offset: number) => Promise<[rows: HTMLElement[], next: number | null | undefined]>} read
 * @param {HTMLElement} ifEmpty
 */
export async function pagedList(read, ifEmpty) {
  let [rows, next] = await read(0);
  if (!rows.length) return ifEmpty;
  const list = h("ul", "list", rows);
  const showMore = async () => {
    [rows, next] = await read(next ?? 0);
    list.append(...rows);
    more.hidden = !next;
  };
  const more = h("button", { class: "more", hidden: !next, click: attempt(showMore) }, "Show more");
  return h("div", "", list, more);
}

/** @type {(error: unknown) => Schemas["Problem"]} */
export function problemOf(error) {
  if (error instanceof Refusal) return error.problem;
  reportError(error);
  return { kind: "internal", cause: `the inspector failed: ${error}`, next_step: "Reload the page." };
}

export const notices = h("div", { class: "notices", role: "status" });

/** @type {(text: string, tone?: string) => void} */
export function notify(text, tone = "") {
  const notice = h("p", tone, prose(text));
  fill(notices, notice);
  setTimeout(() => notice.remove(), tone ? 10_000 : 4000);
}

/**
 * A listener that runs one at a time and tells the person when it fails.
 * @param {(event: Event) => Promise<unknown>} act
 */
export function attempt(act) {
  let isRunning = false;
  return async (/** @type {Event} */ event) => {
    event.preventDefault();
    if (isRunning) return;
    isRunning = true;
    try {
      await act(event);
    } catch (error) {
      const { cause, next_step } = problemOf(error);
      notify(`${sentence(cause)}. ${next_step}`, "bad");
    } finally {
      isRunning = false;
    }
  };
}

/** Whether a key press is meant for a field or the browser, and so is no shortcut. @param {KeyboardEvent} event */
export const isTyping = ({ target, ctrlKey, metaKey, altKey }) =>
  ctrlKey || metaKey || altKey || (target instanceof Element && target.matches("textarea, select, [type=search]"));
