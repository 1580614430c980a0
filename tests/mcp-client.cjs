// Lists and calls every tool of the server named on the command line, through the official TypeScript SDK.
const assert = require("node:assert/strict");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main() {
  const client = new Client({ name: "sdk-test", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.argv[2], env: process.env }));
  const uncalled = new Set((await client.listTools()).tools.map((tool) => tool.name));
  const call = async (tool, args = {}) => {
    const name = `engram_${tool}`;
    const result = await client.callTool({ name, arguments: args }, undefined, { timeout: 600_000 });
    assert.ok(!result.isError, `${name}: ${JSON.stringify(result.content)}`);
    assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
    uncalled.delete(name);
    return result.structuredContent;
  };

  const { session_id } = await call("start", { goal: "Fix the rounding of totals" });
  await call("record", { session_id, kind: "test_failed", content: "totals are a cent short", commands: ["npm test"] });
  const { id } = (await call("finish", { session_id, outcome: "Round before casting", tests: ["npm test"] })).lesson;
  const { workspace } = await call("prepare", { goal: "rounding of totals" });
  assert.match(workspace.context_packet, /Round before casting/);
  assert.equal((await call("search", { query: "rounding" })).results[0].id, id);
  await call("think", { goal: "rounding" });
  await call("trace", { id: workspace.trace_id });
  await call("feedback", { memory_id: id, signal: "helpful", workspace_id: workspace.id });
  await call("observe", { text: "The API listens on port 8080" });
  assert.equal((await call("remember", { text: "Never push to main", quote: "nobody said this" })).state, "raw");
  await call("lessons_import", { pack: JSON.stringify(await call("lessons_export")) });
  await call("setup", { agent: "claude" });
  for (const tool of ["inspect", "forget", "restore"]) await call(tool, { id });
  for (const tool of ["continue", "sleep", "memories", "audit", "error_book", "lessons", "onboard", "fragility", "inbox", "integrity", "status"]) {
    await call(tool);
  }
  await call("benchmark", { part: "dev" });
  await call("eval_summary");
  assert.deepEqual([...uncalled], []);
  await client.close();
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
