// The lessons, and the search through all memories.

import { call, scope } from "../api.js";
import { h, icon } from "../dom.js";
import { count, label } from "../format.js";
import { pagedList, searchBox, searchForm } from "../lists.js";
import { address, badge, empty, facts, heading, memoryAddress, owner, prose, standing, tabs, when } from "../parts.js";
import { gist } from "../story.js";

/** @import { Visit } from "../parts.js" */
/** @import { Schemas } from "../../typescript/src/index.js" */
/** @typedef {(offset: number) => Promise<[HTMLElement[], number | null | undefined]>} Reader */

const PAGE = 40;
/** @type {Schemas["Kind"][]} */
export const KINDS = [
  "lesson",
  "preference",
  "decision",
  "warning",
  "error",
  "correction",
  "rejected_approach",
  "open_loop",
  "fact",
  "note",
];

/** @param {Schemas["Kind"]} kind */
export const kindName = (kind) => (kind === "preference" ? "Rule" : label(kind));

/** @param {Pick<Schemas["MemoryRecord"], "evidence" | "lesson">} memory */
export const evidenceName = ({ evidence, lesson }) =>
  lesson && evidence === "user_stated" ? "In a person’s words" : label(evidence);

/** @type {(memory: Omit<Schemas["MemoryRecord"], "created_at" | "version">, repository: string) => HTMLElement} */
export function memoryRow(memory, repository) {
  const { id, kind, content, lesson, evidence, sessions, confirmed_at } = memory;
  return h(
    "li",
    "",
    h(
      "a",
      { class: "row", href: memoryAddress(id) },
      lesson ? gist(lesson) : h("p", "text clamp", prose(content)),
      facts(
        badge(kindName(kind)),
        standing(memory),
        evidence === "test_proven" ? badge(label(evidence), "good") : evidenceName(memory),
        owner(memory, repository),
        lesson && count(sessions, "session"),
        when(confirmed_at),
        lesson?.trigger && h("span", "mono cut", lesson.trigger),
      ),
    ),
  );
}

/** @param {Visit} visit */
export async function lessons(visit) {
  const { repository, kept } = visit;
  const words = searchBox(visit, "Search errors, commands or files");
  /** @type {Reader} */
  async function read(offset) {
    const filter = { scope: scope(), limit: PAGE, offset };
    if (words.value.trim()) {
      const page = await call("get", "/v1/search", { ...filter, kind: "lesson", query: words.value, all: true });
      return [page.results.map((lesson) => memoryRow(lesson, repository)), page.next_offset];
    }
    const page = await call("get", "/v1/lessons", filter);
    const row = (/** @type {Schemas["LessonRecord"]} */ lesson) =>
      memoryRow({ ...lesson, lesson, kind: "lesson", content: "", forgotten: false }, repository);
    return [page.lessons.map(row), page.next_offset];
  }
  const nothing = () =>
    words.value
      ? empty("search", "Nothing matches", "Try fewer words, or another scope.")
      : empty(
          "lessons",
          "No lessons yet",
          "One is made when a command fails, is fixed and then passes. `engram import --apply` learns from past sessions.",
        );
  const here = () => address("lessons", { q: words.value });
  return [
    heading("Lessons", "What went wrong here before, and what fixed it. The latest come first."),
    ...(await searchForm(visit, here, () => pagedList(read, nothing(), kept), words)),
  ];
}

/** @param {Visit} visit */
export async function memories(visit) {
  const { query, repository, kept } = visit;
  const [tag, forgotten] = [query.get("tag") ?? "", query.has("forgotten")];
  const words = searchBox(visit, "Search words, files or an error line");
  words.toggleAttribute("data-focus", query.has("focus"));
  const kinds = KINDS.map((kind) => h("option", { value: kind, selected: kind === query.get("kind") }, kindName(kind)));
  const kind = h("select", { "aria-label": "Kind" }, h("option", { value: "" }, "All kinds"), kinds);

  /** @type {Reader} */
  async function read(offset) {
    const kindChosen = KINDS.find((it) => it === kind.value);
    const filter = { scope: scope(), kind: kindChosen, tags: tag ? [tag] : [], limit: PAGE, offset };
    if (words.value.trim()) {
      const page = await call("get", "/v1/search", { ...filter, query: words.value, all: true });
      return [page.results.map((memory) => memoryRow(memory, repository)), page.next_offset];
    }
    const page = await call("get", "/v1/memories", { ...filter, forgotten });
    return [page.memories.map((memory) => memoryRow(memory, repository)), page.next_offset];
  }

  function nothing() {
    if (words.value || kind.value || tag)
      return empty("search", "Nothing matches", "Try fewer words, or another scope.");
    if (forgotten) return empty("undo", "Nothing is forgotten", "What you forget waits here until you restore it.");
    return empty("search", "No memories yet", 'Add one with `engram retain "Staging is rebuilt nightly"`.');
  }

  const here = () => address("memories", { q: words.value, kind: kind.value, tag, forgotten: forgotten ? "yes" : "" });
  const lists = tabs([
    ["Remembered", address("memories"), !forgotten],
    ["Forgotten", address("memories", { forgotten: "yes" }), forgotten],
  ]);
  const untag = h("a", { class: "tag", href: address("memories"), title: "Remove this filter" }, tag, icon("cross"));
  // Forgotten memories are in no search index.
  const fields = [!forgotten && words, kind, tag ? untag : null];
  return [
    heading("Memories", "Every rule, decision, warning and lesson that applies here.", lists),
    ...(await searchForm(visit, here, () => pagedList(read, nothing(), kept), fields)),
  ];
}
