//! A proposal is not told ahead until it has held in a second session, so the checks here can be lenient.

use super::screening::screen;
use super::soundness::{Pass, checks_less};
use super::window::{Between, Window};
use super::{Failure, contrast, deliberate, edits, steps};
use crate::learn::risk::{self, Screening};
use crate::model::{Attempt, Case, Change, Cost, Event, Evidence, Fix, Hunk, NoLesson, Part, Patch};
use crate::shell::{Call, Nature, Outcome, Role, Signature, sounds_like_trouble};
use crate::text::suppression::suppression_in;
use crate::text::{Redacted, mentions, path};

/// With more steps or more edited files than this, the agent was trying one thing after another.
const MAX_STEPS: usize = 3;
const MAX_FILES: usize = 2;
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
    let run = window.present().body.as_run().ok_or(NoLesson::NotOvercome)?;
    let pass = Pass { call: &run.verdict.calls[retry], verdict: &run.verdict };
    let (error, between) = (&window.failure.error, window.until_gone(Some(retry)));
    check_it_was_a_mistake(window, &between)?;
    // A pass after a refusal may have bypassed the user's own hook, so teach only the refusal.
    if error.nature == Nature::Refusal {
        return left(window);
    }
    if !error.is_about_invocation()
        && window.until_now(Some(retry)).calls.iter().any(|(call, _)| steps::moves_the_tree(call))
    {
        return Err(if window.failure.call.program() == "git" { NoLesson::Momentary } else { NoLesson::CheckedLess });
    }
    let did_nothing = between.edits.is_empty() && between.calls.iter().all(|(call, _)| !call.role.does_work());
    if did_nothing
        && window.failure.cleared.is_none()
        && run.command == window.failed.command
        && pass.call.dir == window.failure.call.dir
    {
        let is_blocked =
            mentions(&window.failed.verdict.excerpt.to_lowercase(), &["not permitted", "denied", "sandbox"]);
        let is_whole = !window.failure.call.is_abridged() && !run.command.ends_with('…');
        return if error.nature == Nature::Test && is_whole && !is_blocked {
            Ok(Extraction::Flaky)
        } else {
            Err(NoLesson::NothingChanged)
        };
    }
    let mut case = new_case(window);
    if error.nature.is_lint() {
        case.fix = of_lint(window, &between)?;
    } else if did_nothing && is_about_its_message(window, pass.call) {
        case.error.nature = Nature::Refusal;
    } else {
        case.fix = of_error(window, &between, &pass)?;
    }
    // `git add -f` forces an ignored path in, so its success does not prove the advice to leave the path out.
    let proves_it = !(error.line.contains(".gitignore") && pass.call.has_word("-f"));
    case.proof.extend(proves_it.then(|| pass.call.with_dir().into()));
    case.wrong = wrong_approaches(window, &case.fix);
    let evidence =
        if proves_it && pass.call.outcome == Outcome::Passed { Evidence::TestProven } else { Evidence::ToolObserved };
    Ok(lesson(window, &between, case, evidence, Some(pass.call)))
}

fn lesson(window: &Window, between: &Between, case: Case, evidence: Evidence, right: Option<&Call>) -> Extraction {
    let screening = screen(window, between, &case, right);
    Extraction::Lesson { case: Box::new(case), evidence, screening, cost: window.cost(), sources: window.sources() }
}

/// Extracts what can be learned from a failure that no run got past: a change that the error implies, a lint code, a
/// refusal, a hang, or attempts that did not work.
pub fn left(window: &Window) -> Result<Extraction, NoLesson> {
    let (error, wrong) = (&window.failure.error, &window.failure.call);
    let between = window.until_now(None);
    check_it_was_a_mistake(window, &between)?;
    let mut case = new_case(window);
    if error.nature.is_lint() {
        let was_addressed = between.edits.iter().any(|edit| edits::is_in_file(&edit.path, error));
        case.fix = of_lint(window, &between)?;
        // No pass proves a fix, so keep only the lint code, and only if the agent edited the file concerned.
        if error.nature == Nature::Lint {
            case.fix = was_addressed.then(Fix::default).ok_or(NoLesson::NotOvercome)?;
        }
    } else if let Some(change) = contrast::implied(wrong, error) {
        let is_installing =
            |(call, _): &(&Call, _)| call.role == Role::Setup && call.has_word(&change.dropped.join(" "));
        if between.calls.iter().any(is_installing) {
            return Err(NoLesson::MendedForGood);
        }
        case.fix.change = Some(blaming_an_earlier_cd(window, change));
    } else if error.nature == Nature::Hang && wrong.wrapper.is_some() {
        // `timeout 5 npm run dev` is meant to be cut off.
        return Err(NoLesson::Deliberate);
    } else if !matches!(error.nature, Nature::Refusal | Nature::Hang) {
        case.wrong = window.attempts_since(window.failure.first);
        if case.wrong.is_empty() || is_a_guess(error) || window.failure.cleared.is_some() {
            return Err(NoLesson::NotOvercome);
        }
    }
    Ok(lesson(window, &between, case, Evidence::ToolObserved, None))
}

/// Whether an unrecognised error is just some line of the output, which unrelated failures may print too.
fn is_a_guess(error: &Signature) -> bool {
    error.nature == Nature::Other
        && error.tool.is_empty()
        && !sounds_like_trouble(&error.line)
        && !error.line.contains("rror")
}

/// After `cd web`, `web/a.ts` is missing although the repository has it. That is a lesson about `cd`, not about the file.
fn blaming_an_earlier_cd(window: &Window, change: Change) -> Change {
    let Failure { error, call: wrong, .. } = window.failure;
    let path = error.subject.as_deref().filter(|_| error.nature == Nature::Path).unwrap_or_default();
    let calls = window.before().iter().filter_map(|event| event.body.as_run()).flat_map(|run| &run.verdict.calls);
    let last_cd = calls.chain([wrong]).rfind(|call| call.after_cd).filter(|call| !call.dir.is_empty());
    match last_cd.filter(|call| change.part == Part::Arguments && path::below(&call.dir, path).is_some()) {
        Some(call) => Change {
            wrong_dir: Some(call.dir.clone()),
            right: change.right,
            ..Change::new(Part::Directory, wrong, &[], &[])
        },
        None => change,
    }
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

/// Rejects failures that can teach nothing, such as deliberate ones, blank ones and those with lost events.
fn check_it_was_a_mistake(window: &Window, between: &Between) -> Result<(), NoLesson> {
    let error = &window.failure.error;
    if between.has_gap {
        Err(NoLesson::Gap)
    } else if error.is_blank(&window.failure.call) && between.edits.is_empty() {
        Err(NoLesson::Unclear)
    } else if error.is_silent_refusal() {
        Err(NoLesson::Refused)
    } else if took_text_for_a_flag(window) {
        Err(NoLesson::Momentary)
    } else if deliberate::was_meant_to_fail(window) {
        Err(NoLesson::Deliberate)
    } else if deliberate::came_from_throwaway(window) && !error.is_about_invocation() && error.nature != Nature::Missing
    {
        Err(NoLesson::Throwaway)
    } else {
        Ok(())
    }
}

/// Whether quoted text was parsed as a flag, as in `grep "--force"`. The agent did not think that such a flag exists.
fn took_text_for_a_flag(window: &Window) -> bool {
    let (error, call) = (&window.failure.error, &window.failure.call);
    let Some(refused) = error.subject.as_deref().filter(|_| error.nature == Nature::Usage) else { return false };
    let mut texts = call.quoted.iter().filter(|word| word.starts_with('-') && !word.contains('='));
    texts.any(|text| text.trim_start_matches('-').starts_with(refused.trim_start_matches('-')))
}

/// Whether a git hook rejected a commit's message, and the same command then passed with another message.
fn is_about_its_message(window: &Window, right: &Call) -> bool {
    let (error, wrong) = (&window.failure.error, &window.failure.call);
    wrong.head() == "git commit"
        && wrong.tokens() == right.tokens()
        && mentions(
            &error.line.to_lowercase(),
            &["message", "subject", "header", "conventional", "trailer", "signed-off", "ticket", "prefix"],
        )
}

/// The fix for a lint or format error: the fixer that was run, or else an example edit if one is clearly responsible.
fn of_lint(window: &Window, between: &Between) -> Result<Fix, NoLesson> {
    let error = &window.failure.error;
    let mut patches = edits::lasting(&between.edits, error);
    let is_by_hand = patches.iter().any(|patch| edits::is_in_file(&patch.file, error) || error.file.is_none());
    if let Some(fixer) = fixer_of(window, between) {
        return Ok(Fix { steps: vec![steps::spelled(fixer).into()], ..Fix::default() });
    }
    if error.nature == Nature::Format {
        return Err(NoLesson::FormattedByHand);
    }
    if !is_by_hand && patches.iter().any(|patch| path::is_configuration(&patch.file)) {
        return Err(NoLesson::MendedForGood);
    }
    let could_have_edited = between.calls.iter().any(|(call, _)| call.role.does_work() && !call.role.is_check());
    if patches.is_empty() && !could_have_edited && window.failure.call.program() != "git" {
        return Err(NoLesson::NothingChanged);
    }
    patches.retain(|patch| edits::is_in_file(&patch.file, error));
    // With several findings, add a dummy patch so that `credited` accepts only an edit that the error points at.
    if window.failed.verdict.signatures.len() > 1 {
        patches.push(Patch { file: Redacted::default(), hunk: Default::default() });
    }
    let mut example = edits::credited(patches, &[], error).unwrap_or_default();
    example.retain(|patch| {
        let is_risky = risk::of_edit(&patch.file, &patch.hunk.removed, &patch.hunk.added).is_some();
        !is_risky && !patch.hunk.added.iter().any(|line| suppression_in(line).is_some())
    });
    Ok(Fix { edits: example, ..Fix::default() })
}

/// The formatter or auto-fixer that fixed the error. Fixers are often run routinely, so one is credited with a lint
/// finding only if nothing else can have fixed it.
fn fixer_of<'a>(window: &Window, between: &Between<'a>) -> Option<&'a Call> {
    let (error, wrong) = (&window.failure.error, &window.failure.call);
    let fixers: Vec<&Call> = steps::candidates(between, window.failure).into_iter().map(|(call, _)| call).collect();
    if error.nature == Nature::Format {
        let files = wrong.operands();
        let is_only_prose = !files.is_empty() && files.iter().all(|file| path::is_prose(file));
        let own = fixers.iter().rfind(|fixer| [wrong.program(), &error.tool].contains(&fixer.program()));
        return own.or(fixers.last()).copied().filter(|_| !is_only_prose);
    }
    // A lint code can vanish just because the list of errors was clipped, so consider everything up to the pass.
    let since = window.until_now(None);
    // For a lint code that was reported several times, only the first file is known.
    let may_have_mended =
        |patch: &Patch| error.count > 1 || error.file.is_none() || edits::is_in_file(&patch.file, error);
    let has_rival = edits::lasting(&since.edits, error).iter().any(may_have_mended)
        || since.calls.iter().any(|(call, _)| call.role == Role::Inline || steps::moves_the_tree(call));
    fixers.first().copied().filter(|_| fixers.len() == 1 && !has_rival)
}

/// The fix for any error but lint and format: a change to the command, or else edits, or else preparatory steps.
fn of_error(window: &Window, between: &Between, pass: &Pass) -> Result<Fix, NoLesson> {
    let (error, wrong, right) = (&window.failure.error, &window.failure.call, pass.call);
    let mut change = contrast::between(wrong, right, error, window.failure.cleared.is_some())?;
    if checks_less(window, pass, change.as_ref()) {
        return Err(NoLesson::CheckedLess);
    }
    let patches = edits::lasting(&between.edits, error);
    let mut commands: Vec<&Call> =
        steps::candidates(between, window.failure).into_iter().map(|(call, _)| call).collect();
    // A step that had just been run when the command failed is no cure for it.
    let ran_before = &window.failed.verdict.calls[..error.call.unwrap_or(0).min(window.failed.verdict.calls.len())];
    commands.retain(|call| !patches.is_empty() || !ran_before.iter().any(|earlier| earlier.words == call.words));
    if let (None, [export]) = (&change, &commands[..])
        && export.program() == "export"
    {
        change = Some(Change {
            right: right.with_dir().into(),
            ..Change::new(Part::Variable, wrong, &[], &export.operands())
        });
        commands.clear();
    }
    if let Some(change) = change {
        let is_alone =
            commands.is_empty() && (patches.is_empty() || error.is_about_invocation() || wrong.role == Role::Probe);
        let is_whole = !change.dropped.iter().chain(&change.added).any(|word| word.contains('…'));
        // A variable other than PATH cannot mend a command that could not even start.
        let is_alone = is_alone && !(change.part == Part::Variable && error.is_about_invocation());
        if is_whole && (is_alone || contrast::is_named(&change, wrong, error)) {
            return Ok(Fix { change: Some(blaming_an_earlier_cd(window, change)), ..Fix::default() });
        }
        if !right.covers(wrong) || right.env != wrong.env {
            return Err(NoLesson::Unclear);
        }
    }
    if !right.covers(wrong) || wrong.role == Role::Probe || matches!(error.nature, Nature::Path | Nature::Hang) {
        return Err(NoLesson::Momentary);
    }
    let is_configured = !patches.is_empty() && patches.iter().all(|patch| path::is_configuration(&patch.file));
    if (error.is_about_invocation() && !patches.is_empty()) || (error.nature == Nature::Missing && is_configured) {
        return Err(NoLesson::MendedForGood);
    }
    let is_in_the_code = error.is_in_the_code();
    if !patches.is_empty() && (commands.is_empty() || is_in_the_code) {
        return of_edits(window, patches);
    }
    let may_have_edited = |(call, _): &(&Call, _)| deliberate::runs_throwaway(call, &between.edits);
    if error.nature != Nature::Missing && between.calls.iter().any(may_have_edited) {
        return Err(NoLesson::EditNotSeen);
    }
    of_steps(&commands, patches)
}

/// A fix made of steps. Edited files are kept by name only, until a second session shows which belong to the fix.
fn of_steps(commands: &[&Call], patches: Vec<Patch>) -> Result<Fix, NoLesson> {
    let steps: Vec<Redacted> = commands.iter().map(|call| steps::spelled(call).into()).collect();
    let mut edits: Vec<Patch> = patches.into_iter().map(|patch| Patch { hunk: Hunk::default(), ..patch }).collect();
    edits.sort_by(|a, b| a.file.as_str().cmp(&b.file));
    edits.dedup();
    if steps.is_empty() {
        Err(NoLesson::NothingChanged)
    } else if steps.len() > MAX_STEPS || edits.len() > MAX_FILES || steps.iter().any(|step| step.len() > STEP_CHARS) {
        Err(NoLesson::Unclear)
    } else {
        Ok(Fix { steps, edits, ..Fix::default() })
    }
}

fn of_edits(window: &Window, patches: Vec<Patch>) -> Result<Fix, NoLesson> {
    let error = &window.failure.error;
    if is_a_guess(error) {
        return Err(NoLesson::Unclear);
    }
    let credited = edits::credited(patches, &edits::undone(&window.all_edits(), error), error)?;
    if deliberate::was_test_first(window, &credited) {
        return Err(NoLesson::Deliberate);
    }
    Ok(Fix { edits: credited, ..Fix::default() })
}

/// Commands that left the error, and edits that were taken back.
fn wrong_approaches(window: &Window, fix: &Fix) -> Vec<Attempt> {
    let error = &window.failure.error;
    if error.nature.is_lint() || fix.change.is_some() {
        return Vec::new();
    }
    let mut attempts = window.attempts_since(window.failure.first);
    attempts.retain(|attempt| matches!(attempt, Attempt::Command(_)));
    // An edit that was replaced before any run is not known to have failed.
    let earlier = || window.events.iter().take_while(|event| event.seq < window.failure.last);
    let was_run = |patch: &Patch| earlier().filter_map(|event| event.body.as_edit()).any(|edit| patch.is_made_by(edit));
    attempts.extend(edits::undone(&window.all_edits(), error).into_iter().filter(was_run).map(Attempt::Edit));
    attempts.retain(|attempt| !fix.includes(attempt));
    attempts.truncate(Case::MAX_ATTEMPTS);
    attempts
}
