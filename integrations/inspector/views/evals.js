// The last results of `engram eval run`, and a way to run it again.

import { attempt, notify, problemOf } from "../actions.js";
import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { label, number, percent, sentence } from "../format.js";
import { badge, empty, facts, figure, heading, memoryAddress, meter, panel, when } from "../parts.js";

/** @import { Visit } from "../parts.js" */
/** @import { Schemas } from "../../typescript/src/index.js" */

/** @type {Record<string, string>} */
const GROUPS = {
  direct: "names the error, file or command",
  reworded: "describes the trouble in other words",
  no_keyword: "shares no telling word with the lesson",
  unrelated: "is about nothing stored, so silence is right",
  near_miss: "shares words with a lesson but is unrelated, so silence is right",
  other_trouble: "reports a trouble that no lesson is about, so silence is right",
};
/** How `eval run --scope` names what it measured. */
const OWN_MEMORIES = "The memories of ";

/** @param {Visit} visit */
export async function evals({ refresh }) {
  const last = await call("get", "/v1/evals/summary", {}).catch(problemOf);
  async function measure() {
    fill(run, "Running…");
    await call("post", "/v1/evals/run", {}).finally(() => fill(run, "Run"));
    await refresh();
    notify("The evaluation has ended.");
  }
  const run = h("button", { class: "primary", click: attempt(measure) }, "Run");
  const evaluation = "evaluation" in last ? last.evaluation : null;
  const isOwn = evaluation?.dataset.startsWith(OWN_MEMORIES);
  const about = isOwn
    ? `${evaluation?.dataset}, each asked for in turn. Run measures the built-in dataset instead.`
    : "Recall under your settings, measured on a dataset in a throwaway store.";
  const title = heading("Evals", about, run);
  if ("cause" in last) return [title, empty("warning", sentence(last.cause), last.next_step)];
  if (!evaluation)
    return [title, empty("evals", "Nothing has been measured yet", "Press Run, or use `engram eval run`.")];

  const { recall, silence, precision, stale_suppression, decoy_contamination, token_reduction, groups, mistakes } =
    evaluation;
  const group = (/** @type {[string, Schemas["Rate"]]} */ [name, { count, of }]) =>
    h("li", "", h("div", "", label(name), meaning(name)), meter(count, of), h("span", "muted", `${count} of ${of}`));
  const meaning = (/** @type {string} */ name) => {
    const what = GROUPS[name] ?? (isOwn && "asks for a memory of this kind");
    return what && h("p", "muted", `The prompt ${what}.`);
  };
  const item = (/** @type {string} */ id) =>
    isOwn ? h("a", { class: "link mono", href: memoryAddress(id) }, id) : h("span", "mono", id);
  const mistake = (/** @type {Schemas["Mistake"]} */ { prompt, group, told }) =>
    h(
      "li",
      "stack",
      h("p", "text clamp", prompt),
      facts(
        badge(label(group)),
        told.length ? `told ${isOwn ? "" : "the dataset’s stories"}` : "told nothing",
        told.map(item),
      ),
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
        facts(!isOwn && `${evaluation.dataset}, ${evaluation.part} part`, when(evaluation.at), evaluation.provenance),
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
