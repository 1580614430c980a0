// Numbers, times, ids and names, as a person reads them.

const numbers = new Intl.NumberFormat("en");
const ages = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const MINUTE = 60_000;
export const DAY = 24 * 60 * MINUTE;

/** @param {number} value */
export const number = (value) => numbers.format(value);

/** @type {(value: number, one: string, many?: string) => string} */
export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;

/** @type {(part: number, whole?: number) => string} */
export const percent = (part, whole = 1) => `${whole ? Math.round((100 * part) / whole) : 0}%`;

const capitalised = (/** @type {string} */ text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Starts with a capital, unless the first word is an id, a path or a name in code. @param {string} text */
export const sentence = (text) => (/^\S*[_/.]\w/.test(text) ? text : capitalised(text));

/** `test_proven` becomes `Test proven`. @param {string} name */
export const label = (name) => capitalised(name.replaceAll("_", " "));

/** The form that packets show. @param {string} id */
export const shortId = (id) => `${id.slice(0, 4)}${id.slice(-6)}`;

/** "Today", "Yesterday" or the date, by the reader's calendar. @param {string} time */
export function day(time) {
  const [then, now] = [new Date(time), new Date(Date.now())];
  const isDaysAgo = (/** @type {number} */ days) =>
    then.toDateString() === new Date(now.getFullYear(), now.getMonth(), now.getDate() - days).toDateString();
  if (isDaysAgo(0)) return "Today";
  if (isDaysAgo(1)) return "Yesterday";
  const year = then.getFullYear() === now.getFullYear() ? undefined : "numeric";
  return then.toLocaleDateString("en", { month: "short", day: "numeric", year });
}

/** @param {string} time */
export function age(time) {
  const elapsed = Date.now() - Date.parse(time);
  if (elapsed < 0 || elapsed >= 60 * MINUTE) return `${day(time)}, ${clock(time)}`;
  return elapsed < MINUTE ? "just now" : ages.format(-Math.floor(elapsed / MINUTE), "minute");
}

/** @param {string} time */
export const clock = (time) => new Date(time).toLocaleTimeString("en", { timeStyle: "short", hourCycle: "h23" });

/** @param {string} time */
export const moment = (time) => `${new Date(time).toLocaleDateString("en", { dateStyle: "medium" })}, ${clock(time)}`;

/** A path's folder and its last part. @type {(path: string) => [string, string]} */
export const splitPath = (path) => [path.slice(0, path.lastIndexOf("/") + 1), path.slice(path.lastIndexOf("/") + 1)];

/** @type {(text: string, length?: number) => string} */
export const clip = (text, length = 80) => (text.length > length ? `${text.slice(0, length).trimEnd()}…` : text);

/** The shortest end of a path that none of the others has. @type {(name: string, all: string[]) => string} */
export function distinctEnd(name, all) {
  const parts = name.split("/");
  const ends = parts.map((_, at) => parts.slice(-1 - at).join("/"));
  return ends.find((end) => end && all.every((other) => other === name || !`/${other}`.endsWith(`/${end}`))) ?? name;
}
