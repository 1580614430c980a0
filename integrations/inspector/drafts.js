// Text that was typed and not yet saved. It outlives its view, and closing the tab asks first.

import { h } from "./dom.js";

/** @import { Attributes } from "./dom.js" */

/** @type {Map<string, string>} */
export const drafts = new Map();

addEventListener("beforeunload", (event) => drafts.size > 0 && event.preventDefault());

/** @type {(key: string, saved: string, attributes: Attributes) => HTMLTextAreaElement} */
export function draftField(key, saved, attributes) {
  const field = h("textarea", { required: true, ...attributes }, drafts.get(key) ?? saved);
  field.addEventListener("input", () => (field.value === saved ? drafts.delete(key) : drafts.set(key, field.value)));
  return field;
}
