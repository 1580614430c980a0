// Every change to a memory: what, by whom and why.

import { call, scope } from "../api.js";
import { h } from "../dom.js";
import { label, shortId } from "../format.js";
import { pagedList } from "../lists.js";
import { address, badge, empty, facts, heading, memoryAddress, prose, when } from "../parts.js";
import { diff } from "../story.js";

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
export async function audit({ query, kept }) {
  const memory_id = query.get("memory") ?? undefined;
  const list = await pagedList(
    async (offset) => {
      const page = await call("get", "/v1/audit", { scope: scope(), memory_id, summaries: true, limit: PAGE, offset });
      return [page.audit.map((entry, place) => change(entry, place, page)), page.next_offset];
    },
    empty(
      "audit",
      "No memory has changed yet",
      "Every change will be listed here. `engram import --apply` learns from past sessions.",
    ),
    kept,
  );
  const about = memory_id
    ? ["The changes to ", link(memory_id), ". ", h("a", { class: "link", href: address("audit") }, "Show all")]
    : "Every change to a memory, the latest first.";
  return [heading("Audit trail", about), list];
}

/** @param {string} id */
const link = (id) => h("a", { class: "link mono", href: memoryAddress(id) }, shortId(id));

/** @type {Record<Schemas["Channel"], string>} */
const CHANNELS = {
  hook: "seen by a hook",
  cli: "in a terminal",
  agent_shell: "from its shell",
  mcp: "over MCP",
  http: "in the inspector or the API",
  upkeep: "in upkeep",
};

/** Who acted, and how. @param {Pick<Schemas["AuditEntry"], "actor" | "channel" | "via" | "signed_as">} act */
export function by({ actor, channel, via, signed_as }) {
  const how = via ? `in a prompt to ${via}` : channel && CHANNELS[channel];
  const who = channel === "http" && actor === "http" ? "the token’s holder" : actor;
  return [who, how, signed_as && `signing as “${signed_as}”`].filter(Boolean).join(", ");
}

/** @type {(entry: Schemas["AuditEntry"], place: number, page: Schemas["Trail"]) => HTMLElement} */
function change(entry, place, { summaries, earlier_words, purged = [] }) {
  const { at, memory_id, action, from_state, to_state, reason, affected_ids, text_before, text_after } = entry;
  const name = (/** @type {string} */ state) => (state === "raw" ? "the inbox" : state);
  const state = from_state && from_state !== to_state && `from ${name(from_state)} to ${name(to_state)}`;
  const earlier = earlier_words?.[place];
  const words = earlier ? `${memory_id.startsWith("les_") ? "Fix: " : ""}${earlier}` : summaries?.[memory_id];
  const gone = `A memory that has been ${purged.includes(memory_id) ? "erased" : "forgotten"}`;
  const text = words ? h("p", "text", prose(words)) : h("p", "muted", gone);
  const named = (/** @type {string} */ id) => (purged.includes(id) ? h("span", "mono", shortId(id)) : link(id));
  return h(
    "li",
    "change",
    badge(label(action), TONES[action]),
    h(
      "div",
      "stack",
      text_before && text_after ? diff(null, [text_before], [text_after]) : text,
      facts(
        named(memory_id),
        when(at),
        `by ${by(entry)}`,
        state,
        reason,
        affected_ids.map(named),
        earlier && "reworded since",
      ),
    ),
  );
}
