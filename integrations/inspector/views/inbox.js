// Triage of what waits for approval, by keyboard and in bulk. A ruled item keeps its place, with a way to undo it.

import { attempt, complain, isOutdated, isTyping, notify } from "../actions.js";
import { call, scope } from "../api.js";
import { fill, h } from "../dom.js";
import { clip, count, label } from "../format.js";
import { badge, empty, facts, heading, memoryAddress, owner, prose, when } from "../parts.js";
import { kindName } from "./memories.js";

/** @import { Visit } from "../parts.js" */
/** @import { Schemas } from "../../typescript/src/index.js" */
/** @typedef {{ item: Schemas["MemoryRecord"], node: HTMLElement, box: HTMLInputElement, slot: HTMLElement, verdict?: string }} Row */
/** @typedef {(typeof RULINGS)[number] | typeof UNDO} Ruling */

const PAGE = 100;
export const RULINGS = /** @type {const} */ ([
  { action: "approve", key: "a", done: "Approved", style: "primary" },
  { action: "reject", key: "r", done: "Rejected", style: "" },
  { action: "archive", key: "e", done: "Archived", style: "" },
]);
const UNDO = /** @type {const} */ ({ action: "undo", key: "u", done: "Back in the inbox:", style: "" });
const REPLACED = "Approved, but a newer memory takes its place";
const KEYS = [
  ["j k", "move"],
  ["x", "select"],
  ["a r e", "rule"],
  ["u", "undo"],
  ["o", "open"],
];

/** @type {(offset: number) => Promise<Schemas["Items"]>} */
const readPage = (offset) => call("get", "/v1/inbox", { scope: scope(), limit: PAGE, offset });

/** @param {Visit} visit */
export async function inbox({ signal, refresh, recount, repository, kept }) {
  /** @type {Schemas["MemoryRecord"][]} */
  const items = [];
  /** @type {number | null | undefined} */
  let next = 0;
  do {
    const page = await readPage(next);
    items.push(...page.items);
    if (page.team_news) notify(page.team_news, "accent");
    next = page.next_offset;
  } while (next && items.length < (kept.rows ?? 0));
  const earlier = (kept.ruled ?? []).filter(({ item }) => items.every(({ id }) => id !== item.id));
  for (const { item, place } of earlier) items.splice(place, 0, item);
  const rulings = (kept.rulings ??= []);
  const title = heading("Inbox", "All that waits for your approval.");
  if (!items.length) {
    const about =
      "An agent’s own claims, other people’s lessons and risky fixes will wait here. There is nothing to do.";
    return [title, empty("inbox", "The inbox is empty", about)];
  }

  /** @type {(item: Schemas["MemoryRecord"]) => Row} */
  function rowOf(item) {
    const checked = kept.selection?.includes(item.id);
    const box = h("input", { type: "checkbox", "aria-label": item.content, checked, change: update });
    const slot = h("div", "actions");
    const click = () => ((kept.cursor = item.id), update());
    return { item, box, slot, node: h("li", { click }, h("label", "", box), described(item, repository, slot)) };
  }
  const rows = items.map(rowOf);
  const list = h(
    "ul",
    "list inbox",
    rows.map(({ node }) => node),
  );
  /** @type {HTMLInputElement} */
  const all = h("input", { type: "checkbox", "aria-label": "Select all", change: () => selectAll(all.checked) });
  const summary = h("span", "muted");
  const more = h("button", { class: "more", click: attempt(showMore) }, "Show more");
  const waiting = () => rows.filter(({ box }) => !box.disabled);
  const selected = () => waiting().filter(({ box }) => box.checked);
  const cursor = () =>
    Math.max(
      0,
      rows.findIndex(({ item }) => item.id === kept.cursor),
    );

  async function showMore() {
    // Those that were ruled on have left the server's list.
    const page = await readPage(waiting().length);
    const added = page.items.filter(({ id }) => rows.every(({ item }) => item.id !== id)).map(rowOf);
    for (const row of added) show(row);
    rows.push(...added);
    list.append(...added.map(({ node }) => node));
    [next, kept.rows] = [page.next_offset, waiting().length];
    update();
  }

  function update() {
    const [chosen, left] = [selected().length, waiting().length];
    kept.selection = selected().map(({ item }) => item.id);
    all.checked = chosen > 0 && chosen === left;
    all.indeterminate = chosen > 0 && !all.checked;
    fill(summary, chosen ? `${chosen} selected` : `${next ? "The latest " : ""}${count(left, "item")}`);
    for (const button of bulk) button.disabled = !chosen;
    rows.forEach(({ node }, at) => (node.ariaCurrent = at === cursor() ? "true" : null));
    kept.ruled = rows.flatMap(({ item, verdict }, place) => (verdict ? [{ item, verdict, place }] : []));
    toolbar.classList.toggle("selecting", chosen > 0);
    more.hidden = !next;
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
    row.verdict = verdict;
    row.node.classList.toggle("ruled", Boolean(verdict));
    const offered = !verdict ? RULINGS : canUndo(row) ? [UNDO] : [];
    const buttons = offered.map((ruling) => button(ruling, label(ruling.action), () => [row]));
    fill(row.slot, verdict && badge(verdict, "accent"), buttons);
  }

  /** @type {(ruling: Ruling, targets: Row[]) => Promise<void>} */
  async function rule({ action, done }, targets) {
    const [first] = targets;
    if (!first) return;
    const ids = targets.map(({ item }) => item.id);
    const versions = action === "undo" ? [] : targets.map(({ item }) => item.version);
    const result = await call("patch", "/v1/inbox", { action, ids, versions }).catch(async (error) => {
      // Somebody else has dealt with an item, or reworded it. The list is drawn again as it is now.
      if (isOutdated(error)) await refresh();
      throw error;
    });
    for (const { id, state } of [...result.items, ...(result.affected ?? [])]) {
      const row = rows.find(({ item }) => item.id === id);
      const hasLost = state === "superseded" || state === "contradicted";
      if (row && ids.includes(id)) show(row, action === "undo" ? undefined : hasLost ? REPLACED : done);
      else if (row?.verdict) show(row, hasLost ? REPLACED : "Approved");
    }
    if (action === "undo") {
      moveTo(first);
    } else {
      rulings.push(ids);
      kept.cursor = (rows.slice(cursor()).find(({ box }) => !box.disabled) ?? waiting().at(-1) ?? first).item.id;
      update();
    }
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
  /** The rows of the latest ruling that still stands. */
  function lastRuled() {
    const standing = (/** @type {string[]} */ ids) =>
      rows.filter(({ item, verdict }) => verdict && ids.includes(item.id));
    return rulings.map(standing).findLast((ruled) => ruled.length > 0) ?? [];
  }

  /** @param {string} key */
  async function obey(key) {
    const ruling = RULINGS.find((it) => it.key === key);
    if (ruling) return rule(ruling, aimedAt());
    if (key !== UNDO.key) return moves[key]?.();
    if (lastRuled().every(canUndo)) return rule(UNDO, lastRuled());
    notify("That ruling was on a rule already in use. Open the rule to restore or forget it.");
  }

  /** Keys that are pressed during a request wait for it. A failure drops them. @type {string[]} */
  const pressed = [];
  /** @param {KeyboardEvent} event */
  async function onKey(event) {
    // A key that is held down must not rule on items that were never read.
    const isRuling = !event.repeat && [...RULINGS, UNDO].some(({ key }) => key === event.key);
    if (isTyping(event) || !all.isConnected || !(isRuling || moves[event.key])) return;
    event.preventDefault();
    if (pressed.push(event.key) > 1) return;
    try {
      for (const key of pressed) if (!signal.aborted) await obey(key);
    } catch (error) {
      complain(error);
    }
    pressed.length = 0;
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
  for (const row of rows) show(row, earlier.find(({ item }) => item.id === row.item.id)?.verdict);
  update();
  return [title, toolbar, list, more];
}

/** A rule that was in use while it waited has no earlier state to return to. @param {Row} row */
const canUndo = ({ item }) => item.state === "raw";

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
