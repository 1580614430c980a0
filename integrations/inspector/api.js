// Calls the server with the token from the link, for the scope that is being looked at.

/** @import { Input, Method, Output, Path, Schemas } from "../typescript/src/index.js" */

export class Refusal extends Error {
  /** @param {Schemas["Problem"]} problem */
  constructor(problem) {
    super(problem.cause);
    this.problem = problem;
  }
}

/** Moves a token out of the address, so that it stays out of bookmarks and screenshots. */
export function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return;
  sessionStorage.setItem("token", token);
  history.replaceState(null, "", "#/");
}

/**
 * The scope is part of the address, so that Back and every link lead to the repository that they were made in.
 * Undefined stands for the one in which the server was started.
 */
export const scope = () => new URLSearchParams(location.hash.split("?")[1]).get("scope") || undefined;

/**
 * @template {Method} M
 * @template {Path<M>} P
 * @param {M} method
 * @param {P} route
 * @param {Input<M, P>} input
 * @returns {Promise<Output<M, P>>}
 */
export async function call(method, route, input) {
  const given = Object.entries(input).filter(([, value]) => value !== undefined);
  const path = given.reduce((path, [name, value]) => path.replace(`{${name}}`, encodeURIComponent(value)), `${route}`);
  const rest = given.filter(([name]) => !route.includes(`{${name}}`));
  const query = new URLSearchParams(rest.flatMap(([name, value]) => [value].flat().map((item) => [name, `${item}`])));
  const response = await fetch(method === "get" ? `${path}?${query}` : path, {
    method: method.toUpperCase(),
    headers: { authorization: `Bearer ${sessionStorage.getItem("token")}`, "content-type": "application/json" },
    body: method === "get" ? null : JSON.stringify(Object.fromEntries(rest)),
  }).catch(() => {
    const next_step = "Run `engram serve` again, and open the link that it prints.";
    throw new Refusal({ kind: "unavailable", cause: "the server does not answer", next_step });
  });
  if (response.status === 401) {
    const next_step = "Open the link that `engram serve` printed when it last started.";
    throw new Refusal({ kind: "unauthorized", cause: "this tab has no valid token", next_step });
  }
  const body = await response.json();
  if (!response.ok) throw new Refusal(body.error);
  return body;
}
