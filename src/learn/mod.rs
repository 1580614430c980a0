//! Turns events into memories. This is the only path that changes a memory.

mod admit;
mod author;
mod capture;
mod cards;
mod episode;
pub mod imported;
mod outcomes;
mod record;
mod risk;
mod rules;
mod sentences;

pub use author::Author;
pub use capture::{Captured, Intended, Question, capture};
pub use record::{Recorded, agent_session, record};
