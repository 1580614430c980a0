//! `preview`: what the hooks would say to a new session that opens with a prompt. It sends them that session, in a
//! transaction that is rolled back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agents;
use crate::config::Timestamp;
use crate::error::{ErrorKind, Result};
use crate::model::{Candidate, Id, Kind, Memory, Prefix};
use crate::ops::react::{Incoming, Reaction};
use crate::ops::view::{Show, View, row};
use crate::ops::{App, Group, Operation, Route, Spec, inputs};
use crate::recall::Recall;
use crate::store::Store;
use crate::text::Redacted;

/// Its payloads stand in for every agent's.
const CLAUDE_CODE: &str = "claude-code";

#[derive(Deserialize, JsonSchema)]
pub struct Preview {
    /// What the user would type
    prompt: String,
    /// A name, a folder or `global`; by default this repository
    scope: Option<String>,
    /// Whose instruction file is left out of it; by default claude-code's
    agent: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Previewed {
    at_start: Said,
    /// It leaves out what the start has said.
    at_prompt: Said,
    /// The policy or a pause keeps the hooks from saying any of it.
    silenced: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Said {
    /// Empty when there is nothing to say.
    packet: String,
    tokens: usize,
    budget_tokens: usize,
    /// What the user would be shown. The id of a new rule is not the one that it would get.
    notice: Option<Redacted>,
    candidates: Vec<Considered>,
    /// Why it went by words alone, although an embedding provider is set.
    fallback: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Considered {
    #[serde(flatten)]
    candidate: Candidate,
    kind: Kind,
    content: Redacted,
}

impl Said {
    fn of(store: &Store, reaction: Reaction, budget_tokens: usize) -> Result<Self> {
        let candidates = reaction.packet.candidates.into_iter().map(|candidate| {
            let memory = store.memory(candidate.id.as_str())?;
            let content = memory.advice().map_or(memory.content, Redacted::from);
            Ok(Considered { candidate, kind: memory.kind, content })
        });
        let telling = reaction.telling;
        Ok(Self {
            packet: telling.words.unwrap_or_default().to_string(),
            tokens: telling.tokens,
            budget_tokens,
            notice: telling.notice,
            fallback: reaction.packet.fallback.as_ref().map(ToString::to_string),
            candidates: candidates.collect::<Result<_>>()?,
        })
    }

    /// The hooks pass over a rule that the instruction file holds, so it is no candidate of theirs.
    fn add_written(&mut self, mut rules: Vec<Memory>) {
        rules.retain(|rule| self.candidates.iter().all(|it| it.candidate.id != rule.id));
        self.candidates.extend(rules.into_iter().map(|Memory { id, kind, content, .. }| {
            let reason = Redacted::literal("the agent's instruction file says it");
            let candidate = Candidate { id, score: 0.0, kept: false, reason, case: None, path: Vec::new() };
            Considered { candidate, kind, content }
        }));
    }

    fn add_to(&self, view: View, heading: &str) -> View {
        let rows = self.candidates.iter().map(|Considered { candidate: it, .. }| {
            row![it.id.short(), if it.kept { "kept" } else { "dropped" }, it.score, it.reason]
        });
        let view = view.heading(heading).text(if self.packet.is_empty() { "Nothing." } else { &self.packet });
        let view = self.notice.iter().fold(view, |view, notice| view.text(format!("You would see: {notice}")));
        let view = self.fallback.iter().fold(view, View::hint);
        view.table(&["Memory", "Verdict", "Score", "Why"], rows)
    }
}

impl Operation for Preview {
    const SPEC: Spec =
        Spec::new(Group::Recall, "preview", "Show what a new session with this prompt would be told, and why")
            .example("\"fix the rounding in src/price.rs\"")
            .positional(&["prompt"])
            .routes(&[Route::post("preview")]);
    type Output = Previewed;

    fn run(self, app: &App) -> Result<Previewed> {
        if self.prompt.trim().is_empty() {
            inputs::text("prompt", &self.prompt)?;
        }
        match self.rehearse(app, &app.reader()?) {
            // In an agent's sandbox the store is read-only.
            Err(error) if error.kind == ErrorKind::Unavailable => self.rehearse(app, &app.reader()?.throwaway_copy()?),
            done => done,
        }
    }
}

impl Preview {
    fn rehearse(&self, app: &App, store: &Store) -> Result<Previewed> {
        let (config, session) = (&app.config, Id::new(Prefix::Session));
        let agent = agents::named(self.agent.as_deref().unwrap_or(CLAUDE_CODE))?;
        let (scope, aliases) = (app.scope(store, self.scope.as_deref(), None)?, app.aliases(self.scope.as_deref())?);
        let work_tree = app.work_tree(store, self.scope.as_deref(), scope.id);
        let send = |mut payload: Value, budget: usize| {
            payload["session_id"] = session.as_str().into();
            let mut observation = agents::named(CLAUDE_CODE)?.decode("", &payload.to_string())?.observation;
            agent.name.clone_into(&mut observation.agent);
            let incoming = Incoming::in_scope(config, observation, aliases.clone(), work_tree.clone());
            Said::of(store, incoming.rehearse(store, config)?, budget)
        };
        store.rehearse(|| {
            if scope.paused {
                store.write(|writer| writer.set_paused_row(scope.id, false))?;
            }
            let budget = &config.settings.budget;
            let mut at_start = send(json!({"hook_event_name": "SessionStart", "source": "startup"}), budget.start)?;
            let recall = Recall::new(store, scope.id, work_tree.as_ref(), &config.settings, app.now());
            at_start.add_written(recall.for_agent(agent.name, &config.home).rules_in_instructions()?);
            Ok(Previewed {
                at_start,
                at_prompt: send(json!({"hook_event_name": "UserPromptSubmit", "prompt": self.prompt}), budget.prompt)?,
                silenced: scope.paused || !config.settings.policy.runs_hooks(),
            })
        })
    }
}

impl Show for Previewed {
    fn show(&self, _: Timestamp) -> View {
        let view = self.at_prompt.add_to(self.at_start.add_to(View::default(), "At the start"), "At the prompt");
        if self.silenced { view.hint("The hooks are paused or off here, so none of this would be said.") } else { view }
    }
}
