// The TypeScript client, as it is built, against the real server. tsc checks the types that are asserted here.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Engram, EngramError } from "../typescript/dist/index.js";
import { World } from "./world.js";

/** @type {(context: import("node:test").TestContext, ...flags: string[]) => Promise<[Engram, string]>} */
async function connect(context, ...flags) {
  const world = new World();
  context.after(() => world.close());
  const server = await world.serve(...flags);
  return [new Engram(server), server.url];
}

test("a lesson is learned and recalled", async (context) => {
  const [engram] = await connect(context);
  const { session_id } = await engram.post("/v1/work/start", { goal: "Fix the totals" });
  const content = "rounds_to_cents: got 1998, want 1999";
  await engram.post("/v1/work/event", { session_id, kind: "test_failed", content });
  const { lesson } = await engram.post("/v1/work/finish", { session_id, outcome: "Round before casting to cents" });
  assert.ok(lesson);

  const { workspace } = await engram.post("/v1/think", { goal: "rounds_to_cents fails again" });
  assert.match(workspace.context_packet, /Round before casting to cents/);
  const { credited_ids } = await engram.post("/v1/commit", { workspace_id: workspace.id, content: "Done." });
  assert.deepEqual(credited_ids, [lesson.id]);
  assert.equal((await engram.patch("/v1/memories/{id}", { id: lesson.id, action: "pin" })).pinned, true);
  assert.equal((await engram.get("/v1/sessions/{session_id}", { session_id })).status, "succeeded");
});

test("lists, odd characters and pages survive the query", async (context) => {
  const [engram] = await connect(context);
  const [scope, tags] = ["a&b=c +ü/#", ["x y", "z&"]];
  for (const text of ["one", "two", "three"]) await engram.post("/v1/retain", { text, scope, tags });
  await engram.post("/v1/retain", { text: "untagged", scope, tags: ["x y"] });
  const pages = [];
  for await (const page of engram.pages("/v1/memories", { scope, tags, limit: 2, kind: undefined })) {
    pages.push(page.memories.map((memory) => memory.content));
  }
  assert.deepEqual(pages, [["three", "two"], ["one"]]);
});

test("a refusal carries its kind, its next step and how long to wait", async (context) => {
  const [engram, url] = await connect(context, "--rate-limit", "1");
  await assert.rejects(new Engram({ url, token: "wrong" }).get("/v1/inbox"), { kind: "unauthorized", status: 401 });
  await assert.rejects(engram.get("/v1/memories/{id}", { id: "../inbox" }), {
    kind: "not_found",
    nextStep: /engram memories/,
  });
  await assert.rejects(engram.get("/v1/memories/{id}", { id: ".." }), TypeError);
  await assert.rejects(
    engram.get("/v1/inbox"),
    (error) => error instanceof EngramError && Number(error.retryAfterSeconds) > 0,
  );
  await assert.rejects(engram.get("/v1/inbox", {}, { signal: AbortSignal.abort() }), { name: "AbortError" });
});

test("what the types refuse, the server refuses too", async (context) => {
  const [engram] = await connect(context);
  // @ts-expect-error: the goal is missing
  await assert.rejects(engram.post("/v1/think"), { kind: "invalid" });
  // @ts-expect-error: there is no such kind
  await assert.rejects(engram.get("/v1/memories", { kind: "poem" }), { kind: "invalid" });
  // @ts-expect-error: setup only previews
  await assert.rejects(engram.post("/v1/setup", { apply: true }), { kind: "forbidden" });
  // @ts-expect-error: it is a POST
  await assert.rejects(engram.get("/v1/think"), { kind: "method_not_allowed" });
});
