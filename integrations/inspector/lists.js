// Lists that come a page at a time, and the forms that narrow them.

import { attempt } from "./actions.js";
import { fill, h } from "./dom.js";
import { address, filteredLists } from "./parts.js";

/** @import { Child } from "./dom.js" */
/** @import { Kept, Visit } from "./parts.js" */

/**
 * A list that grows a page at a time, and is as long again when the reader comes back to it.
 * @param {(offset: number) => Promise<[rows: HTMLElement[], next: number | null | undefined]>} read
 * @param {HTMLElement} ifEmpty
 * @param {Kept} kept
 */
export async function pagedList(read, ifEmpty, kept) {
  const list = h("ul", "list");
  /** @type {number | null | undefined} */
  let next = 0;
  async function extend() {
    const [rows, after] = await read(next ?? 0);
    list.append(...rows);
    more.hidden = !(next = after);
  }
  const showMore = () => extend().then(() => (kept.rows = list.childElementCount));
  const more = h("button", { class: "more", click: attempt(showMore) }, "Show more");
  do await extend();
  while (next && list.childElementCount < (kept.rows ?? 0));
  return list.childElementCount ? h("div", "", list, more) : ifEmpty;
}

/**
 * A form whose results follow what is typed, and whose values are kept in the address.
 * @param {Visit} visit
 * @param {() => string} here The address of what the form now asks for.
 * @param {() => Promise<HTMLElement>} find
 * @param {...Child} fields
 */
export async function searchForm({ signal, kept }, here, find, ...fields) {
  const TYPING_PAUSE_MS = 150;
  const list = address(here().slice(2).split("?")[0] ?? "");
  filteredLists.set(list, here());
  const results = h("div", "", await find());
  async function search() {
    if (signal.aborted) return;
    const asked = here();
    kept.rows = 0;
    const found = await find();
    if (!signal.aborted && asked === here()) fill(results, found);
  }
  let timer = 0;
  /** @param {Event} event */
  function searchSoon(event) {
    event.preventDefault();
    if (signal.aborted) return;
    history.replaceState(history.state, "", here());
    filteredLists.set(list, here());
    clearTimeout(timer);
    timer = window.setTimeout(attempt(search), TYPING_PAUSE_MS, event);
  }
  return [h("form", { class: "toolbar", input: searchSoon, submit: searchSoon }, ...fields), results];
}

/** @type {(visit: Visit, placeholder: string) => HTMLInputElement} */
export const searchBox = ({ query }, placeholder) =>
  h("input", { type: "search", placeholder, "aria-label": "Search", value: query.get("q") });
