// The user's rules, each with what triggers it, and a form for a new one.

import { attempt, notify } from "../actions.js";
import { call, scope } from "../api.js";
import { h } from "../dom.js";
import { draftField, drafts } from "../drafts.js";
import { clip, count } from "../format.js";
import { address, badge, empty, facts, heading, memoryAddress, owner, prose, standing } from "../parts.js";
import { promoteButton } from "./promote.js";

/** @import { Visit } from "../parts.js" */
/** @import { Schemas } from "../../typescript/src/index.js" */

/** The drafts that are meant for every repository. @type {Set<string>} */
const globalDrafts = new Set();

/** @param {Visit} visit */
export async function rules({ refresh, repository }) {
  const [shown, draft] = [scope(), `a rule for ${repository}`];
  const { rules, inbox_count } = await call("get", "/v1/rules", { scope: shown });
  const text = draftField(draft, "", { rows: 2, "aria-label": "A new rule", placeholder: "Never push to main" });
  const isGlobal = h("input", { type: "checkbox", checked: drafts.has(draft) && globalDrafts.has(draft) });
  const keepChoice = () => (isGlobal.checked ? globalDrafts.add(draft) : globalDrafts.delete(draft));
  async function add() {
    const kept = await call("post", "/v1/rules", { text: text.value, scope: isGlobal.checked ? "global" : shown });
    drafts.delete(draft);
    await refresh();
    notify(kept.forgotten ? "That rule was forgotten. Restore it under Memories." : `Added “${clip(kept.content)}”.`);
  }
  const choices = h(
    "div",
    "actions",
    h("button", "primary", "Add rule"),
    h("label", "", isGlobal, "In every repository"),
  );
  const promotion = h("div", "slot");
  const waiting = h("a", { class: "link", href: address("inbox") }, `${count(inbox_count, "possible rule")} to review`);
  return h(
    "div",
    "stack wide",
    heading(
      "Rules",
      "What every agent is told at the start of a session, and again at a call that breaks it.",
      promoteButton("Promote to the instruction file", { scope: shown, ids: [] }, promotion, refresh),
    ),
    promotion,
    h("form", { class: "stack", input: keepChoice, submit: attempt(add) }, text, choices),
    inbox_count > 0 && waiting,
    rules.length
      ? h(
          "ul",
          "list",
          rules.map((rule) => row(rule, repository)),
        )
      : empty(
          "rules",
          "No rules yet",
          'Add one above, tell your agent, or run `engram remember "Never push to main"`.',
        ),
  );
}

/** @type {(rule: Schemas["RuleRecord"], repository: string) => HTMLElement} */
const row = (rule, repository) =>
  h(
    "li",
    "",
    h(
      "a",
      { class: "row", href: memoryAddress(rule.id) },
      h("p", "text", prose(rule.content)),
      rule.quote && h("p", "text muted", `You said: “${rule.quote}”`),
      facts(
        standing(rule),
        rule.awaits_approval && badge("An agent’s wording", "warn"),
        !rule.briefed && !rule.withdrawn && rule.kind !== "warning" && badge("No room at the start", "warn"),
        rule.shared && badge("Shared"),
        owner(rule, repository),
        rule.written_in && `${rule.withdrawn ? "no longer in" : "from"} ${rule.written_in}`,
        h("span", "", prose(rule.triggers.length ? `Triggers: ${rule.triggers.join(", ")}` : "Told only at the start")),
      ),
    ),
  );
