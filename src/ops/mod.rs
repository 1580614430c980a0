//! Everything that Engram can be asked to do. Each operation declares its input, its output and its
//! names once; the CLI, the MCP tools and the reference page all come from the registry.

mod app;
mod inputs;
mod moving;
mod operation;
pub mod react;
mod status;
pub mod view;
mod wiring;

pub use app::{App, Caller};
pub use operation::{Effect, Entry, Group, Response, Spec};

const OWN: &[Entry] = &[Entry::of::<status::Status>()];

/// Every operation, in the order of the help.
pub fn registry() -> impl Iterator<Item = &'static Entry> {
    [wiring::OPERATIONS, OWN, moving::OPERATIONS].into_iter().flatten()
}
