//! `setup` and `uninstall`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::consent;
use super::edits::Edits;
use crate::agents::wiring::Origin;
use crate::agents::{self, Agent};
use crate::config::{self, ModelProvider, Policy};
use crate::error::Result;
use crate::ops::operation::Operation;
use crate::ops::reflect::Enable;
use crate::ops::transfer::first_day;
use crate::ops::{App, Group, Route, Spec};
use crate::setup::{self, Plan};

#[derive(Deserialize, JsonSchema)]
pub struct Setup {
    #[schemars(description = format!("`all` (the default) for every agent that is installed, or one of {}", agents::names()))]
    agent: Option<String>,
    /// Make the changes; without this they are only shown
    #[serde(default)]
    apply: bool,
    /// What the hooks may do; it goes into Engram's own config
    policy: Option<Policy>,
    /// Wire this project only, in files that name no path and may be committed
    #[serde(default)]
    project: bool,
    /// Let the agent call engram_remember without asking you each time
    #[serde(default)]
    allow_remember: bool,
    /// Whose model may read redacted excerpts after each session, or off; on a terminal you are asked
    reflect: Option<ModelProvider>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Uninstall {
    /// One agent; by default all
    agent: Option<String>,
    /// Make the changes; without this they are only shown
    #[serde(default)]
    apply: bool,
}

fn chosen(name: Option<&str>) -> Result<Option<&'static Agent>> {
    name.filter(|name| *name != "all").map(agents::named).transpose()
}

impl Operation for Setup {
    const SPEC: Spec = Spec::new(Group::Setup, "setup", "Wire Engram into your agents, after showing the changes")
        .example("all --apply")
        .positional(&["agent"])
        .tool("setup")
        .reserved(&["apply", "allow_remember", "reflect"])
        .routes(&[Route::post("setup")]);
    type Output = Edits;

    fn run(self, app: &App) -> Result<Edits> {
        let origin = if self.project { Origin::Project } else { Origin::User };
        let (agent, site) = (chosen(self.agent.as_deref())?, setup::site(origin, &app.config, &app.repo.root)?);
        if self.allow_remember && self.apply {
            app.caller.must_be_user("grant itself a permission", "setup --allow-remember --apply")?;
        }
        // It comes first, so that a provider which does not answer leaves everything as it was.
        if let Some(provider) = self.reflect.filter(|_| self.apply) {
            Enable::provider(provider).run(app)?;
            setup::set_settings(&app.config, &[("reflect.was_offered", true.to_string())])?;
        }
        let plan = Plan::new(&app.config.data_dir, self.apply)?.allowing_remember(self.allow_remember);
        // The policy comes first, so that no hook runs under one that the user did not ask for.
        if let Some(policy) = self.policy.filter(|_| self.apply) {
            app.must_be_user_under_enforce("change the policy", &format!("config set policy {policy}"))?;
            setup::set_settings(&app.config, &[("policy", policy.to_string())])?;
        }
        let mut outcome = plan.wire(agent, &site)?;
        if self.project && config::find_program("engram-hook").is_none() {
            outcome.notes.push("A project's files name engram-hook without a path, and it is not on PATH.".to_owned());
        }
        outcome.notes.extend(match self.reflect {
            Some(provider) => {
                Some(format!("The provider for reflection {} {provider}.", if self.apply { "is" } else { "would be" }))
            }
            None if self.apply && !outcome.agents.is_empty() => consent::offer_reflection(app, &outcome.agents)?,
            None => None,
        });
        let mut edits = Edits::new(outcome, self.apply);
        edits.policy = Some(self.policy.unwrap_or(app.config.settings.policy));
        if self.apply && !edits.agents.is_empty() {
            edits.follow_up = Some(first_day::offer_import);
        }
        let is_pending = edits.is_pending()
            || self.reflect.is_some()
            || self.policy.is_some_and(|new| new != app.config.settings.policy);
        edits.next_step = match (edits.agents.is_empty(), self.apply) {
            (true, _) => "No agent was wired. Name one to wire it before it is installed: `engram setup claude`.",
            (_, false) if is_pending => "Nothing was changed. Run it again with --apply to make these changes.",
            _ if !edits.problems.is_empty() => "The files above were left as they are; all others are in order.",
            (_, false) => "Everything is wired already. `engram doctor` checks that it works.",
            // The import is offered next.
            (_, true) if consent::can_ask(app) => "Restart your agents. `engram doctor` checks the wiring.",
            (_, true) => {
                "Restart your agents. `engram doctor` checks the wiring, and `engram import` learns from this \
                 repository's past sessions."
            }
        };
        Ok(edits)
    }
}

impl Operation for Uninstall {
    const SPEC: Spec = Spec::new(Group::Setup, "uninstall", "Take out what setup put in, and keep the memories")
        .example("codex --apply")
        .positional(&["agent"]);
    type Output = Edits;

    fn run(self, app: &App) -> Result<Edits> {
        if self.apply {
            app.must_be_user_under_enforce("uninstall Engram", "uninstall --apply")?;
        }
        let (agent, site) = (chosen(self.agent.as_deref())?, setup::site(Origin::User, &app.config, &app.repo.root)?);
        let mut edits = Edits::new(Plan::new(&app.config.data_dir, self.apply)?.unwire(agent, &site), self.apply);
        edits.next_step = match (edits.is_pending(), self.apply) {
            (true, false) => "Nothing was changed. Run it again with --apply to make these changes.",
            _ if !edits.problems.is_empty() => "The files above were left as they are; all others are in order.",
            (true, true) => "Your memories are kept; `engram status` shows where.",
            (false, _) => "There is nothing to take out.",
        };
        Ok(edits)
    }
}
