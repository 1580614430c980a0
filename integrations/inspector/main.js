// The frame around every view: navigation, the scope, the theme, and the way from an address to a view.

import { call, chooseScope, scope, takeToken } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { number, sentence, splitPath } from "./format.js";
import { address, empty, isTyping, notices, problemOf } from "./parts.js";
import { audit } from "./views/audit.js";
import { evals } from "./views/evals.js";
import { fragility } from "./views/fragility.js";
import { inbox } from "./views/inbox.js";
import { lessons, memories } from "./views/lists.js";
import { memory } from "./views/memory.js";
import { overview } from "./views/overview.js";
import { preview } from "./views/preview.js";
import { session, sessions } from "./views/sessions.js";

/** @import { Child, Icon } from "./dom.js" */
/** @import { Visit } from "./parts.js" */
/** @typedef {(visit: Visit) => Promise<Child>} View */

/** @type {{ path: string, name: string, symbol: Icon, list: View, item?: View }[]} */
const SECTIONS = [
  { path: "", name: "Overview", symbol: "overview", list: overview },
  { path: "lessons", name: "Lessons", symbol: "lessons", list: lessons, item: memory },
  { path: "inbox", name: "Inbox", symbol: "inbox", list: inbox },
  { path: "memories", name: "Memories", symbol: "search", list: memories, item: memory },
  { path: "sessions", name: "Sessions", symbol: "sessions", list: sessions, item: session },
  { path: "fragility", name: "Fragility", symbol: "fragility", list: fragility },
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
let visit = new AbortController();

function changeScope() {
  chooseScope(picker.value);
  history.replaceState(null, "", location.hash.split(/[/?]/, 2).join("/"));
  return draw();
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (document.documentElement.dataset.theme || system) === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = next === system ? "" : next;
  localStorage.setItem("theme", document.documentElement.dataset.theme);
}

async function drawScopes() {
  const { scopes } = await call("get", "/v1/scopes", {});
  const chosen = scopes.find((it) => (scope() ? it.name === scope() : it.is_current));
  const shortName = (/** @type {string} */ name) => splitPath(name)[1] || name;
  const options = scopes.map(({ name, is_current }) => {
    const hasNamesake = scopes.some((other) => other.name !== name && shortName(other.name) === shortName(name));
    const attributes = { value: is_current ? "" : name, title: name, selected: name === chosen?.name };
    return h("option", attributes, hasNamesake ? name : shortName(name));
  });
  const unseen = !scopes.some((it) => it.is_current) && h("option", { value: "" }, "This folder");
  fill(picker, unseen, options).hidden = false;
  const total = scopes.reduce((sum, it) => sum + (it === chosen || it.name === "global" ? it.inbox_count : 0), 0);
  fill(waiting, total > 0 && number(total));
}

/** @param {unknown} error */
function failure(error) {
  const { kind, cause, next_step } = problemOf(error);
  return kind === "unauthorized"
    ? empty("warning", "This tab has no valid token", "Open the link that `engram serve` printed when it last started.")
    : empty("warning", sentence(cause), next_step);
}

async function draw() {
  takeToken();
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [route = "", query] = location.hash.slice(2).split("?");
  const [path, id = ""] = route.split("/");
  const section = SECTIONS.find((section) => section.path === path);
  const view = id ? section?.item : section?.list;
  main.ariaBusy = "true";
  // Whatever keeps the scopes from loading is reported by the view, which fails for the same reason.
  const scopesDrawn = drawScopes().catch(() => {});
  const content = view
    ? await view({ id, query: new URLSearchParams(query), signal, refresh: draw }).catch(failure)
    : empty("warning", "There is no such page", "Choose one from the menu.");
  await scopesDrawn;
  if (signal.aborted) return;
  links.forEach((link, at) => (link.ariaCurrent = SECTIONS[at] === section ? "page" : null));
  links.find((link) => link.ariaCurrent)?.scrollIntoView({ block: "nearest", inline: "center" });
  document.title = section ? `${section.name} · Engram` : "Engram";
  fill(main, content).ariaBusy = "false";
  /** @type {HTMLElement | null} */ (main.querySelector("[data-focus]"))?.focus({ preventScroll: true });
}

document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
fill(
  document.body,
  h(
    "aside",
    "frame",
    h("a", { class: "brand", href: address("") }, h("img", { src: "icon.svg", alt: "" }), "Engram"),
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
addEventListener("hashchange", () => draw().then(() => scrollTo(0, 0)));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || isTyping(event)) return;
  event.preventDefault();
  const field = /** @type {HTMLElement | null} */ (main.querySelector("[type=search]"));
  if (field) field.focus();
  else location.hash = address("memories");
});
await draw();
