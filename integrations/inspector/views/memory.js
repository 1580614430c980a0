// One memory in full, and what can be done to it.

import { attempt, isOutdated, notify } from "../actions.js";
import { call, scope } from "../api.js";
import { fill, h } from "../dom.js";
import { draftField, drafts } from "../drafts.js";
import { clip, count, label, number, shortId } from "../format.js";
import { address, backTo, badge, breakable, facts, heading, panel, prose, standing, terms, when } from "../parts.js";
import { story } from "../story.js";
import { by } from "./audit.js";
import { RULINGS } from "./inbox.js";
import { KINDS, evidenceName, kindName } from "./memories.js";
import { neighbours } from "./neighbours.js";
import { promoteButton } from "./promote.js";

/** @import { Child } from "../dom.js" */
/** @import { Visit } from "../parts.js" */
/** @import { Schemas } from "../../typescript/src/index.js" */
/** @typedef {Schemas["Inspected"]} Memory */

const CHANGES_SHOWN = 6;
/** The server's limit. */
const MOST_FIX_CHARS = 400;
/** The version of the memory on which each draft was begun. @type {Map<string, string>} */
const draftedOn = new Map();

/** @param {Visit} visit */
export async function memory({ id, refresh, repository }) {
  const memory = await call("get", "/v1/memories/{id}", { id });
  const { lesson, steps } = memory;
  const [editor, promotion] = [h("div", "slot"), h("div", "slot")];
  if (drafts.has(memory.id) && !memory.forgotten) edit(memory, editor, refresh);
  const whose = memory.global ? badge("Global: it holds in every repository", "accent") : h("b", "", memory.scope);
  const about = facts(h("span", "mono", shortId(memory.id)), whose, standing(memory));
  const title = heading(kindName(memory.kind), about, actions(memory, editor, promotion, refresh));
  const isForeign = !memory.global && memory.scope !== repository;
  const body = h(
    "section",
    "panel",
    lesson && steps ? story(lesson, steps) : h("p", "text lead", prose(memory.content)),
  );
  return [
    lesson ? backTo("lessons", "Lessons") : backTo("memories", "Memories"),
    title,
    isForeign && h("p", "callout", `This belongs to ${memory.scope}, not to ${repository}. A change applies there.`),
    whyUnused(memory),
    stillWritten(memory, promotion, refresh),
    h(
      "div",
      "with-margin",
      h(
        "div",
        "stack wide",
        promotion,
        editor,
        body,
        cited(memory),
        memory.forgotten ? null : await neighbours(memory.id),
      ),
      h("div", "stack wide", record(memory), lesson && votes(memory), tags(memory), changes(memory)),
    ),
  ];
}

/** @param {Memory} memory */
function whyUnused({ forgotten, reason, missing }) {
  if (forgotten) return h("p", "callout", "Engram tells no agent this, and no search finds it, until you restore it.");
  if (missing && !reason) return h("p", "callout", "Not told while the work tree lacks ", prose(missing), ".");
  return reason && h("p", "callout", "Not in use: ", prose(reason), ".");
}

/** @type {(memory: Memory, promotion: HTMLElement, refresh: Visit["refresh"]) => HTMLElement | false} */
function stillWritten(memory, promotion, refresh) {
  const files = (memory.outdated ?? []).map(({ file }) => file);
  const update = promoteButton("Update the file", { scope: scopeOf(memory), update: true }, promotion, refresh);
  const warning = h("p", "", `Agents still read its old words in ${files.join(" and ")}.`);
  return files.length > 0 && h("div", "callout actions", warning, update);
}

/** The repository whose instruction file it is promoted to. @param {Memory} memory */
const scopeOf = (memory) => (memory.global ? scope() : memory.scope);

/** @type {(memory: Memory, editor: HTMLElement, promotion: HTMLElement, refresh: Visit["refresh"]) => HTMLElement} */
function actions(memory, editor, promotion, refresh) {
  const { id, state, pinned, forgotten } = memory;
  /** @type {(name: string, style: string, done: string, act: () => Promise<unknown>) => HTMLElement} */
  function button(name, style, done, act) {
    const click = attempt(async () => {
      await act().finally(refresh);
      notify(`${done} “${clip(memory.content)}” in ${memory.scope}.`);
    });
    return h("button", { class: style, click }, name);
  }
  const restore = button("Restore", "primary", "Restored", () => call("post", "/v1/memories/{id}/restore", { id }));
  if (forgotten) return h("div", "actions", restore);

  const rule = (/** @type {(typeof RULINGS)[number]["action"] | "undo"} */ action) => () =>
    call("patch", "/v1/inbox/{id}", { id, action, versions: [memory.version] });
  const pin = () => call("patch", "/v1/memories/{id}", { id, action: pinned ? "unpin" : "pin" });
  const inUse = [
    memory.awaits_approval && button("Approve wording", "primary", "Approved", rule("approve")),
    button(pinned ? "Unpin" : "Pin", "", pinned ? "Unpinned" : "Pinned", pin),
    promoteButton("Promote", { scope: scopeOf(memory), ids: [id] }, promotion, refresh),
  ];
  const rulings = RULINGS.map(({ action, style, done }) => button(label(action), style, done, rule(action)));
  return h(
    "div",
    "actions",
    state === "raw" ? rulings : state === "active" || state === "reinforced" ? inUse : restore,
    memory.can_undo && button("Undo ruling", "", "Back in the inbox:", rule("undo")),
    h("button", { click: () => edit(memory, editor, refresh).focus() }, "Edit"),
    button("Forget", "danger", "Forgot", () => call("post", "/v1/memories/{id}/forget", { id })),
  );
}

/** @type {(memory: Memory, editor: HTMLElement, refresh: Visit["refresh"]) => HTMLElement} */
function edit({ id, lesson, content, kind, version }, editor, refresh) {
  if (!drafts.has(id) || !draftedOn.has(id)) draftedOn.set(id, version);
  const name = lesson ? "The fix, as agents will be told it" : "The text, as agents will be told it";
  const saved = lesson?.fix ?? content;
  const text = draftField(id, saved, { rows: 4, "aria-label": name });
  const kinds = KINDS.filter((it) => it !== "lesson");
  const options = kinds.map((it) => h("option", { value: it, selected: it === kind }, kindName(it)));
  const newKind = h("select", { "aria-label": "Kind", hidden: Boolean(lesson) }, options);
  const save = attempt(async () => {
    const changes = {
      text: text.value === saved ? undefined : text.value,
      kind: lesson ? undefined : kinds.find((it) => it === newKind.value && it !== kind),
    };
    if (changes.text || changes.kind) {
      const seen_version = draftedOn.get(id);
      await call("patch", "/v1/memories/{id}", { id, action: "edit", seen_version, ...changes }).catch(
        async (error) => {
          // The draft stays, above the new words. Saving it again then replaces them.
          if (isOutdated(error)) await (draftedOn.delete(id), refresh());
          throw error;
        },
      );
    }
    drafts.delete(id);
    await refresh();
    notify(changes.text || changes.kind ? "Saved." : "Nothing was changed.");
  });
  const discard = h("button", { type: "button", click: () => (drafts.delete(id), fill(editor)) }, "Discard changes");
  const choices = h("div", "actions", h("button", "primary", "Save"), discard, newKind, lesson && lengthOf(text));
  fill(editor, panel(name, h("form", { class: "stack", submit: save }, text, choices)));
  return text;
}

/** Counts a fix against its limit as it is typed. @param {HTMLTextAreaElement} field */
function lengthOf(field) {
  const note = h("span", "muted");
  function recount() {
    const { length } = [...field.value.trim()];
    const excess =
      length > MOST_FIX_CHARS ? `. A fix is told whole, so take out ${length - MOST_FIX_CHARS} to save it` : "";
    fill(note, `${length} of ${MOST_FIX_CHARS} characters${excess}`);
  }
  field.addEventListener("input", recount);
  recount();
  return note;
}

const times = (/** @type {number} */ value) => value > 0 && count(value, "time");

/** @param {Memory} memory */
function record(memory) {
  const { lesson, source, standing, triggers, created_at, confirmed_at } = memory;
  const { session_id } = source;
  const session =
    session_id && h("a", { class: "link mono", href: address(`sessions/${session_id}`) }, shortId(session_id));
  const corrected = memory.steps?.reworded_fix ? ", then corrected by you" : "";
  /** @type {[string, Child][]} */
  const lines = [
    ["Evidence", evidenceName(memory)],
    ["Worded by", lesson?.worded_by && `${lesson.worded_by}${corrected}`],
    ["Triggers", triggers && prose(triggers.join(", "))],
    ["Source", by(source)],
    ["Session", session],
    ["Learned", when(created_at)],
    ["Confirmed", when(confirmed_at)],
    ["Sessions", number(standing.sessions)],
    ["Used", times(standing.used)],
    ["Called helpful", !lesson && times(standing.helpful)],
    ["Ignored", times(standing.ignored)],
    ["Called harmful", !lesson && times(standing.harmful)],
  ];
  return panel("Record", terms(lines));
}

/** What later sessions and people have said of a lesson. @param {Memory} memory */
function votes({ standing }) {
  /** @type {(title: string, tone: string, tally: [string, number][]) => HTMLElement} */
  function side(title, tone, tally) {
    const total = tally.reduce((sum, [, value]) => sum + value, 0);
    const lines = terms(tally.map(([name, value]) => [name, times(value)]));
    return h("div", "stack", facts(badge(`${number(total)} ${title}`, total ? tone : "")), total > 0 && lines);
  }
  return panel(
    "Votes",
    h(
      "div",
      "stack",
      side("for", "good", [
        ["Fix worked", standing.proofs],
        ["Followed in time", standing.avoided],
        ["Called helpful", standing.helpful],
      ]),
      side("against", "bad", [
        ["Fix did not", standing.misses],
        ["Passed without it", standing.refutations],
        ["Called harmful", standing.harmful],
      ]),
    ),
  );
}

/** The recorded steps that a model cited for its words. @param {Memory} memory */
function cited({ source_events = [], steps }) {
  const step = (/** @type {Schemas["SourceEvent"]} */ { at, text, session_id, command, outcome, errors }) => {
    const hasFailed = outcome === "failed";
    const href = address(`sessions/${session_id}`, { at });
    return h(
      "li",
      "stack",
      command ? h("pre", "command", command) : h("p", "text", prose(text)),
      errors.slice(0, 1).map((error) => h("pre", "error", error)),
      facts(
        outcome && badge(label(outcome), hasFailed ? "bad" : outcome === "passed" ? "good" : ""),
        when(at),
        session_id && h("a", { class: "link mono", href }, shortId(session_id)),
      ),
    );
  };
  const title = steps?.reworded_fix ? "Steps that vouched for it before it was corrected" : "Steps that vouch for it";
  return source_events.length > 0 && panel(title, h("ol", "leaders", source_events.map(step)));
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
