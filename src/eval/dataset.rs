//! The anti-repeat dataset's format, and the trials that it makes. `docs/recall.md` describes it.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use serde::Deserialize;

use super::{Item, Question, Trial};
use crate::config::Timestamp;
use crate::error::{Error, Result};
use crate::model::named_enum;
use crate::transfer::TextFile;

/// The group of prompts that have nothing to do with any memory.
pub const UNRELATED: &str = "unrelated";
const BUILT_IN: &str = include_str!("anti-repeat.json");
/// A project's history ends on 1 January 2026, having taken a day for each item.
const HISTORY_END: Timestamp = Timestamp(1_767_225_600_000);

named_enum! {
    #[derive(Default)]
    pub enum Part {
        Dev,
        #[default]
        Test,
        All,
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dataset {
    pub name: String,
    /// Who wrote and labelled it.
    #[serde(default)]
    pub provenance: String,
    projects: Vec<Project>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Project {
    name: String,
    part: Part,
    #[serde(rename = "language")]
    _language: String,
    scenarios: Vec<Scenario>,
    notes: Vec<Note>,
    unrelated: Vec<String>,
    /// Unrelated prompts that share words with a scenario.
    near_misses: Vec<String>,
    /// Near misses that report trouble, but none that a scenario is about.
    other_troubles: Vec<String>,
}

#[derive(Deserialize)]
struct Scenario {
    id: String,
    #[serde(flatten)]
    story: Incident,
    supersedes: Option<String>,
    #[serde(default)]
    decoys: Vec<String>,
    /// By group.
    #[serde(default)]
    prompts: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Note {
    id: String,
    text: String,
    #[serde(default)]
    files: Vec<String>,
}

/// A command fails, something may be tried in vain, and a fix makes it pass.
#[derive(Debug, Clone, Deserialize)]
pub struct Incident {
    pub goal: String,
    pub command: String,
    pub error: String,
    pub file: Option<String>,
    pub wrong: Option<Attempted>,
    pub fix: Attempted,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attempted {
    /// The old and the new text in the story's file.
    Edit(String, String),
    /// A command in place of the story's.
    Instead(String),
    /// A command before the story's.
    First(String),
    /// Reported in words.
    #[serde(untagged)]
    Told(String),
}

impl Dataset {
    /// Without a path, the one that is built in.
    pub fn load(path: Option<&Path>) -> Result<Self> {
        let file = match path {
            Some(path) => TextFile::read(path, path.display())?,
            None => TextFile::new("the built-in dataset".into(), BUILT_IN)?,
        };
        let dataset: Self = serde_json::from_str(&file.text).map_err(|error| file.refuse_json(1, &error))?;
        dataset.projects.iter().try_for_each(Project::check)?;
        Ok(dataset)
    }

    /// One for each project.
    pub fn trials(&self, part: Part) -> Result<Vec<Trial>> {
        let projects = self.projects.iter().filter(|project| part == Part::All || project.part == part);
        let trials: Vec<Trial> = projects.map(Project::trial).collect();
        if trials.iter().all(|trial| trial.questions.is_empty()) {
            let cause = format!("`{}` has no prompts in the part `{part}`", self.name);
            return Err(Error::invalid(cause, "Add some, or choose another with `--part`."));
        }
        Ok(trials)
    }
}

impl Project {
    fn check(&self) -> Result<()> {
        let refuse =
            |what: String, next_step| Err(Error::invalid(format!("project `{}` {what}", self.name), next_step));
        let mut ids = HashSet::new();
        let all = self.scenarios.iter().map(|scenario| &scenario.id).chain(self.notes.iter().map(|note| &note.id));
        for id in all {
            if !ids.insert(id) {
                return refuse(format!("has the id `{id}` twice"), "Give each scenario and note its own.");
            }
        }
        for Scenario { id, story, supersedes, decoys, .. } in &self.scenarios {
            if let Some(unknown) = supersedes.iter().chain(decoys).find(|other| !ids.contains(other)) {
                return refuse(format!("has no `{unknown}`, which `{id}` refers to"), "Correct the id.");
            }
            if story.file.is_none()
                && story.wrong.iter().chain([&story.fix]).any(|step| matches!(step, Attempted::Edit(..)))
            {
                return refuse(format!("has an edit without a file in `{id}`"), "Give that scenario a `file`.");
            }
        }
        Ok(())
    }

    fn trial(&self) -> Trial {
        let notes = self.notes.iter().map(|Note { id, text, files }| (id, text.clone(), files.clone(), None));
        let stories = self.scenarios.iter().map(|Scenario { id, story, .. }| {
            (id, story.prose(), story.file.iter().cloned().collect(), Some(story.clone()))
        });
        let mut items: Vec<Item> = (stories.rev().chain(notes.rev()).zip(0..))
            .map(|((id, text, files, story), age)| Item {
                id: id.clone(),
                at: HISTORY_END.minus_days(age),
                text,
                files,
                story,
            })
            .collect();
        items.reverse();

        let ask =
            |group: &str, text: &String| Question { text: text.clone(), group: group.into(), ..Question::default() };
        let mut questions = Vec::new();
        for Scenario { id, story, supersedes, decoys, prompts } in &self.scenarios {
            let on_its_file =
                self.notes.iter().filter(|note| story.file.as_ref().is_some_and(|file| note.files.contains(file)));
            questions.extend(prompts.iter().map(|(group, text)| Question {
                expected: vec![id.clone()],
                tolerated: on_its_file.clone().map(|note| note.id.clone()).collect(),
                decoys: decoys.clone(),
                stale: supersedes.iter().cloned().collect(),
                ..ask(group, text)
            }));
        }
        questions.extend(self.unrelated.iter().map(|text| ask(UNRELATED, text)));
        questions.extend(self.near_misses.iter().map(|text| ask("near_miss", text)));
        questions.extend(self.other_troubles.iter().map(|text| ask("other_trouble", text)));
        Trial { items, questions }
    }
}

impl Incident {
    fn prose(&self) -> String {
        let Self { goal, command, error, file, wrong, fix } = self;
        let place = file.as_ref().map(|file| format!(" ({file})")).unwrap_or_default();
        let wrong = wrong.as_ref().map(|step| format!(" Did not help: {}.", step.prose())).unwrap_or_default();
        format!("{goal}{place}. `{command}` failed: {}.{wrong} Fix: {}.", error.trim_end_matches('.'), fix.prose())
    }
}

impl Attempted {
    pub fn prose(&self) -> String {
        match self {
            Self::Edit(old, new) => format!("change `{old}` to `{new}`"),
            Self::Instead(command) => format!("use `{command}`"),
            Self::First(command) => format!("run `{command}` first"),
            Self::Told(text) => text.clone(),
        }
    }
}
