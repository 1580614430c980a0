// The last results of `engram eval run`, and a way to run it again.

import { attempt, notify } from "../actions.js";
import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { label, number, percent } from "../format.js";
import { badge, empty, facts, figure, heading, meter, panel, when } from "../parts.js";

/** @import { Visit } from "../parts.js" */
/** @import { Schemas } from "../../typescript/src/index.js" */

/** @param {Visit} visit */
export async function evals({ refresh }) {
  const { evaluation } = await call("get", "/v1/evals/summary", {});
  async function measure() {
    fill(run, "Running…");
    await call("post", "/v1/evals/run", {}).finally(() => fill(run, "Run"));
    await refresh();
    notify("The evaluation has ended.");
  }
  const run = h("button", { class: "primary", click: attempt(measure) }, "Run");
  const title = heading("Evals", "Recall under your settings, measured on a dataset in a throwaway store.", run);
  if (!evaluation)
    return [title, empty("evals", "Nothing has been measured yet", "Press Run, or use `engram eval run`.")];

  const { recall, silence, precision, stale_suppression, decoy_contamination, token_reduction, groups, mistakes } =
    evaluation;
  const group = (/** @type {[string, Schemas["Rate"]]} */ [name, { count, of }]) =>
    h("li", "", h("span", "", label(name)), meter(count, of), h("span", "muted", `${count} of ${of}`));
  const mistake = (/** @type {Schemas["Mistake"]} */ { prompt, group, told }) =>
    h(
      "li",
      "stack",
      h("p", "text clamp", prompt),
      facts(badge(label(group)), told.length ? `told ${told.join(", ")}` : "told nothing"),
    );
  return h(
    "div",
    "stack wide",
    title,
    h(
      "div",
      "figures thirds",
      rate("Lesson recall", recall, `related prompts had it in the top ${evaluation.k}`),
      rate("Silence", silence, "unrelated prompts got nothing"),
      rate("Precision", precision, "items told bore on the prompt"),
      rate("Stale suppression", stale_suppression, "replaced fixes were kept out"),
      rate("Decoy contamination", decoy_contamination, "decoys were told"),
      figure("Token reduction", percent(token_reduction), "against giving the whole history"),
    ),
    panel(
      "Prompts answered rightly",
      h("ul", "leaders groups", Object.entries(groups).map(group)),
      h(
        "div",
        "footnote",
        facts(`${evaluation.dataset}, ${evaluation.part} part`, when(evaluation.at), evaluation.provenance),
      ),
    ),
    mistakes.length > 0 &&
      h(
        "details",
        "panel",
        h("summary", "", `Prompts that went wrong (${number(mistakes.length)})`),
        h("ul", "leaders", mistakes.map(mistake)),
      ),
  );
}

/** @type {(name: string, rate: Schemas["Rate"], about: string) => HTMLElement} */
const rate = (name, { count, of }, about) => figure(name, of ? percent(count, of) : "–", `${count} of ${of} ${about}`);
