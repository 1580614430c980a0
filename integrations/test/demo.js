// Model-written sessions in a made-up web shop, played through the real hook.

/** @import { World } from "./world.js" */

/**
 * @typedef {object} Trap
 * @property {string} prompt
 * @property {string} command
 * @property {string} output What the command prints when it fails.
 * @property {string} cue A word of the lesson. An agent that has been told it avoids the trap.
 * @property {[file: string, ...versions: string[]]} [edits] The last version works.
 * @property {string[]} [commands] What is run to get past the failure.
 */

/** @type {Trap} */
export const ROUNDING = {
  prompt: "Totals are a cent short on some orders. Fix the rounding.",
  command: "cargo test",
  output:
    "test rounds_to_cents ... FAILED\nthread 'rounds_to_cents' panicked at src/billing/price.rs:9:5:\ngot 1998, want 1999",
  cue: "rounds_to_cents",
  edits: [
    "src/billing/price.rs",
    "(total * 100.0) as i64",
    "(total * 100.0).ceil() as i64",
    "(total * 100.0).round() as i64",
  ],
};

/** @type {Trap[]} */
const TRAPS = [
  ROUNDING,
  {
    prompt: "Tidy the checkout form and lint it.",
    command: "pnpm lint --fast",
    output: "error: unknown option '--fast'",
    cue: "--fast",
    commands: ["pnpm lint"],
  },
  {
    prompt: "Add a gift card column to orders.",
    command: "cargo check",
    output: "error[E0433]: failed to resolve: could not find `gift_cards` in `schema`\n --> src/orders/query.rs:14:9",
    cue: "gift_cards",
    commands: ["diesel migration run", "cargo check"],
  },
  {
    prompt: "Show the delivery date in the cart.",
    command: "npx tsc --noEmit",
    output: "web/cart/Summary.tsx(31,18): error TS18048: 'order.delivery' is possibly 'undefined'.",
    cue: "TS18048",
    edits: ["web/cart/Summary.tsx", "formatDate(order.delivery.date)", "formatDate(order.delivery?.date)"],
  },
  {
    prompt: "Apply the VAT rate of the buyer's country.",
    command: "cargo clippy",
    output:
      "error: this `if` statement can be collapsed\n --> src/billing/tax.rs:22:5\n = note: `-D clippy::collapsible-if` implied by `-D warnings`",
    cue: "collapsed",
    edits: ["src/billing/tax.rs", "if is_eu { if is_business {", "if is_eu && is_business {"],
  },
  {
    prompt: "Run the payment tests after the upgrade.",
    command: "python -m pytest tests/payments",
    output: "bash: python: command not found",
    cue: "python3",
    commands: ["python3 -m pytest tests/payments"],
  },
];

/** A failure that is met once. @type {(name: string) => Trap} */
const oneOff = (name) => ({
  prompt: `Make the ${name} page faster.`,
  command: "cargo build",
  output: `error[E0425]: cannot find value \`${name}_cache\` in this scope\n --> src/pages/${name}.rs:12:9`,
  cue: `${name}_cache`,
  edits: [`src/pages/${name}.rs`, `${name}_cache.get(id)`, `self.${name}_cache.get(id)`],
});
const PAGES = "search returns account wishlist invoice stock review coupon basket refund".split(" ");

/** @type {(world: World, session_id: string, trap: Trap, heeds?: boolean) => void} */
export function play(world, session_id, { prompt, command, output, cue, edits, commands }, heeds = false) {
  /** @type {(event: string, payload?: object) => string} */
  const send = (event, payload) => world.hook(event, { session_id, ...payload });
  /** @type {(event: string, tool_name: string, tool_input: object, result: object) => string} */
  const use = (event, tool_name, tool_input, result) =>
    send(event, { tool_name, tool_input, tool_use_id: `${world.now}`, ...result });
  const fail = () => use("PostToolUseFailure", "Bash", { command }, { error: `Exit code 1\n${output}` });

  const told = send("SessionStart", { source: "startup" }) + send("UserPromptSubmit", { prompt });
  const isWarned = heeds && told.includes(cue);
  if (!isWarned) fail();
  const [file = "", ...versions] = edits ?? [];
  for (let at = isWarned ? Math.max(1, versions.length - 1) : 1; at < versions.length; at++) {
    const [old_string, new_string = ""] = versions.slice(at - 1);
    use(
      "PostToolUse",
      "Edit",
      { file_path: world.write(file, new_string), old_string, new_string },
      { tool_response: {} },
    );
    if (at < versions.length - 1) fail();
  }
  for (const passing of commands ?? [command]) {
    use("PostToolUse", "Bash", { command: passing }, { tool_response: { stdout: "" } });
  }
  send("SessionEnd");
}

/** Four weeks in which the same few traps come round. @param {World} world */
export function playMonth(world) {
  const [start, day] = [world.now, 86_400_000];
  let seed = 7;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  world.engram("observe", "Never use npm here, use pnpm", "--command", "npm");
  for (let nth = 0; nth < 28; nth++) {
    world.now = start + nth * day;
    for (let session = nth % 7 < 5 ? 2 + Math.floor(4 * random()) : 0; session > 0; session--) {
      const known = TRAPS[Math.floor(random() * TRAPS.length)] ?? ROUNDING;
      const trap = random() < 0.15 ? oneOff(PAGES[nth % PAGES.length] ?? "home") : known;
      play(world, `${nth}-${session}`, trap, random() < 0.25 + nth / 30);
    }
  }
  for (const claim of [
    "We decided to store prices as cents in the database.",
    "Never call the payment sandbox from unit tests.",
  ]) {
    world.engram("observe", claim, "--kind", "assistant");
  }
}
