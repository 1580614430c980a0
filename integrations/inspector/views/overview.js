// Whether failures keep coming back, and whether what Engram told helped.

import { call, scope } from "../api.js";
import { h } from "../dom.js";
import { DAY, count, day, number, percent, sentence } from "../format.js";
import {
  address,
  badge,
  empty,
  facts,
  figure,
  heading,
  memoryAddress,
  panel,
  prose,
  tabs,
  terms,
  when,
} from "../parts.js";

/** @import { Child } from "../dom.js" */
/** @import { Visit } from "../parts.js" */
/** @import { Schemas } from "../../typescript/src/index.js" */
/** @typedef {{ name: string, tone: string, of: (day: Schemas["Day"]) => number }} Series */
/** @typedef {{ name: string, days: Schemas["Day"][] }} Period */

const RANGES = [
  ["7", "7 days"],
  ["30", "30 days"],
  ["90", "90 days"],
  ["all", "All"],
];
const MAX_BARS = 45;
const MIN_BARS = 7;

/** @type {Series[]} */
const FAILURES = [
  { name: "Repeated", tone: "bad", of: (day) => day.repeated_failures },
  { name: "New", tone: "plain", of: (day) => day.failures - day.repeated_failures },
];
/** @type {Series[]} */
const WARNINGS = [
  { name: "Avoided", tone: "good", of: (day) => day.avoided },
  { name: "Came anyway", tone: "bad", of: (day) => day.repeated_after_warning },
];
const WORDS = [
  ["Trap", "An error, or all the errors that one lesson answers. It counts once in a session."],
  ["Failure", "A session met a trap."],
  ["Repeated", "An earlier session had met that trap. A test written to fail, or a throwaway script, is no repeat."],
  [
    "Avoided",
    "The agent was warned, did as the lesson says, and never met the error in that session. It might have managed " +
      "unwarned, so this is a sign and no proof. Keeping a lint rule cannot be seen, and is not counted.",
  ],
  ["Came anyway", "The agent was warned and still met the error. A fix applied afterwards does not make it avoided."],
  ["No remedy", "No lesson in use says what to do about it."],
  ["Before, since", "Of all working sessions, those that met the trap before it was first told, and from then on."],
  ["Tokens", "An estimate for all that the hooks added to the agents’ context, with its frame."],
  ["Day", "In the charts, a day in UTC."],
];

/** @param {Visit} visit */
export async function overview({ query }) {
  const range = query.get("days") ?? "30";
  const summary = await call("get", "/v1/overview", { scope: scope(), days: Number(range) || undefined });
  const ranges = tabs(RANGES.map(([days = "", name = ""]) => [name, address("", { days }), days === range]));
  const title = heading("Overview", "Is it helping?", ranges);
  if (!summary.days.length) {
    const [latest] = (await call("get", "/v1/sessions", { scope: scope(), limit: 1 })).sessions;
    const nextStep = latest
      ? `The latest session: ${day(latest.last_at)}. Choose a longer period above.`
      : "`engram setup all --apply` wires your agents, and `engram import --apply` learns from their past sessions.";
    return [
      title,
      empty(
        "overview",
        range === "all" || !latest ? "No sessions yet" : `No sessions in the last ${range} days`,
        nextStep,
      ),
    ];
  }
  const { sessions, failures, repeated_failures, avoided, repeated_after_warning, tokens_injected } = summary.total;
  const { traps, traps_without_remedy, trap_count, forgotten } = summary;
  const periods = periodsOf(summary);
  const each = number(Math.floor(tokens_injected / (sessions || 1)));
  const unlisted = trap_count - traps.length - traps_without_remedy.length;
  const unsolved = `${number(summary.total.repeated_without_remedy)} with no remedy`;
  return h(
    "div",
    "stack wide",
    title,
    h(
      "div",
      "figures",
      figure("Repeated failures", number(repeated_failures), `of ${count(failures, "failure")}; ${unsolved}`),
      figure("Avoided", number(avoided), "after a warning"),
      figure("Came anyway", number(repeated_after_warning), "repeated after a warning"),
      figure("Tokens", number(tokens_injected), `in ${count(sessions, "session")}, ${each} each`),
    ),
    h("div", "pair", chart("Failures", FAILURES, periods), chart("After a warning", WARNINGS, periods)),
    h(
      "div",
      "pair",
      leaders("Traps with a remedy", traps.map(trap), "None has recurred or been avoided in this period."),
      leaders(
        "Traps with no remedy yet",
        [...traps_without_remedy.map(trap), ...forgottenTraps(forgotten)],
        "None has recurred in this period.",
      ),
    ),
    unlisted > 0 && h("p", "muted", `The figures above also count ${count(unlisted, "rarer trap")}.`),
    h(
      "div",
      "pair",
      h(
        "div",
        "stack wide",
        leaders("Told most often", summary.most_told.map(told), "Nothing has been told in this period."),
        reflection(summary.reflection),
      ),
      panel(
        "What the words mean",
        h(
          "dl",
          "words",
          WORDS.flatMap(([word, meaning]) => [h("dt", "", word), h("dd", "", meaning)]),
        ),
      ),
    ),
  );
}

/** Equal stretches of days, from the first on which anything happened until today. @param {Schemas["Summary"]} summary */
function periodsOf({ days, at }) {
  const dayOf = (/** @type {string} */ time) => Math.floor(Date.parse(time) / DAY);
  const numbers = days.map((day) => dayOf(day.date));
  const last = Math.max(dayOf(at), ...numbers);
  const span = Math.max(MIN_BARS, last - Math.min(...numbers) + 1);
  const width = Math.ceil(span / MAX_BARS);
  const bars = Math.ceil(span / width);
  return Array.from({ length: bars }, (_, nth) => {
    const first = last + 1 - (bars - nth) * width;
    const date = new Date(first * DAY).toLocaleDateString("en", { month: "short", day: "numeric", timeZone: "UTC" });
    const within = days.filter((day) => dayOf(day.date) >= first && dayOf(day.date) < first + width);
    return { name: width > 1 ? `${width} days from ${date}` : date, days: within };
  });
}

/** @type {(title: string, series: Series[], periods: Period[]) => HTMLElement} */
function chart(title, series, periods) {
  const sum = (/** @type {number[]} */ values) => values.reduce((a, b) => a + b, 0);
  const stacks = periods.map(({ days }) => series.map(({ of }) => sum(days.map(of))));
  const top = roundedUp(Math.max(...stacks.map(sum)));
  const bars = stacks.map((values, at) => {
    const said = `${periods[at]?.name}: ${series.map(({ name }, nth) => `${values[nth]} ${name.toLowerCase()}`).join(", ")}`;
    const parts = values.map((value, nth) => value > 0 && h("i", { class: series[nth]?.tone, "--share": value / top }));
    return h("div", { role: "img", "aria-label": said, title: said }, parts);
  });
  return h(
    "section",
    "panel",
    h(
      "header",
      "",
      h("h2", "", title),
      h(
        "div",
        "legend",
        series.map(({ name, tone }) => h("span", "", h("i", tone), name)),
      ),
    ),
    h(
      "div",
      "chart",
      h(
        "div",
        "scale",
        [top, top / 2, 0].map((value) => h("span", "", number(value))),
      ),
      h("div", "bars", bars),
      h(
        "div",
        "dates",
        [periods[0], periods.at(-1)].map((period) => h("span", "", period?.name.replace(/.* from /, ""))),
      ),
    ),
  );
}

/** A round number whose half is whole. @param {number} value */
function roundedUp(value) {
  const step = 2 * 10 ** Math.max(0, Math.floor(Math.log10(value / 2 || 1)));
  return Math.max(step, Math.ceil(value / step) * step);
}

/** @type {(title: string, rows: HTMLElement[], ifEmpty: string) => HTMLElement} */
const leaders = (title, rows, ifEmpty) =>
  panel(title, rows.length ? h("ul", "leaders", rows) : h("p", "muted", ifEmpty));

/** @param {Schemas["TrapRecord"]} trap */
const trap = ({ error, command, advice, no_remedy, lesson_id, last_at, ...met }) =>
  h(
    "li",
    "",
    h(
      "a",
      {
        href: lesson_id
          ? memoryAddress(lesson_id)
          : met.session_id && address(`sessions/${met.session_id}`, { at: last_at }),
      },
      advice ? h("p", "text", prose(advice)) : h("p", "text", h("code", "", command), " ", h("span", "failure", error)),
      no_remedy && h("p", "muted", `${sentence(no_remedy)}.`),
      facts(
        met.avoided > 0 && badge(`${met.avoided} avoided`, "good"),
        met.repeated_after_warning > 0 && badge(`${met.repeated_after_warning} came anyway`, "bad"),
        `repeated ${count(met.repeated_failures, "time")}`,
        h("span", "", "last met: ", when(last_at)),
      ),
      met.before_told &&
        met.since_told &&
        facts(`before it was told: ${share(met.before_told)}`, `since: ${share(met.since_told)}`),
    ),
  );

/** @param {Schemas["Share"]} share */
const share = ({ met, sessions }) =>
  sessions ? `${number(met)} of ${count(sessions, "session")} (${percent(met, sessions)})` : "no session";

/** One row for all of them, since their words are no longer shown. @param {Schemas["ForgottenTraps"]} forgotten */
function forgottenTraps({ repeated_failures, repeated_after_warning, avoided }) {
  if (repeated_failures + avoided === 0) return [];
  const link = h(
    "a",
    { href: address("memories", { forgotten: "yes" }) },
    h("p", "text", "Traps whose lessons you forgot"),
    facts(
      avoided > 0 && badge(`${avoided} avoided`, "good"),
      repeated_after_warning > 0 && badge(`${repeated_after_warning} came anyway`, "bad"),
      `repeated ${count(repeated_failures, "time")}`,
    ),
  );
  return [h("li", "", link)];
}

/** @param {Schemas["ReflectionStatus"]} status */
function reflection({ provider, background, last_run_at, sessions_waiting, stop, ...spent }) {
  const isOn = provider !== "off";
  const off = "Off. `engram reflect enable claude` lets your own model word lessons and rules.";
  /** @type {[string, Child][]} */
  const lines = [
    ["Provider", isOn && `${provider}, ${background ? "after each session" : "only when you run it"}`],
    ["Last ran", last_run_at ? when(last_run_at) : isOn && "not yet"],
    ["Spent today", isOn && `${number(spent.tokens_today)} of ${count(spent.daily_tokens, "token")}`],
    [
      "Spent in all",
      spent.calls_in_all > 0 && `${count(spent.tokens_in_all, "token")} in ${count(spent.calls_in_all, "call")}`,
    ],
    ["Waiting", isOn && count(sessions_waiting, "session")],
  ];
  return panel(
    "Reflection, in all repositories",
    h(
      "div",
      "stack",
      !isOn && h("p", "muted", prose(off)),
      stop && h("p", "callout", "Stopped ", when(stop.since), ": ", prose(`${stop.cause}. ${stop.next_step}`)),
      terms(lines),
    ),
  );
}

/** @param {Schemas["Service"]} service */
const told = ({ memory_id, content, words, delivered, tokens_injected }) =>
  h(
    "li",
    "",
    h(
      "a",
      { href: memoryAddress(memory_id) },
      h("p", "text clamp", prose(words ?? content)),
      facts(`told ${count(delivered, "time")}`, count(tokens_injected, "token")),
    ),
  );
