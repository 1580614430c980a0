/** A typed client for `engram serve`. Every path, argument and result comes from the generated `schema.ts`. */

import type { components, paths } from "./schema.js";

export type Schemas = components["schemas"];
export type Method = "get" | "post" | "patch";

/** The paths that take a method. */
export type Path<M extends Method> = {
  [P in keyof paths]: paths[P][M] extends { responses: unknown } ? P : never;
}[keyof paths];

type Json<T> = T extends { content: { "application/json": infer Value } } ? Value : never;
type Given<T> = [NonNullable<T>] extends [never] ? unknown : NonNullable<T>;

/** A route's path parameters together with its query or its body. */
export type Input<M extends Method, P extends Path<M>> = paths[P][M] extends {
  parameters: { path?: infer InPath; query?: infer Query };
  requestBody?: infer Body;
}
  ? object & Given<InPath> & Given<Query> & Given<Json<Body>>
  : never;

export type Output<M extends Method, P extends Path<M>> = paths[P][M] extends { responses: { 200: infer Answer } }
  ? Json<Answer>
  : never;

/** The input may be left out when nothing in it is required. */
export type Arguments<M extends Method, P extends Path<M>> =
  object extends Input<M, P>
    ? [input?: Input<M, P>, options?: CallOptions]
    : [input: Input<M, P>, options?: CallOptions];

/** The paths whose results come in pages. */
export type PagedPath = { [P in Path<"get">]: "next_offset" extends keyof Output<"get", P> ? P : never }[Path<"get">];

export interface CallOptions {
  signal?: AbortSignal;
}

export interface Connection {
  /** Like `http://127.0.0.1:7411`. */
  url: string;
  token: string;
}

/** The server's refusal. A failure to reach the server is `fetch`'s own error instead. */
export class EngramError extends Error {
  override readonly name = "EngramError";
  readonly kind: Schemas["ProblemKind"];
  readonly nextStep: string;

  constructor(
    problem: Schemas["Problem"],
    readonly status: number,
    /** Set when waiting will help. */
    readonly retryAfterSeconds?: number,
  ) {
    super(`${problem.cause}. ${problem.next_step}`);
    this.kind = problem.kind;
    this.nextStep = problem.next_step;
  }
}

export class Engram {
  readonly #url: string;
  readonly #token: string;

  constructor({ url, token }: Connection) {
    this.#url = url.replace(/\/$/, "");
    this.#token = token;
  }

  get<P extends Path<"get">>(path: P, ...[input, options]: Arguments<"get", P>): Promise<Output<"get", P>> {
    return this.#call("GET", path, input, options);
  }

  post<P extends Path<"post">>(path: P, ...[input, options]: Arguments<"post", P>): Promise<Output<"post", P>> {
    return this.#call("POST", path, input, options);
  }

  patch<P extends Path<"patch">>(path: P, ...[input, options]: Arguments<"patch", P>): Promise<Output<"patch", P>> {
    return this.#call("PATCH", path, input, options);
  }

  /** Each page of a list in turn, fetched as it is asked for. */
  async *pages<P extends PagedPath>(path: P, input?: Input<"get", P>, options?: CallOptions) {
    for (let next: object | undefined = input ?? {}; next;) {
      const page: { next_offset?: number } = await this.#call("GET", path, next, options);
      yield page as Output<"get", P>;
      next = page.next_offset === undefined ? undefined : { ...input, offset: page.next_offset };
    }
  }

  async #call<Result>(method: string, template: string, input: object = {}, options?: CallOptions): Promise<Result> {
    const fields = new Map<string, unknown>(Object.entries(input).filter(([, value]) => value !== undefined));
    const path = template.replace(/\{(\w+)\}/g, (_, name: string) => {
      const value = String(fields.get(name));
      // A URL drops these segments however they are encoded, and would then name another route.
      if (/^\.{0,2}$/.test(value)) throw new TypeError(`"${value}" is not a valid ${name}`);
      fields.delete(name);
      return encodeURIComponent(value);
    });
    const url = new URL(this.#url + path);
    for (const [name, value] of method === "GET" ? fields : []) {
      for (const item of [value].flat()) url.searchParams.append(name, String(item));
    }
    const response = await fetch(url, {
      method,
      headers: { authorization: `Bearer ${this.#token}`, "content-type": "application/json" },
      body: method === "GET" ? null : JSON.stringify(Object.fromEntries(fields)),
      signal: options?.signal ?? null,
    });
    if (response.ok) return (await response.json()) as Result;
    throw await refusal(response);
  }
}

async function refusal(response: Response): Promise<EngramError> {
  const body = (await response.json().catch(() => null)) as { error?: Partial<Schemas["Problem"]> } | null;
  const problem: Schemas["Problem"] = {
    kind: body?.error?.kind ?? "unavailable",
    cause: body?.error?.cause ?? `${response.url} answered ${String(response.status)}, and not as Engram does`,
    next_step: body?.error?.next_step ?? "Check the URL.",
  };
  return new EngramError(problem, response.status, Number(response.headers.get("retry-after")) || undefined);
}
