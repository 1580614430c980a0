// Every change to a memory: what, by whom and why.

import { call, scope } from "../api.js";
import { h } from "../dom.js";
import { label, shortId } from "../format.js";
import { address, badge, empty, facts, heading, memoryAddress, pagedList, prose, when } from "../parts.js";

/** @import { Visit } from "../parts.js" */
/** @import { Schemas } from "../../typescript/src/index.js" */

const PAGE = 60;
/** @type {Partial<Record<Schemas["Action"], string>>} */
const TONES = {
  create: "accent",
  approve: "good",
  reinforce: "good",
  restore: "good",
  revive: "good",
  supersede: "warn",
  contradict: "warn",
  reject: "bad",
  forget: "bad",
  purge: "bad",
};

/** @param {Visit} visit */
export async function audit({ query }) {
  const memory_id = query.get("memory") ?? undefined;
  const list = await pagedList(
    async (offset) => {
      const page = await call("get", "/v1/audit", { scope: scope(), memory_id, summaries: true, limit: PAGE, offset });
      return [page.audit.map((entry) => change(entry, page.summaries?.[entry.memory_id])), page.next_offset];
    },
    empty(
      "audit",
      "No memory has changed yet",
      "Every change will be listed here. `engram observe TEXT` makes the first.",
    ),
  );
  const about = memory_id
    ? ["The changes to ", link(memory_id), ". ", h("a", { class: "link", href: address("audit") }, "Show all")]
    : "Every change to a memory, the latest first.";
  return [heading("Audit trail", about), list];
}

/** @param {string} id */
const link = (id) => h("a", { class: "link mono", href: memoryAddress(id) }, shortId(id));

/** @type {(entry: Schemas["AuditEntry"], summary?: string) => HTMLElement} */
function change({ at, memory_id, action, actor, from_state, to_state, reason, affected_ids }, summary) {
  const state = from_state && from_state !== to_state && `from ${from_state} to ${to_state}`;
  const text = summary ? h("p", "cut", prose(summary)) : h("p", "muted", "A memory that has been forgotten");
  return h(
    "li",
    "change",
    badge(label(action), TONES[action]),
    h("div", "", text, facts(link(memory_id), when(at), `by ${actor}`, state, reason, affected_ids.map(link))),
  );
}
