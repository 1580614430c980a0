//! `preview`: what the hooks would say to a new session that opens with a prompt. It stores nothing.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Candidate, Kind, Packet};
use crate::ops::inputs;
use crate::ops::view::{Show, View, row};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::recall::Recall;
use crate::store::Store;
use crate::text::Redacted;
use crate::text::tokens::Profile;

#[derive(Deserialize, JsonSchema)]
pub struct Preview {
    /// What the user would type
    prompt: String,
    /// A name, a folder or `global`; by default this repository
    scope: Option<String>,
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
    candidates: Vec<Considered>,
}

#[derive(Serialize, JsonSchema)]
pub struct Considered {
    #[serde(flatten)]
    candidate: Candidate,
    kind: Kind,
    content: Redacted,
}

impl Said {
    fn of(store: &Store, packet: Packet, budget_tokens: usize) -> Result<Self> {
        let text = packet.text();
        let candidates = packet.candidates.into_iter().map(|candidate| {
            let memory = store.memory(candidate.id.as_str())?;
            Ok(Considered { candidate, kind: memory.kind, content: memory.content })
        });
        let tokens = Profile::Generic.estimate(&text);
        Ok(Self { packet: text, tokens, budget_tokens, candidates: candidates.collect::<Result<_>>()? })
    }

    fn add_to(&self, view: View, heading: &str) -> View {
        let rows = self.candidates.iter().map(|Considered { candidate: it, .. }| {
            row![it.id.short(), if it.kept { "kept" } else { "dropped" }, it.score, it.reason]
        });
        view.heading(heading)
            .text(if self.packet.is_empty() { "Nothing." } else { &self.packet })
            .table(&["Memory", "Verdict", "Score", "Why"], rows)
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
        let (prompt, store, settings) = (inputs::text("prompt", &self.prompt)?, app.reader()?, &app.config.settings);
        let scope = app.scope(&store, self.scope.as_deref(), None)?;
        let repo = app.work_tree(&store, self.scope.as_deref(), scope.id);
        let recall = Recall::new(&store, scope.id, repo.as_ref(), settings, app.now());
        let briefing = recall.briefing()?;
        let answer = recall.after(&briefing).on_prompt(&prompt)?;
        Ok(Previewed {
            at_start: Said::of(&store, briefing, settings.budget.start)?,
            at_prompt: Said::of(&store, answer, settings.budget.prompt)?,
            silenced: scope.paused || !settings.policy.runs_hooks(),
        })
    }
}

impl Show for Previewed {
    fn show(&self, _: Timestamp) -> View {
        let view = self.at_prompt.add_to(self.at_start.add_to(View::default(), "At the start"), "At the prompt");
        if self.silenced { view.hint("The hooks are paused or off here, so none of this would be said.") } else { view }
    }
}
