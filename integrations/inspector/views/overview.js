// Whether failures keep coming back, and whether what Engram told helped.

import { call, scope } from "../api.js";
import { h } from "../dom.js";
import { DAY, count, number, percent } from "../format.js";
import { address, badge, empty, facts, figure, heading, memoryAddress, panel, prose, tabs, when } from "../parts.js";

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
const TOLD = [
  { name: "Followed", tone: "good", of: (day) => day.followed },
  { name: "Others", tone: "plain", of: (day) => day.delivered - day.followed },
];

/** @param {Visit} visit */
export async function overview({ query }) {
  const range = query.get("days") ?? "30";
  const summary = await call("get", "/v1/overview", { scope: scope(), days: Number(range) || undefined });
  const ranges = tabs(RANGES.map(([days = "", name = ""]) => [name, address("", { days }), days === range]));
  const title = heading("Overview", "Do mistakes come back, and does being told help?", ranges);
  if (!summary.days.length) {
    const nextStep =
      "`engram setup all --apply` wires your agents, and `engram import` learns from their past sessions.";
    return [
      title,
      empty("overview", range === "all" ? "No sessions yet" : `No sessions in the last ${range} days`, nextStep),
    ];
  }
  const { sessions, failures, repeated_failures, delivered, followed, failed_anyway, tokens_injected } = summary.total;
  const periods = periodsOf(summary);
  return h(
    "div",
    "stack wide",
    title,
    h(
      "div",
      "figures",
      figure(
        "Repeated failures",
        number(repeated_failures),
        `${percent(repeated_failures, failures)} of ${count(failures, "failure")}`,
      ),
      figure("Memories told", number(delivered), `in ${count(sessions, "session")}`),
      figure("Followed", number(followed), `${count(failed_anyway, "warning")} failed anyway`),
      figure(
        "Tokens injected",
        number(tokens_injected),
        `${number(Math.round(tokens_injected / (sessions || 1)))} a session`,
      ),
    ),
    h("div", "pair", chart("Failures", FAILURES, periods), chart("Memories told", TOLD, periods)),
    h(
      "div",
      "pair",
      leaders("What keeps coming back", summary.recurring_failures.map(recurring), "No failure has come twice."),
      leaders("Told most often", summary.most_told.map(told), "Nothing has been told yet."),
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

/** @param {Schemas["RecurringFailure"]} failure */
const recurring = ({ failure, sessions, last_at, lesson_id }) =>
  h(
    "li",
    "",
    h(
      "a",
      { href: lesson_id && memoryAddress(lesson_id) },
      h("p", "failure cut", failure),
      facts(count(sessions, "session"), when(last_at), !lesson_id && badge("No lesson yet", "warn")),
    ),
  );

/** @param {Schemas["Service"]} service */
const told = ({ memory_id, content, delivered, followed, failed_anyway }) =>
  h(
    "li",
    "",
    h(
      "a",
      { href: memoryAddress(memory_id) },
      h("p", "cut", prose(content)),
      facts(
        `told ${count(delivered, "time")}`,
        `${followed} followed`,
        failed_anyway > 0 && `${failed_anyway} failed anyway`,
      ),
    ),
  );
