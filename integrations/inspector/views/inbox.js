// Triage of what waits for approval, by keyboard and in bulk.

import { call, scope } from "../api.js";
import { fill, h } from "../dom.js";
import { count, label } from "../format.js";
import { attempt, badge, empty, facts, heading, isTyping, memoryAddress, notify, prose, when } from "../parts.js";

/** @import { Visit } from "../parts.js" */
/** @import { Schemas } from "../../typescript/src/index.js" */

const PAGE = 100;
const RULINGS = /** @type {const} */ ([
  { action: "approve", key: "a", done: "Approved", style: "primary" },
  { action: "reject", key: "r", done: "Rejected", style: "" },
  { action: "archive", key: "e", done: "Archived", style: "" },
]);
const KEYS = [
  ["j k", "move"],
  ["x", "select"],
  ["*", "select all"],
  ["o", "open"],
];

/** Outlives a redraw, so that the next item takes the place of the one just ruled on. */
let resumeAt = 0;

/** @param {Visit} visit */
export async function inbox({ signal, refresh }) {
  const { items, next_offset } = await call("get", "/v1/inbox", { scope: scope(), limit: PAGE });
  const title = heading("Inbox", "No agent is told any of this until you approve it.");
  if (!items.length) {
    const about =
      "An agent’s own claims, other people’s lessons and risky fixes will wait here. There is nothing to do.";
    return [title, empty("inbox", "The inbox is empty", about)];
  }

  let cursor = Math.min(resumeAt, items.length - 1);
  resumeAt = 0;
  const boxes = items.map(({ content }) => h("input", { type: "checkbox", "aria-label": content, change: update }));
  const rows = items.map((item, at) => h("li", { click: () => moveTo(at) }, boxes[at], described(item)));
  /** @type {HTMLInputElement} */
  const all = h("input", { type: "checkbox", "aria-label": "Select all", change: () => selectAll(all.checked) });
  const summary = h("span", "muted");
  const selected = () => items.filter((_, at) => boxes[at]?.checked);

  function update() {
    const chosen = selected().length;
    all.checked = chosen === items.length;
    all.indeterminate = chosen > 0 && !all.checked;
    fill(summary, chosen ? `${chosen} selected` : `${next_offset ? "The latest " : ""}${count(items.length, "item")}`);
    rows.forEach((row, at) => (row.ariaCurrent = at === cursor ? "true" : null));
  }

  /** @param {number} at */
  function moveTo(at) {
    cursor = Math.max(0, Math.min(at, items.length - 1));
    rows[cursor]?.scrollIntoView({ block: "nearest" });
    update();
  }

  /** @param {boolean} checked */
  function selectAll(checked) {
    for (const box of boxes) box.checked = checked;
    update();
  }

  /** Rules on the selection or, without one, on the item under the cursor. */
  const rule = async (/** @type {(typeof RULINGS)[number]} */ { action, done }) => {
    const ids = (selected().length ? selected() : items.slice(cursor, cursor + 1)).map((item) => item.id);
    await call("patch", "/v1/inbox", { action, ids });
    resumeAt = items.slice(0, cursor).filter((item) => !ids.includes(item.id)).length;
    await refresh();
    notify(`${done} ${count(ids.length, "item")}.`);
  };
  const buttons = RULINGS.map((ruling) => {
    const attributes = { class: ruling.style, "aria-keyshortcuts": ruling.key, click: attempt(() => rule(ruling)) };
    return h("button", attributes, label(ruling.action), h("kbd", { "aria-hidden": "true" }, ruling.key));
  });

  /** @type {Record<string, () => void>} */
  const shortcuts = {
    j: () => moveTo(cursor + 1),
    ArrowDown: () => moveTo(cursor + 1),
    k: () => moveTo(cursor - 1),
    ArrowUp: () => moveTo(cursor - 1),
    x: () => boxes[cursor]?.click(),
    "*": () => all.click(),
    Escape: () => selectAll(false),
    o: () => rows[cursor]?.querySelector("a")?.click(),
  };
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    // A key that is held down must not rule on items that were never seen.
    const button = event.repeat ? undefined : buttons[RULINGS.findIndex(({ key }) => key === event.key)];
    const act = button ? () => button.click() : shortcuts[event.key];
    if (!act || isTyping(event) || !all.isConnected) return;
    event.preventDefault();
    act();
  }
  addEventListener("keydown", onKey, { signal });

  update();
  const help = KEYS.map(([keys = "", does]) =>
    h(
      "span",
      "",
      keys.split(" ").map((key) => h("kbd", "", key)),
      does,
    ),
  );
  return [
    title,
    h("div", "triage", h("label", "", all, summary), h("div", "keys", help), h("div", "actions", buttons)),
    h("ul", "list inbox", rows),
  ];
}

/** All of the text is shown, since that is what an approval is given for. @param {Schemas["MemoryRecord"]} item */
const described = (item) =>
  h(
    "div",
    "stack",
    h("p", "text", prose(item.content)),
    ...(item.lesson?.told_as ?? []).map((line) => h("p", "text", prose(`Told as: ${line}`))),
    facts(
      badge(label(item.kind)),
      `Waits because ${item.reason ?? "only an agent’s word backs it"}`,
      when(item.created_at),
      h("a", { class: "link", href: memoryAddress(item.id) }, "Open"),
    ),
  );
