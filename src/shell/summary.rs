//! Reads a tool's summary lines, such as "2 failed, 10 passed". They decide a run whose status is hidden or wrong.

use crate::text::{mentions, opens_with};
use crate::toolchains;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub says_failed: bool,
    pub says_passed: bool,
    /// A test run that selected no test.
    pub ran_nothing: bool,
    /// How many tests it counts, passed or failed.
    pub tests: u64,
}

pub fn read(text: &str) -> Summary {
    let mut summary = Summary::default();
    let (mut passed_tests, mut said_none) = (0_u64, false);
    for line in text.lines().map(str::trim).filter(|line| (2..240).contains(&line.len())) {
        if let Some(tally) = TestCounts::of(line) {
            summary.says_failed |= tally.failed > 0;
            summary.says_passed |= tally.failed == 0 && (tally.passed > 0 || tally.counts_failures);
            passed_tests = tally.passed.saturating_add(passed_tests);
            // "2 failed" counts tests, and "2 errors" does not.
            if tally.counts_passes || line.contains(" failed") {
                summary.tests = summary.tests.saturating_add(tally.passed).saturating_add(tally.failed);
            }
            said_none |= tally.counts_passes && tally.passed == 0;
        } else if line.ends_with("[no tests to run]")
            || opens_with(line, &["Ran 0 tests", "No tests found", "No test files found"])
            || line.contains("no tests ran")
        {
            said_none = true;
        } else if is_failure(line) {
            summary.says_failed = true;
        } else if is_success(line) {
            summary.says_passed = true;
            passed_tests = passed_tests.saturating_add(u64::from(line.starts_with("ok")));
        }
    }
    summary.ran_nothing = said_none && passed_tests == 0;
    summary
}

fn is_failure(line: &str) -> bool {
    line == "FAIL"
        || opens_with(line, &toolchains::FAILED)
        || (line.starts_with("make") && line.contains(": *** "))
        || line.ends_with("BUILD FAILURE")
        || (line.starts_with("husky") && mentions(line, &["failed", "error"]))
}

fn is_success(line: &str) -> bool {
    matches!(line, "OK" | "PASS")
        || opens_with(line, &toolchains::PASSED)
        || line.ends_with("BUILD SUCCESS")
        || (line.starts_with("Checked ") && mentions(line, &["No fixes applied", "Fixed "]))
}

/// A line of counts and nothing else, such as `2 failed, 10 passed in 0.3s` or `# fail 0`.
#[derive(Default)]
struct TestCounts {
    passed: u64,
    failed: u64,
    counts_passes: bool,
    counts_failures: bool,
}

impl TestCounts {
    fn of(line: &str) -> Option<Self> {
        const PASSED: &[&str] = &["passed", "pass", "passing"];
        const FAILED: &[&str] = &[
            "failed", "fail", "failing", "failure", "failures", "error", "errors", "issue", "issues", "offense",
            "offenses",
        ];
        const OTHER: &[&str] = &[
            "test", "tests", "suites", "files", "file", "result", "ok", "total", "found", "in", "of", "finished",
            "run", "ran", "time", "elapsed", "skipped", "ignored", "measured", "filtered", "out", "deselected",
            "xfailed", "xpassed", "warning", "warnings", "problem", "problems", "example", "examples", "pending",
            "todo", "assertions", "runs", "skips", "info", "checked", "source", "the", "same", "fixed", "remaining",
            "generated", "inspected", "detected", "and", "duration", "summary",
        ];
        if !line.bytes().any(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let lower = line.to_ascii_lowercase().replace("(s)", "s");
        let words = lower.split(|c: char| !c.is_ascii_alphanumeric() && c != '.').map(|word| word.trim_matches('.'));
        let is_figure = |word: &str| word.starts_with(|c: char| c.is_ascii_digit()) || matches!(word, "s" | "ms");
        let is_of_tally =
            |word: &&str| is_figure(word) || [PASSED, FAILED, OTHER].iter().any(|list| list.contains(word));
        let words: Vec<&str> =
            words.filter(|word| !word.is_empty()).map(|word| Some(word).filter(is_of_tally)).collect::<Option<_>>()?;
        let number_follows = words.len() == 2 && is_figure(words[1]) || mentions(&lower, &["failures: ", "passed: "]);
        let mut tally = Self::default();
        for pair in words.windows(2) {
            let (name, number) = if number_follows { (pair[0], pair[1]) } else { (pair[1], pair[0]) };
            match number.parse::<u64>() {
                Ok(number) if PASSED.contains(&name) => {
                    (tally.passed, tally.counts_passes) = (tally.passed.saturating_add(number), true)
                }
                Ok(number) if FAILED.contains(&name) => {
                    (tally.failed, tally.counts_failures) = (tally.failed.saturating_add(number), true)
                }
                _ => {}
            }
        }
        (tally.counts_passes || tally.counts_failures).then_some(tally)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_closing_lines() {
        for (line, failed) in [
            ("test result: FAILED. 0 passed; 1 failed; 0 ignored; finished in 0.00s", true),
            ("test result: ok. 3 passed; 0 failed; 0 ignored; finished in 0.00s", false),
            ("===== 1 failed, 2 passed in 0.12s =====", true),
            ("Tests:       5 passed, 5 total", false),
            ("# fail 1", true),
            ("ℹ fail 0", false),
            ("[ERROR] Tests run: 5, Failures: 1, Errors: 0, Skipped: 0", true),
            ("3 examples, 0 failures", false),
            ("Found 2 errors in 1 file (checked 4 source files)", true),
            ("0 issues.", false),
            ("ok  \texample.com/db\t0.2s", false),
        ] {
            let summary = read(line);
            assert_eq!((summary.says_failed, summary.says_passed), (failed, !failed), "{line}");
        }
    }

    #[test]
    fn log_lines_and_empty_runs_settle_nothing() {
        assert_eq!(read("[queue] retried 3 failed jobs"), Summary::default());
        assert!(read("test result: ok. 0 passed; 0 failed; 4 filtered out").ran_nothing);
        assert!(!read("test result: ok. 2 passed; 0 failed\ntest result: ok. 0 passed; 0 failed").ran_nothing);
    }
}
