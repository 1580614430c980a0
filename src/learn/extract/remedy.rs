//! Proposes a lesson from what changed between a failure and the run that got past it.
//!
//! A proposal holds every difference that could be the cause: a changed command, earlier steps and edited files. Unless
//! the error dictates it, it is told only at that error until it has held in a second session, and then only what both
//! sessions had in common is kept. The checks that refuse a proposal are in [`gates`].

use super::screening::screen;
use super::window::{Between, Window};
use super::{Failure, contrast, edits, gates, lints, steps};
use crate::learn::risk::Screening;
use crate::model::{Case, Change, Cost, Event, Evidence, Fix, NoLesson, Part, Patch};
use crate::shell::{Call, Nature, Outcome, Role, Signature};
use crate::text::{Redacted, mentions, path};

/// With more steps and edited files than this, the agent was trying one thing after another.
const MAX_PARTS: usize = 8;
/// A longer step is mostly arguments that no later session will have.
const STEP_CHARS: usize = 120;

pub enum Extraction {
    Lesson {
        case: Box<Case>,
        evidence: Evidence,
        screening: Screening,
        cost: Cost,
        /// The events that it rests on.
        sources: Vec<i64>,
    },
    /// The very same command passed, with nothing in between.
    Flaky,
}

/// Extracts the lesson of a failure that a retry got past. `retry` is the index of that call in the present event.
pub fn overcome(window: &Window, retry: usize) -> Result<Extraction, NoLesson> {
    let (error, between) = (&window.failure.error, window.until_gone(Some(retry)));
    let right = &window.present_calls()[retry];
    // A pass after a refusal may have bypassed the user's own hook, so teach only the refusal.
    if error.nature == Nature::Refusal {
        return left(window);
    }
    let mut case = new_case(window);
    let fix = if error.nature.is_lint() {
        lints::fix(window, &between)
    } else if is_about_its_message(window, &between, right) {
        case.error.nature = Nature::Refusal;
        Ok(Fix::default())
    } else {
        propose(window, &between, right)
    };
    gates::check_failure(window, &between, fix.as_ref().ok())?;
    gates::check_pass(window, retry, fix.as_ref().ok())?;
    if fix.is_err() && is_flaky(window, &between, right) {
        return Ok(Extraction::Flaky);
    }
    case.fix = fix?;
    // `git add -f` forces an ignored path in, so its success does not prove the advice to leave the path out.
    let proves_it = !(error.line.contains(".gitignore") && right.has_word("-f"));
    case.proof.extend(proves_it.then(|| right.with_dir().into()));
    case.wrong = window.wrong_approaches(&case.fix);
    let is_proven = proves_it && right.outcome == Outcome::Passed;
    let evidence = if is_proven { Evidence::TestProven } else { Evidence::ToolObserved };
    Ok(lesson(window, &between, case, evidence, Some(right)))
}

/// Extracts what can be learned from a failure that no run got past: a change that the error implies, a lint code, a
/// refusal, a hang, or attempts that did not work.
pub fn left(window: &Window) -> Result<Extraction, NoLesson> {
    let Failure { error, call: wrong, first, cleared, .. } = window.failure;
    let between = window.until_now(None);
    gates::check_failure(window, &between, None)?;
    let mut case = new_case(window);
    let says_something = match error.nature {
        Nature::Refusal => true,
        // `timeout 5 npm run dev` is meant to be cut off.
        Nature::Hang => wrong.wrapper.is_none(),
        Nature::Lint => between.edits.iter().any(|edit| edits::is_in_file(&edit.path, error)),
        Nature::Format => {
            case.fix = lints::fix(window, &between).unwrap_or_default();
            !case.fix.is_empty()
        }
        _ if let Some(change) = contrast::implied(wrong, error) => {
            let installs = |call: &Call| call.role == Role::Setup && call.has_word(&change.dropped.join(" "));
            let was_installed = between.calls.iter().any(|(call, _)| installs(call));
            case.fix.change = Some(blaming_an_earlier_cd(window, change));
            !was_installed
        }
        _ => {
            case.wrong = window.attempts_since(*first);
            !case.wrong.is_empty() && !error.is_a_guess() && cleared.is_none()
        }
    };
    says_something.then(|| lesson(window, &between, case, Evidence::ToolObserved, None)).ok_or(NoLesson::NotOvercome)
}

/// What may have mended an error that is no lint. `right` is the call that passed.
fn propose(window: &Window, between: &Between, right: &Call) -> Result<Fix, NoLesson> {
    let Failure { error, call: wrong, cleared, .. } = window.failure;
    let patches = edits::lasting(&between.edits, error);
    let mut steps = steps::new_ones(window, between);
    let is_named = |change: &Change| contrast::is_named(change, wrong, error);
    let change = contrast::between(wrong, right, error, cleared.is_some())
        .or_else(|| exported(&mut steps, wrong, right))
        // No variable mends a command line that was refused, unless the error names it.
        .filter(|change| change.part != Part::Variable || !error.is_about_invocation() || is_named(change))
        .map(|change| blaming_an_earlier_cd(window, change));
    // No edit makes a mistyped command or a look-up work.
    let files = if error.is_about_invocation() || wrong.role == Role::Probe { &[] } else { &patches[..] };
    let spelled: Vec<Redacted> = steps.iter().map(|step| steps::spelled(step).into()).collect();
    let seen = Fix { steps: spelled, edits: edits::by_name(files), ..Fix::default() };
    let is_short =
        seen.steps.len() + seen.edits.len() <= MAX_PARTS && seen.steps.iter().all(|it| it.len() <= STEP_CHARS);
    let is_rerun = right.covers(wrong) && right.env == wrong.env;
    // Beside steps or edits, a changed command is not the fix if it checks the same, or if the error was in the code.
    // Nor does dropping a filter mend a failing test: after `pytest -m eval`, a plain `pytest` may skip those tests.
    let may_be_the_change = |change: &Change| match seen.is_empty() {
        true => !(is_rerun && error.nature == Nature::Test && change.added.is_empty()),
        false => !(is_rerun || error.is_in_the_code()),
    };
    match change {
        Some(change) if is_named(&change) => Ok(Fix::of_change(change)),
        Some(change) if may_be_the_change(&change) && is_short => Ok(Fix { change: Some(change), ..seen }),
        Some(change) if may_be_the_change(&change) => Err(NoLesson::Unclear),
        _ if between.is_idle() && right.repeats(wrong) => Err(NoLesson::NothingChanged),
        _ if !is_rerun || is_momentary(window) => Err(NoLesson::Momentary),
        _ if is_mended_for_good(error, &patches) => Err(NoLesson::MendedForGood),
        _ if !patches.is_empty() && (steps.is_empty() || error.is_in_the_code()) => {
            let why = if patches.iter().all(Patch::is_quotable) { NoLesson::Unclear } else { NoLesson::EditNotSeen };
            let edits = edits::credited(patches, &edits::undone(&window.all_edits(), error), error);
            (!edits.is_empty() && !error.is_a_guess()).then(|| Fix { edits, ..Fix::default() }).ok_or(why)
        }
        _ if between.ran_throwaway() && (error.nature != Nature::Missing || steps.is_empty()) => {
            Err(NoLesson::EditNotSeen)
        }
        None if steps.is_empty() => Err(NoLesson::NothingChanged),
        _ => (is_short && !steps.is_empty()).then_some(seen).ok_or(NoLesson::Unclear),
    }
}

/// Reads a lone `export NAME=value` among the steps as a variable that the command needs, and takes it out of them.
fn exported(steps: &mut Vec<&Call>, wrong: &Call, right: &Call) -> Option<Change> {
    let is_alone = steps.len() == 1;
    let export = steps.pop_if(|step| is_alone && step.program() == "export")?;
    Some(Change { right: right.with_dir().into(), ..Change::new(Part::Variable, wrong, &[], &export.operands()) })
}

/// Whether the same command can simply pass later, as a look-up of a file that has been written since does.
fn is_momentary(window: &Window) -> bool {
    window.failure.call.role == Role::Probe || matches!(window.failure.error.nature, Nature::Path | Nature::Hang)
}

/// Whether the repository now has what was missing, such as a task or a dependency, so that no later session lacks it.
fn is_mended_for_good(error: &Signature, patches: &[Patch]) -> bool {
    let are_settings = patches.iter().all(|patch| path::is_configuration(&patch.file));
    !patches.is_empty() && (error.is_about_invocation() || (error.nature == Nature::Missing && are_settings))
}

/// Whether a test passed on a rerun of the very same line, and not because a sandbox may have been lifted.
fn is_flaky(window: &Window, between: &Between, right: &Call) -> bool {
    let Failure { error, call: wrong, cleared, .. } = window.failure;
    let (line, output) = (&window.failed.command, window.failed.verdict.excerpt.to_lowercase());
    let is_same_line = window.present().body.as_run().is_some_and(|run| run.command == *line) && right.dir == wrong.dir;
    let is_known_whole = !wrong.is_abridged() && !line.ends_with('…');
    let was_blocked = mentions(&output, &["not permitted", "denied", "sandbox"]);
    error.nature == Nature::Test
        && between.is_idle()
        && cleared.is_none()
        && is_same_line
        && is_known_whole
        && !was_blocked
}

/// Whether a git hook rejected a commit's message, and the same command then passed with another message.
fn is_about_its_message(window: &Window, between: &Between, right: &Call) -> bool {
    const PARTS: &[&str] =
        &["message", "subject", "header", "conventional", "trailer", "signed-off", "ticket", "prefix"];
    let Failure { error, call: wrong, .. } = window.failure;
    wrong.head() == "git commit"
        && between.is_idle()
        && wrong.tokens() == right.tokens()
        && window.present().body.as_run().is_some_and(|run| run.command != window.failed.command)
        && mentions(&error.line.to_lowercase(), PARTS)
}

/// After `cd web`, `web/a.ts` is missing although the repository has it. That is a lesson about `cd`, not about the file.
fn blaming_an_earlier_cd(window: &Window, change: Change) -> Change {
    let Failure { error, call: wrong, .. } = window.failure;
    let path = error.subject.as_deref().filter(|_| error.nature == Nature::Path).unwrap_or_default();
    let calls = window.before().iter().filter_map(|event| event.body.as_run()).flat_map(|run| &run.verdict.calls);
    let last_cd = calls.chain([wrong]).rfind(|call| call.after_cd).filter(|call| !call.dir.is_empty());
    match last_cd.filter(|call| change.part == Part::Arguments && path::below(&call.dir, path).is_some()) {
        Some(call) => Change { right: change.right, ..Change::of_directory(wrong, &call.dir, &[]) },
        None => change,
    }
}

fn lesson(window: &Window, between: &Between, case: Case, evidence: Evidence, right: Option<&Call>) -> Extraction {
    let screening = screen(window, between, &case, right);
    Extraction::Lesson { case: Box::new(case), evidence, screening, cost: window.cost(), sources: window.sources() }
}

fn new_case(window: &Window) -> Case {
    let Failure { error, call, .. } = window.failure;
    Case {
        language: language_of(error, call, window.before()),
        ..Case::new(error, Some(call.clone()), window.present().at)
    }
}

/// For a lint that names no file, the language of the code that was last edited before it.
pub fn language_of(error: &Signature, call: &Call, before: &[Event]) -> Option<Redacted> {
    let mut edited = before.iter().rev().filter_map(|event| event.body.as_edit());
    let language = edited.find_map(|edit| path::language(&edit.path).filter(|_| !path::is_prose(&edit.path)));
    language.filter(|_| error.nature.is_lint() && error.file.is_none() && call.program() != "git").map(Redacted::new)
}
