// What a new session would be told for any prompt, and why each candidate was kept or dropped.

import { complain } from "../actions.js";
import { call, scope } from "../api.js";
import { fill, h } from "../dom.js";
import { number, sentence } from "../format.js";
import { badge, empty, facts, heading, memoryAddress, meter, prose } from "../parts.js";

/** @import { Visit } from "../parts.js" */
/** @import { Schemas } from "../../typescript/src/index.js" */

const DROPPED_SHOWN = 3;

/** @param {Visit} visit */
export async function preview({ kept, signal }) {
  const attributes = {
    rows: 3,
    required: true,
    "aria-label": "Prompt",
    placeholder: "A prompt, as you would give it to an agent",
  };
  const prompt = h("textarea", { ...attributes, "data-focus": true }, kept.prompt);
  prompt.addEventListener("input", () => (kept.prompt = prompt.value));
  const hint =
    "Type a prompt, or paste an error. You will see the exact words that the hooks would add to a new session.";
  const result = h("div", "stack wide", empty("preview", "Try a prompt", hint));

  let latest = 0;
  async function show() {
    const own = ++latest;
    const { at_prompt, at_start, silenced } = await call("post", "/v1/preview", {
      scope: scope(),
      prompt: prompt.value,
    });
    if (signal.aborted || own !== latest) return;
    fill(
      result,
      silenced && h("p", "callout", "The hooks are paused or switched off here, so none of this would be said."),
      said("In answer to the prompt", at_prompt),
      said("Before it, at the start of the session", at_start),
    );
  }

  const send = h(
    "div",
    "actions",
    h("button", "primary", "Preview"),
    h("span", "muted", "Nothing is stored or counted."),
  );
  /** The packet of an earlier prompt must not stand under this one. @param {Event} event */
  function submit(event) {
    event.preventDefault();
    fill(result);
    show().catch(complain);
  }
  const form = h("form", { class: "stack", submit }, prompt, send);
  prompt.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
  if (prompt.value.trim()) await show();
  return h("div", "stack wide", heading("Packet preview", "What would Engram say, and why?"), form, result);
}

/** @type {(title: string, said: Schemas["Said"]) => HTMLElement} */
function said(title, { packet, tokens, budget_tokens, notice, candidates, fallback }) {
  const verdicts = candidates.toSorted((a, b) => +b.kept - +a.kept).map(verdict);
  const folded = verdicts.splice(candidates.filter(({ kept }) => kept).length + DROPPED_SHOWN);
  const silence = candidates.length ? "Nothing, for the reasons below." : "Nothing. No memory bears on it.";
  return h(
    "section",
    { class: "panel", "aria-label": title },
    h(
      "header",
      "",
      h("h2", "", title),
      facts(`${number(tokens)} of ${number(budget_tokens)} tokens`, meter(tokens, budget_tokens)),
    ),
    packet ? h("pre", "packet", packet) : h("p", "muted", silence),
    fallback && h("p", "footnote callout", "Chosen by words alone: ", prose(fallback)),
    notice && h("p", "footnote text", h("b", "", "You would see: "), prose(notice)),
    verdicts.length > 0 && h("ul", "leaders verdicts", verdicts),
    folded.length > 0 &&
      h("details", "", h("summary", "", `${folded.length} more dropped`), h("ul", "leaders verdicts", folded)),
  );
}

/** @param {Schemas["Considered"]} candidate */
const verdict = ({ id, kept, reason, score, content }) =>
  h(
    "li",
    "",
    kept ? badge("Kept", "good") : badge("Dropped"),
    h(
      "a",
      { href: memoryAddress(id) },
      h("p", "cut", prose(content)),
      facts(sentence(reason), `score ${score.toFixed(2)}`),
    ),
  );
