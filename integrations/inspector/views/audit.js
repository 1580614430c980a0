// Every change to a memory: what, by whom and why.

import { call, scope } from "../api.js";
import { h } from "../dom.js";
import { label, sentence, shortId } from "../format.js";
import { address, badge, empty, heading, memoryAddress, pagedList, prose, when } from "../parts.js";

/** @import { Visit } from "../parts.js" */
/** @import { Schemas } from "../../typescript/src/index.js" */

const PAGE = 60;
/** @type {Partial<Record<Schemas["Action"], string>>} */
const TONES = {
  create: "accent", approve: "good", reinforce: "good", restore: "good", revive: "good",
  supersede: "warn", contradict: "warn", reject: "bad", forget: "bad", purge: "bad",
};

/** @param {Visit} visit */
export async function audit({ query }) {
  const memory_id = query.get("memory") ?? undefined;
  const list = await pagedList(
    async (offset) => {
      const page = await call("get", "/v1/audit", { scope: scope(), memory_id, limit: PAGE, offset });
      return [page.audit.map(change), page.next_offset];
    },
    empty("audit", "No memory has changed yet", "Every change will be listed here. `engram observe TEXT` makes the first."),
  );
  const about = memory_id
    ? ["The changes to ", link(memory_id), ". ", h("a", { class: "link", href: address("audit") }, "Show all")]
    : "Every change to a memory, the latest first.";
  return [heading("Audit trail", about), list];
}

/** @param {string} id */
const link = (id) => h("a", { class: "link mono", href: memoryAddress(id) }, shortId(id));

/** @param {Schemas["AuditEntry"]} entry */
function change({ at, memory_id, action, actor, from_state, to_state, reason, affected_ids }) {
  const state = from_state ? from_state !== to_state && `From ${from_state} to ${to_state}` : `Starts ${to_state}`;
  const detail = [state, reason && sentence(reason)].filter(Boolean).join(". ");
  return h(
    "li",
    "change",
    badge(label(action), TONES[action]),
    link(memory_id),
    h("p", "text", prose(detail), affected_ids.flatMap((id) => [" ", link(id)])),
    h("span", "muted cut", actor),
    when(at),
  );
}
