//! Puts the unread parts of sessions into one question, with their steps and prompts numbered.
//!
//! Every line of a session's text is indented and starts with a mark, so that no output can pose as a step or a prompt.

use std::cmp::Reverse;
use std::fmt::Write;

use serde_json::{Map, Value, json};

use super::excerpt::{errors_of, problem_key};
use super::unread::{Step, Unread};
use crate::learn::risk::addresses_an_agent;
use crate::learn::rules::grounding::typed_text;
use crate::model::{Body, Edit, Event, Run};
use crate::shell::{Nature, Outcome, Signature, sounds_like_trouble};
use crate::text::{Redacted, clip, one_line, path};

pub const INSTRUCTIONS: &str = include_str!("instructions.txt");
const FAILED_COMMAND_CHARS: usize = 240;
const COMMAND_CHARS: usize = 180;
const ERROR_CHARS: usize = 420;
const LINE_CHARS: usize = 170;
const ENDING_CHARS: usize = 90;
const HUNK_CHARS: usize = 70;
const PROMPT_CHARS: usize = 520;

#[derive(Default)]
pub struct Question {
    pub parts: Vec<Unread>,
    /// For each numbered step, its part and its place among that part's steps.
    steps: Vec<(usize, usize)>,
    /// For each numbered prompt, its part, its place among that part's prompts, and its text as shown.
    prompts: Vec<(usize, usize, String)>,
    text: String,
}

impl Question {
    pub fn add(&mut self, unread: Unread) {
        let part = self.parts.len();
        let mut text = String::new();
        for (place, step) in unread.steps.iter().enumerate() {
            let Some(Step { event, remark, .. }) = step else {
                text.push_str("…\n");
                continue;
            };
            let label = event.body.as_run().and_then(|run| run.description.as_ref());
            if let Some(remark) = remark.as_deref().or(label.map(Redacted::as_str)).map(one_line) {
                let _ = writeln!(text, "  agent: {remark}");
            }
            match &event.body {
                Body::Run(run) => {
                    self.steps.push((part, place));
                    let interest = |error: &Signature| {
                        let problem = (event.scope, problem_key(error, run.verdict.call_of(error)));
                        Interest {
                            is_asked: unread.asked.contains(&problem),
                            sessions: unread.met.get(&problem).copied().unwrap_or(1),
                        }
                    };
                    text.push_str(&shown_run(self.steps.len(), run, interest));
                }
                Body::Edit(edit) => text.push_str(&shown_edit(edit)),
                _ => {}
            }
        }
        for line in &unread.missed {
            let _ = writeln!(
                text,
                "A note that was given for one of these, and has since failed or was not what worked: {}",
                one_line(line)
            );
        }
        for (place, prompt) in unread.prompts.iter().enumerate() {
            let Some(shown) = shown_prompt(prompt) else { continue };
            let _ = writeln!(text, "prompt {}: {shown}", self.prompts.len() + 1);
            self.prompts.push((part, place, shown));
        }
        if !text.is_empty() {
            let _ = write!(self.text, "\n== Session {}\n{text}", part + 1);
        }
        self.parts.push(unread);
    }

    /// Whether there is nothing to ask, although parts may have to be marked as read.
    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    /// The excerpts, without the instructions. They leave the machine, so they get the stricter redaction.
    pub fn text(&self) -> Redacted {
        Redacted::strict(&self.text)
    }

    /// The part and the place of step `n`, if there is one.
    pub fn step(&self, n: usize) -> Option<(&Unread, usize)> {
        self.steps.get(n.checked_sub(1)?).map(|(part, place)| (&self.parts[*part], *place))
    }

    pub fn prompt(&self, n: usize) -> Option<(&Unread, &Event)> {
        self.prompts
            .get(n.checked_sub(1)?)
            .map(|(part, place, _)| (&self.parts[*part], &self.parts[*part].prompts[*place]))
    }

    /// What the `command` provider is given beside the prompt.
    pub fn envelope(&self) -> Map<String, Value> {
        let steps = (1..).zip(&self.steps).filter_map(|(n, (part, place)): (usize, _)| {
            let run = self.parts[*part].steps[*place].as_ref()?.event.body.as_run()?;
            Some(json!({"n": n, "call_id": run.call_id, "failed": !errors_of(run).is_empty()}))
        });
        let prompts = (1..).zip(&self.prompts).map(|(n, (part, _, text)): (usize, _)| {
            json!({"n": n, "session": self.parts[*part].session.external_id, "text": text})
        });
        let fields = [
            ("id", json!(format!("qst_{}", ulid::Ulid::generate()))),
            ("schema", schemars::schema_for!(super::answer::Answer).to_value()),
            ("steps", steps.collect()),
            ("prompts", prompts.collect()),
        ];
        fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
    }
}

/// How much an error matters to the question. Where a run has more errors than can be shown, the greatest come first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Interest {
    is_asked: bool,
    /// How many sessions have met an error like it.
    sessions: usize,
}

fn shown_run(n: usize, run: &Run, interest: impl Fn(&Signature) -> Interest) -> String {
    let (verdict, has_errors) = (&run.verdict, !errors_of(run).is_empty());
    let command = clip(&one_line(&run.command), if has_errors { FAILED_COMMAND_CHARS } else { COMMAND_CHARS });
    let folder = verdict.calls.first().filter(|call| !call.after_cd && !call.dir.is_empty());
    let folder = folder.map(|call| format!(" in {}/", one_line(&call.dir))).unwrap_or_default();
    let status = match verdict.outcome {
        _ if verdict.signatures.iter().any(|error| error.nature == Nature::Refusal) => "FAILED (refused, not run)",
        Outcome::Failed => "FAILED",
        _ if has_errors => "FAILED?",
        Outcome::Passed => "passed",
        Outcome::Unknown if run.went_through() => "no error",
        Outcome::Unknown => "result unknown",
    };
    let mut text = format!("step {n}, {status}{folder}: {command}\n");
    let ending = || output_lines(run).last().map(|line| clip(&one_line(line), ENDING_CHARS));
    for line in if has_errors { error_lines(run, interest) } else { ending().into_iter().collect() } {
        let _ = writeln!(text, "  | {line}");
    }
    text
}

/// The lines of its output that are kept, but for any that give orders to an agent.
pub fn output_lines(run: &Run) -> impl Iterator<Item = &str> {
    run.verdict
        .excerpt
        .lines()
        .map(str::trim)
        .filter(|line| line.contains(char::is_alphanumeric) && !addresses_an_agent(line))
}

/// The lines shown for a failed run: one for each kind of error, then as much output as fits, in its own order. Lines
/// that sound like an error or follow one are picked first.
fn error_lines(run: &Run, interest: impl Fn(&Signature) -> Interest) -> Vec<String> {
    const KINDS: usize = 8;
    const KINDS_IN_THE_CODE: usize = 2;
    let mut errors: Vec<&Signature> = Vec::new();
    for error in run.verdict.errors().filter(|error| !addresses_an_agent(&error.line)) {
        errors.extend(errors.iter().all(|known| known.class != error.class).then_some(error));
    }
    errors.sort_by_cached_key(|error| Reverse(interest(error)));
    let mut in_the_code = 0..KINDS_IN_THE_CODE;
    errors.retain(|error| !error.is_in_the_code() || in_the_code.next().is_some());
    errors.truncate(KINDS);
    let described = |error: &&Signature| {
        let file = error.file.as_ref().map(|file| format!("{}: ", path::file_name(file))).unwrap_or_default();
        let detail = error.detail.as_ref().filter(|it| !addresses_an_agent(it)).map(|it| format!(" ({it})"));
        let count = Some(interest(error).sessions).filter(|it| *it > 1).map(|it| format!("[in {it} sessions] "));
        let line = format!("{}{file}{}{}", count.unwrap_or_default(), error.line, detail.unwrap_or_default());
        clip(&one_line(&line), LINE_CHARS + ENDING_CHARS)
    };
    let mut lines: Vec<String> = errors.iter().map(described).collect();
    let output: Vec<String> = output_lines(run).map(one_line).collect();
    let is_named = |at: usize| errors.iter().any(|error| output[at].contains(error.line.trim_end_matches('…')));
    let follows_an_error = |at: usize| (at.saturating_sub(2)..at).any(is_named);
    let mut places: Vec<usize> =
        (0..output.len()).filter(|at| !is_named(*at) && !output[..*at].contains(&output[*at])).collect();
    places.sort_by_key(|at| (!sounds_like_trouble(&output[*at]), !follows_an_error(*at), Reverse(*at)));
    let mut room = ERROR_CHARS.saturating_sub(lines.iter().map(String::len).sum());
    places.retain(|at| room.checked_sub(output[*at].len().min(LINE_CHARS)).map(|left| room = left).is_some());
    places.sort_unstable();
    lines.extend(places.into_iter().map(|at| clip(&output[at], LINE_CHARS)));
    lines
}

fn shown_edit(edit: &Edit) -> String {
    let shown = |lines: &[Redacted]| clip(&one_line(&lines.join(" ")), HUNK_CHARS);
    let change = edit
        .hunks
        .first()
        .filter(|_| !edit.whole)
        .map(|hunk| format!(": {} => {}", shown(&hunk.removed), shown(&hunk.added)));
    format!("  edited {}{}\n", one_line(last_parts(&edit.path)), change.unwrap_or_default())
}

/// A long path's file and the two folders above it.
fn last_parts(file: &str) -> &str {
    file.rmatch_indices('/').nth(2).map_or(file, |(at, _)| &file[at + 1..])
}

/// What the user typed, without what they pasted. Of a long prompt both ends are shown, since a rule is often an
/// afterthought.
fn shown_prompt(prompt: &Event) -> Option<String> {
    let Body::Prompt { text, .. } = &prompt.body else { return None };
    let typed = one_line(&Redacted::strict(&typed_text(text)));
    let length = typed.chars().count();
    let ending = || typed.chars().skip(length - PROMPT_CHARS / 3).collect::<String>();
    let shown =
        if length > PROMPT_CHARS { format!("{} {}", clip(&typed, 2 * PROMPT_CHARS / 3), ending()) } else { typed };
    Some(shown).filter(|shown| !shown.is_empty())
}
