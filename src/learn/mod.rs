//! Turns events into memories. This is the only path that changes a memory.

mod admit;
mod author;
mod capture;
mod cards;
pub mod claims;
mod conceal;
pub mod consolidate;
pub mod embed;
mod episodes;
pub mod extract;
pub mod govern;
mod heeding;
pub mod imported;
mod language_model;
mod launches;
pub mod links;
pub mod machine;
mod outcomes;
pub mod purge;
mod record;
pub mod reflect;
pub mod relearn;
pub mod review;
mod risk;
pub mod rules;
pub mod sentences;
pub mod shared_rules;
pub mod sleep;
pub mod work;

pub use admit::{Admission, Admitted};
pub use author::Author;
pub use capture::{Captured, Intended, RecallRequest, capture};
pub use record::{Recorded, agent_session, record};
