//! The error of a failure that no row knows.

use super::epilogue::{is_epilogue, last_step};
use super::{Located, Signature};
use crate::shell::summary::{self, Summary};
use crate::text::{listed, mentions, opens_with};

/// The line that sounds most like an error, else the last line.
pub fn fallback(text: &str, head: &str, exit: Option<i32>) -> Located {
    const ERRORS: &str = "error fatal panic exception";
    const COMPLAINTS: &str = "fail failed failure cannot can't could unable found such invalid unknown missing denied refused refusing timed must";
    /// A line that reports success, or only says where the rest is.
    const NO_COMPLAINT: &str = "ok pass passed success successful successfully done log";
    /// A long log opens with set-up that mentions errors in passing.
    const LAST_LINES: usize = 60;
    let own_output = last_step(text);
    let sounds = |line: &str, words: &str| {
        line.to_ascii_lowercase()
            .split(|c: char| !c.is_ascii_alphanumeric() && !"_'-/".contains(c))
            .any(|word| listed(words, word))
    };
    let lines: Vec<&str> = own_output.lines().rev().filter(|line| is_telling(line)).take(LAST_LINES).collect();
    let near_end = |words: &str| lines.iter().rev().find(|line| sounds(line, words)).copied();
    let anywhere = || {
        own_output
            .lines()
            .rfind(|line| mentions(line, "rror|RROR|atal|ATAL") && sounds(line, ERRORS) && is_telling(line))
    };
    let last = lines.first().copied().filter(|line| !sounds(line, NO_COMPLAINT));
    match near_end(ERRORS).or_else(|| near_end(COMPLAINTS)).or_else(anywhere).or(last) {
        Some(line) => {
            Located { signature: Signature::described(line), offset: line.as_ptr().addr() - text.as_ptr().addr() }
        }
        None => {
            let status =
                exit.filter(|code| *code != 0).map_or("failed".to_owned(), |code| format!("exited with status {code}"));
            Located { signature: Signature::described(&format!("{head} {status}")), offset: 0 }
        }
    }
}

/// Whether a line could say what went wrong, rather than where, or that something did.
fn is_telling(line: &str) -> bool {
    let is_quoted_code =
        line.trim_start_matches(|c: char| c.is_ascii_digit() || " >".contains(c)).starts_with(['|', '│']);
    let is_heading = line.ends_with(':') && !line.contains(' ');
    let is_hint_or_frame = opens_with(line, "Did you mean|\tat |\tfrom |  at |    at ") || line.contains(":in '");
    line.bytes().filter(u8::is_ascii_alphabetic).count() >= 4
        && !(is_quoted_code || is_heading || is_hint_or_frame || is_epilogue(line))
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
