// Builds elements. A string always becomes a text node: nothing in the inspector parses markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[]} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: Event) => unknown)>} Attributes */

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Attributes} attributes A function listens for the event of its name, and `--name` is a style variable.
 * @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name.startsWith("--")) element.style.setProperty(name, `${value}`);
    else if (isShown(value)) element.setAttribute(name, value === true ? "" : `${value}`);
  }
  return fill(element, ...children);
}

/** @param {unknown} value */
const isShown = (value) => value !== false && value !== null && value !== undefined;

/**
 * Replaces an element's children.
 * @template {Element} E
 * @param {E} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  const shown = children.flat().filter(isShown);
  element.replaceChildren(...shown.map((child) => (child instanceof Node ? child : `${child}`)));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} attributes A string is the class.
 * @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  const given = typeof attributes === "string" ? { class: attributes || null } : attributes;
  return filled(document.createElement(tag), given, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const RING = "M12 3.5a8.5 8.5 0 1 0 0 17a8.5 8.5 0 1 0 0-17";
const ICONS = {
  overview: "M5 20v-7M12 20V5M19 20v-10",
  lessons: "M12 7c-2-2-5-2-8-2v13c3 0 6 0 8 2c2-2 5-2 8-2V5c-3 0-6 0-8 2v13",
  rules: "M12 4l7 3v5c0 4-3 7-7 8c-4-1-7-4-7-8V7z",
  inbox: "M4 13l2.5-8h11l2.5 8v6H4zM4 13h5l1 2.5h4l1-2.5h5",
  search: "M11 5a6 6 0 1 0 0 12a6 6 0 1 0 0-12M15.5 15.5L20 20",
  sessions: `${RING}M12 7.5V12l3 2`,
  fragility: "M4 4h7v7H4zM14 4h6v7h-6zM4 14h7v6H4zM14 14h6v6h-6z",
  preview: "M4 5h16v11h-9l-4 4v-4H4zM8 9h8M8 12h5",
  audit: "M9 6h11M9 12h11M9 18h11M4 6h1M4 12h1M4 18h1",
  evals: `${RING}M12 8.5a3.5 3.5 0 1 0 0 7a3.5 3.5 0 1 0 0-7`,
  theme: `${RING}v17M12 8h4M12 12h5M12 16h4`,
  check: "M5 12.5l4.5 4.5L19 7.5",
  cross: "M7 7l10 10M17 7L7 17",
  undo: "M9 5L5 9l4 4M5 9h9a5 5 0 0 1 0 10h-3",
  edit: "M5 19l1-4L16 5l3 3L9 18z",
  run: "M5 7l5 5l-5 5M13 17h6",
  file: "M6 4h8l4 4v12H6zM14 4v4h4",
  warning: "M12 4l9 16H3zM12 10v4M12 17v.1",
  back: "M14 6l-6 6l6 6",
};

/** @typedef {keyof typeof ICONS} Icon */

/** @param {Icon} name */
export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));
