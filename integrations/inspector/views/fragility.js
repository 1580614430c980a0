// A heat map of the files that keep causing trouble, by folder, and the failures behind each.

import { call, scope } from "../api.js";
import { h } from "../dom.js";
import { count, splitPath } from "../format.js";
import { pagedList } from "../lists.js";
import { address, backTo, breakable, empty, facts, heading, memoryAddress, when } from "../parts.js";
import { memoryRow } from "./memories.js";

/** @import { Visit } from "../parts.js" */
/** @import { Schemas } from "../../typescript/src/index.js" */

const FILES_SHOWN = 120;
const LEVELS = 5;

export async function fragility() {
  const { files, next_offset } = await call("get", "/v1/fragility", { scope: scope(), limit: FILES_SHOWN });
  const about = "The files that failures and lessons point at. Recent trouble counts for more.";
  const worst = files[0]?.score;
  if (worst === undefined) {
    const nextStep =
      "Files appear here as failures point at them. `engram ingest --apply` also reads that from git history.";
    return [heading("Fragility", about), empty("fragility", "No file is known to cause trouble", nextStep)];
  }

  /** @param {Schemas["FragileFile"]} entry */
  function tile({ file, score, failures, memory_ids: { length: memories } }) {
    const level = Math.max(1, Math.ceil(LEVELS * Math.sqrt(score / (worst || 1))));
    const causes = [failures && count(failures, "failure"), memories && count(memories, "memory", "memories")];
    const href = address("fragility/file", { file });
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

/** @param {Visit} visit */
export async function failures({ query, kept, repository }) {
  const file = query.get("file") ?? "";
  const row = (/** @type {Schemas["ExplainedFailure"]} */ failure) =>
    h(
      "li",
      "row",
      h("p", "failure", failure.error),
      h("p", "muted", failure.explanation),
      facts(
        h("span", "mono", failure.command),
        count(failure.sessions, "session"),
        when(failure.last_at),
        h(
          "a",
          { class: "link", href: address(`sessions/${failure.session_id}`, { at: failure.last_at }) },
          "Latest session",
        ),
        failure.lesson_id && h("a", { class: "link", href: memoryAddress(failure.lesson_id) }, "Lesson"),
      ),
    );
  const list = await pagedList(
    async (offset) => {
      const page = await call("get", "/v1/failures", { scope: scope(), file, limit: FILES_SHOWN, offset });
      return [page.failures.map(row), page.next_offset];
    },
    h("p", "muted", "No error points at this file. It is named by the memories below."),
    kept,
  );
  // The same memories as on its tile.
  const { files } = await call("get", "/v1/fragility", { scope: scope(), limit: FILES_SHOWN });
  const ids = files.find((entry) => entry.file === file)?.memory_ids ?? [];
  const memories = [];
  for (const id of ids) memories.push(await call("get", "/v1/memories/{id}", { id }));
  const about = memories.map((memory) => memoryRow(memory, repository));
  return [
    backTo("fragility", "Fragility"),
    heading("Failures", h("span", "mono", breakable(file))),
    h("div", "stack wide", list, about.length > 0 && [h("h2", "", "Memories about it"), h("ul", "list", about)]),
  ];
}
