// One session's events, with what Engram said in between, word for word.

import { call } from "../api.js";
import { h, icon } from "../dom.js";
import { clock, count, day, label, moment, sentence, shortId } from "../format.js";
import { address, backTo, badge, empty, facts, foldable, heading, memoryAddress, prose, tabs } from "../parts.js";
import { badges } from "./sessions.js";

/** @import { Child, Icon } from "../dom.js" */
/** @import { Visit } from "../parts.js" */
/** @import { Schemas } from "../../typescript/src/index.js" */
/** @typedef {{ at: string, subagent?: string | null, symbol: Icon, tone?: string, isRoutine?: boolean, hasFailed?: boolean, content: Child[] }} Entry */

/** A longer run of routine steps is folded. */
const ROUTINE_SHOWN = 4;
const ERRORS_SHOWN = 3;

/** @type {Record<Schemas["Moment"], string>} */
const MOMENTS = {
  start: "at the start",
  prompt: "at the prompt",
  touch: "before a first edit or command",
  action: "before a call",
  failure: "after the failure",
  think: "when asked",
  command: "after the command",
  turn_end: "at the end of the turn",
};
/** @type {Record<string, string>} */
const MILESTONES = {
  end: "Session ended",
  compaction: "Context compacted: the agent may have lost what it was told",
  erased: "An event that was purged",
  gap: "An event was lost here, since its hook ran out of time or it was too large",
  answer: "Turn ended",
  interrupt: "You interrupted the agent",
};
/** @type {Record<string, string>} */
const ENDINGS = { denied: "Denied by a hook or the client", timed_out: "Timed out", interrupted: "Interrupted" };
/** @type {Record<string, string>} */
const SPEAKERS = { prompt: "You", answer: "The agent" };

/** @param {Visit} visit */
export async function timeline({ id, query, kept }) {
  const session = await call("get", "/v1/sessions/{session_id}", { session_id: id });
  const { session_id, started_at, events, tellings, told, outcome, has_expired_events } = session;
  const tokens = tellings.reduce((sum, telling) => sum + telling.tokens, 0);
  const about = [session.scope, moment(started_at), count(events.length, "event"), `${count(tokens, "token")} told`];
  const placed = events.map((event, place) => ({ place, entry: happened(event) }));
  tellings.forEach((telling, nth) => {
    const memories = told.filter((memory) => memory.telling === nth);
    placed.push({ place: telling.position - 0.5, entry: said(telling, memories) });
  });
  const entries = placed.sort((a, b) => a.place - b.place).map(({ entry }) => entry);
  const failures = entries.filter(({ hasFailed }) => hasFailed);
  const [here, onlyFailures] = [`sessions/${id}`, query.has("failures") && failures.length > 0];
  const views = tabs([
    ["All steps", address(here), !onlyFailures],
    [count(failures.length, "failure"), address(here, { failures: "yes" }), onlyFailures],
  ]);
  const withLink = (/** @type {Entry} */ entry) => {
    const link = h("a", { class: "link", href: address(here, { at: entry.at }) }, "Show among all steps");
    return { ...entry, content: [...entry.content, facts(link)] };
  };
  const target = failures.find(({ at }) => at === query.get("at"));
  const steps = folded(onlyFailures ? failures.map(withLink) : entries, target, (kept.unfolded ??= new Set()));
  const expiry =
    "Its events have expired, except those that a lesson rests on. `engram config get keep.event_days` shows after how many days.";
  return [
    backTo("sessions", "Sessions"),
    heading(
      "Session",
      facts(h("span", "mono", shortId(session_id)), badges(session), about),
      failures.length > 0 && views,
    ),
    outcome && h("p", "callout", "Outcome: ", prose(outcome)),
    has_expired_events && h("p", "callout", prose(expiry)),
    entries.length
      ? h("section", "panel", h("ol", "thread timeline", steps))
      : !has_expired_events && empty("sessions", "No event was recorded", "`engram doctor` checks the hooks."),
  ];
}

/** @param {Schemas["EventRecord"]} event @returns {Entry} */
function happened({ at, kind, content, outcome, errors, output, subagent, mark }) {
  const hasFailed = outcome === "failed" || kind.endsWith("_failed");
  /** @type {(symbol: Icon, tone: string, ...content: Child[]) => Entry} */
  const entry = (symbol, tone, ...content) => ({ at, subagent, symbol, tone, hasFailed, content });
  if (kind === "run") {
    const command = foldable("mono", content);
    const how = mark && facts(badge(ENDINGS[mark] ?? label(mark), hasFailed ? "bad" : "warn"));
    const printed = output && h("details", "", h("summary", "muted", "Output"), h("pre", "packet", output));
    if (!hasFailed && mark) return entry("warning", "warn", how, command, printed);
    if (!hasFailed) return { ...entry("run", "", command), isRoutine: true };
    const lines = errors.map((error) => h("pre", "error", error));
    const rest = lines.splice(ERRORS_SHOWN);
    const more = h("details", "", h("summary", "muted", count(rest.length, "more error")), h("div", "stack", rest));
    const silent = !errors.length && !output && h("p", "muted", "No output was kept.");
    return entry("cross", "bad", how, command, lines, rest.length > 0 && more, printed, silent);
  }
  if (["read", "edit", "create", "delete"].includes(kind)) {
    const text = h("p", "text", `${label(kind)} `, h("span", "mono", content));
    return { ...entry(kind === "read" ? "file" : "edit", "", text), isRoutine: true };
  }
  if (kind === "interrupt" && content)
    return entry("cross", "warn", h("h3", "", "You refused"), foldable("mono", content));
  if (kind === "start") return entry("sessions", "", h("p", "muted", `${subagent ? "Subagent" : "Session"} started`));
  if (!content) return entry("sessions", "", h("p", "muted", MILESTONES[kind] ?? label(kind)));
  const speaker = mark === "not_by_user" ? "A prompt from a program or an agent" : (SPEAKERS[kind] ?? label(kind));
  return entry("preview", hasFailed ? "bad" : "", h("h3", "", speaker), foldable("text", content, prose(content)));
}

/** @type {(telling: Schemas["PlacedTelling"], memories: Schemas["Telling"][]) => Entry} */
function said({ at, moment, words, tokens, denied, call, notice, subagent }, memories) {
  const why = (/** @type {Schemas["Telling"]} */ { memory_id, reason, followed, avoided, failed_anyway }) =>
    facts(
      h("a", { class: "link mono", href: memoryAddress(memory_id) }, shortId(memory_id)),
      reason && sentence(reason),
      avoided && badge("Avoided", "good"),
      failed_anyway && badge("Came anyway", "bad"),
      followed && !avoided && badge("Applied after the failure"),
    );
  const title = denied
    ? "Engram stopped a call"
    : `Engram told ${words === "" ? "you" : "the agent"} ${MOMENTS[moment]}`;
  const card = h(
    "div",
    "told stack",
    facts(h("b", "", title), tokens > 0 && count(tokens, "token")),
    call && h("pre", "command", call),
    typeof words === "string"
      ? words && h("pre", "packet", words)
      : h("p", "muted", "The words were purged, or were said by a release that did not keep them."),
    notice && h("p", "text", words && h("b", "", "To you: "), prose(notice)),
    memories.map(why),
  );
  return { at, subagent, symbol: "lessons", tone: denied ? "bad" : "accent", content: [card] };
}

/** Opens what was open in a step when the view was left, and notes what is opened now.
 * @type {(step: HTMLElement, key: string, unfolded: Set<string>) => void} */
function keepOpen(step, key, unfolded) {
  step.querySelectorAll("summary, .unfold").forEach((control, nth) => {
    const own = `${key}.${nth}`;
    if (unfolded.has(own) && control instanceof HTMLElement) control.click();
    control.addEventListener("click", () => unfolded.delete(own) || unfolded.add(own));
  });
}

/** @type {(entries: Entry[], target: Entry | undefined, unfolded: Set<string>) => HTMLElement[]} */
function folded(entries, target, unfolded) {
  const subagents = [...new Set(entries.map(({ subagent }) => subagent).filter(Boolean))];
  /** @type {HTMLElement[][]} */
  const runs = [];
  entries.forEach(({ at, subagent, symbol, tone = "", isRoutine, content }, nth) => {
    const before = entries[nth - 1];
    const isNewThread = subagent && subagent !== before?.subagent;
    const name = isNewThread && facts(badge(`Subagent ${subagents.indexOf(subagent) + 1}`));
    const isNewDay = before && day(before.at) !== day(at);
    const node = h(
      "li",
      [subagent && "subagent", entries[nth] === target && "target"].filter(Boolean).join(" "),
      h("span", `mark ${tone}`, icon(symbol)),
      h("div", "stack", name, ...content),
      h("time", { title: moment(at) }, isNewDay && `${day(at)}, `, clock(at)),
    );
    keepOpen(node, `step ${nth}`, unfolded);
    if (isRoutine && before?.isRoutine && !isNewDay && subagent === before.subagent) runs.at(-1)?.push(node);
    else runs.push([node]);
  });
  return runs.flatMap((run, nth) => {
    if (run.length <= ROUTINE_SHOWN || unfolded.has(`run ${nth}`)) return run;
    const hidden = run.slice(1, -1);
    const unfold = h(
      "button",
      { class: "link", click: () => (unfolded.add(`run ${nth}`), fold.replaceWith(...hidden)) },
      `Show ${hidden.length} more steps`,
    );
    /** @type {HTMLElement} */
    const fold = h("li", "fold", h("span"), unfold);
    return [...run.slice(0, 1), fold, ...run.slice(-1)];
  });
}
