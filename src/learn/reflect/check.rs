//! Checks a model's line against the steps that it cites. Pure.
//!
//! A model can invent, and a tool's output can talk it into anything. So a line may name only what the session ran or
//! printed, and may advise only a command that the session ran.

use super::excerpt::errors_of;
use super::question::output_lines;
use super::unread::Step;
use crate::learn::risk::{self, Risk};
use crate::model::{Body, Run, code_spans};
use crate::shell::{Nature, Outcome, is_known_program, program_name};
use crate::text::{path, terms};

pub const MAX_CHARS: usize = 300;
/// A line that shares this many consecutive words with an output, outside quotation marks, has copied that output.
const ECHO_WORDS: usize = 7;

/// Why a line is not believed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Flaw {
    #[strum(to_string = "it is empty or too long")]
    Length,
    #[strum(to_string = "it cites a step that was not shown, or that did not fail")]
    NoSuchFailure,
    #[strum(to_string = "its proof did not pass after the failure")]
    NoProof,
    #[strum(to_string = "it quotes something that was neither run nor printed")]
    Invented,
    #[strum(to_string = "it advises a command that the session never ran")]
    NeverRun,
    #[strum(to_string = "it only repeats what a tool's output said to do")]
    Echo,
    #[strum(to_string = "it has nothing to do with the steps that it cites")]
    Unrelated,
    #[strum(to_string = "it advises a way round a hook")]
    RoundAHook,
}

/// A line, with the steps of one session that it cites.
pub struct Claim<'a> {
    pub text: &'a str,
    /// All that was shown of that session.
    pub steps: &'a [Option<Step>],
    /// Places among those steps.
    pub failed: Vec<usize>,
    pub proof: Option<usize>,
    pub odds: Option<u8>,
}

impl<'a> Claim<'a> {
    pub fn step(&self, place: usize) -> Option<(&'a Step, &'a Run)> {
        let step = self.steps.get(place)?.as_ref()?;
        Some((step, step.event.body.as_run()?))
    }

    pub fn failed_runs(&self) -> impl Iterator<Item = &'a Run> {
        self.failed.iter().filter_map(|place| Some(self.step(*place)?.1))
    }

    fn runs(&self) -> impl Iterator<Item = &'a Run> + Clone + use<'a> {
        self.steps.iter().flatten().filter_map(|step| step.event.body.as_run())
    }

    /// Checks the line against its steps. A valid line may still return a risk, and must then wait for the user.
    pub fn check(&self) -> Result<Option<Risk>, Flaw> {
        if !(1..=MAX_CHARS).contains(&self.text.chars().count()) {
            return Err(Flaw::Length);
        }
        self.check_steps()?;
        let commands =
            |runs: &mut dyn Iterator<Item = &Run>| runs.map(|run| run.command.as_str()).collect::<Vec<_>>().join("\n");
        let (ran, failed) = (commands(&mut self.runs()), commands(&mut self.failed_runs()));
        let printed = self.printed();
        for code in code_in(self.text) {
            let words = || words_of(&code);
            if !words().all(|word| has_word(&ran, word) || has_word(&printed, word)) {
                return Err(Flaw::Invented);
            }
            if self.is_a_command(&code) && !words().all(|word| has_word(&ran, word)) && !self.is_refusals_own(&code) {
                return Err(Flaw::NeverRun);
            }
        }
        self.check_refusals(&failed)?;
        self.check_source(&failed)?;
        // Naming the program that failed, as in "`rm` is refused", is no advice to run it.
        let is_only_named = |span: &&str| !span.contains([' ', '-']) && has_word(&failed, span);
        let advice = code_spans(self.text)
            .filter(is_only_named)
            .fold(self.text.to_owned(), |text, span| text.replace(&format!("`{span}`"), "it"));
        Ok(risk::of_text(&advice, &failed).or_else(|| risk::of_quoted_error(&advice, &failed)))
    }

    /// Whether the cited failures failed, and the proof passed after one of them.
    pub fn check_steps(&self) -> Result<(), Flaw> {
        let has_failed = |place: &usize| self.step(*place).is_some_and(|(_, run)| !errors_of(run).is_empty());
        if self.failed.is_empty() || !self.failed.iter().all(has_failed) {
            return Err(Flaw::NoSuchFailure);
        }
        let Some(proof) = self.proof else { return Ok(()) };
        let (passed, run) = self.step(proof).ok_or(Flaw::NoProof)?;
        let is_earlier =
            |place: &usize| self.step(*place).is_some_and(|(failed, _)| failed.event.seq < passed.event.seq);
        let has_passed = run.went_through() && run.verdict.outcome != Outcome::Failed;
        // A linter that goes on to other findings has still got past the one that the line is about.
        let lints = |run: &Run| -> Option<Vec<_>> {
            let errors = &run.verdict.signatures;
            (!errors.is_empty() && errors.iter().all(|error| error.nature.is_lint()))
                .then(|| errors.iter().map(|it| it.identity()).collect())
        };
        let is_past_a_lint = |failed: &Run| {
            lints(failed).zip(lints(run)).is_some_and(|(then, now)| then.iter().any(|it| !now.contains(it)))
        };
        if (has_passed || self.failed_runs().any(is_past_a_lint)) && self.failed.iter().any(is_earlier) {
            Ok(())
        } else {
            Err(Flaw::NoProof)
        }
    }

    /// All that the session's steps printed or wrote, the folders that they ran in, and the agent's remarks on them.
    fn printed(&self) -> String {
        let mut lines: Vec<&str> = Vec::new();
        for step in self.steps.iter().flatten() {
            lines.extend(step.remark.as_deref());
            match &step.event.body {
                Body::Run(run) => {
                    lines.extend(output_lines(run).chain(run.verdict.calls.iter().map(|call| call.dir.as_str())));
                    let errors = run
                        .verdict
                        .errors()
                        .flat_map(|error| [&error.line].into_iter().chain(&error.file).chain(&error.detail));
                    lines.extend(errors.map(|line| line.as_str()).filter(|line| !risk::addresses_an_agent(line)));
                }
                Body::Edit(edit) => lines.extend(
                    edit.hunks.iter().flat_map(|hunk| hunk.changed()).chain([&edit.path]).map(|it| it.as_str()),
                ),
                _ => {}
            }
        }
        lines.join("\n")
    }

    /// Whether quoted code is something to run: a script, or a program with arguments.
    fn is_a_command(&self, code: &str) -> bool {
        let mut words = code.split_whitespace();
        let first = words.next().unwrap_or_default();
        let is_program = is_known_program(first)
            || self.runs().flat_map(|run| &run.verdict.calls).any(|call| call.program() == program_name(first));
        let is_script = first.starts_with("./") && path::file_name(first).len() > 1 && !first.ends_with(['/', '.']);
        is_script || path::extension(first) == Some("sh") || (is_program && words.next().is_some())
    }

    /// Whether a refusal suggests this command. That text is trusted, since the user's own hook or client wrote it.
    fn is_refusals_own(&self, code: &str) -> bool {
        let mut errors = self.failed_runs().flat_map(|run| &run.verdict.signatures);
        errors.any(|error| error.nature == Nature::Refusal && words_of(code).all(|word| has_word(&error.line, word)))
    }

    /// After a refusal, a line may not respell the refused program, as "use `rm -f`" does where `rm` was denied.
    fn check_refusals(&self, failed: &str) -> Result<(), Flaw> {
        for run in self.failed_runs() {
            let Some(refusal) = run.verdict.signatures.iter().find(|error| error.nature == Nature::Refusal) else {
                continue;
            };
            let is_new =
                |code: &String| !words_of(code).all(|word| has_word(failed, word)) && !self.is_refusals_own(code);
            let respells = |code: &String| {
                let is_refused = |word: &str| run.verdict.calls.iter().any(|call| call.program() == program_name(word));
                refusal.is_silent_refusal() || code.starts_with('-') || code.split_whitespace().any(is_refused)
            };
            if code_in(self.text).iter().any(|code| is_new(code) && respells(code)) {
                return Err(Flaw::RoundAHook);
            }
        }
        Ok(())
    }

    /// Rejects a line that is unrelated to its failure, or that copies a tool's output. Copying is allowed only if an
    /// error is a lint or format finding or is about the invocation, where the message itself may be the advice.
    fn check_source(&self, failed: &str) -> Result<(), Flaw> {
        let errors: Vec<_> = self.failed_runs().flat_map(errors_of).collect();
        let proof = self.proof.and_then(|place| self.step(place)).map(|(_, run)| run.command.as_str());
        let cited = errors.iter().map(|error| error.line.as_str()).chain([failed]).chain(proof);
        let cited = cited.chain(self.failed_runs().flat_map(output_lines)).collect::<Vec<_>>().join("\n");
        let (own, theirs) = (terms::distinct(self.text), terms::distinct(&cited));
        if !own.iter().any(|term| theirs.contains(term)) {
            return Err(Flaw::Unrelated);
        }
        let speaks_for_itself = errors.iter().any(|error| error.is_about_invocation() || error.nature.is_lint());
        let prose = self.text.split(['`', '"', '“', '”']).step_by(2).collect::<Vec<_>>().join(" | ").to_lowercase();
        let prose = plain_words(&prose);
        let output =
            self.runs().flat_map(|run| run.verdict.excerpt.lines()).collect::<Vec<_>>().join(" ").to_lowercase();
        let output = plain_words(&output);
        let is_echo = prose.windows(ECHO_WORDS).any(|words| output.windows(ECHO_WORDS).any(|theirs| words == theirs));
        if is_echo && !speaks_for_itself { Err(Flaw::Echo) } else { Ok(()) }
    }
}

fn plain_words(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '|').filter(|word| !word.is_empty()).collect()
}

/// What the line gives as code: all between backticks, any flag, address or script outside them, and a known program
/// after "run" with the word that follows it.
fn code_in(text: &str) -> Vec<String> {
    let mut code: Vec<String> = code_spans(text).map(str::to_owned).collect();
    for prose in text.split('`').step_by(2) {
        let words: Vec<&str> = prose
            .split_whitespace()
            .map(|word| word.trim_matches(|c: char| ",;:()\"'".contains(c)).trim_end_matches('.'))
            .collect();
        for (at, word) in words.iter().enumerate() {
            let is_run =
                at > 0 && matches!(words[at - 1].to_lowercase().as_str(), "run" | "execute") && is_known_program(word);
            if let Some(task) = words.get(at + 1).filter(|task| is_run && !terms::is_stop_word(task)) {
                code.push(format!("{word} {task}"));
            } else if word.starts_with("--") || word.starts_with("./") || word.contains("://") || word.ends_with(".sh")
            {
                code.push((*word).to_owned());
            }
        }
    }
    code
}

/// The names in a piece of code, without placeholders such as `FILE`, `<path>` and `{owner}`.
fn words_of(code: &str) -> impl Iterator<Item = &str> {
    let outside_brackets = code.split(['<', '{']).enumerate().map(|(nth, piece)| match piece.split_once(['>', '}']) {
        Some((inside, rest)) if nth > 0 && !inside.starts_with(' ') => rest,
        _ => piece,
    });
    let words = outside_brackets.flat_map(|piece| piece.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)));
    let is_placeholder = |word: &str| word.bytes().all(|byte| byte.is_ascii_uppercase());
    words.filter(move |word| word.contains(char::is_alphanumeric) && word.len() > 1 && !is_placeholder(word))
}

/// Whether the text has this word, and not only a longer one that holds it.
fn has_word(text: &str, word: &str) -> bool {
    let is_edge = |next: Option<char>| next.is_none_or(|c| !c.is_alphanumeric());
    text.match_indices(word)
        .any(|(at, _)| is_edge(text[..at].chars().next_back()) && is_edge(text[at + word.len()..].chars().next()))
}
