// Triage of what waits for approval, by keyboard and in bulk. A ruled item keeps its place, with a way to undo it.

import { attempt, isTyping, notify, problemOf } from "../actions.js";
import { call, scope } from "../api.js";
import { fill, h } from "../dom.js";
import { clip, count, label } from "../format.js";
import { badge, empty, facts, heading, memoryAddress, owner, prose, when } from "../parts.js";
import { kindName } from "./memories.js";

/** @import { Visit } from "../parts.js" */
/** @import { Schemas } from "../../typescript/src/index.js" */
/** @typedef {{ item: Schemas["MemoryRecord"], node: HTMLElement, box: HTMLInputElement, slot: HTMLElement }} Row */
/** @typedef {(typeof RULINGS)[number] | typeof UNDO} Ruling */

const PAGE = 100;
export const RULINGS = /** @type {const} */ ([
  { action: "approve", key: "a", done: "Approved", style: "primary" },
  { action: "reject", key: "r", done: "Rejected", style: "" },
  { action: "archive", key: "e", done: "Archived", style: "" },
]);
const UNDO = /** @type {const} */ ({ action: "undo", key: "u", done: "Back in the inbox:", style: "" });
const KEYS = [
  ["j k", "move"],
  ["x", "select"],
  ["a r e", "rule"],
  ["u", "undo"],
  ["o", "open"],
];

/** @param {Visit} visit */
export async function inbox({ signal, refresh, recount, repository, kept }) {
  const { items, next_offset } = await call("get", "/v1/inbox", { scope: scope(), limit: PAGE });
  const title = heading("Inbox", "No agent is told any of this until you approve it.");
  if (!items.length) {
    const about =
      "An agent’s own claims, other people’s lessons and risky fixes will wait here. There is nothing to do.";
    return [title, empty("inbox", "The inbox is empty", about)];
  }

  /** @type {Row[]} */
  const rows = items.map((item) => {
    const checked = kept.selection?.includes(item.id);
    const box = h("input", { type: "checkbox", "aria-label": item.content, checked, change: update });
    const slot = h("div", "actions");
    const click = () => ((kept.cursor = item.id), update());
    return { item, box, slot, node: h("li", { click }, h("label", "", box), described(item, repository, slot)) };
  });
  /** @type {HTMLInputElement} */
  const all = h("input", { type: "checkbox", "aria-label": "Select all", change: () => selectAll(all.checked) });
  const summary = h("span", "muted");
  const more = h("button", { class: "more", click: attempt(refresh) }, "Show what else waits");
  const waiting = () => rows.filter(({ box }) => !box.disabled);
  const selected = () => waiting().filter(({ box }) => box.checked);
  const cursor = () =>
    Math.max(
      0,
      rows.findIndex(({ item }) => item.id === kept.cursor),
    );
  /** Each ruling's rows, the latest last. @type {Row[][]} */
  const ruled = [];

  function update() {
    const [chosen, left] = [selected().length, waiting().length];
    kept.selection = selected().map(({ item }) => item.id);
    all.checked = chosen > 0 && chosen === left;
    all.indeterminate = chosen > 0 && !all.checked;
    fill(summary, chosen ? `${chosen} selected` : `${next_offset ? "The latest " : ""}${count(left, "item")}`);
    for (const button of bulk) button.disabled = !chosen;
    rows.forEach(({ node }, at) => (node.ariaCurrent = at === cursor() ? "true" : null));
    more.hidden = !next_offset || left === rows.length;
  }

  /** @param {Row | undefined} row */
  function moveTo(row) {
    kept.cursor = row?.item.id ?? kept.cursor;
    row?.node.scrollIntoView({ block: "nearest" });
    update();
  }

  /** @param {boolean} checked */
  function selectAll(checked) {
    for (const { box } of waiting()) box.checked = checked;
    update();
  }

  /** @type {(ruling: Ruling, name: string, targets: () => Row[]) => HTMLButtonElement} */
  const button = (ruling, name, targets) =>
    h("button", { class: ruling.style, click: attempt(() => rule(ruling, targets())) }, name);

  /** @type {(row: Row, verdict?: string) => void} */
  function show(row, verdict) {
    [row.box.checked, row.box.disabled] = [row.box.checked && !verdict, Boolean(verdict)];
    row.node.classList.toggle("ruled", Boolean(verdict));
    const buttons = (verdict ? [UNDO] : RULINGS).map((ruling) => button(ruling, label(ruling.action), () => [row]));
    fill(row.slot, verdict && badge(verdict, "accent"), buttons);
  }

  /** @type {(ruling: Ruling, targets: Row[]) => Promise<void>} */
  async function rule({ action, done }, targets) {
    const [first] = targets;
    if (!first) return;
    const ids = targets.map(({ item }) => item.id);
    const result = await call("patch", "/v1/inbox", { action, ids }).catch(async (error) => {
      // Somebody else has dealt with an item. Without it, the same selection can be ruled on.
      if (["conflict", "not_found"].includes(problemOf(error).kind)) await refresh();
      throw error;
    });
    for (const row of targets) {
      const state = result.items.find(({ id }) => id === row.item.id)?.state;
      const hasLost = state === "superseded" || state === "contradicted";
      show(row, action === "undo" ? undefined : hasLost ? "Approved, but a newer memory takes its place" : done);
    }
    if (action !== "undo") ruled.push(targets);
    kept.cursor = (rows.slice(cursor()).find(({ box }) => !box.disabled) ?? waiting().at(-1) ?? first).item.id;
    update();
    const others = targets.length > 1 ? ` and ${targets.length - 1} more` : "";
    notify(`${done} “${clip(first.item.content)}”${others}.`);
    await recount();
  }
  const bulk = RULINGS.map((ruling) => button(ruling, `${label(ruling.action)} selected`, selected));

  /** The selection or else the item under the cursor, which is only brought into view if it was out of sight. */
  function aimedAt() {
    const row = rows[cursor()];
    if (selected().length || !row || row.box.disabled) return selected();
    const { top, bottom } = row.node.getBoundingClientRect();
    if (bottom > toolbar.getBoundingClientRect().bottom && top < innerHeight) return [row];
    moveTo(row);
    return [];
  }

  /** @type {Record<string, () => unknown>} */
  const moves = {
    j: () => moveTo(rows[cursor() + 1]),
    ArrowDown: () => moveTo(rows[cursor() + 1]),
    k: () => moveTo(rows[cursor() - 1]),
    ArrowUp: () => moveTo(rows[cursor() - 1]),
    x: () => rows[cursor()]?.box.click(),
    "*": () => all.click(),
    Escape: () => selectAll(false),
    o: () => rows[cursor()]?.node.querySelector("a")?.click(),
  };
  const ruleByKey = attempt(async (event) => {
    const ruling = RULINGS.find(({ key }) => key === /** @type {KeyboardEvent} */ (event).key);
    await (ruling ? rule(ruling, aimedAt()) : rule(UNDO, ruled.pop()?.filter(({ box }) => box.disabled) ?? []));
  });
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (isTyping(event) || !all.isConnected) return;
    // A key that is held down must not rule on items that were never read.
    if (!event.repeat && [...RULINGS, UNDO].some(({ key }) => key === event.key)) return void ruleByKey(event);
    if (moves[event.key]) event.preventDefault();
    moves[event.key]?.();
  }
  addEventListener("keydown", onKey, { signal });

  const help = KEYS.map(([keys = "", does]) =>
    h(
      "span",
      "",
      keys.split(" ").map((key) => h("kbd", "", key)),
      does,
    ),
  );
  const toolbar = h("div", "triage", h("label", "", all, summary), h("div", "keys", help), h("div", "actions", bulk));
  for (const row of rows) show(row);
  update();
  const nodes = rows.map(({ node }) => node);
  return [title, toolbar, h("ul", "list inbox", nodes), more];
}

/**
 * All of the text is shown, since that is what an approval is given for.
 * @type {(item: Schemas["MemoryRecord"], repository: string, actions: HTMLElement) => HTMLElement}
 */
const described = (item, repository, actions) =>
  h(
    "div",
    "stack",
    h("p", "text", prose(item.content)),
    ...(item.lesson?.told_as ?? []).map((line) => h("p", "text", prose(`Told as: ${line}`))),
    facts(
      badge(kindName(item.kind)),
      owner(item, repository),
      `Waits because ${item.reason ?? "only an agent’s word backs it"}`,
      when(item.created_at),
      h("a", { class: "link", href: memoryAddress(item.id) }, "Open"),
    ),
    actions,
  );
