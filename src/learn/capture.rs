//! Turns what an agent reported into events: redacted first, then made relative, then cut to size.

use crate::config::Config;
use crate::model::{
    AgentEvent, Batch, Began, Body, CallId, Edit, Event, Fact, Intent, NewEvent, Observation, Run, Touch,
};
use crate::repo::Repo;
use crate::shell::{self, Call, FileChange, Outcome, Place, Script, Simple, Verdict};
use crate::text::{Fingerprint, Redacted, one_line};

const COMMAND_CHARS: usize = 1000;
const PROMPT_CHARS: usize = 4000;
/// How much of a prompt recall reads.
const QUESTION_CHARS: usize = 16_000;
const ANSWER_CHARS: usize = 1500;
const DESCRIPTION_CHARS: usize = 120;
const NAME_CHARS: usize = 400;
const MAX_FILES: usize = 64;

pub struct Captured {
    pub batch: Batch,
    /// The requests for recall. Failures are not among them: recall takes those from the stored events.
    pub questions: Vec<RecallRequest>,
}

pub enum RecallRequest {
    Start,
    Prompt(Redacted),
    Action(Intended),
}

/// What a tool is about to do.
#[derive(Default)]
pub struct Intended {
    pub calls: Vec<Call>,
    pub commands: Vec<Simple>,
    /// The folder in which the commands start, relative to the repository.
    pub dir: String,
    pub edits: Vec<Edit>,
    pub reads: Vec<Redacted>,
    pub command: Option<Redacted>,
}

impl Intended {
    /// The command, or else the file.
    pub fn subject(&self) -> Option<&Redacted> {
        self.command.as_ref().or(self.edits.first().map(|edit| &edit.path)).or(self.reads.first())
    }
}

/// Turns one observation into events to store and requests for recall. `launched` looks up the event that started a
/// background command, by its source key.
pub fn capture(
    observation: Observation,
    repo: &Repo,
    config: &Config,
    launched: impl Fn(Fingerprint) -> Option<Event>,
) -> Captured {
    let name = |text: &str| Redacted::new(text).clip(NAME_CHARS);
    let starts = observation.facts.iter().any(|fact| matches!(fact.what, AgentEvent::Started));
    let batch = Batch {
        scope: repo.aliases(),
        agent: name(&observation.agent),
        session: name(&observation.session),
        thread: name(&observation.thread),
        transcript: observation.transcript.as_deref().map(name),
        git: starts.then(|| repo.git_state()).flatten(),
        work_tree: repo.root.to_str().map(name),
        events: Vec::new(),
        scheduled: Vec::new(),
    };
    let mut capture = Capture { place: repo.place(&config.home), captured: Captured { batch, questions: Vec::new() } };
    for fact in observation.facts {
        let Fact { key, at, mut what, .. } = super::launches::numbered(fact, &launched);
        super::conceal::conceal(&mut what, &capture.place);
        let at = at.unwrap_or_else(|| config.now());
        for (index, mut body) in capture.bodies(what, &launched).into_iter().enumerate() {
            if let Body::Run(run) = &mut body {
                run.call_id = key.as_deref().and_then(CallId::new);
            }
            capture.captured.batch.events.push(match &key {
                Some(key) => NewEvent { source_key: source_key(key, &body, index), at, body },
                None => NewEvent::unkeyed(at, body),
            });
        }
    }
    capture.captured
}

/// The key of the event that a transcript's fact became: its run, or else its first edit.
pub(super) fn source_key_of(fact: &Fact) -> Option<Fingerprint> {
    let key = fact.key.as_deref()?;
    Some(match fact.what {
        AgentEvent::Edited(_) => Fingerprint::of([key, "edit", "0"]),
        _ => Fingerprint::of([key, "run"]),
    })
}

/// The key that identifies an event across hooks and imports. Only edits need the index, since one fact can give
/// several edits but at most one event of any other kind.
fn source_key(key: &str, body: &Body, index: usize) -> Fingerprint {
    match body {
        Body::Edit(_) => Fingerprint::of([key, body.kind(), &index.to_string()]),
        _ => Fingerprint::of([key, body.kind()]),
    }
}

struct Capture {
    place: Place,
    captured: Captured,
}

impl Capture {
    fn bodies(&mut self, what: AgentEvent, launched: &impl Fn(Fingerprint) -> Option<Event>) -> Vec<Body> {
        match what {
            AgentEvent::Started => {
                self.captured.questions.push(RecallRequest::Start);
                vec![Body::Start]
            }
            AgentEvent::Compacted => vec![Body::Compaction],
            AgentEvent::Prompted { text, by_user } => {
                let text = self.redact(&text);
                self.captured.questions.push(RecallRequest::Prompt(text.clip(QUESTION_CHARS)));
                vec![Body::Prompt { text: text.clip(PROMPT_CHARS), by_user }]
            }
            AgentEvent::Scheduled { prompt } => {
                self.captured.batch.scheduled.push(self.redact(&prompt).clip(PROMPT_CHARS));
                Vec::new()
            }
            AgentEvent::Interrupted { refused } => {
                vec![Body::Interrupt { refused: refused.map(|command| self.redact(&command).clip(COMMAND_CHARS)) }]
            }
            AgentEvent::Intends(intent) => {
                let intended = self.intended(intent);
                self.captured.questions.push(RecallRequest::Action(intended));
                Vec::new()
            }
            AgentEvent::Ran { command, output, exit, began, description } => {
                let description = description.map(|text| self.redact(&text).clip(DESCRIPTION_CHARS));
                self.ran(&command.into(), &output, exit, began.map(Began::At), description)
            }
            AgentEvent::Blocked { command, reason } => {
                let (command, reason) = (Redacted::new(&command), self.redact(&one_line(&reason)).clip(NAME_CHARS));
                let verdict = Verdict::refused(Script::read(&command, &self.place), &reason);
                let command = self.redact(&command).clip(COMMAND_CHARS);
                vec![Body::Run(Run::new(command, None, verdict))]
            }
            AgentEvent::Launched { command } => {
                let command = Redacted::new(&command);
                let verdict = Verdict::unknown(Script::read(&command, &self.place));
                vec![Body::Run(Run::new(self.redact(&command).clip(COMMAND_CHARS), None, verdict))]
            }
            AgentEvent::Finished { launch, output, exit } => {
                match launched(Fingerprint::of([launch.as_str(), "run"])) {
                    Some(Event { seq, body: Body::Run(run), .. }) if run.verdict.is_unfinished() => {
                        self.ran(&run.command, &output, exit, Some(Began::With(seq)), run.description)
                    }
                    _ => Vec::new(),
                }
            }
            AgentEvent::Edited(changes) => self.edits(self.resolved(changes)).into_iter().map(Body::Edit).collect(),
            AgentEvent::Read { path } => vec![Body::Touch { path: self.path(&path), how: Touch::Read }],
            AgentEvent::Answered { text } => vec![Body::Answer { text: self.redact(&text).clip(ANSWER_CHARS) }],
            AgentEvent::Ended => vec![Body::End],
        }
    }

    fn ran(
        &self,
        command: &Redacted,
        output: &str,
        exit: Option<i32>,
        began: Option<Began>,
        description: Option<Redacted>,
    ) -> Vec<Body> {
        let mut script = Script::read(command, &self.place);
        let changes = std::mem::take(&mut script.changes);
        let only_edits = script.calls.is_empty();
        let verdict = shell::judge(script, exit, output, |text| self.redact(text));
        let edits = if only_edits && verdict.outcome == Outcome::Failed { Vec::new() } else { self.edits(changes) };
        // The description is only used to recognise deliberate failures, so it is dropped from other runs.
        let description = description.filter(|_| verdict.outcome == Outcome::Failed);
        let run = Run { description, began, ..Run::new(self.redact(command).clip(COMMAND_CHARS), exit, verdict) };
        edits.into_iter().map(Body::Edit).chain([Body::Run(run)]).collect()
    }

    fn intended(&self, intent: Intent) -> Intended {
        match intent {
            Intent::Run(command) => {
                let command = Redacted::from(command);
                let Script { calls, commands, changes, .. } = Script::read(&command, &self.place);
                let reads = calls.iter().flat_map(Call::files_shown).map(Redacted::from).collect();
                let (dir, edits) = (self.place.dir.clone(), self.edits(changes));
                Intended { calls, commands, dir, edits, reads, command: Some(command) }
            }
            Intent::Edit(changes) => Intended { edits: self.edits(self.resolved(changes)), ..Intended::default() },
            Intent::Read(path) => Intended { reads: vec![self.path(&path)], ..Intended::default() },
        }
    }

    fn resolved(&self, changes: Vec<FileChange>) -> Vec<FileChange> {
        changes.into_iter().map(|change| FileChange { path: self.place.resolve(&change.path), ..change }).collect()
    }

    /// One edit for each file.
    fn edits(&self, changes: Vec<FileChange>) -> Vec<Edit> {
        let mut edits: Vec<Edit> = Vec::new();
        for change in changes {
            let path = Redacted::new(&change.path).clip(NAME_CHARS);
            if edits.last().is_none_or(|edit| edit.path != path) {
                if edits.len() == MAX_FILES {
                    break;
                }
                edits.push(Edit { path, hunks: Vec::new(), whole: change.whole, further_lines: Vec::new() });
            }
            if let Some(edit) = edits.last_mut() {
                edit.add_difference(&self.redact(&change.old), &self.redact(&change.new), change.line);
            }
        }
        edits
    }

    fn path(&self, path: &str) -> Redacted {
        Redacted::new(&self.place.resolve(path)).clip(NAME_CHARS)
    }

    fn redact(&self, text: &str) -> Redacted {
        Redacted::new(&self.place.localise(text))
    }
}
