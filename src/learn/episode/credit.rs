//! Among all that happened between a failure and its pass, finds the fix. When it cannot tell, there is no lesson.

use super::attempts::wrong_approaches;
use super::bearing::{self, PINPOINTED, RELATED, Scored};
use super::patches::{MAX_PATCHES, essential, surviving};
use super::stretch::{Step, Stretch};
use super::{Episode, MAX_EVENTS, Sighting};
use crate::learn::cards::Found;
use crate::learn::risk::{self, Risk};
use crate::model::{Case, Change, Event, Fix, Hunk, Patch, Run};
use crate::shell::{Call, Nature, Role};
use crate::text::{Redacted, constructs, listed, mentions, path};

const MAX_STEPS: usize = 2;
const REWRITE_LINES: usize = 6;
/// A corrected command follows the wrong one closely.
const MAX_EVENTS_TO_VARIANT: usize = 12;

pub enum Finding {
    Fixed(Box<Found>),
    /// It passed with nothing changed.
    Flaky,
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
        return (can_be_flaky && whole.is_idle(&worst.call, &episode.error) && pass.call.repeats(&worst.call))
            .then_some(Finding::Flaky);
    };
    if episode.origin.was_deliberate(&episode.error, &fix) {
        return None;
    }
    let wrong = wrong_approaches(episode, &whole, &mut fix, events);
    let is_retried = fix.change.is_none() && pass.call.covers(&worst.call);
    let failed = if is_retried { &worst.call } else { &episode.first().call };
    let commands: Vec<&str> = used.iter().map(|run| run.command.as_str()).collect();
    let known = failed.with_dir();
    let steps = commands.iter().copied().chain(fix.steps.iter().map(|step| step.as_str()));
    // A test that was skipped passes too, whichever edit was credited.
    let others = whole.edits.iter().filter(|_| !episode.error.nature.is_rule());
    let others = others.flat_map(|edit| edit.hunks.iter().map(|hunk| (&edit.path, hunk)));
    let of_others = others.filter_map(|(file, hunk)| risk::of_edit(file, &hunk.removed, &hunk.added));
    let risk = steps
        .filter_map(|step| risk::of_step(step, &known))
        .chain(risk::of_respelling(&known, &pass.call.with_dir()))
        .chain(fix.edits.iter().filter_map(|it| risk::of_edit(&it.file, &it.hunk.removed, &it.hunk.added)))
        .chain(of_others.filter(|risk| *risk == Risk::SkipsCheck))
        .min()
        .map(Risk::reason);
    let does_as_told = bearing::echoes_message(&episode.error, &fix);
    if episode.error.nature == Nature::Lint && !does_as_told {
        // Two lines out of a larger rewrite would mislead.
        let rewrites = |patch: &&mut Patch| patch.hunk.removed.len() >= REWRITE_LINES && !patch.hunk.added.is_empty();
        fix.edits.iter_mut().filter(rewrites).for_each(|patch| patch.hunk = Hunk::default());
    }
    let is_short = |patch: &Patch| (1..=2).contains(&patch.hunk.changed().count());
    let is_plain = fix.edits.iter().all(is_short) && fix.edits.len() + fix.steps.len() <= 1;
    let only_silences =
        fix.edits.iter().flat_map(|patch| &patch.hunk.added).any(|line| constructs::suppression_in(line).is_some());
    let shows_result = fix.edits.iter().all(|patch| !patch.hunk.added.is_empty());
    let clarity = [fix.is_specific(), does_as_told, episode.was_first, shows_result, !only_silences, is_plain]
        .into_iter()
        .fold(0, |rank, is| 2 * rank + u8::from(is));
    let offending = bearing::offending_construct(&episode.error, &fix).into_iter().collect();
    fix.edits.iter_mut().for_each(|patch| bearing::keep_essential_lines(&mut patch.hunk, &episode.error));
    let mut case = Case {
        error: episode.error.for_keeping(),
        trigger: Some(failed.clone()),
        wrong,
        fix,
        proof: vec![pass.call.with_dir().into()],
        constructs: offending,
        times: 1,
        clarity,
        at: pass.at,
    };
    if case.was_configured_away() {
        case.clarity = 0;
    }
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
    /// The fix, and the runs that it was taken from.
    fn fix(&self, episode: &Episode, retry: &Call) -> Option<(Fix, Vec<&'a Run>)> {
        let error = &episode.error;
        // The error may have shown last in another command, such as the linter's fixer.
        let retried = episode.failures.iter().rfind(|failure| retry.covers(&failure.call));
        let failed = &retried.unwrap_or(episode.last()).call;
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
            // No variable but the search path makes the shell find a file.
            let sets_variable = |step: &Step| step.call.program() == "export" && !step.text.contains("PATH");
            setup.retain(|step| !(error.tool.as_str() == "shell" && sets_variable(step)));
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
                        && (error.file.is_none()
                            || scored.iter().all(|edit| path::is_configuration(&edit.patch.file)))),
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

fn few_files(scored: &[Scored]) -> bool {
    let mut files: Vec<&Redacted> = scored.iter().map(|edit| &edit.patch.file).collect();
    files.sort_unstable();
    files.dedup();
    files.len() <= MAX_PATCHES
}
