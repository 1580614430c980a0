// The sessions, and one session's timeline with what Engram said in it.

import { call, scope } from "../api.js";
import { h, icon } from "../dom.js";
import { clock, count, label, moment, shortId } from "../format.js";
import { address, backTo, badge, empty, facts, heading, memoryAddress, pagedList, prose, when } from "../parts.js";

/** @import { Child, Icon } from "../dom.js" */
/** @import { Visit } from "../parts.js" */
/** @import { Schemas } from "../../typescript/src/index.js" */
/** @typedef {Schemas["EventRecord"]} Happening */
/** @typedef {{ node: HTMLElement, isRoutine: boolean }} Entry */

const PAGE = 40;
/** A longer run of routine steps is folded. */
const ROUTINE_SHOWN = 4;

/** @type {Record<Schemas["Moment"], string>} */
const MOMENTS = {
  start: "at the start",
  prompt: "for the prompt",
  touch: "on touching a file",
  action: "before an action",
  failure: "after the failure",
  think: "when asked",
};
/** @type {Record<string, string>} */
const MILESTONES = {
  start: "Session started",
  end: "Session ended",
  compaction: "Context compacted",
  erased: "Erased",
};

/** @param {Schemas["SessionStatus"]} status */
const outcome = (status) =>
  (status === "succeeded" && badge("Succeeded", "good")) || (status === "failed" && badge("Failed", "bad"));

export async function sessions() {
  const row = (/** @type {Schemas["SessionRecord"]} */ { session_id, goal, agent, status, git, last_at }) =>
    h(
      "li",
      "",
      h(
        "a",
        { class: "row", href: address(`sessions/${session_id}`) },
        goal ? h("p", "cut", goal) : h("p", "muted", "No prompt was recorded"),
        facts(badge(agent), outcome(status), when(last_at), git?.branch && h("span", "mono cut", git.branch)),
      ),
    );
  const list = await pagedList(
    async (offset) => {
      const page = await call("get", "/v1/sessions", { scope: scope(), limit: PAGE, offset });
      return [page.sessions.map(row), page.next_offset];
    },
    empty("sessions", "No sessions yet", "`engram setup all --apply` wires your agents, whose hooks record them."),
  );
  return [heading("Sessions", "What each agent did, and what it was told on the way."), list];
}

/** @param {Visit} visit */
export async function session({ id }) {
  const { session_id, agent, status, started_at, events, told, ...rest } = await call(
    "get",
    "/v1/sessions/{session_id}",
    {
      session_id: id,
    },
  );
  const failures = events.filter(hasFailed).length;
  const about = [moment(started_at), count(events.length, "event"), count(failures, "failure"), `${told.length} told`];
  const placed = told.map((telling) => ({ place: placeOf(telling, events) + 0.5, entry: said(telling) }));
  placed.push(...events.map((event, place) => ({ place, entry: happened(event) })));
  const entries = placed.sort((a, b) => a.place - b.place).map(({ entry }) => entry);
  return [
    backTo("sessions", "Sessions"),
    heading("Session", facts(h("span", "mono", shortId(session_id)), badge(agent), outcome(status), about)),
    rest.outcome && h("p", "callout", "Outcome: ", prose(rest.outcome)),
    entries.length
      ? h("section", "panel", h("ol", "thread timeline", folded(entries)))
      : empty(
          "sessions",
          "No events are kept",
          "They have expired, or none was recorded. `engram config` shows how long they stay.",
        ),
  ];
}

/**
 * The event that a telling answered. Times alone do not say, since several events can share one.
 * @type {(telling: Schemas["Telling"], events: Happening[]) => number}
 */
function placeOf({ at, moment }, events) {
  const cue = events.findIndex(
    (event) => event.at === at && (moment === "failure" ? hasFailed(event) : event.kind === moment),
  );
  return cue >= 0 ? cue : events.findLastIndex((event) => Date.parse(event.at) <= Date.parse(at));
}

/** @param {Happening} event */
const hasFailed = ({ outcome, kind }) => outcome === "failed" || kind.endsWith("_failed");

/** @type {(at: string, symbol: Icon, tone: string, ...content: Child[]) => HTMLElement} */
const line = (at, symbol, tone, ...content) =>
  h(
    "li",
    "",
    h("span", `mark ${tone}`, icon(symbol)),
    h("div", "stack", ...content),
    h("time", { title: moment(at) }, clock(at)),
  );

/** @type {(event: Happening) => Entry} */
function happened(event) {
  const { at, kind, content, errors } = event;
  if (kind === "run") {
    const [symbol, tone] = /** @type {[Icon, string]} */ (hasFailed(event) ? ["cross", "bad"] : ["run", ""]);
    const node = line(
      at,
      symbol,
      tone,
      h("p", "mono clamp", content),
      errors.slice(0, 3).map((it) => h("pre", "error", it)),
    );
    return { node, isRoutine: !hasFailed(event) };
  }
  if (["read", "edit", "create", "delete"].includes(kind)) {
    const node = line(
      at,
      kind === "read" ? "file" : "edit",
      "",
      h("p", "text", `${label(kind)} `, h("span", "mono", content)),
    );
    return { node, isRoutine: true };
  }
  if (kind in MILESTONES || !content) {
    return { node: line(at, "sessions", "", h("p", "muted", MILESTONES[kind] ?? "Turn ended")), isRoutine: false };
  }
  const text = h("p", "text clamp long", prose(content));
  return { node: line(at, "preview", hasFailed(event) ? "bad" : "", h("h3", "", label(kind)), text), isRoutine: false };
}

/** @type {(telling: Schemas["Telling"]) => Entry} */
function said({ at, moment, memory_id, content, tokens, followed, failed_anyway }) {
  const card = h(
    "a",
    { class: "told stack", href: memoryAddress(memory_id) },
    facts(
      h("b", "", `Engram told it ${MOMENTS[moment]}`),
      count(tokens, "token"),
      followed && badge("Followed", "good"),
      failed_anyway && badge("Failed anyway", "bad"),
    ),
    h("p", "text clamp", prose(content)),
  );
  return { node: line(at, "lessons", "accent", card), isRoutine: false };
}

/** @param {Entry[]} entries */
function folded(entries) {
  /** @type {HTMLElement[][]} */
  const runs = [];
  entries.forEach(({ node, isRoutine }, at) => {
    if (isRoutine && entries[at - 1]?.isRoutine) runs.at(-1)?.push(node);
    else runs.push([node]);
  });
  return runs.flatMap((run) => {
    if (run.length <= ROUTINE_SHOWN) return run;
    const hidden = run.slice(1, -1);
    const unfold = h(
      "button",
      { class: "link", click: () => fold.replaceWith(...hidden) },
      `Show ${hidden.length} more steps`,
    );
    /** @type {HTMLElement} */
    const fold = h("li", "fold", h("span"), unfold);
    return [...run.slice(0, 1), fold, ...run.slice(-1)];
  });
}
