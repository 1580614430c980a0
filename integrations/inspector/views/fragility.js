// A heat map of the files that keep causing trouble, by folder.

import { call, scope } from "../api.js";
import { h } from "../dom.js";
import { count, splitPath } from "../format.js";
import { address, breakable, empty, heading } from "../parts.js";

/** @import { Schemas } from "../../typescript/src/index.js" */

const FILES_SHOWN = 120;
const LEVELS = 5;

export async function fragility() {
  const { files, next_offset } = await call("get", "/v1/fragility", { scope: scope(), limit: FILES_SHOWN });
  const about = "The files that failures and lessons point at. Recent trouble counts for more.";
  const worst = files[0]?.score;
  if (worst === undefined) {
    const nextStep = "Files appear here as failures point at them. `engram ingest` also reads that from git history.";
    return [heading("Fragility", about), empty("fragility", "No file is known to cause trouble", nextStep)];
  }

  /** @param {Schemas["FragileFile"]} entry */
  function tile({ file, score, failures, memory_ids: { length: memories } }) {
    const level = Math.max(1, Math.ceil(LEVELS * Math.sqrt(score / (worst || 1))));
    const causes = [failures && count(failures, "failure"), memories && count(memories, "memory", "memories")];
    const href = memories > 0 && address("memories", { tag: `file:${file}` });
    return h(
      "a",
      { class: `heat-${level}`, href, title: `${file}, score ${score}` },
      h("b", "", breakable(splitPath(file)[1])),
      h("span", "", causes.filter(Boolean).join(", ")),
    );
  }

  const folders = [...new Set(files.map(({ file }) => splitPath(file)[0]))].map((folder) => {
    const within = files.filter(({ file }) => splitPath(file)[0] === folder);
    return h("li", "", h("h2", "mono", breakable(folder || "./")), h("div", "tiles", within.map(tile)));
  });
  const swatches = Array.from({ length: LEVELS }, (_, level) => h("i", `heat-${level + 1}`));
  return [
    heading("Fragility", about, h("div", "ramp muted", "Calm", h("span", "", swatches), "Fragile")),
    h("ul", "list heat-map", folders),
    next_offset ? h("p", "muted footnote", `These are the ${FILES_SHOWN} most fragile files.`) : null,
  ];
}
