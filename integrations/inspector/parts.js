// The pieces that several views are made of.

import { scope } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { age, distinctEnd, label, moment } from "./format.js";

/** @import { Child, Icon } from "./dom.js" */
/** @import { Schemas } from "../typescript/src/index.js" */

/**
 * What a view is given.
 * @typedef {object} Visit
 * @property {string} id The part of the address after the view's name.
 * @property {URLSearchParams} query
 * @property {AbortSignal} signal Ends when the view is left.
 * @property {() => Promise<void>} refresh Draws the view again, unless it has been left.
 * @property {() => Promise<void>} recount Brings the count beside the inbox up to date.
 * @property {string} repository The name of the scope that is being looked at.
 * @property {Kept} kept
 */

/**
 * What a view gets back when Back or Forward returns to it. None of it is in the address.
 * @typedef {object} Kept
 * @property {number} [scroll]
 * @property {number} [rows] How many rows of a list were loaded.
 * @property {string} [cursor]
 * @property {string[]} [selection]
 * @property {string} [prompt]
 * @property {Set<string>} [unfolded]
 * @property {{ item: Schemas["MemoryRecord"], verdict: string, place: number }[]} [ruled] Inbox items that keep their row.
 * @property {string[][]} [rulings] The ids of each ruling in the inbox, the latest last.
 */

/** The name of every scope. @type {string[]} */
export const scopeNames = [];

/** The address, with its filters, at which each list was last seen, by its bare address. @type {Map<string, string>} */
export const filteredLists = new Map();

/** @type {(view: string, query?: Record<string, string>) => string} */
export function address(view, query = {}) {
  const given = new URLSearchParams(Object.entries({ scope: scope() ?? "", ...query }).filter(([, value]) => value));
  return `#/${view}${given.size ? `?${given}` : ""}`;
}

/** @param {string} id */
export const memoryAddress = (id) => address(`${id.startsWith("les_") ? "lessons" : "memories"}/${id}`);

/** @type {(title: string, about: Child, ...controls: Child[]) => HTMLElement} */
export const heading = (title, about, ...controls) =>
  h("header", "heading", h("div", "", h("h1", "", title), h("div", "muted", about)), ...controls);

/** @type {(view: string, name: string) => HTMLElement} */
export const backTo = (view, name) =>
  h("a", { class: "back", href: filteredLists.get(address(view)) ?? address(view) }, icon("back"), name);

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

/** Names with their values, without those that have none. @param {[string, Child][]} lines */
export const terms = (lines) =>
  h(
    "dl",
    "",
    lines.flatMap(([name, value]) => (value ? [h("dt", "", name), h("dd", "", value)] : [])),
  );

/** Only a state that is not the ordinary one gets a badge. */
export const standing = (/** @type {{ state: Schemas["State"], pinned: boolean, forgotten?: boolean }} */ memory) => [
  memory.forgotten && badge("Forgotten", "bad"),
  memory.pinned && badge("Pinned", "accent"),
  memory.state === "raw" && badge("In the inbox", "warn"),
  ["superseded", "contradicted", "archived"].includes(memory.state) && badge(label(memory.state)),
];

/** Whose memory it is. @type {(memory: { global: boolean }, repository: string) => HTMLElement} */
export const owner = ({ global }, repository) =>
  global ? badge("Global", "accent") : h("span", { title: repository }, distinctEnd(repository, scopeNames));

/** Text that shows its first lines, and the rest on request. @type {(style: string, text: string, content?: Child) => Child} */
export function foldable(style, text, content = text) {
  const isLong = text.length > 240 || text.split("\n").length > 4;
  const shown = h("p", `${style}${isLong ? " clamp long" : ""}`, content);
  const toggle = () => fill(button, shown.classList.toggle("clamp") ? "Show all" : "Show less");
  /** @type {HTMLElement} */
  const button = h("button", { class: "link unfold", click: toggle }, "Show all");
  return isLong ? [shown, button] : shown;
}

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
