//! Picks the line that may be an error from a run that is not known to have failed. It leans to finding one, since a
//! model sorts them out and nothing is learned from a suspicion alone.

use super::complaint::{SHELL_PREFIXES, classified, opens_with_error, sounds_like_trouble, speaker};
use super::signature::{self, Located, Signature};
use super::{Call, Role, has_subcommands};
use crate::text::{Redacted, opens_with};
use crate::toolchains::{List, lists};

const MAX_LINES: usize = 400;

/// The first line in which the shell itself speaks, or a program asks a question that no agent can answer. Either means
/// that a command did not do its work, whatever the status: "(eval):3: file exists: a.txt", "overwrite a.txt? (y/n)".
pub fn interruption(text: &str) -> Option<&str> {
    let offers_a_choice = |rest: &str| rest.get(1..4).is_some_and(|it| it.eq_ignore_ascii_case("y/n"));
    // In a script that is only shown, the question stands in quotation marks.
    let asks = |line: &str| line.split_once("? ").is_some_and(|(_, rest)| offers_a_choice(rest)) && !line.contains('"');
    text.lines().take(MAX_LINES).find(|line| opens_with(line, SHELL_PREFIXES) || asks(line))
}

/// The likeliest error in an output that no toolchain row has matched. Where the output may hold a file's content,
/// only a line with a label or a program's name counts.
pub fn in_output(text: &str, calls: &[Call]) -> Option<Located> {
    let first = |fits: &dyn Fn(&str) -> bool| text.lines().take(MAX_LINES).find(|line| fits(line));
    let is_labelled = |line: &str| {
        let is_signed = speaker(line).is_some_and(|name| !name.contains(' ')) && sounds_like_trouble(line);
        !line.starts_with([' ', '\t']) && (opens_with_error(line) || is_signed)
    };
    let is_own = |line: &str| speaker(line).is_some_and(|name| calls.iter().any(|call| call.program() == name));
    let located = |line| classified(Located::line(text, line), text);
    let sure = interruption(text).map(located);
    if calls.iter().any(Call::shows_files) {
        return sure.or_else(|| first(&is_labelled).or_else(|| first(&is_own)).map(located));
    }
    // Of `pnpm check | grep src/`, only the findings' first lines are left.
    let is_a_finding = |line: &str| line.starts_with("warning: ") || signature::opens_with_location(line);
    let finding = || first(&is_a_finding).filter(|_| calls.iter().any(|call| call.role == Role::Lint));
    sure.or_else(|| signature::complaint_in(text)).or_else(|| first(&is_own).or_else(finding).map(located))
}

/// Whether read-only commands fetched a log or a status line, as `gh run view --log` and `docker compose ps` may, so
/// that their output is worth searching for errors. A diff may only quote an error, and the answer of a program that
/// Engram does not know may be a secret.
pub fn is_from_a_service(output: &str, calls: &[Call]) -> bool {
    const LINE_BYTES: usize = 200;
    let mut asking = calls.iter().filter(|call| !call.piped);
    let is_service = |call: &Call| call.program() != "git" && has_subcommands(call.program());
    let is_brief = output.len() < LINE_BYTES && output.trim().lines().count() == 1;
    let asks_for_a_log = |word: &Redacted| word.starts_with("--log") || matches!(word.as_str(), "log" | "logs");
    asking.clone().all(is_service) && (is_brief || asking.any(|call| call.words.iter().any(asks_for_a_log)))
}

/// Finds a possible error in output that [`is_from_a_service`] accepted: the first recognised error, or else the whole
/// output if it is a single sentence of several clauses: "run 7 is in progress; logs will come when it ends".
pub fn in_answer(text: &str) -> Option<Located> {
    const FEWEST_WORDS: usize = 3;
    let is_word = |word: &&str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase());
    let line = text.trim();
    let is_sentence = !line.contains(['\n', '\t', '{'])
        && line.split(' ').filter(is_word).count() >= FEWEST_WORDS
        && ["; ", ", ", ": "].iter().any(|pause| line.contains(pause));
    let sentence = || is_sentence.then(|| classified(Located::line(text, line), text));
    signature::recognised(text, true).into_iter().next().or_else(sentence)
}

/// Whether an error is just a negative answer from a look-up, as "ls: x: No such file or directory" is. That is worth
/// a question only if the same one keeps coming.
pub fn is_an_answer(error: &Signature) -> bool {
    speaker(&error.line).is_some_and(|program| lists([List::AskIfItExists], program))
}
