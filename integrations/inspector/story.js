// A lesson as a story: what failed, what did not help, what fixed it and what proved it.

import { h, icon } from "./dom.js";
import { breakable, prose } from "./parts.js";

/** @import { Child, Icon } from "./dom.js" */
/** @import { Schemas } from "../typescript/src/index.js" */

/** @type {(title: string | null, removed: string[], added: string[]) => HTMLElement} */
export const diff = (title, removed, added) =>
  h(
    "figure",
    "diff",
    title && h("figcaption", "", icon("file"), h("span", "", breakable(title))),
    removed.map((line) => h("del", "", line)),
    added.map((line) => h("ins", "", line)),
  );

/** @param {string} line */
const command = (line) => h("pre", "command", line);

/** @param {Schemas["Step"]} step */
function shown(step) {
  switch (step.kind) {
    case "edit":
      return diff(step.file, step.removed, step.added);
    case "command":
      return command(step.command);
    case "changed_command":
      return diff(null, step.wrong ? [step.wrong] : [], [step.right]);
    case "told":
      return h("p", "text", prose(step.text));
  }
}

/** @type {(symbol: Icon, tone: string, title: string, ...content: Child[]) => HTMLElement} */
const chapter = (symbol, tone, title, ...content) =>
  h("li", "", h("span", `mark ${tone}`, icon(symbol)), h("div", "stack", h("h3", "", title), ...content));

/** @type {(lesson: Schemas["Story"], steps: Schemas["Steps"]) => HTMLElement} */
export function story(lesson, { wrong, fix, reworded_fix }) {
  const { trigger, failure, proof_tests, also_fixed, told_as, agent_explanation, remaining_risk } = lesson;
  const errors = (/** @type {string[]} */ lines) => lines.map((line) => h("pre", "error", line));
  const summary = h("summary", "muted", "What it replaces");
  const replaced = fix.length > 0 && h("details", "", summary, h("div", "stack", fix.map(shown)));
  return h(
    "ol",
    "thread story",
    chapter("cross", "bad", "What failed", trigger && command(trigger), errors([failure])),
    wrong.length > 0 && chapter("undo", "warn", "What did not help", wrong.map(shown)),
    reworded_fix
      ? chapter("edit", "accent", "The fix, as it was corrected", h("p", "text", prose(reworded_fix)), replaced)
      : fix.length > 0
        ? chapter("edit", "accent", "What fixed it", fix.map(shown))
        : chapter("edit", "", "No step is known to fix it", h("p", "text muted", prose(lesson.fix))),
    proof_tests.length > 0 && chapter("check", "good", "What then passed", proof_tests.map(command)),
    remaining_risk && chapter("warning", "warn", "What is still risky", h("p", "text", prose(remaining_risk))),
    agent_explanation &&
      chapter(
        "preview",
        "",
        "The agent’s own account, which is not evidence",
        h("p", "text", prose(agent_explanation)),
      ),
    also_fixed.length > 0 && chapter("lessons", "", "The same remedy also overcame", errors(also_fixed)),
    told_as.length > 0 &&
      chapter("preview", "", "What an agent is told", ...told_as.map((line) => h("p", "text", prose(line)))),
  );
}

/** A lesson in two lines, for lists. @param {Pick<Schemas["Story"], "failure" | "fix">} lesson */
export const gist = ({ failure, fix }) => [
  h("p", "failure clamp", failure),
  h("p", "text clamp", h("b", "", "Fix: "), prose(fix)),
];
