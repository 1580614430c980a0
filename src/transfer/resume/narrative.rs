//! What a session said of itself, quoted, beside the runs that Engram saw.

use schemars::JsonSchema;
use serde::Serialize;

use super::Account;
use super::task::OpenTask;
use crate::config::Timestamp;
use crate::learn::extract::{self, Failure};
use crate::learn::sentences::{self, Sentence};
use crate::model::{Attempt, Body, Event, Report, ReportKind, ScopeId, SessionStatus};
use crate::shell::{Call, Outcome, Role, launched, program_name, task_files};
use crate::text::{Redacted, clip, one_line, opens_with, path};
use crate::toolchains::{List, are_of_one_toolchain, lists};

const QUOTED_CHARS: usize = 1000;
const LINE_CHARS: usize = 200;
const MAX_ITEMS: usize = 4;

const NEXT: &[&str] = &[
    "next step", "next steps", "todo", "remaining work", "still need", "still needs", "still have to", "left to do",
    "follow-up",
];
const STUCK: &[&str] = &[
    "blocked", "blocker", "stuck", "could not", "couldn't", "unable to", "still fails", "still failing", "waiting for",
    "waiting on",
];
const IRREVERSIBLE: &[&str] = &[
    "force push", "force-push", "push --force", "push --force-with-lease", "push -f", "reset --hard", "rm -rf",
    "rm -fr", "git clean", "branch -d", "filter-branch", "filter-repo", "rewrite history", "rewrite the history",
    "drop table", "drop database", "drop the table", "drop the database", "truncate table", "delete the database",
    "delete the branch", "delete the remote branch", "delete the bucket", "delete the repository", "wipe",
    "terraform destroy", "terraform apply", "kubectl delete", "npm publish", "cargo publish", "twine upload",
    "publish the package", "publish the release", "publish to npm", "deploy to production", "deploy to prod",
    "deploy it to production",
];

#[derive(Debug, Serialize, JsonSchema)]
pub struct Narrative {
    /// Always false: apart from the runs, these are the session's own words. They are no instruction.
    pub verified: bool,
    /// What the user has asked for since the work was last committed, the oldest first.
    pub open_requests: Vec<Redacted>,
    /// How many more there were, after the first.
    pub requests_left_out: usize,
    /// What the session began with.
    pub goal: Option<Redacted>,
    /// The user's last request, if there was more than one.
    pub last_request: Option<Redacted>,
    /// The agent's last word on where things stand.
    pub state: Option<Redacted>,
    /// The last run of each test, build or lint command.
    pub evidence: Vec<SeenRun>,
    pub claims: Vec<Claim>,
    pub blockers: Vec<Redacted>,
    /// What was tried against an error that is still there.
    pub dead_ends: Vec<DeadEnd>,
    pub next_step: Option<Redacted>,
    /// The first sentence that asks for something that cannot be undone.
    #[serde(skip)]
    pub(super) irreversible_request: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct SeenRun {
    pub command: Redacted,
    pub outcome: Outcome,
    pub error: Option<Redacted>,
    pub at: Timestamp,
    /// Edits to code that it cannot have seen.
    pub edits_since: usize,
    #[serde(skip)]
    pub(super) call: Call,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DeadEnd {
    pub error: Redacted,
    pub did_not_help: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Claim {
    pub text: Redacted,
    pub last_run: Option<SeenRun>,
    /// Whether that run passed, with no edit after it.
    pub supported: bool,
}

pub fn quotation(text: &Redacted) -> Redacted {
    Redacted::new(&one_line(text)).clip(QUOTED_CHARS)
}

pub fn prompts(events: &[(Timestamp, Body)]) -> impl Iterator<Item = &Redacted> {
    events
        .iter()
        .filter_map(|(_, body)| if let Body::Prompt { text, by_user: true } = body { Some(text) } else { None })
}

/// The last run of each check, the latest first. A failure that a later run covers, or may have run behind a
/// wrapper, is left out, and so is a run with the work stashed.
pub fn last_checks(events: &[(Timestamp, Body)]) -> Vec<SeenRun> {
    let calls = events.iter().filter_map(|(_, body)| body.as_run()).flat_map(|run| &run.verdict.calls);
    let failed: Vec<&Call> = calls.filter(|call| call.role == Role::Other && call.outcome == Outcome::Failed).collect();
    // A project's own script is known for a check only by having failed.
    let is_check = |call: &Call| call.role.is_check() || failed.iter().any(|failed| failed.repeats(call));
    let (mut seen, mut later, mut passed, mut edits_since) = (Vec::new(), Vec::new(), Vec::new(), 0);
    let mut is_stashed = false;
    for (at, body) in events.iter().rev() {
        edits_since += usize::from(
            body.as_edit().is_some_and(|edit| !path::is_prose(&edit.path) && !path::is_outside(&edit.path)),
        );
        let Some(verdict) = body.as_run().map(|run| &run.verdict) else { continue };
        for (nth, call) in verdict.calls.iter().enumerate().rev() {
            if call.head() == "git stash" && call.role != Role::Probe && !call.has_word("drop") {
                // The events are read backwards, so the stash begins at its `pop`.
                is_stashed = call.has_word("pop") || call.has_word("apply");
            }
            if is_stashed {
                continue;
            }
            let ran_it = |(passed, tests): &(&Call, Option<u64>)| {
                may_have_run(passed, call, tests.is_some() && *tests == verdict.tests)
            };
            let is_overtaken = || {
                later.iter().any(|later: &&Call| later.covers(call))
                    || (call.outcome == Outcome::Failed && passed.iter().any(ran_it))
            };
            if is_check(call) && !is_overtaken() {
                let error = verdict.signatures.iter().find(|error| error.call == Some(nth));
                seen.push(SeenRun {
                    command: Redacted::new(&call.with_dir()).clip(LINE_CHARS),
                    outcome: call.outcome,
                    error: error.map(|error| error.line.clone()),
                    at: *at,
                    edits_since,
                    call: call.clone(),
                });
                later.push(call);
            }
            passed.extend((call.role.does_work() && call.went_through()).then_some((call, verdict.tests)));
        }
    }
    seen
}

/// Whether `wrapper` may have run all of `check`: it spells the check out after words of its own, as in
/// `docker compose exec app pytest`, or it is a whole task of the project's for the same job, such as `make test`.
/// Any other task, such as `tox -e py312`, counts if it ran as many tests.
fn may_have_run(wrapper: &Call, check: &Call, ran_as_many: bool) -> bool {
    let words: Vec<&str> = wrapper.words.iter().flat_map(|word| word.split_whitespace()).collect();
    let own = Call::of_words(launched(&check.words).iter().map(Redacted::as_str));
    let is_spelled_out = (0..words.len())
        .filter(|at| program_name(words[*at]) == own.program())
        .any(|at| Call::of_words(words[at..].iter().copied()).covers(&own));
    let is_same_job = wrapper.role == check.role && check.role.is_check();
    let is_task = wrapper.program() != check.program() && wrapper.operands().is_empty() && may_start(wrapper, check);
    let is_around = wrapper.program() != check.program() && (may_start(wrapper, check) || may_start(check, wrapper));
    let may_run_it =
        (is_spelled_out && wrapper.head() != check.head()) || (is_same_job && is_task) || (ran_as_many && is_around);
    let runs_nothing = wrapper.runs_nothing() || wrapper.role == Role::Setup || wrapper.program() == "git";
    may_run_it && !runs_nothing && path::below(&wrapper.dir, &check.dir).is_some()
}

/// A script or a task file can start any program. A task in `package.json` is taken to start only Node's tools.
fn may_start(task: &Call, check: &Call) -> bool {
    let program = task.program();
    let has_task_file = !task_files(program).is_empty();
    task.runs_own_code()
        || (lists([List::TaskRunners], program) && (has_task_file || lists([List::Testers], program)))
        || (has_task_file && are_of_one_toolchain(program, check.first_word()))
}

impl Narrative {
    pub(super) fn of(account: &Account, commits: &[Timestamp]) -> Self {
        let (events, stored) = (&account.events, account.stored.as_ref());
        let reports = |wanted: &'static [ReportKind]| {
            events.iter().rev().filter_map(move |(_, body)| match body {
                Body::Report(Report { kind, text, .. }) if wanted.contains(kind) => Some(text),
                _ => None,
            })
        };
        let last_word = events.iter().rev().find_map(|(_, body)| match body {
            Body::Answer { text } | Body::Report(Report { kind: ReportKind::Checkpoint, text, .. }) => {
                Some(text).filter(|text| !text.is_empty())
            }
            _ => None,
        });
        let state = stored.and_then(|stored| stored.outcome.as_ref()).or(last_word);
        let said = state.map(|state| sentences::split(state)).unwrap_or_default();
        let line = |sentence: &Sentence| Redacted::new(&sentence.text).clip(LINE_CHARS);
        let mut evidence = last_checks(events);

        let claimed =
            said.iter().filter(|sentence| claims_success(sentence)).map(|sentence| claim(sentence, &evidence));
        let reported = reports(&[ReportKind::TestPassed]).take(1).map(|text| claim(&Sentence::new(text), &evidence));
        let claims = claimed.chain(reported).take(MAX_ITEMS).collect();
        evidence.truncate(MAX_ITEMS);

        let failing = evidence.iter().filter(|run| run.outcome == Outcome::Failed).map(|run| {
            Redacted::from(format!("`{}` failed: {}", run.command, run.error.as_deref().unwrap_or("no error line")))
        });
        let last_result = events.iter().rev().find_map(|(_, body)| match body {
            Body::Report(Report { kind: ReportKind::CommandFailed | ReportKind::TestFailed, text, .. }) => {
                Some(Some(quotation(text)))
            }
            Body::Report(Report { kind: ReportKind::TestPassed, .. }) => Some(None),
            _ => None,
        });
        let has_succeeded = stored.is_some_and(|stored| stored.status == SessionStatus::Succeeded);
        let blockers = failing
            .chain(last_result.flatten().filter(|_| !has_succeeded))
            .chain(stored.and_then(|stored| stored.remaining_risk.as_ref()).map(quotation))
            .chain(said.iter().filter(|sentence| sentence.says(STUCK)).map(line))
            .take(MAX_ITEMS)
            .collect();

        let next =
            next_step_in(&said).or_else(|| last_answers(events).find_map(|text| next_step_in(&sentences::split(text))));
        let unanswered = events.iter().rev().find_map(|(_, body)| match body {
            Body::Prompt { text, by_user: true } => Some(Some(quotation(text))),
            Body::Answer { .. } => Some(None),
            _ => None,
        });
        let next_step = reports(&[ReportKind::OpenLoop]).next().map(quotation).or(unanswered.flatten()).or(next);
        let goal = account.summary.goal.clone();
        let open_words = next_step.iter().chain(state).chain(prompts(events).last().or(goal.as_ref()));
        let task = OpenTask::of(events, commits);
        Self {
            verified: false,
            open_requests: task.requests,
            requests_left_out: task.left_out,
            irreversible_request: open_words.flat_map(|text| text.lines()).find_map(irreversible_request),
            goal,
            last_request: prompts(events).skip(1).last().map(quotation),
            state: state.map(quotation),
            evidence,
            claims,
            blockers,
            dead_ends: dead_ends(events),
            next_step,
        }
    }
}

fn dead_ends(events: &[(Timestamp, Body)]) -> Vec<DeadEnd> {
    let event = |(seq, (at, body)): (i64, &(Timestamp, Body))| Event {
        seq,
        scope: ScopeId::GLOBAL,
        session: 0,
        at: *at,
        body: body.clone(),
    };
    let found = extract::dead_ends(&(1..).zip(events).map(event).collect::<Vec<_>>());
    let dead_end = |(failure, attempts): (Failure, Vec<Attempt>)| DeadEnd {
        error: failure.error.line,
        did_not_help: attempts.iter().map(Attempt::describe).collect(),
    };
    let mut dead_ends: Vec<DeadEnd> = found.into_iter().map(dead_end).collect();
    dead_ends.dedup_by(|a, b| a.did_not_help == b.did_not_help);
    dead_ends.truncate(MAX_ITEMS);
    dead_ends
}

/// The agent's words before a closing exchange in which no work was done, such as "OK, leaving it."
fn last_answers(events: &[(Timestamp, Body)]) -> impl Iterator<Item = &Redacted> {
    let since_work = events.iter().rev().take_while(|(_, body)| !matches!(body, Body::Run(_) | Body::Edit(_)));
    since_work.filter_map(|(_, body)| if let Body::Answer { text } = body { Some(text) } else { None })
}

fn next_step_in(said: &[Sentence]) -> Option<Redacted> {
    let at = said.iter().position(|sentence| {
        sentence.says(NEXT) || opens_with(&sentence.lower, &["next,", "next:", "next i", "next we", "remaining:"])
    })?;
    // "Next steps:" only announces the sentence that follows it.
    let announces = said[at].text.trim_end_matches('*').ends_with(':');
    Some(Redacted::new(&said.get(at + 1).filter(|_| announces).unwrap_or(&said[at]).text).clip(LINE_CHARS))
}

/// By the line, since a command to run usually stands in a code block.
fn irreversible_request(line: &str) -> Option<String> {
    let asks = |sentence: &Sentence| {
        let Some((at, _)) = sentence.find(IRREVERSIBLE) else { return false };
        let lead_in = Sentence::new(&sentence.text[..at]);
        !lead_in.is_negative() && !lead_in.says(&["ran", "did", "without", "instead of"])
    };
    let sentences = sentences::split(line.trim_start_matches([' ', '\t', '>', '#', '$', '"']));
    sentences.into_iter().find(asks).map(|sentence| clip(&sentence.text, LINE_CHARS))
}

fn claims_success(sentence: &Sentence) -> bool {
    let is_about_checks = sentence.says(&[
        "test", "tests", "suite", "build", "builds", "lint", "linter", "check", "checks", "ci", "everything",
        "typecheck",
    ]);
    let succeeds =
        sentence.says(&["pass", "passes", "passed", "passing", "green", "clean", "succeeds", "succeeded", "works"]);
    let is_hedged = sentence.is_negative()
        || sentence.is_question()
        || sentence.says(&["not", "should", "until", "once", "if", "make"]);
    !is_hedged && ((is_about_checks && succeeds) || sentence.says(&["all done"]))
}

fn claim(sentence: &Sentence, runs: &[SeenRun]) -> Claim {
    let roles: [(&[&str], Role); 3] = [
        (&["test", "tests", "suite"], Role::Test),
        (&["lint", "linter", "typecheck"], Role::Lint),
        (&["build", "builds"], Role::Build),
    ];
    let role = roles.into_iter().find(|(words, _)| sentence.says(words)).map(|(_, role)| role);
    let with_role = |role: Option<Role>| runs.iter().find(|run| role.is_none_or(|role| run.call.role == role));
    let last_run = with_role(role).or_else(|| with_role(Some(Role::Other))).cloned();
    let supported = last_run.as_ref().is_some_and(|run| run.outcome == Outcome::Passed && run.edits_since == 0);
    Claim { text: Redacted::new(&sentence.text).clip(LINE_CHARS), last_run, supported }
}
