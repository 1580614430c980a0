//! Decides from status and output together whether each call passed. The status alone is not enough:
//! `cargo test | tail` exits with 0 when tests fail.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::signature::{self, Located, Nature, Signature};
use super::summary::{self, Summary};
use super::{Call, OutputFilter, Role, Script, complaint, output, suspicion};
use crate::text::{Fingerprint, Redacted, mentions};

/// The version of this reader. Raise it when output is read differently, so that `relearn` redoes stored verdicts.
const READER: u32 = 3;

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

/// What a finished command line showed. The calls and the excerpt are evidence; the rest is a reading of them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Verdict {
    pub outcome: Outcome,
    pub calls: Vec<Call>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub signatures: Vec<Signature>,
    /// A line that reads like an error, in a run that is not known to have failed: `deploy | tail` printed "access
    /// denied". It is shown to a model and finds worded lessons, but it teaches nothing by itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suspected: Option<Box<Signature>>,
    /// Both ends of the output and the lines around each error. Nothing is kept of a plain success, or of a file's
    /// content.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub excerpt: Redacted,
    /// How many tests the output counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tests: Option<u64>,
    /// Whether the command that set the exit status was a probe.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ends_in_probe: bool,
    /// The version of the code that read it.
    #[serde(default)]
    pub reader: u32,
}

impl Verdict {
    /// Exit statuses with which a command is stopped from outside.
    pub const INTERRUPTED: i32 = 130;
    pub const TIMED_OUT: i32 = 124;
    const TERMINATED: i32 = 143;

    /// Whether the command may still be running in the background.
    pub fn is_unfinished(&self) -> bool {
        self.outcome == Outcome::Unknown || self.signatures.iter().any(|error| error.nature == Nature::Hang)
    }

    pub fn unknown(script: Script) -> Self {
        Self {
            outcome: Outcome::Unknown,
            calls: script.calls.into_iter().chain(script.helpers).collect(),
            signatures: Vec::new(),
            suspected: None,
            excerpt: Redacted::default(),
            tests: None,
            ends_in_probe: script.ends_in_probe,
            reader: READER,
        }
    }

    /// A command line that a hook or the client would not run.
    pub fn refused(script: Script, reason: &Redacted) -> Self {
        let is_named = |program: &str| reason.split([' ', '`', '\'', '"', ',', ':']).any(|word| word == program);
        let mut programs = script.commands.iter().filter_map(|command| command.words.first());
        let named = programs.find(|program| is_named(program)).cloned();
        let (named, mut verdict) = (named.as_deref(), Self::unknown(script));
        // Only the call that was objected to is kept, since none of them ran.
        let mut working = verdict.calls.iter().filter(|call| call.role.does_work());
        let culprit = match named {
            Some(program) => verdict
                .calls
                .iter()
                .find(|call| call.first_word() == program)
                .cloned()
                .or_else(|| Some(Call::of_words([program].into_iter()))),
            None => working.next().filter(|_| working.next().is_none()).cloned(),
        };
        let mut signature = Signature::new(Nature::Refusal, "hook", reason, None);
        signature.line = reason.clone();
        signature.exact =
            Fingerprint::of([signature.exact.to_string(), culprit.as_ref().map(Call::head).unwrap_or_default()]);
        (signature.subject, signature.call) = (named.map(Redacted::new), culprit.as_ref().map(|_| 0));
        verdict.calls = culprit.into_iter().collect();
        verdict.failed(reason, vec![Located { signature, offset: 0 }])
    }

    /// Judges the stored calls and excerpt again, if an older reader made this verdict and the outcome stays the same.
    pub fn reread(&self, exit: Option<i32>) -> Option<Self> {
        let was_refused = self.signatures.iter().any(|error| error.nature == Nature::Refusal);
        if self.reader == READER || self.excerpt.is_empty() || was_refused {
            return None;
        }
        let calls = self.calls.iter().map(Call::unjudged).collect();
        let script = Script { calls, ends_in_probe: self.ends_in_probe, ..Script::default() };
        // The excerpt may lack the line that showed the outcome.
        Some(judge(script, exit, &self.excerpt, Redacted::new)).filter(|verdict| verdict.outcome == self.outcome)
    }

    /// Its errors, certain or suspected.
    pub fn errors(&self) -> impl Iterator<Item = &Signature> {
        self.signatures.iter().chain(self.suspected.as_deref())
    }

    pub fn call_of(&self, error: &Signature) -> Option<&Call> {
        self.calls.get(error.call?)
    }

    fn has(&self, fits: impl Fn(&Call) -> bool) -> bool {
        self.calls.iter().any(fits)
    }

    /// Sets each call's outcome, and the whole line's.
    fn settled(mut self, passed: impl Fn(&Call) -> bool) -> Self {
        for call in &mut self.calls {
            call.outcome = if passed(call) { Outcome::Passed } else { Outcome::Unknown };
        }
        let works = self.has(|call| call.role.does_work());
        let is_open =
            |call: &Call| call.outcome != Outcome::Passed && (call.role.does_work() || !(works || call.piped));
        self.outcome = if self.has(is_open) { Outcome::Unknown } else { Outcome::Passed };
        self
    }

    fn failed(mut self, text: &Redacted, errors: Vec<Located>) -> Self {
        self.note(text, errors);
        let named = |error: &Signature| named_culprit(&self.calls, error);
        let first_certain = self.signatures.iter().filter_map(named).min().unwrap_or(0);
        let culprits: Vec<usize> = self.signatures.iter().filter_map(|error| error.call).collect();
        for (at, call) in self.calls.iter_mut().enumerate() {
            if culprits.contains(&at) {
                call.outcome = Outcome::Failed;
            } else if at < first_certain && call.seen.gates_next {
                call.outcome = Outcome::Passed;
            }
        }
        Self { outcome: Outcome::Failed, ..self }
    }

    /// Keeps a line that may be an error, and the output around it.
    fn suspect(&mut self, text: &Redacted, Located { signature, offset }: Located) {
        self.excerpt = output::windows(text, &[offset]);
        let call = named_culprit(&self.calls, &signature).or_else(|| likely_culprit(&self.calls));
        self.suspected = Some(Box::new(Signature { call, ..signature }));
    }

    /// Keeps the errors, each with the call to blame, and the output around them.
    fn note(&mut self, text: &Redacted, errors: Vec<Located>) {
        self.excerpt = output::windows(text, &errors.iter().map(|error| error.offset).collect::<Vec<_>>());
        for Located { mut signature, .. } in errors {
            if signature.nature != Nature::Refusal {
                let named = signature.call.or_else(|| named_culprit(&self.calls, &signature));
                signature.call = named.or_else(|| likely_culprit(&self.calls));
            }
            self.signatures.push(signature);
        }
    }
}

/// Judges a finished command line. `redact` is given the plain output, and is called only if the output is needed.
pub fn judge(script: Script, exit: Option<i32>, raw_output: &str, redact: impl FnOnce(&str) -> Redacted) -> Verdict {
    let misread = complaint::misread_by_the_shell(&script.commands, raw_output);
    let mut verdict = Verdict::unknown(script);
    if let Some(signature) = misread {
        return verdict.failed(&signature.line.clone(), vec![Located { signature, offset: 0 }]);
    }
    let status_tells_all = exit == Some(0) && !verdict.has(|call| call.seen.masked);
    if status_tells_all && !verdict.has(|call| call.role.is_check()) {
        if verdict.has(|call| call.role.does_work()) && suspicion::interruption(raw_output).is_some() {
            // Only that line is kept, since the rest may be a file's content.
            let line = suspicion::interruption(&redact(&output::plain(raw_output))).map(Redacted::new);
            line.iter().for_each(|line| verdict.suspect(line, Located::line(line, line)));
        }
        return verdict.settled(|_| true);
    }
    let was_stopped = exit == Some(Verdict::TERMINATED);
    if exit == Some(Verdict::TIMED_OUT) || (was_stopped && raw_output.contains("timed out")) {
        return timed_out(verdict);
    }
    let nonzero = exit.is_some_and(|code| code != 0);
    if was_stopped || exit == Some(Verdict::INTERRUPTED) || (verdict.calls.is_empty() && !nonzero) {
        return verdict;
    }
    if !verdict.calls.is_empty() && !verdict.has(|call| call.role.does_work()) {
        return judge_probes(verdict, exit, raw_output, redact);
    }

    let text = output::plain(raw_output);
    let summary = summary::read(&text);
    verdict.tests = Some(summary.tests).filter(|tests| *tests > 0);
    let ran_something = |call: &Call| !(summary.ran_nothing && call.role == Role::Test);
    let idle = complaint::nothing_matched(&text).is_some() && verdict.has(|call| call.role.is_check());
    let tested_nothing = summary.ran_nothing && verdict.has(|call| call.role == Role::Test);
    let may_warn = verdict.has(|call| call.role == Role::Lint) && text.contains("warning");
    if status_tells_all && !(summary.says_failed || idle || may_warn || tested_nothing) {
        return verdict.settled(ran_something);
    }

    let text = redact(&text);
    let exit_blames_work = nonzero && !verdict.ends_in_probe;
    let shows_files = verdict.has(Call::shows_files);
    let from_checker = verdict.has(|call| call.role.does_work() && !matches!(call.role, Role::Test | Role::Inline));
    let mut errors = signature::recognised(&text, from_checker);
    if status_tells_all && !(summary.says_failed || idle || tested_nothing) {
        errors.retain(|error| error.signature.nature == Nature::Lint);
        verdict.note(&text, errors);
        return verdict.settled(ran_something);
    }
    if summary.says_passed && !summary.says_failed && !exit_blames_work {
        errors.retain(|error| error.signature.is_about_invocation() || error.signature.nature.is_lint());
    }
    // Findings beside a summary that counts no error are warnings.
    let has_only_warned = summary.says_passed && !summary.says_failed && !exit_blames_work && text.contains("warning");
    if has_only_warned && !errors.is_empty() && errors.iter().all(|error| error.signature.nature == Nature::Lint) {
        verdict.note(&text, errors);
        return judge_by_output(verdict, exit, &text, &summary, true);
    }
    complaint::add_own(&mut errors, &text, &verdict.calls, exit);
    let is_conclusive = |error: &Signature| {
        error.is_about_invocation()
            || (error.is_conclusive() && (!shows_files || error.nature.is_lint() || error.call.is_some()))
    };
    let says_error = !shows_files && !summary.says_passed && complaint::is_only_an_error(&text);
    if exit_blames_work
        || summary.says_failed
        || says_error
        || errors.iter().any(|error| is_conclusive(&error.signature))
    {
        // If a pipe cut away a known tool's errors, the rest is log noise. Record the failure without guessing an
        // error.
        let were_cut_away = summary.says_failed
            && verdict.has(|call| call.role.is_check())
            && verdict.has(|call| !call.seen.view.shows_all(text.lines().count()))
            && errors.iter().all(|error| !error.signature.is_conclusive());
        if were_cut_away {
            if let Some(at) = likely_culprit(&verdict.calls) {
                verdict.calls[at].outcome = Outcome::Failed;
            }
            errors.clear();
        } else if errors.is_empty() {
            let head = verdict.calls.iter().rfind(|call| call.role.does_work()).map(Call::head).unwrap_or_default();
            errors.push(complaint::classified(signature::fallback(&text, &head, exit), &text));
        }
        return verdict.failed(&text, errors);
    }
    let has_no_error = errors.is_empty();
    let suspected = match errors.into_iter().next() {
        _ if tested_nothing => signature::last_line(&text),
        _ if summary.says_passed => None,
        Some(error) => Some(error),
        None => suspicion::in_output(&text, &verdict.calls),
    };
    match suspected {
        Some(error) => verdict.suspect(&text, error),
        None if shows_files => {}
        None => verdict.excerpt = output::windows(&text, &[]),
    }
    judge_by_output(verdict, exit, &text, &summary, has_no_error)
}

/// Judges calls by their output, for a line that did not fail but in which a pipe or a later command hid a status.
fn judge_by_output(
    mut verdict: Verdict,
    exit: Option<i32>,
    text: &str,
    summary: &Summary,
    has_no_error: bool,
) -> Verdict {
    let lines = text.lines().count();
    let ends_well = has_no_error && !complaint::ends_in_trouble(text);
    let is_silent = ends_well && !mentions(&text.to_ascii_lowercase(), &["error", "fail", "fatal", "panic", "usage"]);
    verdict = verdict.settled(|call| {
        let saw_all = call.seen.view.shows_all(lines);
        let saw_end = saw_all || matches!(call.seen.view, OutputFilter::Tail(_));
        let silent_on_success = matches!(call.role, Role::Lint | Role::Build | Role::Format | Role::Probe);
        let shown_by_output =
            (saw_end && summary.says_passed) || (saw_all && silent_on_success && exit == Some(0) && is_silent);
        ((!call.seen.masked && exit == Some(0)) || shown_by_output) && !(summary.ran_nothing && call.role == Role::Test)
    });
    let was_lost = exit.is_none() && lines == 0;
    if ends_well && !was_lost && !summary.ran_nothing {
        for call in verdict.calls.iter_mut().filter(|call| call.outcome == Outcome::Unknown) {
            call.quiet = call.seen.view != OutputFilter::Filtered || (!call.role.does_work() && !call.seen.muted);
        }
    }
    verdict
}

/// Judges a line of only read-only calls, such as `grep` or `cat`. They may print any file's content, and finding
/// nothing is no failure, so only their own error messages count.
fn judge_probes(
    mut verdict: Verdict,
    exit: Option<i32>,
    raw_output: &str,
    redact: impl FnOnce(&str) -> Redacted,
) -> Verdict {
    let complaints = complaint::own_lines(raw_output, &verdict.calls, exit);
    if !complaints.is_empty() {
        let text = redact(&output::plain(&complaints));
        let mut errors = signature::recognised(&text, false);
        errors.retain(|error| error.signature.is_about_invocation());
        complaint::add_own(&mut errors, &text, &verdict.calls, exit);
        let is_refused = exit.is_some_and(|code| code != 0) && verdict.has(|call| call.head() != call.program());
        if errors.is_empty() && is_refused && verdict.calls.iter().filter(|call| !call.piped).count() == 1 {
            errors.push(complaint::classified(signature::fallback(&text, "", exit), &text));
        }
        if !errors.is_empty() {
            return verdict.failed(&text, errors);
        }
        suspicion::in_output(&text, &verdict.calls).into_iter().for_each(|error| verdict.suspect(&text, error));
    } else if suspicion::is_from_a_service(raw_output, &verdict.calls) {
        let text = redact(&output::plain(raw_output));
        suspicion::in_answer(&text).into_iter().for_each(|error| verdict.suspect(&text, error));
    }
    let mut verdict = verdict.settled(|call| exit == Some(0) && !(call.seen.masked && call.seen.muted));
    // Status 1 from `grep` or `diff` is an answer.
    let has_answered = exit.is_none_or(|code| code <= 1) && complaints.is_empty();
    verdict
        .calls
        .iter_mut()
        .for_each(|call| call.quiet = has_answered && call.outcome == Outcome::Unknown && !call.seen.muted);
    verdict
}

/// The verdict for a timeout. The output does not say what hung, so the last call that does work is blamed, or else the
/// last call.
fn timed_out(verdict: Verdict) -> Verdict {
    let working = verdict.calls.iter().rposition(|call| call.role.does_work());
    let Some(at) = working.or(verdict.calls.iter().rposition(|call| !call.piped)) else { return verdict };
    let line = Redacted::new(&format!("{} timed out", verdict.calls[at].head()));
    let signature = Signature { call: Some(at), ..Signature::new(Nature::Hang, "clock", &line, None) };
    verdict.failed(&line, vec![Located { signature, offset: 0 }])
}

/// The index of the call in a command line that caused an error, or `None` if nothing singles one out.
///
/// It prefers the first call that has the flag, word or path that the error complains of. Next comes the only call of
/// the program that printed the error, then the only call with a matching role (the test run, for a test failure), and
/// last the only call that is neither shell housekeeping nor a look-up.
fn named_culprit(calls: &[Call], signature: &Signature) -> Option<usize> {
    let only = |fits: &dyn Fn(&Call) -> bool| {
        let mut fitting = calls.iter().enumerate().filter(|(_, call)| fits(call)).map(|(at, _)| at);
        fitting.next().filter(|_| fitting.next().is_none())
    };
    let subject = signature.subject.as_deref().filter(|_| signature.nature <= Nature::Missing);
    let names = |call: &Call, subject: &str| {
        let is_its_folder = signature.nature == Nature::Path && call.after_cd && call.dir.ends_with(subject);
        call.has_word(subject) || call.wrapper.as_deref() == Some(subject) || is_its_folder
    };
    let speaker = signature.line.split(": ").next().unwrap_or_default();
    let roles: &[Role] = match signature.nature {
        Nature::Test => &[Role::Test],
        Nature::Lint | Nature::Format => &[Role::Lint, Role::Format],
        _ => &[],
    };
    let flag_of_speaker = |call: &Call| {
        call.program() == speaker
            && subject
                .is_some_and(|letter| call.words.iter().any(|word| word.starts_with('-') && word.contains(letter)))
    };
    (calls.iter().position(flag_of_speaker))
        .or_else(|| calls.iter().position(|call| subject.is_some_and(|subject| names(call, subject))))
        .or_else(|| only(&|call| call.program() == speaker))
        .or_else(|| only(&|call| call.head() == *signature.tool || call.program() == signature.tool.as_str()))
        .or_else(|| only(&|call| call.role.does_work() && call.has_word(&signature.tool)))
        .or_else(|| roles.iter().find_map(|role| only(&|call| call.role == *role)))
        .or_else(|| only(&|call| call.role.does_work()))
}

/// Guesses which call failed: the first check, else a commit or push, else the last call that does work.
fn likely_culprit(calls: &[Call]) -> Option<usize> {
    let runs_hooks = |call: &Call| {
        call.program() == "git" && call.words.iter().any(|word| matches!(word.as_str(), "commit" | "push"))
    };
    let first_check = calls.iter().position(|call| call.role.is_check());
    first_check
        .or_else(|| calls.iter().position(runs_hooks))
        .or_else(|| calls.iter().rposition(|call| call.role.does_work()))
        .or_else(|| calls.iter().rposition(|call| !call.piped))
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
