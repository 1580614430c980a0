//! Engram's concepts and their lifecycle. No storage, no agent, no I/O.

mod advice;
mod audit;
mod case;
mod change;
mod cue;
mod describe;
mod edit;
mod embedding;
mod entity;
mod event;
mod id;
mod lesson;
mod lifecycle;
mod memory;
mod observation;
mod packet;
mod reason;
mod rule;
mod scope;
mod session;
pub mod stance;
mod standing;
mod tag;
mod telling;
mod trigger;
pub mod weights;
mod why;

pub use audit::{AuditDetail, AuditEntry, Waiting};
pub use case::{Attempt, Case, Fix, LessonKind, Patch, last_call};
pub use change::{Change, Part};
pub use cue::Cue;
pub use edit::{Edit, Hunk};
pub use embedding::{Embedding, Space};
pub use entity::LinkKind;
pub use event::{Batch, Began, Body, CallId, Event, NewEvent, Report, ReportKind, Run, Touch};
pub use id::{Id, Prefix};
pub use lesson::{Lesson, Named, Wording, code_spans};
pub use lifecycle::{Action, State};
pub use memory::{Channel, Detail, Evidence, Kind, Memory, Source};
pub use observation::{AgentEvent, Fact, Intent, Observation, Visibility};
pub use packet::{Candidate, Delivery, Moment, Packet, Reply, Told};
pub use reason::Reason;
pub use rule::{Approval, Dispute, Rule, RuleFile};
pub use scope::{Aliases, Scope, ScopeId};
pub use session::{Anchors, Context, GitState, Session, SessionStatus};
pub use standing::{Cost, Standing};
pub use tag::{Tag, TagKind};
pub use telling::Telling;
pub use trigger::{Act, Command, ToolCall, Trigger};
pub use why::NoLesson;

/// An enum whose variants are spelled the same in JSON, in SQL and on the command line.
macro_rules! named_enum {
    ($(#[$meta:meta])* pub enum $name:ident { $($body:tt)* }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        pub enum $name { $($body)* }
    };
}
pub(crate) use named_enum;
