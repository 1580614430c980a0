//! Picks an error line for a failure that no toolchain row matches.

use super::epilogue::{is_epilogue, last_step};
use super::{Located, Signature};
use crate::shell::summary::{self, Summary};
use crate::text::{mentions, opens_with};

const ERRORS: &[&str] = &["error", "fatal", "panic", "exception"];
const COMPLAINTS: &[&str] = &[
    "fail", "failed", "failure", "cannot", "can't", "could", "unable", "found", "such", "invalid", "unknown",
    "missing", "denied", "refused", "refusing", "timed", "must",
];
/// A long log opens with set-up that mentions errors in passing, so only this many lines at its end are searched first.
const LAST_LINES: usize = 60;

/// The error of a run that is known to have failed: a complaint, else the last line, else only that it failed.
pub fn fallback(text: &str, head: &str, exit: Option<i32>) -> Located {
    /// A line that reports success, or only says where the rest is.
    const NO_COMPLAINT: &[&str] = &["ok", "pass", "passed", "success", "successful", "successfully", "done", "log"];
    let anywhere = || {
        let is_error = |line: &&str| {
            mentions(line, &["rror", "RROR", "atal", "ATAL"]) && has_word(line, ERRORS) && is_telling(line)
        };
        last_step(text).lines().rfind(is_error)
    };
    let last = || last_step(text).lines().rfind(|line| is_telling(line)).filter(|line| !has_word(line, NO_COMPLAINT));
    // npm starts its own errors with "npm error", which `is_telling` rejects as a mere summary of failure.
    let runners_own = || {
        last_step(text).lines().find(|line| has_word(line, COMPLAINTS) && has_word(line, ERRORS) && !is_epilogue(line))
    };
    complaint_in(text)
        .or_else(|| anywhere().or_else(last).or_else(runners_own).map(|line| Located::line(text, line)))
        .unwrap_or_else(|| {
            let status =
                exit.filter(|code| *code != 0).map_or("failed".to_owned(), |code| format!("exited with status {code}"));
            Located { signature: Signature::described(&format!("{head} {status}")), offset: 0 }
        })
}

/// The first line near the end of an output that says "error", or else something like "cannot" or "denied".
pub fn complaint_in(text: &str) -> Option<Located> {
    let lines: Vec<&str> = last_step(text).lines().rev().filter(|line| !line.is_empty()).take(LAST_LINES).collect();
    let first_with =
        |words: &[&str]| lines.iter().rev().find(|line| has_word(line, words) && is_telling(line)).copied();
    first_with(ERRORS).or_else(|| first_with(COMPLAINTS)).map(|line| Located::line(text, line))
}

pub fn last_line(text: &str) -> Option<Located> {
    text.lines().rfind(|line| !line.trim().is_empty()).map(|line| Located::line(text, line))
}

fn has_word(line: &str, words: &[&str]) -> bool {
    let line = line.to_ascii_lowercase();
    line.split(|c: char| !c.is_ascii_alphanumeric() && !"_'-/".contains(c)).any(|word| words.contains(&word))
}

/// Whether a line could say what went wrong, rather than where, or that something did.
fn is_telling(line: &str) -> bool {
    let is_quoted_code =
        line.trim_start_matches(|c: char| c.is_ascii_digit() || " >".contains(c)).starts_with(['|', '│']);
    let is_warning = line.split_whitespace().take(2).any(|label| has_word(label, &["warn", "warning"]));
    let has_passed = line.trim_start().starts_with(['✓', '✔', '√']);
    let is_heading = line.ends_with(':') && !line.contains(' ');
    let is_hint_or_frame =
        opens_with(line, &["Did you mean", "\tat ", "\tfrom ", "  at ", "    at "]) || line.contains(":in '");
    line.bytes().filter(u8::is_ascii_alphabetic).count() >= 4
        && !(is_warning || has_passed || is_quoted_code || is_heading || is_hint_or_frame || is_epilogue(line))
        && summary::read(line) == Summary::default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_tool_gives_its_error_line() {
        let line = |text| fallback(text, "zap build", Some(3)).signature.line.to_string();
        assert_eq!(
            line("zap 1.2\nloading\nzap: cannot open the widget cache\nbye"),
            "zap: cannot open the widget cache"
        );
        assert_eq!(line("zap 1.2\nat least one widget is needed"), "at least one widget is needed");
        for aside in ["Did you mean?  widget", "    at open (cache.zap:3)", "Rakefile:1:in 'block in <top>'"] {
            let output = format!("no widget named wdiget\n{aside}");
            assert_eq!(fallback(&output, "zap", None).signature.line.as_str(), "no widget named wdiget");
        }
        for output in ["", "--- PASS: TestOpen (0.00s)", "3 widgets\n[full output: ~/zap/17_build.log]"] {
            assert_eq!(line(output), "zap build exited with status 3");
        }
    }
}
