// The frame around every view: navigation, the scope, the theme, and the way from an address to a view.

import { isTyping, notices, problemOf } from "./actions.js";
import { call, scope, takeToken } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { distinctEnd, number, sentence } from "./format.js";
import { address, empty, scopeNames } from "./parts.js";
import { audit } from "./views/audit.js";
import { evals } from "./views/evals.js";
import { failures, fragility } from "./views/fragility.js";
import { inbox } from "./views/inbox.js";
import { lessons, memories } from "./views/memories.js";
import { memory } from "./views/memory.js";
import { overview } from "./views/overview.js";
import { preview } from "./views/preview.js";
import { rules } from "./views/rules.js";
import { sessions } from "./views/sessions.js";
import { timeline } from "./views/timeline.js";

/** @import { Child, Icon } from "./dom.js" */
/** @import { Kept, Visit } from "./parts.js" */
/** @typedef {(visit: Visit) => Promise<Child>} View */

/** @type {{ path: string, name: string, symbol: Icon, list: View, item?: View }[]} */
const SECTIONS = [
  { path: "", name: "Overview", symbol: "overview", list: overview },
  { path: "lessons", name: "Lessons", symbol: "lessons", list: lessons, item: memory },
  { path: "rules", name: "Rules", symbol: "rules", list: rules },
  { path: "inbox", name: "Inbox", symbol: "inbox", list: inbox },
  { path: "memories", name: "Memories", symbol: "search", list: memories, item: memory },
  { path: "sessions", name: "Sessions", symbol: "sessions", list: sessions, item: timeline },
  { path: "fragility", name: "Fragility", symbol: "fragility", list: fragility, item: failures },
  { path: "preview", name: "Packet preview", symbol: "preview", list: preview },
  { path: "audit", name: "Audit trail", symbol: "audit", list: audit },
  { path: "evals", name: "Evals", symbol: "evals", list: evals },
];

const main = h("main");
const waiting = h("span", "count");
const picker = h("select", { "aria-label": "Scope", hidden: true, change: changeScope });
const links = SECTIONS.map(({ path, name, symbol }) =>
  h("a", { href: address(path) }, icon(symbol), name, path === "inbox" && waiting),
);
const brand = h("a", "brand", h("img", { src: "icon.svg", alt: "" }), "Engram");
let visit = new AbortController();
/** By the key in each history entry's state. @type {Map<string, Kept>} */
const keptByEntry = new Map();
/** That of the view on screen. There is none while the next one loads. @type {Kept | undefined} */
let keptOnScreen;

function changeScope() {
  // A menu that kept the focus would swallow the inbox's keys.
  picker.blur();
  location.hash = address(location.hash.slice(2).split(/[/?]/)[0] ?? "", { scope: picker.value });
}

function keptOfThisEntry() {
  const key = history.state?.key ?? `${Math.random()}`;
  history.replaceState({ key }, "");
  const kept = keptByEntry.get(key) ?? {};
  keptByEntry.set(key, kept);
  return kept;
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (document.documentElement.dataset.theme || system) === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = next === system ? "" : next;
  localStorage.setItem("theme", document.documentElement.dataset.theme);
}

/** Returns the name of the one that is being looked at. */
async function drawScopes() {
  const { scopes } = await call("get", "/v1/scopes", {});
  const chosen = scopes.find((it) => (scope() ? it.name === scope() : it.is_current));
  scopeNames.splice(0, Infinity, ...scopes.map(({ name }) => name));
  const options = scopes.map(({ name, is_current }) => {
    const attributes = { value: is_current ? "" : name, title: name, selected: name === chosen?.name };
    return h("option", attributes, distinctEnd(name, scopeNames));
  });
  const unseen = !scopes.some((it) => it.is_current) && h("option", { value: "" }, "This folder");
  fill(picker, unseen, options).hidden = false;
  const total = scopes.reduce((sum, it) => sum + (it === chosen || it.name === "global" ? it.inbox_count : 0), 0);
  fill(waiting, total > 0 && number(total));
  return chosen?.name ?? scope() ?? "This folder";
}

/** @param {unknown} error */
function failure(error) {
  const { cause, next_step } = problemOf(error);
  return empty("warning", sentence(cause), next_step);
}

async function draw() {
  takeToken();
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [route = "", query] = location.hash.slice(2).split("?");
  const [path, id = ""] = route.split("/");
  const section = SECTIONS.find((section) => section.path === path);
  const view = id ? section?.item : section?.list;
  const kept = keptOfThisEntry();
  [keptOnScreen, main.ariaBusy, main.inert] = [undefined, "true", true];
  // The menu can be used while a view loads, so it must lead to a newly chosen scope at once.
  brand.href = address("");
  links.forEach((link, at) => (link.href = address(SECTIONS[at]?.path ?? "")));
  // Whatever keeps the scopes from loading is reported by the view, which fails for the same reason.
  const repository = await drawScopes().catch(() => "");
  if (signal.aborted) return;
  const refresh = async () => (signal.aborted ? undefined : draw());
  const recount = async () => void (await drawScopes());
  const content = view
    ? await view({ id, query: new URLSearchParams(query), signal, refresh, recount, repository, kept }).catch(failure)
    : empty("warning", "There is no such page", "Choose one from the menu.");
  if (signal.aborted) return;
  links.forEach((link, at) => (link.ariaCurrent = SECTIONS[at] === section ? "page" : null));
  links.find((link) => link.ariaCurrent)?.scrollIntoView({ block: "nearest", inline: "center" });
  document.title = section ? `${section.name} · Engram` : "Engram";
  fill(main, content);
  scrollTo(0, kept.scroll ?? 0);
  if (kept.scroll === undefined) main.querySelector(".target")?.scrollIntoView({ block: "center" });
  [keptOnScreen, main.ariaBusy, main.inert] = [kept, "false", false];
  /** @type {HTMLElement | null} */ (main.querySelector("[data-focus]"))?.focus({ preventScroll: true });
}

document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
fill(
  document.body,
  h(
    "aside",
    "frame",
    brand,
    picker,
    h("nav", { "aria-label": "Views" }, links),
    h(
      "button",
      { class: "theme", "aria-label": "Switch theme", click: switchTheme },
      icon("theme"),
      h("span", "", "Theme"),
    ),
  ),
  main,
  notices,
);
history.scrollRestoration = "manual";
addEventListener("hashchange", draw);
addEventListener("scroll", () => keptOnScreen && (keptOnScreen.scroll = scrollY));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || isTyping(event)) return;
  event.preventDefault();
  const field = /** @type {HTMLElement | null} */ (main.querySelector("[type=search]"));
  if (field) field.focus();
  else location.hash = address("memories", { focus: "yes" });
});
await draw();
