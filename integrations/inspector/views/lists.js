// The lessons, and the search through all memories.

import { call, scope } from "../api.js";
import { fill, h, icon } from "../dom.js";
import { count, label } from "../format.js";
import { address, attempt, badge, empty, facts, heading, memoryAddress, pagedList } from "../parts.js";
import { prose, standing, tabs, when } from "../parts.js";
import { gist } from "../story.js";

/** @import { Child } from "../dom.js" */
/** @import { Visit } from "../parts.js" */
/** @import { Schemas } from "../../typescript/src/index.js" */

const PAGE = 40;
const TYPING_PAUSE_MS = 150;
/** @type {Schemas["Kind"][]} */
const KINDS = [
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

/** @type {(id: string, ...content: Child[]) => HTMLElement} */
const row = (id, ...content) => h("li", "", h("a", { class: "row", href: memoryAddress(id) }, ...content));

/** @param {Schemas["LessonRecord"]} lesson */
const lessonRow = (lesson) =>
  row(
    lesson.id,
    gist(lesson),
    facts(
      standing(lesson),
      badge(label(lesson.evidence), lesson.evidence === "test_proven" ? "good" : ""),
      count(lesson.sessions, "session"),
      when(lesson.confirmed_at),
      lesson.trigger && h("span", "mono cut", lesson.trigger),
    ),
  );

/** @param {Schemas["MemoryRecord"]} memory */
const memoryRow = (memory) =>
  row(
    memory.id,
    memory.lesson ? gist(memory.lesson) : h("p", "text clamp", prose(memory.content)),
    facts(badge(label(memory.kind)), standing(memory), label(memory.evidence), when(memory.confirmed_at)),
  );

export async function lessons() {
  const list = await pagedList(
    async (offset) => {
      const page = await call("get", "/v1/lessons", { scope: scope(), limit: PAGE, offset });
      return [page.lessons.map(lessonRow), page.next_offset];
    },
    empty(
      "lessons",
      "No lessons yet",
      "One is made when a command fails, is fixed and then passes. `engram import` learns from past sessions.",
    ),
  );
  return [heading("Lessons", "What went wrong here before, and what fixed it. The latest come first."), list];
}

/** @param {Visit} visit */
export async function memories({ query, signal }) {
  const [tag, forgotten] = [query.get("tag") ?? "", query.has("forgotten")];
  const attributes = { type: "search", placeholder: "Search words, files or an error line", "aria-label": "Search" };
  const words = h("input", { ...attributes, value: query.get("q"), "data-focus": true });
  const kinds = KINDS.map((kind) => h("option", { value: kind, selected: kind === query.get("kind") }, label(kind)));
  const kind = h("select", { "aria-label": "Kind" }, h("option", { value: "" }, "All kinds"), kinds);
  const results = h("div");

  /** @type {(offset: number) => Promise<[HTMLElement[], number | null | undefined]>} */
  async function read(offset) {
    const kindChosen = KINDS.find((it) => it === kind.value);
    const filter = { scope: scope(), kind: kindChosen, tags: tag ? [tag] : [], limit: PAGE, offset };
    if (words.value.trim()) {
      const page = await call("get", "/v1/search", { ...filter, query: words.value, all: true });
      return [page.results.map(memoryRow), page.next_offset];
    }
    const page = await call("get", "/v1/memories", { ...filter, forgotten });
    return [page.memories.map(memoryRow), page.next_offset];
  }

  function nothing() {
    if (words.value || kind.value || tag)
      return empty("search", "Nothing matches", "Try fewer words, or another scope.");
    if (forgotten) return empty("undo", "Nothing is forgotten", "What you forget waits here until you restore it.");
    return empty("search", "No memories yet", "Add one with `engram observe TEXT`, or choose another scope.");
  }

  const here = () => address("memories", { q: words.value, kind: kind.value, tag, forgotten: forgotten ? "yes" : "" });
  async function search() {
    const asked = here();
    const list = await pagedList(read, nothing());
    if (signal.aborted || asked !== here()) return;
    history.replaceState(null, "", asked);
    fill(results, list);
  }

  let timer = 0;
  /** @param {Event} event */
  function searchSoon(event) {
    event.preventDefault();
    clearTimeout(timer);
    timer = window.setTimeout(attempt(search), TYPING_PAUSE_MS, event);
  }

  await search();
  const shelves = tabs([
    ["Remembered", address("memories"), !forgotten],
    ["Forgotten", address("memories", { forgotten: "yes" }), forgotten],
  ]);
  const untag = h("a", { class: "tag", href: address("memories"), title: "Remove this filter" }, tag, icon("cross"));
  return [
    heading("Memories", "Every rule, decision, warning and lesson that applies here.", shelves),
    // Forgotten memories are in no search index.
    h(
      "form",
      { class: "toolbar", input: searchSoon, submit: searchSoon },
      !forgotten && words,
      kind,
      tag ? untag : null,
    ),
    results,
  ];
}
