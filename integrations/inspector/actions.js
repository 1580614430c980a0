// Running what the person asks for, and telling them how it went.

import { Refusal } from "./api.js";
import { fill, h } from "./dom.js";
import { sentence } from "./format.js";
import { prose } from "./parts.js";

/** @import { Schemas } from "../typescript/src/index.js" */

/** @type {(error: unknown) => Schemas["Problem"]} */
export function problemOf(error) {
  if (error instanceof Refusal) return error.problem;
  reportError(error);
  return { kind: "internal", cause: `the inspector failed: ${error}`, next_step: "Reload the page." };
}

export const notices = h("div", { class: "notices", role: "status" });

/** @type {(text: string, tone?: string) => void} */
export function notify(text, tone = "") {
  const notice = h("p", tone, prose(text));
  fill(notices, notice);
  setTimeout(() => notice.remove(), tone ? 10_000 : 4000);
}

/** @param {unknown} error */
export function complain(error) {
  const { cause, next_step } = problemOf(error);
  notify(`${sentence(cause)}. ${next_step}`, "bad");
}

/** Whether something was changed elsewhere since the page read it. @param {unknown} error */
export const isOutdated = (error) => error instanceof Refusal && ["conflict", "not_found"].includes(error.problem.kind);

/**
 * A listener that runs one at a time and tells the person when it fails. It ignores the second click of a double
 * click, which may land on whatever the first has put in its place.
 * @param {(event: Event) => Promise<unknown>} act
 */
export function attempt(act) {
  let isRunning = false;
  return async (/** @type {Event} */ event) => {
    event.preventDefault();
    if (isRunning || (event instanceof MouseEvent && event.detail > 1)) return;
    isRunning = true;
    try {
      await act(event);
    } catch (error) {
      complain(error);
    } finally {
      isRunning = false;
    }
  };
}

/** Whether a key press is meant for a field or the browser, and so is no shortcut. @param {KeyboardEvent} event */
export const isTyping = ({ target, ctrlKey, metaKey, altKey }) =>
  ctrlKey || metaKey || altKey || (target instanceof Element && target.matches("textarea, select, [type=search]"));
