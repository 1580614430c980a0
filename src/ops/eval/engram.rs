//! Engram as a system under test. It learns a story as it would from an agent, and answers through the prompt hook.

use std::collections::{BTreeMap, HashMap};

use super::sandbox::Sandbox;
use crate::config::{Config, Timestamp};
use crate::error::Result;
use crate::eval::{Attempted, Incident, Item, Recalled, System};
use crate::learn::work::{self, Ending};
use crate::learn::{claims, links};
use crate::model::{
    AgentEvent, Candidate, Evidence, Fact, Observation, Packet, Report, ReportKind, Session, Tag, TagKind,
};
use crate::ops::react::Incoming;
use crate::recall::Recall;
use crate::shell::FileChange;

pub struct Engram {
    name: String,
    config: Config,
    sandbox: Sandbox,
    /// Items by the row of the note that holds them.
    notes: HashMap<i64, String>,
    /// Items by their time, which each case of a card keeps even when cards merge.
    stories: BTreeMap<Timestamp, String>,
    prompts_asked: usize,
}

impl Engram {
    /// It takes its settings from `config`, and never opens that store.
    pub fn new(name: &str, config: &Config) -> Result<Self> {
        let (name, config, sandbox) = (name.to_owned(), config.clone(), Sandbox::new(config)?);
        Ok(Self { name, config, sandbox, notes: HashMap::new(), stories: BTreeMap::new(), prompts_asked: 0 })
    }

    fn hook(&self, session: &str, what: AgentEvent) -> Result<Packet> {
        let facts = vec![Fact::new(None, what)];
        let observation =
            Observation { agent: "generic".into(), session: session.into(), facts, ..Observation::default() };
        self.sandbox.react(&Incoming::new(&self.sandbox.app.config, observation))
    }

    /// The hooks see each command and edit, and have to find the lesson in them.
    fn watch(&self, session: &str, story: &Incident) -> Result<()> {
        let run = |command: &str, passes: bool| AgentEvent::Ran {
            command: command.into(),
            output: if passes { String::new() } else { story.error.clone() },
            exit: Some(i32::from(!passes)),
            began: None,
            description: None,
        };
        let attempt = |step: &Attempted, helps: bool| match step {
            Attempted::Edit(old, new) => {
                let change = FileChange::replace(story.file.as_deref().unwrap_or_default(), old, new);
                vec![AgentEvent::Edited(vec![change]), run(&story.command, helps)]
            }
            Attempted::Instead(command) => vec![run(command, helps)],
            Attempted::First(command) => vec![run(command, true), run(&story.command, helps)],
            Attempted::Told(_) => Vec::new(),
        };
        let opening = [AgentEvent::Prompted { text: story.goal.clone(), by_user: true }, run(&story.command, false)];
        (opening.into_iter().chain(story.wrong.iter().flat_map(|step| attempt(step, false))))
            .chain(attempt(&story.fix, true))
            .try_for_each(|what| self.hook(session, what).map(drop))
    }

    /// The agent gives its own account, as with `work start`, `work record` and `work finish`.
    fn hear(&self, story: &Incident, files: &[Tag]) -> Result<()> {
        let Sandbox { app, store, .. } = &self.sandbox;
        let tags = [files, &[Tag::new(TagKind::Command, &story.command)]].concat();
        store.write(|store| {
            let mut session = Session::new(app.ensure_scope(store, None, None)?.id, app.caller.name.clone(), app.now());
            session.goal = Some(story.goal.as_str().into());
            store.save_session(&mut session)?;
            let author = app.author(store, Some(&session));
            let wrong = story.wrong.iter().map(|step| (ReportKind::ApproachRejected, step.prose(), Vec::new()));
            for (kind, text, tags) in
                [(ReportKind::CommandFailed, story.error.clone(), tags.clone())].into_iter().chain(wrong)
            {
                let report = Report { kind, text: text.into(), tags, git: None };
                work::report(&author, &mut session, report, app.caller.evidence())?;
            }
            let ending = Ending { outcome: story.fix.prose().into(), is_success: true, remaining_risk: None, tags };
            work::finish(&author, &mut session, &ending).map(drop)
        })
    }

    /// Anything else that was learned along the way keeps Engram's own id, and so never counts as right.
    fn item_of(&self, told: &Candidate) -> Result<String> {
        let memory = self.sandbox.store.memory(told.id.as_str())?;
        let case = memory.lesson().and_then(|lesson| lesson.cases.get(told.case.unwrap_or(0)));
        let item = case.map_or_else(|| self.notes.get(&memory.row), |case| self.stories.get(&case.at));
        Ok(item.cloned().unwrap_or_else(|| format!("{} {}", memory.kind, memory.id.short())))
    }
}

impl System for Engram {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn reset(&mut self) -> Result<()> {
        *self = Self::new(&self.name, &self.config)?;
        Ok(())
    }

    fn remember(&mut self, item: &Item) -> Result<()> {
        self.sandbox.set_clock(item.at);
        for file in item.files.iter() {
            self.sandbox.touch(file);
        }
        let files: Vec<Tag> = item.files.iter().map(|file| Tag::new(TagKind::File, file)).collect();
        let Some(story) = &item.story else {
            let Sandbox { app, store, .. } = &self.sandbox;
            let kept = store.write(|store| {
                let scope = app.ensure_scope(store, None, None)?.id;
                claims::retain(&app.author(store, None), scope, item.text.as_str().into(), Evidence::UserStated, files)
            })?;
            self.notes.extend(kept.map(|kept| (kept.memory.row, item.id.clone())));
            return Ok(());
        };
        self.stories.insert(item.at, item.id.clone());
        if matches!(story.fix, Attempted::Told(_)) { self.hear(story, &files) } else { self.watch(&item.id, story) }?;
        links::link_newest(&self.sandbox.store)
    }

    /// Each prompt opens a new session. It is not taken as the user's, so that it teaches the next one no rule.
    fn recall(&mut self, prompt: &str) -> Result<Recalled> {
        self.sandbox.settle()?;
        self.prompts_asked += 1;
        let session = format!("prompt {}", self.prompts_asked);
        let packet = self.hook(&session, AgentEvent::Prompted { text: prompt.into(), by_user: false })?;
        let kept = packet.candidates.iter().filter(|candidate| candidate.kept);
        Ok(Recalled { ids: kept.map(|told| self.item_of(told)).collect::<Result<_>>()?, text: packet.text() })
    }
}

/// A real store, which is only read.
pub struct AsStored<'a>(pub Recall<'a>);

impl System for AsStored<'_> {
    fn name(&self) -> String {
        "engram".to_owned()
    }

    fn reset(&mut self) -> Result<()> {
        Ok(())
    }

    fn remember(&mut self, _: &Item) -> Result<()> {
        Ok(())
    }

    fn recall(&mut self, prompt: &str) -> Result<Recalled> {
        let packet = self.0.on_prompt(&prompt.into())?;
        Ok(Recalled { ids: packet.items.iter().map(|item| item.id.short()).collect(), text: packet.text() })
    }
}
