//! Decides from status and output together whether each call passed. Exit codes alone lie.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::script::{View, Visibility};
use super::signature::{self, Nature, Signature};
use super::summary::{self, Summary};
use super::{Call, Role, Script, output};
use crate::text::{Redacted, listed, mentions};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Passed,
    Failed,
    /// Never proof of anything.
    Unknown,
}

/// What a finished command line showed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Verdict {
    pub outcome: Outcome,
    pub calls: Vec<Call>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub signatures: Vec<Signature>,
    /// The output around the first error. Nothing is kept of other output.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub excerpt: Redacted,
}

impl Verdict {
    pub fn unknown(script: Script) -> Self {
        Self { outcome: Outcome::Unknown, calls: script.calls, signatures: Vec::new(), excerpt: Redacted::default() }
    }
}

/// `redact` is given the plain output, and only when the output matters.
pub fn judge(script: Script, exit: Option<i32>, raw_output: &str, redact: impl FnOnce(&str) -> Redacted) -> Verdict {
    const INTERRUPTED: [i32; 2] = [130, 143];
    let status_tells_all = exit == Some(0) && script.visibility.iter().all(|seen| seen.status);
    if status_tells_all && !script.calls.iter().any(|call| call.role.is_check()) {
        return settle(script, |_, _| true);
    }
    if script.calls.is_empty() && exit.is_none_or(|code| code == 0)
        || exit.is_some_and(|code| INTERRUPTED.contains(&code))
    {
        return Verdict::unknown(script);
    }
    let nonzero = exit.is_some_and(|code| code != 0);
    let works = script.calls.iter().any(|call| call.role.does_work());
    // Whatever a probe prints may be a file's content, unless it is short.
    let is_readable = works || (nonzero && raw_output.len() < 4000) || raw_output.lines().nth(3).is_none();
    let text = if is_readable { output::plain(raw_output) } else { String::new() };
    let summary = if works { summary::read(&text) } else { Summary::default() };
    if status_tells_all && !summary.says_failed {
        return settle(script, |call, _| !(summary.ran_nothing && call.role == Role::Test));
    }

    let exit_blames_work = nonzero && !script.ends_in_probe;
    let text = redact(&text);
    let mut errors = signature::recognised(&text);
    if !works {
        // A probe that finds nothing has its answer. Only a misspelled one is a mistake.
        errors.retain(|error| {
            error.signature.subject.as_ref().is_some_and(|subject| {
                script.calls.iter().any(|call| {
                    call.first_word() == subject.as_str() || (subject.starts_with('-') && call.has_word(subject))
                })
            })
        });
    }
    if !works || (summary.says_passed && !summary.says_failed && !exit_blames_work) {
        errors.retain(|error| error.signature.is_about_invocation());
    }
    let shows_files = script.calls.iter().any(|call| call.role == Role::Probe);
    let conclusive =
        |signature: &Signature| signature.is_about_invocation() || (signature.is_conclusive() && !shows_files);
    if exit_blames_work || summary.says_failed || errors.iter().any(|error| conclusive(&error.signature)) {
        // When a known tool's errors were cut away, what is left is log noise, and a guess would be wrong.
        let was_cut = script.visibility.iter().any(|seen| seen.view != View::Whole);
        let is_anonymous = summary.says_failed
            && script.calls.iter().any(|call| call.role.is_check())
            && errors.iter().all(|error| !error.signature.is_conclusive())
            && was_cut;
        return if is_anonymous { anonymous_failure(script) } else { failure(script, &text, errors, exit) };
    }

    let lines = text.lines().count();
    let is_quiet = || errors.is_empty() && !mentions(&text.to_ascii_lowercase(), "error|fail|fatal|panic|usage");
    settle(script, |call, seen| {
        // Clients trim blank lines, so output just under the limit may have been cut.
        let (saw_end, saw_all) = match seen.view {
            View::Whole => (true, true),
            View::Tail(limit) => (true, lines + 1 < limit),
            View::Head(limit) => (lines + 1 < limit, lines + 1 < limit),
            View::Filtered => (false, false),
        };
        let silent_on_success = matches!(call.role, Role::Lint | Role::Build | Role::Format | Role::Probe);
        let shown_by_output =
            (saw_end && summary.says_passed) || (saw_all && silent_on_success && exit == Some(0) && is_quiet());
        ((seen.status && exit == Some(0)) || shown_by_output) && !(summary.ran_nothing && call.role == Role::Test)
    })
}

fn settle(mut script: Script, passed: impl Fn(&Call, Visibility) -> bool) -> Verdict {
    for (call, seen) in script.calls.iter_mut().zip(&script.visibility) {
        call.outcome = if passed(call, *seen) { Outcome::Passed } else { Outcome::Unknown };
    }
    let works = script.calls.iter().any(|call| call.role.does_work());
    let all_passed =
        script.calls.iter().all(|call| call.outcome == Outcome::Passed || (works && !call.role.does_work()));
    Verdict { outcome: if all_passed { Outcome::Passed } else { Outcome::Unknown }, ..Verdict::unknown(script) }
}

fn anonymous_failure(mut script: Script) -> Verdict {
    if let Some(at) = likely_culprit(&script.calls) {
        script.calls[at].outcome = Outcome::Failed;
    }
    Verdict { outcome: Outcome::Failed, ..Verdict::unknown(script) }
}

fn failure(mut script: Script, text: &Redacted, mut errors: Vec<signature::Located>, exit: Option<i32>) -> Verdict {
    if errors.is_empty() {
        let head = script.calls.iter().rfind(|call| call.role.does_work()).map(Call::head).unwrap_or_default();
        errors.push(signature::fallback(text, &head, exit));
    }
    let excerpt = output::excerpt(text, errors.iter().map(|error| error.offset).min().unwrap_or(0));
    let mut signatures: Vec<Signature> = errors.into_iter().map(|error| error.signature).collect();
    let mut first_certain = None;
    for signature in &mut signatures {
        let certain = named_culprit(&script.calls, signature);
        signature.call = certain.or_else(|| likely_culprit(&script.calls));
        first_certain = first_certain.into_iter().chain(certain).min();
        if let Some(at) = signature.call {
            script.calls[at].outcome = Outcome::Failed;
        }
    }
    for (call, seen) in script.calls.iter_mut().zip(&script.visibility).take(first_certain.unwrap_or(0)) {
        if seen.gates_next && call.outcome == Outcome::Unknown {
            call.outcome = Outcome::Passed;
        }
    }
    Verdict { outcome: Outcome::Failed, calls: script.calls, signatures, excerpt }
}

/// The call that an error names, or the only one whose job gives such errors.
fn named_culprit(calls: &[Call], signature: &Signature) -> Option<usize> {
    let only = |fits: &dyn Fn(&Call) -> bool| {
        let mut fitting = calls.iter().enumerate().filter(|(_, call)| fits(call)).map(|(at, _)| at);
        fitting.next().filter(|_| fitting.next().is_none())
    };
    let subject = signature.subject.as_deref().filter(|_| matches!(signature.nature, Nature::Usage | Nature::Missing));
    let roles: &[Role] = match signature.nature {
        Nature::Test => &[Role::Test],
        Nature::Lint | Nature::Format => &[Role::Lint, Role::Format],
        _ => &[],
    };
    subject
        .and_then(|subject| calls.iter().position(|call| call.has_word(subject)))
        .or_else(|| only(&|call| call.head() == *signature.tool || call.program() == signature.tool.as_str()))
        .or_else(|| roles.iter().find_map(|role| only(&|call| call.role == *role)))
        .or_else(|| only(&|call| call.role.does_work()))
}

fn likely_culprit(calls: &[Call]) -> Option<usize> {
    let runs_hooks = |call: &Call| call.program() == "git" && call.words.iter().any(|word| listed("commit push", word));
    let first_check = calls.iter().position(|call| call.role.is_check());
    first_check
        .or_else(|| calls.iter().position(runs_hooks))
        .or_else(|| calls.iter().rposition(|call| call.role.does_work()))
        .or(calls.len().checked_sub(1))
}

#[cfg(test)]
mod tests {
    use super::Outcome::{Failed, Passed, Unknown};
    use super::*;
    use crate::shell::Place;

    fn verdict(command: &str, exit: Option<i32>, output: &str) -> Verdict {
        judge(Script::read(&command.into(), &Place::default()), exit, output, Redacted::new)
    }

    #[test]
    fn status_and_output_decide_together() {
        const RED: &str = "test result: FAILED. 0 passed; 1 failed\n";
        const GREEN: &str = "test result: ok. 1 passed; 0 failed\n";
        for (command, exit, output, expected) in [
            ("cargo test", Some(0), GREEN, Passed),
            ("cargo test | tail -5", Some(0), RED, Failed),
            ("cargo test || true", Some(0), RED, Failed),
            ("cargo test | tail -5", Some(0), GREEN, Passed),
            ("cargo test 2>&1 | head -2", Some(0), "Finished `test` profile\nRunning unittests\n", Unknown),
            ("cargo test | grep result", Some(0), GREEN, Unknown),
            ("cargo test 2>&1 | grep -c zzz; echo done", Some(0), "0\ndone", Unknown),
            ("cargo test | grep FAILED", Some(1), "", Unknown),
            ("set -o pipefail; ./check.sh | grep x", Some(0), "x", Passed),
            ("cargo build --bogus 2>&1 | tail -2", Some(0), "For more information, try '--help'.", Failed),
            ("cargo test nothing", Some(0), "test result: ok. 0 passed; 0 failed; 1 filtered out", Unknown),
            ("go build ./... 2>&1 | head -50", Some(0), "", Passed),
            ("go build ./... 2>&1 | head -50", Some(0), "db/a.go:3:2: undefined: x", Failed),
            ("npm test | tail", Some(0), "Error: expected in this test\n5 passing (3ms)", Passed),
            ("cargo test", None, GREEN, Passed),
            ("cargo test", None, RED, Failed),
            ("false", None, "", Unknown),
            ("cargo test", Some(130), "", Unknown),
            ("grep -r nothing src", Some(1), "", Unknown),
            ("ls missing", Some(2), "ls: cannot access 'missing': No such file or directory", Unknown),
            ("cat ci.log", Some(0), RED, Passed),
            ("git show HEAD --no-stat", Some(128), "fatal: unrecognized argument: --no-stat", Failed),
        ] {
            assert_eq!(verdict(command, exit, output).outcome, expected, "{command}: {output}");
        }
    }

    #[test]
    fn a_chain_blames_the_call_whose_error_it_is() {
        let verdict = verdict("make lint && make test && make dist", Some(2), "--- FAIL: TestOpen (0.1s)\nFAIL");
        assert_eq!(verdict.calls.iter().map(|call| call.outcome).collect::<Vec<_>>(), [Passed, Failed, Unknown]);
    }
}
