//! Memories and lessons as every surface shows them. These keys are promised to users.

use schemars::JsonSchema;
use serde::Serialize;

use super::view::{View, cell, list, row};
use crate::config::Timestamp;
use crate::error::{Error, Result};
use crate::model::{Attempt, Case, Evidence, Id, Kind, Lesson, Memory, Patch, Rule, ScopeId, Source, State, Tag};
use crate::text::{Fingerprint, Redacted, clip, count, one_line};

const CELL_CHARS: usize = 200;
const COMMAND_CHARS: usize = 50;

#[derive(Debug, Serialize, JsonSchema)]
pub struct MemoryRecord {
    pub id: Id,
    pub kind: Kind,
    pub content: Redacted,
    pub state: State,
    pub evidence: Evidence,
    pub pinned: bool,
    pub forgotten: bool,
    /// Whether it holds in every repository.
    pub global: bool,
    /// Why it is in this state, when that needs saying.
    pub reason: Option<Redacted>,
    #[schemars(with = "Vec<String>")]
    pub tags: Vec<Tag>,
    pub source: Source,
    /// In how many sessions it was stated, or its failure happened.
    pub sessions: u32,
    pub created_at: Timestamp,
    pub confirmed_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lesson: Option<Story>,
    /// Changes with its words. An edit or a ruling that gives it is refused if they are no longer the same.
    pub version: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Story {
    pub failure: String,
    /// The command that failed, else the goal of the work.
    pub trigger: Option<String>,
    pub wrong_approach: Option<String>,
    pub fix: String,
    /// Empty once a person has corrected the fix, since nothing has proved their words.
    pub proof_tests: Vec<Redacted>,
    /// Other errors that the same remedy overcame.
    pub also_fixed: Vec<String>,
    /// Each line that an agent may be told.
    pub told_as: Vec<String>,
    /// The model or agent that worded it, if one did.
    pub worded_by: Option<Redacted>,
    /// The scripts, tasks and hooks with which it ends.
    pub rests_on: Vec<String>,
    /// The agent's own account: inference, not evidence.
    pub agent_explanation: Option<Redacted>,
    pub remaining_risk: Option<Redacted>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Steps {
    wrong: Vec<Step>,
    fix: Vec<Step>,
    /// A person's wording of the fix, which is what agents are told.
    reworded_fix: Option<Redacted>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Step {
    Edit {
        file: Redacted,
        removed: Vec<Redacted>,
        added: Vec<Redacted>,
    },
    Command {
        command: Redacted,
    },
    /// The command that failed, and the form of it that worked.
    ChangedCommand {
        wrong: Option<String>,
        right: Redacted,
    },
    Told {
        text: Redacted,
    },
}

impl Steps {
    pub fn of(lesson: &Lesson) -> Self {
        let Case { wrong, fix, trigger, .. } = lesson.lead().clone();
        let edit = |Patch { file, hunk }| Step::Edit { file, removed: hunk.removed, added: hunk.added };
        let wrong = wrong.into_iter().map(|attempt| match attempt {
            Attempt::Edit(patch) => edit(patch),
            Attempt::Command(command) => Step::Command { command },
            Attempt::Told(text) => Step::Told { text },
        });
        let changed = |right| Step::ChangedCommand { wrong: trigger.map(|call| call.with_dir()), right };
        let fix = (fix.told.map(|text| Step::Told { text }).into_iter())
            .chain(fix.edits.into_iter().map(edit))
            .chain(fix.steps.into_iter().map(|command| Step::Command { command }))
            .chain(fix.change.map(|change| change.right).map(changed));
        Self { wrong: wrong.collect(), fix: fix.collect(), reworded_fix: lesson.reworded_fix.clone() }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LessonRecord {
    pub id: Id,
    #[serde(flatten)]
    pub story: Story,
    #[schemars(with = "Vec<String>")]
    pub tags: Vec<Tag>,
    pub evidence: Evidence,
    pub state: State,
    /// Why it is in this state, when that needs saying.
    pub reason: Option<Redacted>,
    pub pinned: bool,
    /// Whether it holds in every repository.
    pub global: bool,
    /// In how many sessions its failure happened.
    pub sessions: u32,
    pub source: Source,
    pub confirmed_at: Timestamp,
    /// Whether the work tree no longer has a script, task or hook that it names. Only `lessons` looks.
    pub stale: bool,
    /// Orders a listing on a terminal, the highest first.
    #[serde(skip)]
    pub value: f64,
    /// Whether it is in use, but not told ahead.
    #[serde(skip)]
    pub waits_for_its_error: bool,
}

impl From<Memory> for MemoryRecord {
    fn from(memory: Memory) -> Self {
        let (lesson, evidence) = (memory.lesson().map(Story::of), memory.backing());
        let version = version_of(&memory);
        let Memory {
            id, kind, content, state, pinned, forgotten, reason, tags, source, created_at, confirmed_at, ..
        } = memory;
        Self {
            id,
            kind,
            content,
            state,
            evidence,
            pinned,
            forgotten,
            reason: reason.as_ref().map(Into::into),
            tags,
            source,
            global: memory.scope == ScopeId::GLOBAL,
            sessions: memory.standing.sessions,
            created_at,
            confirmed_at,
            lesson,
            version,
        }
    }
}

fn version_of(memory: &Memory) -> String {
    let told = memory.lesson().map(Lesson::all_advice).unwrap_or_default();
    Fingerprint::of([memory.kind.into(), memory.content.as_str()].into_iter().chain(told.iter().map(String::as_str)))
        .to_string()
}

/// Refuses a change to a memory whose words are none of those that the caller has `seen`, if they name any.
pub fn must_be_as_seen(memory: &Memory, seen: &[String]) -> Result<()> {
    if seen.is_empty() || seen.contains(&version_of(memory)) {
        return Ok(());
    }
    let cause = format!("{} was reworded after you opened it, so nothing was changed", memory.id.short());
    Err(Error::conflict(cause, "Read its new words, and try again."))
}

impl MemoryRecord {
    pub fn standing(&self) -> String {
        let flags = [(self.pinned, "pinned"), (self.forgotten, "forgotten"), (self.global, "global")]
            .into_iter()
            .filter(|(is, _)| *is)
            .map(|(_, flag)| flag);
        list([self.state.into()].into_iter().chain(flags))
    }

    /// One line, in which a lesson's long command leaves room for its error.
    pub fn summary(&self) -> String {
        const FAILED: &str = "` failed: ";
        let line = one_line(&self.content);
        match line.split_once(FAILED).filter(|_| self.lesson.is_some()) {
            Some((command, rest)) => clip(&format!("{}{FAILED}{rest}", clip(command, COMMAND_CHARS)), CELL_CHARS),
            None => clip(&line, CELL_CHARS),
        }
    }
}

pub fn triggers_of(rule: &Rule) -> Vec<String> {
    let reminders = rule.triggers.iter().filter(|trigger| !trigger.forbids);
    let bans = rule.bans().map(|ban| ban.act.to_string());
    bans.chain(reminders.map(|trigger| format!("recalled at {}", trigger.act))).collect()
}

pub fn memory_table<'a>(view: View, memories: impl IntoIterator<Item = &'a MemoryRecord>, now: Timestamp) -> View {
    let rows = memories.into_iter().map(|memory| {
        row![memory.id.short(), memory.kind, memory.standing(), memory.confirmed_at.age(now), memory.summary()]
    });
    view.table(&["Id", "Kind", "State", "Age", "Content"], rows)
}

impl Story {
    fn of(lesson: &Lesson) -> Self {
        let lead = lesson.lead();
        Self {
            failure: lead.failure(),
            trigger: lead
                .trigger
                .as_ref()
                .map(|call| call.with_dir())
                .or(lesson.goal.as_ref().map(Redacted::to_string)),
            wrong_approach: lead.wrong_approach(),
            fix: lesson.fix_of(lead),
            proof_tests: if lesson.reworded_fix.is_some() { Vec::new() } else { lead.proof.clone() },
            also_fixed: lesson.cases[1..].iter().map(|case| case.failure()).collect(),
            told_as: lesson.all_advice(),
            worded_by: lesson.wording.as_ref().map(|wording| wording.by.clone()),
            rests_on: lesson.names.iter().map(ToString::to_string).collect(),
            agent_explanation: lesson.explanation.clone(),
            remaining_risk: lesson.remaining_risk.clone(),
        }
    }

    pub fn fields(&self) -> [(&'static str, String); 11] {
        [
            ("Trigger", cell(self.trigger.as_ref())),
            ("Failure", self.failure.clone()),
            ("Did not help", cell(self.wrong_approach.as_ref())),
            ("Fix", cell(Some(&self.fix).filter(|fix| !self.told_as.contains(fix)))),
            ("Proof", list(&self.proof_tests)),
            ("Also fixed", self.also_fixed.join("\n")),
            ("Told as", self.told_as.join("\n")),
            ("Worded by", cell(self.worded_by.as_ref())),
            ("Rests on", list(&self.rests_on)),
            ("Agent's view", cell(self.agent_explanation.as_ref())),
            ("Still risky", cell(self.remaining_risk.as_ref())),
        ]
    }
}

impl LessonRecord {
    /// Nothing for any other kind of memory.
    pub fn of(memory: Memory) -> Option<Self> {
        let (value, waits_for_its_error) = (memory.priority(), memory.is_live() && !memory.may_be_told_ahead());
        let MemoryRecord {
            id,
            lesson,
            tags,
            evidence,
            state,
            reason,
            pinned,
            global,
            sessions,
            source,
            confirmed_at,
            ..
        } = memory.into();
        Some(Self {
            id,
            story: lesson?,
            tags,
            evidence,
            state,
            reason,
            pinned,
            global,
            sessions,
            source,
            confirmed_at,
            stale: false,
            value,
            waits_for_its_error,
        })
    }

    pub fn add_to(&self, view: View, now: Timestamp) -> View {
        let facts = [
            self.state.to_string(),
            self.evidence.to_string(),
            count(self.sessions as usize, "session"),
            self.confirmed_at.age(now),
        ];
        let why = ("Not in use", cell(self.reason.as_ref()));
        view.heading(format!("{}  {}", self.id.short(), list(facts)))
            .fields(self.story.fields().into_iter().chain([why]))
    }

    /// What sets it apart from an ordinary lesson in use.
    pub fn marks(&self) -> String {
        let state = match self.state {
            State::Raw if self.reason.as_ref().is_some_and(|why| why.contains(crate::learn::govern::SUSPENDED)) => {
                "suspended"
            }
            State::Raw => "inbox",
            state => state.into(),
        };
        let marks =
            [(!self.state.is_live(), state), (self.stale, "stale"), (self.pinned, "pinned"), (self.global, "global")];
        list(marks.into_iter().filter(|(applies, _)| *applies).map(|(_, mark)| mark))
    }

    /// What an agent is told, or else the failure.
    pub fn line(&self) -> String {
        one_line(self.story.told_as.first().unwrap_or(&self.story.failure))
    }
}
