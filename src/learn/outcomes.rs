//! Counts each run as a vote on the lessons that it touches.
//!
//! A failure that merely recurs does not count against it, since the agent may have ignored the lesson. Following a
//! lesson does not by itself count for it.

use std::path::Path;

use super::cards::CARDS_PER_ERROR;
use super::extract::Failure;
use super::{Author, heeding};
use crate::error::Result;
use crate::model::{
    Action, Attempt, Case, Context, Cue, Detail, Event, Lesson, LessonKind, Memory, Part, Reason, Run, ScopeId,
    Standing, State,
};
use crate::repo::named;
use crate::shell::{Call, Nature, Outcome, Signature};
use crate::text::Redacted;

const RECENT_EVENTS: usize = 80;
const PASSES_IN_A_ROW: u32 = 3;
/// How many of the lessons that advise one program are checked when it fails.
const CARDS_PER_REMEDY: usize = 24;

/// Whether Engram, not a person, archived the memory. New evidence may then bring it back.
pub fn is_dormant(memory: &Memory) -> bool {
    memory.state == State::Archived
        && !memory.forgotten
        && matches!(memory.reason, Some(Reason::Refuted | Reason::Stale | Reason::Overcome | Reason::NotDerived))
}

pub fn after_run(author: &Author, context: &Context, event: &Event, run: &Run, work_tree: Option<&Path>) -> Result<()> {
    let verdict = &run.verdict;
    for error in &verdict.signatures {
        let call = verdict.call_of(error);
        if author.store.add_failure(event, error, &call.map(Call::head).unwrap_or_default().into())? {
            recurred(author, context, event, run, error, work_tree)?;
            call.map_or(Ok(()), |call| remedy_failed(author, event.scope, call, error))?;
        }
    }
    if let Some(error) = &verdict.suspected {
        recurred(author, context, event, run, error, work_tree)?;
    }
    for call in verdict.calls.iter().filter(|call| call.went_through()) {
        heeding::after_call(author, context, event, call)?;
        let (head, flags) = (call.head(), call.flags());
        let cues = Cue::mistakes_of(call, &head, &flags);
        for scope in event.scope.with_global() {
            for card in author.store.cued_by_any(scope, &cues, CARDS_PER_ERROR)? {
                if is_old_form(author, context, event, &card, call)? {
                    refute(author, card)?;
                }
            }
        }
    }
    Ok(())
}

/// Counts the commands that pass. These counts later refute a lesson that says that such a command needs a change.
pub fn count_passes(author: &Author, event: &Event, run: &Run) -> Result<()> {
    let mut passed = run.verdict.calls.iter().filter(|call| call.role.does_work() && call.outcome == Outcome::Passed);
    passed.try_for_each(|call| if call.is_abridged() { Ok(()) } else { author.store.count_pass(event, call) })
}

/// Handles an error that returned after `attempts`: counts a miss for each card whose fix was among them.
pub fn stayed(author: &Author, failure: &Failure, attempts: &[Attempt]) -> Result<()> {
    let Failure { error, .. } = failure;
    for card in author.store.cued_by_any(failure.scope, &Cue::of_error(error), CARDS_PER_ERROR)? {
        let was_tried = |case: &Case| {
            let is_tried = |attempt: &Attempt| case.fix.includes(attempt);
            is_same_error(case, error) && (attempts.iter().any(is_tried) || has_change(&failure.call, case))
        };
        if card.lesson().is_some_and(|lesson| lesson.cases.iter().any(was_tried)) {
            miss(author, card, Miss::CameAnyway)?;
        }
    }
    Ok(())
}

/// Retires the dead-end card that this session made for a failure that it has now overcome.
pub fn found_a_way_out(author: &Author, failure: &Failure) -> Result<()> {
    for mut card in author.store.cued_by_any(failure.scope, &Cue::of_error(&failure.error), CARDS_PER_ERROR)? {
        let is_dead_end = card.lesson().is_some_and(|lesson| lesson.kind() == LessonKind::DeadEnd);
        if is_dead_end && card.source.session_id == author.source.session_id && !card.is_users_choice() {
            author.change_for(&mut card, Action::Retire, Some(Reason::Overcome))?;
        }
    }
    Ok(())
}

fn is_same_error(case: &Case, error: &Signature) -> bool {
    case.error.identity() == error.identity() && case.error.has_detail_of(error)
}

/// Whether a call has the words that the case says to add.
fn has_change(call: &Call, case: &Case) -> bool {
    let changed = case.fix.change.as_ref().filter(|change| !change.added.is_empty()).zip(case.trigger.as_ref());
    changed.is_some_and(|(change, wrong)| change.is_applied_in(call, wrong))
}

/// Whether the case says only to leave out some flags, and no call of the line has one of them, with any value.
fn has_left_out(line: &[Call], case: &Case) -> bool {
    let is_absent = |word: &Redacted| {
        let flag = word.split([' ', '=']).next().unwrap_or_default();
        flag.starts_with('-') && !line.iter().any(|call| call.has_word(flag))
    };
    let change = case.fix.change.as_ref().filter(|_| !case.error.is_about_invocation());
    change.is_some_and(|change| change.has_no_replacement() && change.dropped.iter().all(is_absent))
}

/// Whether a call of `line` made the change that a lesson advises for this very error, and met it all the same.
fn came_anyway(card: &Memory, call: &Call, line: &[Call], error: &Signature) -> bool {
    let has_failed = |case: &Case| is_same_error(case, error) && (has_change(call, case) || has_left_out(line, case));
    card.lesson().is_some_and(|lesson| lesson.cases.iter().any(has_failed) && lesson.is_followed_by(call))
}

/// Counts the session among those that met the failure of each card that answers this error, or as a miss if the card's
/// change had been made. A model's line that names something which has gone is put before a model again.
fn recurred(
    author: &Author,
    context: &Context,
    event: &Event,
    run: &Run,
    error: &Signature,
    work_tree: Option<&Path>,
) -> Result<()> {
    let (session, call) = (author.source.session_id.as_ref(), run.verdict.call_of(error));
    // A mere suspicion counts as a sighting, but not against a remedy.
    let failed = call.filter(|_| run.verdict.suspected.is_none());
    for scope in event.scope.with_global() {
        for mut card in author.store.cued_in_any_state(scope, &Cue::of_error(error), CARDS_PER_ERROR)? {
            let case = card.lesson().map(|lesson| lesson.case_for(error, call));
            // Any wrong path gives "No such file", so only the shell's own error counts for a lesson about `cd`.
            let is_met = |case: &Case| !case.is_about_the_working_folder() || error.tool.as_str() == "shell";
            if card.is_live()
                && scope == event.scope
                && failed.is_some_and(|call| came_anyway(&card, call, &run.verdict.calls, error))
            {
                miss(author, card, Miss::CameAnyway)?;
                continue;
            }
            if card.forgotten || case.is_some_and(|case| !case.is_some_and(is_met)) {
                continue;
            }
            // A guess that was refuted comes back only if it works again.
            let was_a_guess = card.reason == Some(Reason::Refuted)
                && !error.is_about_invocation()
                && !card.lesson().is_some_and(Lesson::only_warns);
            let comes_back = is_dormant(&card) && card.reason != Some(Reason::Overcome) && !was_a_guess;
            if author.store.note_failure(context, card.row)? {
                card.standing.take_back_avoidance();
            }
            if work_tree.is_some_and(|root| named::is_stale(&card, root)) {
                ask_again(&mut card);
            }
            if (comes_back || card.is_live() || card.state == State::Raw) && card.standing.see(session, author.now)
                || comes_back
            {
                let (action, note) = if comes_back {
                    (Action::Revive, "its failure came back")
                } else {
                    (Action::Outcome, "its failure happened in another session")
                };
                author.change(&mut card, action, Some(note))?;
            }
        }
    }
    Ok(())
}

/// Votes against the lessons whose remedy this failed call carried out: because it no longer exists, or because it is a
/// step that broke. A finding in the code says nothing of the remedy: `pnpm fix` still sorts imports when it fails on a
/// lint that it cannot mend.
fn remedy_failed(author: &Author, scope: ScopeId, call: &Call, error: &Signature) -> Result<()> {
    let head = call.head();
    let is_refused = error.is_about_invocation() && error.nature != Nature::Path;
    let cue = match error.nature {
        _ if is_refused => Cue::Remedy(call.program()),
        Nature::Other | Nature::Missing => Cue::Step(&head),
        _ => return Ok(()),
    };
    for card in author.store.cued(scope, cue, CARDS_PER_REMEDY)? {
        let Some(lesson) = card.lesson().filter(|lesson| lesson.is_followed_by(call)) else { continue };
        let lead = lesson.lead();
        let is_advised = |word: &str| lesson.commands().iter().any(|own| own.has_word(word) && own.head() == head);
        let is_gone = is_refused
            && call.dir == lead.trigger.as_ref().unwrap_or(call).dir
            && call.words.iter().any(|word| error.names(word) && is_advised(word));
        let has_broken = lead.fix.steps.iter().any(|step| call.carries_out(step))
            && matches!(error.nature, Nature::Other | Nature::Missing)
            && lead.kind() != LessonKind::Fixer;
        if is_gone || has_broken {
            miss(author, card, if is_gone { Miss::Gone } else { Miss::Failed })?;
        }
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Miss {
    /// The remedy's program, task or flag no longer exists. One such miss contradicts the lesson.
    Gone,
    /// The error came despite the remedy. The lesson is contradicted once its misses equal its proofs.
    CameAnyway,
    /// The remedy failed, perhaps temporarily. The lesson is contradicted once its misses exceed its proofs.
    Failed,
}

/// Counts a miss against a card, and contradicts the card once it has had enough.
fn miss(author: &Author, mut card: Memory, how: Miss) -> Result<()> {
    let is_gone = how == Miss::Gone;
    if !card.standing.doubt(author.source.session_id.as_ref()) && !is_gone {
        return Ok(());
    }
    card.standing.misses += 1;
    // A formatter that cannot mend one file still mends the others.
    let is_fixer = card.lesson().is_some_and(|lesson| lesson.lead().kind() == LessonKind::Fixer);
    let has_lost = (is_gone
        || (card.standing.misses >= card.standing.proofs + u32::from(how == Miss::Failed) && !is_fixer))
        && !card.is_users_choice();
    ask_again(&mut card);
    author.change_for(&mut card, if has_lost { Action::Contradict } else { Action::Outcome }, Some(Reason::Missed))
}

/// Marks a model-worded lesson, so that a model is asked about its problem again.
fn ask_again(card: &mut Memory) {
    if let Detail::Lesson(Lesson { wording: Some(wording), .. }) = &mut card.detail {
        wording.has_missed = true;
    }
}

/// How often the old form must pass before a lesson is retired.
#[derive(PartialEq)]
enum Refutation {
    /// The command line was refused, as for an unknown flag, or nobody got it to pass. Now it works.
    OnePass,
    /// Such an error has come back after a pass, so it depends on something else, such as the client's shell.
    SessionsInARow,
    AsOftenAsItHeld,
}

impl Refutation {
    fn of(lesson: &Lesson, standing: &Standing) -> Self {
        let case = lesson.lead();
        // "Use another task" is wrong if the task runs at all, even if only in some folders.
        let swaps_the_task = case.fix.has_part(Part::Program) && case.error.nature == Nature::Usage;
        if !case.error.is_about_invocation() && !lesson.only_warns() {
            Self::AsOftenAsItHeld
        } else if standing.refutations > standing.refutations_in_a_row && !swaps_the_task {
            Self::SessionsInARow
        } else {
            Self::OnePass
        }
    }
}

/// Counts a pass of the command that a card calls wrong, and retires the card when there have been enough. Retiring a
/// global card also retires its copies in every repository.
fn refute(author: &Author, mut card: Memory) -> Result<()> {
    let Some(lesson) = card.lesson() else { return Ok(()) };
    let (refutation, held) = (Refutation::of(lesson, &card.standing), lesson.held);
    let standing = &mut card.standing;
    if !standing.doubt(author.source.session_id.as_ref()) && refutation != Refutation::OnePass {
        return Ok(());
    }
    standing.refutations += 1;
    standing.refutations_in_a_row += 1;
    let has_lost = match refutation {
        Refutation::OnePass => true,
        Refutation::SessionsInARow => standing.refutations_in_a_row >= PASSES_IN_A_ROW,
        Refutation::AsOftenAsItHeld => standing.refutations >= held,
    };
    author.change_for(&mut card, if has_lost { Action::Retire } else { Action::Outcome }, Some(Reason::Refuted))?;
    let twins = (card.scope == ScopeId::GLOBAL && has_lost).then(|| author.store.live_in_any_scope(card.key));
    for mut twin in twins.transpose()?.into_iter().flatten().filter(|twin| !twin.is_users_choice()) {
        author.change_for(&mut twin, Action::Retire, Some(Reason::Refuted))?;
    }
    Ok(())
}

/// Whether a call that went through is the command that a card says is wrong. A step or a lint is never refuted in
/// this way, since what is not needed today may be tomorrow.
fn is_old_form(author: &Author, context: &Context, event: &Event, card: &Memory, call: &Call) -> Result<bool> {
    let Some(case @ Case { error, trigger: Some(wrong), fix, .. }) = card.lesson().map(|lesson| lesson.lead()) else {
        return Ok(false);
    };
    let only_warns = card.lesson().is_some_and(Lesson::only_warns);
    let is_wrong_form = match &fix.change {
        Some(_) if !case.is_repeated_by(call) => false,
        // An added flag may be needed only for some arguments, so the call must cover the one that failed.
        Some(change) if change.dropped.is_empty() => call.covers(wrong),
        Some(_) if error.is_about_invocation() => true,
        // Other tests, or another script, may pass because they do not need what the failed one lacked.
        Some(_) if wrong.role.is_check() || error.nature == Nature::Missing => {
            call.covers(wrong) && !call.is_abridged()
        }
        Some(_) => call.head() == wrong.head(),
        None if only_warns => call.repeats(wrong) && !call.is_abridged(),
        None => error.nature == Nature::Refusal && wrong.program() != "git" && call.repeats(wrong),
    };
    // A task that one folder lacks may exist in another, and an imported session may be older than the trap.
    let is_elsewhere = call.dir != wrong.dir
        && !crate::shell::task_files(call.program()).is_empty()
        && error.missing_program().is_none();
    let is_sure = call.outcome == Outcome::Passed || error.is_about_invocation();
    if !is_wrong_form || !is_sure || is_elsewhere || event.at < card.confirmed_at || card.is_users_choice() {
        return Ok(false);
    }
    if !(only_warns || fix.has_part(Part::Variable) || fix.has_part(Part::Program) || fix.has_part(Part::Whole)) {
        return Ok(true);
    }
    // The shell may have been given the variable, or a new PATH, by an earlier command.
    let recent = author.store.thread_events(context, 0..=event.seq, RECENT_EVENTS)?;
    let mut calls = recent.iter().filter_map(|event| event.body.as_run()).flat_map(|run| &run.verdict.calls);
    Ok((only_warns || call.env.is_empty())
        && !calls.any(|call| matches!(call.program(), "export" | "source" | "." | "eval")))
}
