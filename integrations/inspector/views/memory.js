// One memory in full, and what can be done to it.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { count, label, number, shortId } from "../format.js";
import { address, attempt, backTo, breakable, facts, heading, notify, panel, prose, standing, when } from "../parts.js";
import { story } from "../story.js";
import { neighbours } from "./neighbours.js";

/** @import { Child } from "../dom.js" */
/** @import { Visit } from "../parts.js" */
/** @import { Schemas } from "../../typescript/src/index.js" */
/** @typedef {Schemas["Inspected"]} Memory */

const CHANGES_SHOWN = 6;

/** @param {Visit} visit */
export async function memory({ id, refresh }) {
  const memory = await call("get", "/v1/memories/{id}", { id });
  const { lesson, steps } = memory;
  const editor = h("div", "slot");
  const about = facts(h("span", "mono", shortId(memory.id)), standing(memory));
  const title = heading(lesson ? "Lesson" : label(memory.kind), about, actions(memory, editor, refresh));
  const body = h(
    "section",
    "panel",
    lesson && steps ? story(lesson, steps) : h("p", "text lead", prose(memory.content)),
  );
  return [
    lesson ? backTo("lessons", "Lessons") : backTo("memories", "Memories"),
    title,
    whyUnused(memory),
    h(
      "div",
      "with-margin",
      h("div", "stack wide", editor, body, memory.forgotten ? null : await neighbours(memory.id)),
      h("div", "stack wide", record(memory), tags(memory), changes(memory)),
    ),
  ];
}

/** @param {Memory} memory */
function whyUnused({ forgotten, reason }) {
  if (forgotten) return h("p", "callout", "No agent is told this, and no search finds it, until you restore it.");
  return reason && h("p", "callout", "Not in use: ", prose(reason), ".");
}

/** @type {(memory: Memory, editor: HTMLElement, refresh: Visit["refresh"]) => HTMLElement} */
function actions(memory, editor, refresh) {
  const { id, state, pinned, forgotten } = memory;
  /** @type {(name: string, style: string, done: string, act: () => Promise<unknown>) => HTMLElement} */
  const button = (name, style, done, act) =>
    h(
      "button",
      {
        class: style,
        click: attempt(() =>
          act()
            .then(refresh)
            .then(() => notify(done)),
        ),
      },
      name,
    );
  const restore = button("Restore", "primary", "Restored.", () => call("post", "/v1/memories/{id}/restore", { id }));
  if (forgotten) return h("div", "actions", restore);

  const pin = () => call("patch", "/v1/memories/{id}", { id, action: pinned ? "unpin" : "pin" });
  const approve = () => call("patch", "/v1/inbox/{id}", { id, action: "approve" });
  const first = {
    active: button(
      pinned ? "Unpin" : "Pin",
      "",
      pinned ? "Unpinned." : "Pinned. Sessions will hear it at their start.",
      pin,
    ),
    raw: button("Approve", "primary", "Approved.", approve),
  };
  return h(
    "div",
    "actions",
    state === "raw" ? first.raw : state === "active" || state === "reinforced" ? first.active : restore,
    h("button", { click: () => edit(memory, editor, refresh) }, "Edit"),
    button("Forget", "danger", "Forgotten.", () => call("post", "/v1/memories/{id}/forget", { id })),
  );
}

/** @type {(memory: Memory, editor: HTMLElement, refresh: Visit["refresh"]) => void} */
function edit({ id, lesson, content }, editor, refresh) {
  const name = lesson ? "The fix, as agents will be told it" : "The text, as agents will be told it";
  const text = h("textarea", { rows: 4, required: true, "aria-label": name }, lesson?.fix ?? content);
  const save = attempt(async () => {
    await call("patch", "/v1/memories/{id}", { id, action: "edit", text: text.value });
    await refresh();
    notify("Saved.");
  });
  const cancel = h("button", { type: "button", click: () => fill(editor) }, "Cancel");
  const form = h(
    "form",
    { class: "stack", submit: save },
    text,
    h("div", "actions", h("button", "primary", "Save"), cancel),
  );
  fill(editor, panel(name, form));
  text.focus();
}

/** @param {Memory} memory */
function record({ evidence, source, standing, created_at, confirmed_at }) {
  const { session_id } = source;
  const session =
    session_id && h("a", { class: "link mono", href: address(`sessions/${session_id}`) }, shortId(session_id));
  const times = (/** @type {number} */ value) => value > 0 && count(value, "time");
  /** @type {[string, Child][]} */
  const lines = [
    ["Evidence", label(evidence)],
    ["Source", source.actor],
    ["Session", session],
    ["Learned", when(created_at)],
    ["Confirmed", when(confirmed_at)],
    ["Sessions", number(standing.sessions)],
    ["Fix worked", times(standing.proofs)],
    ["Fix did not", times(standing.misses)],
    ["Failure avoided", times(standing.avoided)],
    ["Used", times(standing.used)],
    ["Called helpful", times(standing.helpful)],
    ["Ignored", times(standing.ignored)],
    ["Called harmful", times(standing.harmful)],
  ];
  return panel(
    "Record",
    h(
      "dl",
      "",
      lines.flatMap(([name, value]) => (value ? [h("dt", "", name), h("dd", "", value)] : [])),
    ),
  );
}

/** @param {Memory} memory */
function tags({ tags }) {
  // The API reads a comma as the end of a tag, and the story shows the errors already.
  const shown = tags.filter((tag) => !tag.startsWith("error:") && !tag.includes(","));
  const link = (/** @type {string} */ tag) =>
    h(
      "a",
      { class: "tag", href: address("memories", { tag }), title: tag },
      h("span", "", breakable(tag.replace(/^(file|symbol|command|test):/, ""))),
    );
  return shown.length > 0 && panel("About", h("div", "tags", shown.map(link)));
}

/** @param {Memory} memory */
function changes({ id, history }) {
  const lines = history
    .slice(0, CHANGES_SHOWN)
    .flatMap(({ action, at }) => [h("dt", "", label(action)), h("dd", "", when(at))]);
  const all = h("a", { class: "link", href: address("audit", { memory: id }) }, "See the audit trail");
  return panel("History", h("div", "stack", h("dl", "", lines), all));
}
