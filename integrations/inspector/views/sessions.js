// The list of sessions.

import { call, scope } from "../api.js";
import { h } from "../dom.js";
import { clock, count, day, moment } from "../format.js";
import { pagedList, searchBox, searchForm } from "../lists.js";
import { address, badge, empty, facts, heading } from "../parts.js";

/** @import { Visit } from "../parts.js" */
/** @import { Schemas } from "../../typescript/src/index.js" */

const PAGE = 40;

/** @param {Pick<Schemas["SessionRecord"], "agent" | "status" | "failure_count">} session */
export const badges = ({ agent, status, failure_count }) => [
  badge(agent),
  status === "succeeded" && badge("Succeeded", "good"),
  status === "failed" && badge("Failed", "bad"),
  failure_count > 0 && badge(count(failure_count, "failure"), "warn"),
];

/** @param {Schemas["SessionRecord"]} session */
function row(session) {
  const { session_id, goal, git, started_at, last_at } = session;
  const end = day(last_at) === day(started_at) ? clock(last_at) : `${day(last_at)}, ${clock(last_at)}`;
  const span = `${day(started_at)}, ${clock(started_at)}${end === clock(started_at) ? "" : ` to ${end}`}`;
  return h(
    "li",
    "",
    h(
      "a",
      { class: "row", href: address(`sessions/${session_id}`) },
      goal ? h("p", "cut", goal) : h("p", "muted", "No prompt was recorded"),
      facts(
        badges(session),
        h("time", { datetime: started_at, title: moment(started_at) }, span),
        git?.branch && h("span", "mono cut", git.branch),
      ),
    ),
  );
}

/** @param {Visit} visit */
export async function sessions(visit) {
  const words = searchBox(visit, "Filter by first prompt, agent or branch");
  const failed = h("input", { type: "checkbox", checked: visit.query.has("failed") });
  const find = () =>
    pagedList(
      async (offset) => {
        const filter = { scope: scope(), text: words.value, failed: failed.checked, limit: PAGE, offset };
        const page = await call("get", "/v1/sessions", filter);
        return [page.sessions.map(row), page.next_offset];
      },
      words.value || failed.checked
        ? empty("search", "Nothing matches", "Try fewer words, or another scope.")
        : empty(
            "sessions",
            "No sessions yet",
            "`engram setup all --apply` wires your agents, whose hooks record them.",
          ),
      visit.kept,
    );
  const here = () => address("sessions", { q: words.value, failed: failed.checked ? "yes" : "" });
  return [
    heading("Sessions", "What each agent did, and what it was told on the way."),
    ...(await searchForm(visit, here, find, words, h("label", "", failed, "Only with failures"))),
  ];
}
