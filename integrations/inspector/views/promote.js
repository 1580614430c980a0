// Shows what `promote` would write into the instruction file, and writes it on request.

import { attempt, isOutdated, notify } from "../actions.js";
import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { panel } from "../parts.js";
import { diff } from "../story.js";

/** @import { Schemas } from "../../typescript/src/index.js" */

/** @param {Schemas["FileDiff"]} change */
function shown(change) {
  const lines = change.diff.split("\n").filter((line) => !/^(\+\+\+|---) /.test(line));
  const marked = (/** @type {string} */ sign) => lines.filter((line) => line[0] === sign).map((line) => line.slice(1));
  return diff(change.file, marked("-"), marked("+"));
}

/**
 * @param {string} name
 * @param {{ scope: string | undefined, ids?: string[], update?: boolean }} what No ids stand for the rules and the proven lessons.
 * @param {HTMLElement} slot Where the changes are shown.
 * @param {() => Promise<void>} refresh
 */
export function promoteButton(name, what, slot, refresh) {
  /** Writes what was shown, or else shows what has changed since. @param {string} plan */
  async function write(plan) {
    const { changes } = await call("post", "/v1/promote", { ...what, apply: true, plan }).catch(async (error) => {
      if (isOutdated(error)) await preview();
      throw error;
    });
    await refresh();
    notify(`Written to ${changes.map(({ file }) => file).join(" and ")}. Commit it to share these lines.`);
  }
  async function preview() {
    const { changes, lines, plan } = await call("post", "/v1/promote", what);
    fill(slot);
    if (!changes.length) {
      return notify(
        lines.length || what.update ? "The instruction file says this already." : "There is nothing to promote yet.",
      );
    }
    const choices = h(
      "div",
      "actions",
      h("button", { class: "primary", click: attempt(() => write(plan)) }, "Write these lines"),
      h("button", { click: () => fill(slot) }, "Leave the file as it is"),
    );
    fill(slot, panel("For teammates and agents without Engram", h("div", "stack", changes.map(shown), choices)));
  }
  return h("button", { click: attempt(preview) }, name);
}
