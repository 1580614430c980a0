//! `think` and `work prepare`: a budgeted packet for a goal, with its trace and its cost.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error_book::BookEntry;
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Evidence, Id, Kind, Moment, Packet, Prefix, Session, Telling, named_enum};
use crate::ops::inputs::{self, Subjects};
use crate::ops::view::{Show, View, cell};
use crate::ops::{App, Group, Operation, Route, Spec};
use crate::recall::{Breadth, Goal, Recall};
use crate::store::{Store, Trace};
use crate::text::Redacted;
use crate::text::tokens::Profile;

const GOAL_CHARS: usize = 600;
const MAX_BASELINE_BYTES: usize = 4 << 20;

#[derive(Deserialize, JsonSchema)]
pub struct Think {
    /// What you are about to do
    goal: String,
    /// A name, a folder or `global`; by default the session's scope, else this repository
    scope: Option<String>,
    #[serde(flatten)]
    subjects: Subjects,
    /// The most tokens that the packet may take
    budget_tokens: Option<usize>,
    /// working_only gives rules, decisions and open loops; working_and_errors adds lessons and warnings; full adds facts and notes
    #[serde(default)]
    intent: Breadth,
    /// Whose tokenizer to estimate
    #[serde(default)]
    provider_profile: Profile,
    /// The tokens that you would load without Engram, to compare with
    baseline_tokens: Option<usize>,
    /// Text already in context, which the packet will not repeat
    baseline_text: Option<String>,
    /// Also show the context meter on a terminal; JSON always has it
    #[serde(default)]
    show_context_stats: bool,
    /// The session to credit it to
    session_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Prepare(Think);

#[derive(Serialize, JsonSchema)]
pub struct Thought {
    workspace: Workspace,
    /// The packet's warnings and rejected approaches.
    warnings: Vec<Redacted>,
    /// The packet's lessons and errors.
    error_book: Vec<BookEntry>,
    /// Why the workspace was not stored, as where the store is read-only.
    #[serde(skip_serializing_if = "Option::is_none")]
    not_stored: Option<String>,
    /// For the user: what has just been taken in from the team's shared files.
    #[serde(skip_serializing_if = "Option::is_none")]
    team_news: Option<String>,
    #[serde(skip)]
    shows_stats: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Workspace {
    id: Id,
    context_packet: String,
    memories: Vec<Selected>,
    trace_id: Id,
    context_stats: ContextStats,
}

#[derive(Serialize, JsonSchema)]
pub struct Selected {
    id: Id,
    kind: Kind,
    evidence: Evidence,
    content: Redacted,
}

#[derive(Serialize, JsonSchema)]
pub struct ContextStats {
    packet_chars: usize,
    packet_bytes: usize,
    packet_tokens_estimated: usize,
    selected_memory_count: usize,
    dropped_low_roi_count: usize,
    abstained: bool,
    baseline_tokens_estimated: Option<usize>,
    /// Null without a baseline.
    estimated_context_savings_percent: Option<f64>,
    token_estimation_source: EstimationSource,
    savings_confidence: Confidence,
    /// Why recall went by words alone, although an embedding provider is set.
    #[serde(skip_serializing_if = "Option::is_none")]
    fallback: Option<String>,
}

named_enum! {
    pub enum EstimationSource {
        ProfileEstimate,
        CharFallback,
    }
}

named_enum! {
    /// Whether the baseline was counted by the caller, estimated from its text, or not given.
    pub enum Confidence {
        Measured,
        Estimated,
        Unavailable,
    }
}

impl Operation for Think {
    const SPEC: Spec = Spec::new(Group::Recall, "think", "Get the rules and lessons that bear on a goal")
        .example("\"change how totals are rounded\" --file src/price.rs --budget-tokens 300")
        .positional(&["goal"])
        .tool("think")
        .routes(&[Route::post("think")]);
    type Output = Thought;

    fn run(self, app: &App) -> Result<Thought> {
        let (text, tags) = (inputs::text("goal", &self.goal)?, self.subjects.tags(app)?);
        let baseline = self.baseline_text.as_deref().unwrap_or_default();
        let team_news = self.scope.is_none().then(|| app.take_in_shared()).flatten();
        let store = app.reader()?;
        let session = app.session(&store, self.session_id.as_deref())?;
        let scope = app.scope(&store, self.scope.as_deref(), session.as_ref())?;
        let repo = app.work_tree(&store, self.scope.as_deref(), scope.id);
        let goal = Goal {
            text: &text,
            tags: &tags,
            meaning: &app.meaning(
                &store,
                &scope.id.with_global(),
                if self.intent == Breadth::Skip { "" } else { &text },
            )?,
            breadth: self.intent,
            budget: self.budget_tokens.unwrap_or(app.config.settings.budget.think),
            profile: self.provider_profile,
            baseline: &baseline[..baseline.floor_char_boundary(MAX_BASELINE_BYTES)],
        };
        let (packet, memories) =
            Recall::new(&store, scope.id, repo.as_ref(), &app.config.settings, app.now()).think(&goal)?;

        let (id, trace_id) = (Id::new(Prefix::Workspace), Id::new(Prefix::Trace));
        let trace = Trace {
            id: trace_id.clone(),
            at: app.now(),
            moment: Moment::Think,
            session_id: None,
            workspace_id: Some(id.clone()),
            goal: Some(text.clip(GOAL_CHARS)),
            items: packet.items.iter().map(|item| item.text.as_str().into()).collect(),
            candidates: packet.candidates.clone(),
            fallback: packet.fallback.as_ref().map(|error| error.to_string().into()),
        };
        let stored = if store.path().exists() { Ok(store) } else { app.store() }
            .and_then(|store| self.keep(app, &store, session, trace, &packet));
        Ok(Thought {
            warnings: memories
                .iter()
                .filter(|memory| memory.is_caution())
                .map(|memory| memory.content.clone())
                .collect(),
            error_book: memories.iter().filter_map(BookEntry::of).collect(),
            team_news,
            not_stored: stored.err().map(|error| error.to_string()),
            shows_stats: self.show_context_stats || self.baseline_tokens.is_some() || self.baseline_text.is_some(),
            workspace: Workspace {
                id,
                trace_id,
                context_stats: self.stats(&packet),
                context_packet: packet.text(),
                memories: memories
                    .into_iter()
                    .map(|memory| Selected {
                        evidence: memory.backing(),
                        id: memory.id,
                        kind: memory.kind,
                        content: memory.content,
                    })
                    .collect(),
            },
        })
    }
}

impl Think {
    fn keep(&self, app: &App, store: &Store, named: Option<Session>, trace: Trace, packet: &Packet) -> Result<()> {
        store.write(|store| {
            let scope = app.ensure_scope(store, self.scope.as_deref(), named.as_ref())?.id;
            let session = named.map_or_else(
                || app.hook_session(store, scope, &app.caller.name),
                |named| store.session(named.id.as_str()).map(Some),
            )?;
            store
                .add_trace(scope, &Trace { session_id: session.as_ref().map(|session| session.id.clone()), ..trace })?;
            let Some(mut session) = session else { return Ok(()) };
            session.prepared = true;
            store.save_session(&mut session)?;
            if packet.items.is_empty() {
                return Ok(());
            }
            let telling = Telling::new(app.now(), Moment::Think, packet, &packet.text());
            store.add_telling(&session.context(&Redacted::default()), &telling, packet)
        })
    }

    fn stats(&self, packet: &Packet) -> ContextStats {
        let (text, profile) = (packet.text(), self.provider_profile);
        let tokens = profile.estimate(&text);
        let counted = self.baseline_tokens.map(|tokens| (tokens, Confidence::Measured));
        let baseline = counted
            .or(self.baseline_text.as_deref().map(|text| (profile.estimate(text), Confidence::Estimated)))
            .filter(|(tokens, _)| *tokens > 0);
        ContextStats {
            packet_chars: text.chars().count(),
            packet_bytes: text.len(),
            packet_tokens_estimated: tokens,
            selected_memory_count: packet.items.len(),
            dropped_low_roi_count: packet.candidates.iter().filter(|candidate| !candidate.kept).count(),
            abstained: packet.items.is_empty(),
            baseline_tokens_estimated: baseline.map(|(tokens, _)| tokens),
            estimated_context_savings_percent: baseline
                .map(|(baseline, _)| (1000.0 * (1.0 - tokens as f64 / baseline as f64)).round() / 10.0),
            token_estimation_source: if profile == Profile::Generic {
                EstimationSource::CharFallback
            } else {
                EstimationSource::ProfileEstimate
            },
            savings_confidence: baseline.map_or(Confidence::Unavailable, |(_, confidence)| confidence),
            fallback: packet.fallback.as_ref().map(ToString::to_string),
        }
    }
}

impl Operation for Prepare {
    const SPEC: Spec =
        Spec::new(Group::Recall, "work prepare", "Before a task, get the rules and lessons that bear on it")
            .example("\"upgrade the database driver\" --session ses_7K2M9Q")
            .positional(&["goal"])
            .tool("prepare")
            .core(&["goal", "scope", "files", "symbols", "budget_tokens", "session_id"])
            .routes(&[Route::post("work/prepare")]);
    type Output = Thought;

    fn run(self, app: &App) -> Result<Thought> {
        self.0.run(app)
    }
}

impl Show for Thought {
    fn show(&self, _: Timestamp) -> View {
        let Workspace { context_packet, trace_id, context_stats: stats, .. } = &self.workspace;
        let mut view =
            View::default().text(if stats.abstained { "Nothing known bears on that." } else { context_packet });
        if self.shows_stats {
            let saving = stats
                .estimated_context_savings_percent
                .map(|percent| format!("{percent}% ({})", stats.savings_confidence));
            view = view.fields([
                ("Tokens", format!("{} ({})", stats.packet_tokens_estimated, stats.token_estimation_source)),
                ("Memories", format!("{} kept, {} dropped", stats.selected_memory_count, stats.dropped_low_roi_count)),
                ("Baseline", cell(stats.baseline_tokens_estimated)),
                ("Saving", cell(saving)),
            ]);
        }
        stats.fallback.iter().chain(&self.team_news).fold(view, View::hint).hint(self.not_stored.as_ref().map_or_else(
            || format!("`engram trace {}` says why.", trace_id.short()),
            |why| format!("No trace was kept: {why}"),
        ))
    }
}
