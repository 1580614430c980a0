// Runs schemathesis against a server on a store with something in it. Arguments: the program, then its flags.

import { spawn } from "node:child_process";
import { once } from "node:events";

import { play } from "./demo.js";
import { World } from "./world.js";

const [schemathesis = "schemathesis", ...flags] = process.argv.slice(2);
const world = new World();
try {
  for (const session of ["first", "second"]) play(world, session);
  const [claim] = world.engram(
    "observe",
    "Never call the payment sandbox from unit tests.",
    "--kind",
    "assistant",
  ).memories;
  const [lesson] = world.engram("lessons").lessons;
  const { session_id } = world.engram("work", "start", "Fix the totals");
  const { workspace } = world.engram("think", "rounds_to_cents");

  // Random ids would only ever be answered with 404, and the shapes of the results would go unchecked.
  const known = [
    ["/memories/", { "path.id": lesson.id }],
    ["/inbox/", { "path.id": claim.id }],
    ["/(workspace|trace)/", { "path.id": workspace.id }],
    ["/inbox$", { "body.ids": [claim.id] }],
    ["/sessions/", { "path.session_id": session_id }],
    ["/work/(event|finish)", { "body.session_id": session_id }],
    ["/feedback", { "body.memory_id": lesson.id }],
  ];
  const tables = known.map(([path, values]) => {
    const pairs = Object.entries(values ?? {}).map(([name, value]) => `"${name}" = ${JSON.stringify(value)}`);
    return `[[operations]]\ninclude-path-regex = "${path}"\nparameters = { ${pairs.join(", ")} }\n`;
  });
  // A whole evaluation takes seconds in a debug build, so it is run only once.
  const slow = [
    'include-path = "/v1/evals/run"',
    "request-timeout = 120",
    "generation.max-examples = 1",
    "phases.coverage.enabled = false",
  ];
  world.write("schemathesis.toml", [...tables, "[[operations]]", ...slow].join("\n"));

  const { url, token } = await world.serve("--rate-limit", "1000000");
  const words = ["run", `${url}/openapi.json`, "--header", `Authorization: Bearer ${token}`, ...flags];
  [process.exitCode] = await once(
    spawn(schemathesis, words, { cwd: world.project, env: {}, stdio: "inherit" }),
    "exit",
  );
} finally {
  await world.close();
}
