//! Among all that happened between a failure and its pass, finds the fix and the wrong approaches.
//! When it cannot tell, there is no lesson.

use super::bearing::{self, PINPOINTED, RELATED, Scored};
use super::{Episode, MAX_EVENTS, Sighting};
use crate::learn::cards::Found;
use crate::learn::risk;
use crate::model::{Attempt, Body, Case, Change, Edit, Event, Fix, Hunk, Patch, Run};
use crate::shell::{Call, Nature, Outcome, Role, Signature};
use crate::text::{Redacted, listed, mentions, path, terms};

const MAX_PATCHES: usize = 2;
const MAX_STEPS: usize = 2;
const MAX_ATTEMPTS: usize = 2;
/// A corrected command follows the wrong one closely.
const MAX_EVENTS_TO_VARIANT: usize = 12;

pub enum Finding {
    Fixed(Box<Found>),
    /// It passed with nothing changed.
    Flaky,
}

/// What the agent did between two runs.
struct Stretch<'a> {
    events: Vec<&'a Event>,
    edits: Vec<&'a Edit>,
    steps: Vec<Step<'a>>,
}

/// A command that may have changed the surroundings.
struct Step<'a> {
    call: &'a Call,
    /// With the pipe that feeds it.
    text: String,
    run: &'a Run,
}

pub fn explain(episode: &Episode, pass: &Sighting, events: &[Event]) -> Option<Finding> {
    // Fewer of the same error is progress, so the fix starts at the last run that was no better.
    let worst = episode.failures.iter().rfind(|failure| failure.count >= episode.first().count)?;
    let whole = Stretch::between(worst, pass, events)?;
    if whole.events.len() > MAX_EVENTS || whole.ran_on_other_code(&worst.call) || whole.removed_test(&episode.error) {
        return None;
    }
    let early = episode.cleared.as_ref().and_then(|cleared| Some((Stretch::between(worst, cleared, events)?, cleared)));
    let found = early
        .iter()
        .map(|(stretch, end)| (stretch, *end))
        .chain([(&whole, pass)])
        .find_map(|(stretch, end)| stretch.fix(episode, &end.call));
    let Some((mut fix, used)) = found else {
        let can_be_flaky = matches!(episode.error.nature, Nature::Test | Nature::Missing | Nature::Other)
            && worst.call.role.does_work()
            && (!worst.call.is_abridged() || worst.call.head() == "git commit");
        return (can_be_flaky && whole.is_idle(&worst.call) && pass.call.repeats(&worst.call))
            .then_some(Finding::Flaky);
    };
    if episode.origin.was_deliberate(&episode.error, &fix) {
        return None;
    }
    let wrong = wrong_approaches(episode, &whole, &mut fix, events);
    let failed = if fix.change.is_some() { &episode.first().call } else { &worst.call };
    let commands: Vec<&str> = used.iter().map(|run| run.command.as_str()).collect();
    let risk =
        risk::of(&fix, &commands, failed, &pass.call).or_else(|| risk::of_other_edits(&whole.edits, &episode.error));
    let is_short = |patch: &Patch| (1..=2).contains(&patch.hunk.changed().count());
    let is_plain = fix.edits.iter().all(is_short) && fix.edits.len() + fix.steps.len() <= 1;
    let only_silences =
        fix.edits.iter().flat_map(|patch| &patch.hunk.added).any(|line| risk::suppression_in(line).is_some());
    let shows_result = fix.edits.iter().all(|patch| !patch.hunk.added.is_empty());
    let clarity = [fix.is_specific(), episode.was_first, shows_result, !only_silences, is_plain]
        .into_iter()
        .fold(0, |rank, is| 2 * rank + u8::from(is));
    fix.edits.iter_mut().for_each(|patch| bearing::keep_essential_lines(&mut patch.hunk, &episode.error));
    let error = Signature { context: Redacted::default(), call: None, ..episode.error.clone() };
    let case = Case {
        error,
        trigger: Some(failed.clone()),
        wrong,
        fix,
        proof: vec![pass.call.with_dir().into()],
        times: 1,
        clarity,
        at: pass.at,
    };
    let acted = whole.events.iter().filter(|event| {
        event.body.as_edit().is_some()
            || event.body.as_run().is_some_and(|run| used.iter().any(|own| std::ptr::eq(*own, run)))
    });
    let sources = episode
        .failures
        .iter()
        .map(|failure| failure.seq)
        .chain(acted.map(|event| event.seq).take(12))
        .chain([pass.seq])
        .collect();
    Some(Finding::Fixed(Box::new(Found { case, risk, sources })))
}

impl<'a> Stretch<'a> {
    fn between(from: &Sighting, to: &Sighting, events: &'a [Event]) -> Option<Self> {
        events.iter().find(|event| event.seq == from.seq)?;
        let after = |event: &Event| {
            event.seq > from.seq || from.began.is_some_and(|began| began.is_before(event) && event.seq < from.seq)
        };
        let before = |event: &Event| {
            event.seq == to.seq || (event.seq < to.seq && to.began.is_none_or(|began| !began.is_before(event)))
        };
        let mut stretch = Self {
            events: events.iter().filter(|event| after(event) && before(event)).collect(),
            edits: Vec::new(),
            steps: Vec::new(),
        };
        let routine = events
            .iter()
            .filter(|event| event.seq == from.seq)
            .filter_map(|event| event.body.as_run())
            .flat_map(|run| &run.verdict.calls);
        let routine: Vec<&Call> = routine.collect();
        for event in stretch.events.clone() {
            match &event.body {
                Body::Edit(edit) => stretch.edits.push(edit),
                Body::Run(run) => stretch.add_steps(run, (event.seq == to.seq).then_some(&to.call), &routine),
                _ => {}
            }
        }
        Some(stretch)
    }

    /// `routine` holds what also ran before the failure, and so cannot be what made the difference.
    fn add_steps(&mut self, run: &'a Run, until: Option<&Call>, routine: &[&Call]) {
        let calls = &run.verdict.calls;
        for (at, call) in calls.iter().enumerate().take_while(|(_, call)| Some(*call) != until) {
            if listed("checkout restore", call.head().trim_start_matches("git ")) {
                self.edits.retain(|edit| {
                    !call.arguments().iter().any(|file| *file == "." || path::same_file(&edit.path, file))
                });
            }
            let acts = match call.role {
                // A fixer exits non-zero when something is left that it cannot fix.
                Role::Format => true,
                Role::Setup | Role::Build => call.outcome != Outcome::Failed,
                Role::Other => call.outcome != Outcome::Failed && !listed("git gh", call.program()),
                _ => false,
            };
            let feeds_next = calls.get(at + 1).is_some_and(|next| next.piped);
            if acts && !feeds_next && !routine.iter().any(|earlier| earlier.repeats(call)) {
                let source =
                    calls[..at].last().filter(|_| call.piped).map(|source| format!("{source} | ")).unwrap_or_default();
                self.steps.push(Step { call, text: source + &call.with_dir(), run });
            }
        }
    }

    fn calls(&self) -> impl Iterator<Item = &Call> {
        self.events.iter().filter_map(|event| event.body.as_run()).flat_map(|run| &run.verdict.calls)
    }

    /// A pass with the work stashed away, or on another branch, proves nothing.
    fn ran_on_other_code(&self, failed: &Call) -> bool {
        let mut stashed = false;
        for call in self.calls().filter(|call| call.role.does_work()).take_while(|_| failed.role.is_check()) {
            let arguments = call.arguments();
            match call.head().as_str() {
                "git stash" => stashed = !arguments.iter().any(|argument| listed("pop apply", argument)),
                "git switch" | "git checkout"
                    if !arguments
                        .iter()
                        .any(|argument| listed("-- -b -c .", argument) || path::extension(argument).is_some()) =>
                {
                    return true;
                }
                _ if stashed && call.covers(failed) && call.outcome == Outcome::Passed => return true,
                _ => {}
            }
        }
        false
    }

    /// A test that was deleted or renamed has not passed.
    fn removed_test(&self, error: &Signature) -> bool {
        let Some(test) = error.subject.as_deref().filter(|_| error.nature == Nature::Test) else { return false };
        let name = test.rsplit("::").next().unwrap_or(test);
        let defines = |line: &Redacted| {
            let words: Vec<&str> = terms::identifiers(line).collect();
            words.windows(2).any(|pair| listed("fn def func void", pair[0]) && pair[1] == name)
        };
        let hunks = || self.edits.iter().flat_map(|edit| &edit.hunks);
        hunks().any(|hunk| hunk.removed.iter().any(defines)) && !hunks().any(|hunk| hunk.added.iter().any(defines))
    }

    /// A prompt counts as activity, since the user may have changed something by hand.
    fn is_idle(&self, failed: &Call) -> bool {
        let only_looks = self.calls().all(|call| !call.role.does_work() || call.repeats(failed));
        only_looks && !self.events.iter().any(|event| matches!(event.body, Body::Edit(_) | Body::Prompt { .. }))
    }

    /// The fix, and the runs that it was taken from.
    fn fix(&self, episode: &Episode, retry: &Call) -> Option<(Fix, Vec<&'a Run>)> {
        let error = &episode.error;
        let failed = &episode.last().call;
        let change = Change::between(failed, retry, error)
            .and_then(|last| Change::between(&episode.first().call, retry, error).or(Some(last)));
        let change = change.filter(|_| self.events.len() <= MAX_EVENTS_TO_VARIANT);
        let scored = surviving(bearing::score(self.edits.iter().copied(), error));
        let best = scored.iter().map(|edit| edit.score).max().unwrap_or(0);
        let with_role =
            |roles: &[Role]| self.steps.iter().filter(|step| roles.contains(&step.call.role)).collect::<Vec<_>>();
        let names_subject =
            |step: &&Step| error.subject.as_ref().is_some_and(|subject| step.text.contains(path::file_name(subject)));
        let mut setup: Vec<&Step> = self.steps.iter().filter(names_subject).collect();
        if setup.is_empty() {
            setup = with_role(&[Role::Setup]);
        }
        let formatter: Vec<&Step> = with_role(&[Role::Format]).pop().into_iter().collect();
        let only_one_file = scored.iter().all(|edit| edit.patch.file == scored[0].patch.file);
        let is_retry = retry.covers(failed);

        let (edits, steps, change) = match error.nature {
            _ if error.is_about_invocation() && change.is_some() => (false, Vec::new(), change),
            Nature::Format if !formatter.is_empty() => (false, formatter, None),
            Nature::Lint
                if best < PINPOINTED
                    && (best < RELATED || formatter.iter().any(|step| mentions(&step.text, "fix")))
                    && !formatter.is_empty() =>
            {
                (false, formatter, None)
            }
            Nature::Lint | Nature::Format => (
                best >= RELATED
                    || (only_one_file
                        && (error.file.is_none() || scored.iter().all(|edit| is_configuration(&edit.patch.file)))),
                Vec::new(),
                None,
            ),
            Nature::Usage | Nature::Missing if !setup.is_empty() => {
                (scored.iter().any(|edit| edit.score >= 3 && is_manifest(&edit.patch.file)), setup, change)
            }
            Nature::Usage | Nature::Missing if change.is_some() && best < RELATED => (false, Vec::new(), change),
            _ if best >= RELATED => (
                is_retry,
                with_role(&[Role::Setup]).into_iter().filter(|step| mentions(&step.text, "generate|codegen")).collect(),
                None,
            ),
            Nature::Compile if !scored.is_empty() && best < 2 && !only_one_file => return None,
            _ if !scored.is_empty() => (is_retry && (best >= 2 || few_files(&scored)), Vec::new(), None),
            _ if !setup.is_empty() => (false, setup, change),
            _ if change.is_some() => (false, Vec::new(), change),
            Nature::Other if failed.role == Role::Lint && !formatter.is_empty() => (false, formatter, None),
            _ => (false, with_role(&[Role::Build, Role::Other]), None),
        };
        let is_far_from_unknown_error = error.tool.is_empty() && self.events.len() > MAX_EVENTS_TO_VARIANT;
        let is_guesswork = is_far_from_unknown_error && !(failed.role.is_check() && edits);
        if is_guesswork || steps.len() > MAX_STEPS + 1 || (change.is_none() && !is_retry) {
            return None;
        }
        let mut texts: Vec<Redacted> = steps.iter().map(|step| step.text.as_str().into()).collect();
        texts.dedup();
        let fix =
            Fix { edits: if edits { essential(scored, error) } else { Vec::new() }, steps: texts, change, told: None };
        (!fix.is_empty()).then(|| (fix, steps.iter().map(|step| step.run).collect()))
    }
}

fn is_manifest(file: &str) -> bool {
    let name = path::file_name(file);
    name.starts_with("requirements")
        || listed("package.json Cargo.toml pyproject.toml go.mod Gemfile pom.xml build.gradle build.gradle.kts", name)
}

fn is_configuration(file: &str) -> bool {
    path::extension(file).is_none_or(|extension| listed("json jsonc toml yml yaml cfg ini", extension))
        || file.contains(".config.")
}

fn few_files(scored: &[Scored]) -> bool {
    let mut files: Vec<&Redacted> = scored.iter().map(|edit| &edit.patch.file).collect();
    files.sort_unstable();
    files.dedup();
    files.len() <= MAX_PATCHES
}

/// Folds an edit into the later one that overwrote it, and drops both if that only restored the text.
fn surviving(scored: Vec<Scored>) -> Vec<Scored> {
    let mut kept: Vec<Scored> = Vec::new();
    for mut edit in scored {
        if let Some(at) = kept.iter().rposition(|earlier| overwrites(&edit.patch, &earlier.patch)) {
            let earlier = kept.remove(at);
            edit.score = edit.score.max(earlier.score);
            rebase(&mut edit.patch.hunk, &earlier.patch.hunk);
            if edit.patch.hunk.removed == edit.patch.hunk.added {
                continue;
            }
        }
        kept.push(edit);
    }
    kept
}

fn overwrites(later: &Patch, earlier: &Patch) -> bool {
    later.file == earlier.file && later.hunk.overwrites(&earlier.hunk)
}

/// Makes `later` start from the text as it was before `earlier`.
fn rebase(later: &mut Hunk, earlier: &Hunk) {
    if later.removed == earlier.added {
        later.removed.clone_from(&earlier.removed);
    }
}

/// The few hunks that matter most. Where only the file ties several to the error, none is quoted.
fn essential(mut scored: Vec<Scored>, error: &Signature) -> Vec<Patch> {
    let is_comment = |edit: &Scored| edit.patch.hunk.changed().all(|line| bearing::is_remark(line));
    scored.reverse();
    scored.sort_by_key(|edit| std::cmp::Reverse((!is_comment(edit) || edit.patch.hunk == Hunk::default(), edit.score)));
    let Some(best) = scored.first().map(|edit| edit.score) else { return Vec::new() };
    let is_located = matches!(error.nature, Nature::Lint | Nature::Format | Nature::Compile);
    let floor = if is_located { best } else { best.saturating_sub(1) };
    let mut patches: Vec<Patch> =
        scored.into_iter().take_while(|edit| edit.score >= floor).map(|edit| edit.patch).collect();
    if best < PINPOINTED && patches.len() > MAX_PATCHES {
        patches.iter_mut().for_each(|patch| patch.hunk = Hunk::default());
    }
    patches.dedup();
    patches.truncate(if is_located && best >= PINPOINTED { 1 } else { MAX_PATCHES });
    patches
}

/// What left the same error, and what was undone before the pass.
fn wrong_approaches(episode: &Episode, last: &Stretch, fix: &mut Fix, events: &[Event]) -> Vec<Attempt> {
    let error = &episode.error;
    let mut attempts = Vec::new();
    for pair in episode.failures.windows(2).filter(|pair| pair[1].count >= episode.first().count) {
        let Some(stretch) = Stretch::between(&pair[0], &pair[1], events) else { continue };
        let scored = bearing::score(stretch.edits.iter().copied(), error);
        // An edit that mended another error of the same run was no attempt at this one.
        let is_sole_error = events
            .iter()
            .filter(|event| event.seq == pair[0].seq)
            .filter_map(|event| event.body.as_run())
            .all(|run| run.verdict.signatures.len() == 1);
        let is_lone_edit =
            is_sole_error && (scored.len() <= MAX_PATCHES || !error.nature.is_rule()) && error.nature != Nature::Format;
        let aimed = scored.into_iter().filter(|edit| says_something(&edit.patch.hunk)).filter(|edit| {
            is_lone_edit
                || (edit.score >= PINPOINTED && !error.nature.is_rule())
                || fix.edits.iter().any(|patch| overwrites(patch, &edit.patch))
        });
        attempts.extend(aimed.max_by_key(|edit| edit.score).map(|edit| Attempt::Edit(edit.patch)));
        let steps = stretch
            .steps
            .iter()
            .filter(|step| is_sole_error && (step.call.role != Role::Format || error.nature.is_rule()));
        attempts.extend(steps.map(|step| Attempt::Command(step.text.as_str().into())));
        if pair[0].call.head() == pair[1].call.head()
            && Change::between(&pair[0].call, &pair[1].call, error).is_some_and(|change| !change.added.is_empty())
            && !pair[1].call.is_narrower_than(&pair[0].call)
            && fix.is_only_a_command()
        {
            attempts.push(Attempt::Command(pair[1].call.with_dir().into()));
        }
    }
    let made = bearing::score(last.edits.iter().copied(), error);
    let is_undone = |at: usize| {
        made[at + 1..].iter().any(|later| {
            overwrites(&later.patch, &made[at].patch) && later.patch.hunk.added == made[at].patch.hunk.removed
        })
    };
    let undoes_attempt = |patch: &Patch| {
        attempts.iter().any(|attempt| matches!(attempt, Attempt::Edit(tried) if overwrites(patch, tried) && patch.hunk.added == tried.hunk.removed))
    };
    if fix.edits.len() > 1 {
        fix.edits.retain(|patch| !undoes_attempt(patch));
    }
    attempts.extend((0..made.len()).filter(|at| is_undone(*at)).map(|at| Attempt::Edit(made[at].patch.clone())));

    for tried in
        attempts.iter().rev().filter_map(|attempt| if let Attempt::Edit(tried) = attempt { Some(tried) } else { None })
    {
        fix.edits
            .iter_mut()
            .filter(|patch| overwrites(patch, tried) && patch.hunk.added != tried.hunk.removed)
            .for_each(|patch| rebase(&mut patch.hunk, &tried.hunk));
    }
    attempts.retain(|attempt| !fix.includes(attempt));
    attempts.dedup();
    attempts.truncate(MAX_ATTEMPTS);
    for attempt in &mut attempts {
        if let Attempt::Edit(patch) = attempt {
            bearing::keep_essential_lines(&mut patch.hunk, error);
        }
    }
    attempts.retain(|attempt| !matches!(attempt, Attempt::Edit(patch) if !says_something(&patch.hunk)));
    attempts
}

/// Brackets alone tell nobody what was tried.
fn says_something(hunk: &Hunk) -> bool {
    *hunk == Hunk::default() || hunk.changed().any(|line| line.contains(char::is_alphanumeric))
}
