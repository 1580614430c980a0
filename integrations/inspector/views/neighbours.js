// A memory's neighbours in the graph, as a tree: the memory, what it shares or is linked by, and the others.

import { call } from "../api.js";
import { h } from "../dom.js";
import { label, shortId } from "../format.js";
import { breakable, facts, memoryAddress, meter, panel, prose, standing } from "../parts.js";

/** @import { Schemas } from "../../typescript/src/index.js" */

const PER_BRANCH = 5;

/** @param {string} id */
export async function neighbours(id) {
  const { neighbours } = await call("get", "/v1/memories/{id}/neighbours", { id });
  const branches = [...new Set(neighbours.map(({ via }) => via))].map((via) => {
    const leaves = neighbours.filter((it) => it.via === via).map(leaf);
    const rest = leaves.splice(PER_BRANCH);
    const unfold = h("button", { class: "link", click: () => fold.replaceWith(...rest) }, `Show ${rest.length} more`);
    /** @type {HTMLElement} */
    const fold = h("li", "", unfold);
    return h("li", "", h("span", "tag", h("span", "", breakable(via))), h("ul", "", leaves, rest.length > 0 && fold));
  });
  return panel(
    "Neighbours",
    branches.length
      ? h("div", "tree", h("span", "badge accent", shortId(id)), h("ul", "", branches))
      : h("p", "muted", "None yet. Memories that share a telling file, symbol or error appear here."),
  );
}

/** @param {Schemas["Neighbour"]} memory */
const leaf = (memory) =>
  h(
    "li",
    "",
    h(
      "a",
      { href: memoryAddress(memory.id) },
      memory.lesson ? h("p", "failure cut", memory.lesson.failure) : h("p", "cut", prose(memory.content)),
      facts(label(memory.kind), meter(memory.weight, 1), `weight ${memory.weight.toFixed(2)}`, standing(memory)),
    ),
  );
