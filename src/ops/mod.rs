//! Everything that Engram can be asked to do. Each operation declares its input, its output and its
//! names once; the CLI, the MCP tools, the HTTP routes and the reference page all come from the registry.

mod admin;
mod app;
mod consolidation;
mod embeddings;
mod eval;
mod govern;
mod inputs;
mod operation;
mod progress;
pub mod react;
mod recall;
mod records;
mod reflect;
mod relearn;
mod rules;
mod salvage;
mod sleep;
mod transfer;
mod upkeep;
pub mod view;
mod wiring;
mod work;
mod write;

pub use app::{App, Caller};
pub use operation::{Effect, Entry, Group, Method, Operation, Response, Route, Spec};

/// Every operation, in the order of the help.
pub fn registry() -> impl Iterator<Item = &'static Entry> {
    [
        wiring::OPERATIONS,
        admin::OPERATIONS,
        write::OPERATIONS,
        rules::OPERATIONS,
        work::OPERATIONS,
        recall::OPERATIONS,
        govern::OPERATIONS,
        transfer::OPERATIONS,
        reflect::OPERATIONS,
        upkeep::OPERATIONS,
        embeddings::OPERATIONS,
        consolidation::OPERATIONS,
        eval::OPERATIONS,
    ]
    .into_iter()
    .flatten()
}
